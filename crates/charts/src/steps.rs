//! The idle share of each step.

use flopsheet_core::display::{grouped, percent};
use flopsheet_core::{ScoreBy, StepFigures};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{Frame, HPos, Mark, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Table, Value};

const BARS: usize = 96;

/// A bar for each step, or for the worst of each run of steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepsChart {
    bars: Vec<Bar>,
    steps: u64,
    refused: u64,
    shown: u64,
    scored_by: ScoreBy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bar {
    step: u64,
    short: bool,
    refused: bool,
    /// The rules that its plan breaks.
    faults: String,
    idle: f64,
    seconds: Option<f64>,
    cost: f64,
    lower_bound: f64,
}

impl StepsChart {
    /// Charts `steps`.
    pub fn new(steps: &[StepFigures]) -> Self {
        let runs = steps.chunks(steps.len().div_ceil(BARS).max(1));
        let worst = runs.filter_map(|run| {
            run.iter()
                .min_by(|one, other| other.judged_idle_share().total_cmp(&one.judged_idle_share()))
        });
        let bar = |step: &StepFigures| Bar {
            step: step.index,
            short: step.short,
            refused: step.faults.refusal.is_some(),
            faults: step.faults.describe().join("; "),
            idle: step.judged_idle_share(),
            seconds: step.estimate().map(|time| time.seconds),
            cost: step.step_cost.to_f64(),
            lower_bound: step.lower_bound.to_f64(),
        };
        Self {
            bars: worst.map(bar).collect(),
            steps: steps.len() as u64,
            refused: steps.iter().map(|step| step.faults.refused_steps).sum(),
            shown: 0,
            scored_by: steps.first().map(|step| step.scored_by).unwrap_or_default(),
        }
    }

    /// With the bar of `step` picked out.
    #[must_use]
    pub fn showing(&self, step: u64) -> Self {
        Self { shown: step, ..self.clone() }
    }

    /// The step of a mark.
    pub fn step(&self, mark: usize) -> Option<u64> {
        Some(self.bars.get(mark)?.step)
    }

    /// How the bars stand for the steps, if not one for one.
    pub fn aggregation(&self) -> Option<String> {
        (self.steps_per_bar() > 1)
            .then(|| format!("Each bar is the worst of {} steps.", grouped(self.steps_per_bar())))
    }

    fn steps_per_bar(&self) -> u64 {
        self.steps.div_ceil(BARS as u64).max(1)
    }

    fn worst(&self) -> f64 {
        self.bars.iter().map(|bar| bar.idle).fold(0.0, f64::max)
    }
}

impl Chart for StepsChart {
    fn name(&self) -> String {
        "steps".into()
    }

    fn topic(&self) -> String {
        "Idle share over the steps".into()
    }

    fn title(&self) -> String {
        if self.refused > 0 {
            return format!(
                "The strategy refuses {} of {} steps",
                grouped(self.refused),
                grouped(self.steps)
            );
        }
        let who = if self.bars.iter().any(|bar| bar.seconds.is_some()) { "GPUs" } else { "Ranks" };
        let least = self.bars.iter().map(|bar| bar.idle).fold(1.0, f64::min);
        match (percent(least), percent(self.worst())) {
            (least, most) if least == most => format!("{who} idle {most} of every step"),
            (_, most) if self.steps_per_bar() > 1 => format!("{who} idle up to {most} of a step"),
            (least, most) => format!("{who} idle from {least} to {most} of a step"),
        }
    }

    fn draw(&self, width: f64) -> String {
        let ceilings = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8];
        let top = ceilings.into_iter().find(|&ceiling| ceiling >= self.worst()).unwrap_or(1.0);
        let frame = Frame { width, height: 70.0, top: 8.0, bottom: 18.0, left: 38.0, right: 0.0 };
        let end = self.bars.len() as f64;
        let plot = Plot::new(frame, 0.0..end, 0.0..top);
        plot.share_grid([0.0, top / 2.0, top]);
        let inset = 0.12f64.max(0.5 - plot.extent_of(16.0));
        for (number, bar) in self.bars.iter().enumerate() {
            let (left, shown) = (number as f64, number as u64 == self.shown / self.steps_per_bar());
            let ink = if shown {
                Ink::Accent
            } else if bar.faults.is_empty() {
                Ink::NeutralSoft
            } else {
                Ink::Fault
            };
            plot.rect(left + inset..left + 1.0 - inset, 0.0..bar.idle.max(top / 70.0), ink);
            plot.mark(left..left + 1.0, 0.0..top, Ink::Clear, Mark { number, ..Mark::default() });
        }
        plot.label("step 1", (inset, 0.0), (0.0, 11.0), HPos::Left, Ink::Muted);
        plot.label(&grouped(self.steps), (end - inset, 0.0), (0.0, 11.0), HPos::Right, Ink::Muted);
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let bar = self.bars.get(mark)?;
        let heading =
            format!("Step {}{}", grouped(bar.step + 1), if bar.short { " (short)" } else { "" });
        let planned = |figure: Value| if bar.refused { "none".into() } else { figure };
        let mut facts = vec![
            fact("Idle", planned(Value::share(bar.idle))),
            fact("Critical path", planned(crate::value::cost(self.scored_by, bar.cost))),
            fact("Lower bound", crate::value::cost(self.scored_by, bar.lower_bound)),
        ];
        facts.extend(
            bar.seconds
                .map(|seconds| fact("Time", planned(Value::seconds(seconds).approximate(true)))),
        );
        if self.bars.iter().any(|bar| !bar.faults.is_empty()) {
            facts.push(fact(
                "Faults",
                if bar.faults.is_empty() { "none".into() } else { bar.faults.as_str().into() },
            ));
        }
        Some(Detail { heading, facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Step", (0..).map_while(|mark| self.detail(mark)))
    }
}
