//! A step's FLOPs, by component and by pass.

use flopsheet_core::display::{flops, percent};
use flopsheet_core::order::sort;
use flopsheet_core::{Choice, Component, Count, Flops};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{Frame, HPos, Mark, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value};

/// A bar for each component, largest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlopsChart {
    bars: Vec<Bar>,
    total: Count,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bar {
    component: Component,
    forward: Count,
    backward: Count,
    recomputed: Count,
}

impl Bar {
    fn train(&self) -> Count {
        self.forward + self.backward
    }
}

impl FlopsChart {
    /// Charts `counted`.
    pub fn new(counted: &Flops) -> Self {
        let bar = |(&component, &forward): (&Component, &Count)| Bar {
            component,
            forward,
            backward: counted.backward_breakdown[&component],
            recomputed: counted.recomputed_breakdown[&component],
        };
        let mut bars: Vec<Bar> = counted.breakdown.iter().map(bar).collect();
        sort(&mut bars, |one, other| other.train().cmp(&one.train()));
        Self { bars, total: counted.train_flops }
    }

    /// The component of a mark.
    pub fn component(&self, mark: usize) -> Option<Component> {
        Some(self.bars.get(mark)?.component)
    }
}

/// The drawing's height for this many components.
pub(crate) fn height(components: usize) -> f64 {
    let rows = components as f64;
    168f64.clamp(32.0 * rows, 48.0 * rows)
}

impl Chart for FlopsChart {
    fn name(&self) -> String {
        "flops".into()
    }

    fn key(&self) -> Key {
        let has = |pass: fn(&Bar) -> Count| self.bars.iter().any(|bar| pass(bar) > Count::ZERO);
        let mut key = vec![Ink::Neutral.meaning("forward")];
        key.extend(has(|bar| bar.backward).then(|| Ink::NeutralSoft.meaning("backward")));
        key.extend(has(|bar| bar.recomputed).then(|| Ink::Hatch.meaning("recomputed")));
        key
    }

    fn topic(&self) -> String {
        "Where the FLOPs go".into()
    }

    fn title(&self) -> String {
        match self.bars.first().filter(|_| self.total > Count::ZERO) {
            Some(bar) => {
                let (name, share) =
                    (bar.component.label(), percent(bar.train().share_of(self.total)));
                format!(
                    "{name} take{} {share} of the step",
                    if name.ends_with('s') { "" } else { "s" }
                )
            }
            None => "This step has no FLOPs".into(),
        }
    }

    fn draw(&self, width: f64) -> String {
        let rows = self.bars.len() as f64;
        let row_height = height(self.bars.len()) / rows;
        let frame = Frame { width, height: rows * row_height, ..Frame::default() };
        let longest =
            self.bars.iter().map(|bar| bar.train() + bar.recomputed).max().unwrap_or_default();
        let end = longest.max(self.total).to_f64().max(1.0);
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        for (row, bar) in self.bars.iter().enumerate() {
            let top = row as f64;
            let band =
                top + 19.0 / row_height..top + 1.0 - 0.2 * (row_height - 19.0) / row_height - 0.08;
            let inks = match bar.component {
                Component::AttentionScores => [Ink::Accent, Ink::AccentSoft, Ink::Hatch],
                _ => [Ink::Neutral, Ink::NeutralSoft, Ink::Hatch],
            };
            plot.rect(0.0..self.total.to_f64(), band.clone(), Ink::Track);
            let mut start = 0.0;
            for (part, ink) in [bar.forward, bar.backward, bar.recomputed].into_iter().zip(inks) {
                if part > Count::ZERO {
                    plot.rect(start..start + part.to_f64(), band.clone(), ink);
                }
                start += part.to_f64();
            }
            plot.label(bar.component.label(), (0.0, top), (0.0, 9.0), HPos::Left, Ink::Text);
            let mut amount = flops(bar.train().to_f64());
            if bar.recomputed > Count::ZERO && width > 440.0 {
                amount += &format!(" + {} again", flops(bar.recomputed.to_f64()));
            }
            plot.label(&amount, (end, top), (-52.0, 9.0), HPos::Right, Ink::Muted);
            plot.label(
                &percent(bar.train().share_of(self.total)),
                (end, top),
                (0.0, 9.0),
                HPos::Right,
                Ink::Text,
            );
            plot.mark(
                0.0..end,
                top..top + 1.0,
                Ink::Clear,
                Mark { number: row, row, ..Mark::default() },
            );
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let bar = self.bars.get(mark)?;
        let mut facts = vec![
            fact("Forward", Value::flops(bar.forward)),
            fact("Backward", Value::flops(bar.backward)),
        ];
        if self.bars.iter().any(|bar| bar.recomputed > Count::ZERO) {
            facts.push(fact("Recomputed", Value::flops(bar.recomputed)));
        }
        facts.push(fact("Share", Value::share(bar.train().share_of(self.total))));
        Some(Detail { heading: bar.component.label().into(), facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Component", (0..).map_while(|mark| self.detail(mark)))
    }
}
