//! Each engine's time in a generate call, toned by how many of its responses are still running.

use flopsheet_core::display::{counted, grouped, percent};
use flopsheet_core::rl::{CallFigures, Engine, Stretch};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Units};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value};

const ROWS: usize = 32;
/// A row's marks are its stretches and then the row itself.
const MARKS_PER_ROW: usize = 64;

/// A timeline for each engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EnginesChart {
    rows: Vec<Row>,
    engines_per_row: usize,
    unused: u32,
    slowest: usize,
    /// What the least times are multiplied by, for the slowest engine to take the call's time.
    slowdown: f64,
    seconds: f64,
    title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    number: usize,
    engine: Engine,
}

impl EnginesChart {
    /// None unless `call` generates.
    pub fn new(call: &CallFigures) -> Option<Self> {
        let all = call.generation.as_ref()?;
        let (engines_per_row, slowest) =
            (all.engines.len().div_ceil(ROWS), all.slowest_engine as usize);
        let numbered: Vec<_> = all.engines.iter().enumerate().collect();
        let rows = numbered.chunks(engines_per_row).filter_map(|run| {
            run.iter().min_by(|(_, one), (_, other)| {
                other.least_seconds().total_cmp(&one.least_seconds())
            })
        });
        let title = match (all.engines.len() + all.unused_engines as usize, all.idle_share) {
            (1, _) => format!(
                "The one engine runs until its longest response, of {}, ends",
                counted(all.slowest().longest, "token")
            ),
            (_, 0.0) => "All engines finish together".into(),
            (_, idle) => format!(
                "Engines idle {} waiting for engine {slowest}, whose longest response has {}",
                percent(idle),
                counted(all.slowest().longest, "token")
            ),
        };
        Some(Self {
            rows: rows.map(|&(number, engine)| Row { number, engine: engine.clone() }).collect(),
            engines_per_row,
            unused: all.unused_engines,
            slowest,
            slowdown: call.seconds / call.least_seconds,
            seconds: call.seconds,
            title,
        })
    }

    /// How the rows stand for the engines, if not one for one.
    pub fn aggregation(&self) -> Option<String> {
        let notes = [
            (self.engines_per_row > 1).then(|| {
                format!(
                    "Each row stands for {} engines, and shows the busiest.",
                    self.engines_per_row
                )
            }),
            (self.unused > 0)
                .then(|| format!("Not shown: {} with no prompt.", counted(self.unused, "engine"))),
        ];
        Some(notes.into_iter().flatten().collect::<Vec<_>>().join(" "))
            .filter(|note| !note.is_empty())
    }

    fn idle(&self, engine: &Engine) -> f64 {
        let idle = 1.0 - engine.least_seconds() * self.slowdown / self.seconds;
        if idle > 1e-12 { idle } else { 0.0 }
    }

    fn describe(&self, Row { number, engine }: &Row) -> Detail {
        let facts = vec![
            fact("Responses", Value::count(engine.responses)),
            fact("Longest", Value::count(engine.longest)),
            fact("Busy", Value::seconds(engine.least_seconds() * self.slowdown)),
            fact("Idle", Value::share(self.idle(engine))),
        ];
        Detail { heading: format!("Engine {number}"), facts }
    }
}

fn tone(stretch: &Stretch, engine: &Engine) -> Ink {
    match f64::from(stretch.running) / f64::from(engine.responses) {
        _ if stretch.tokens[0] == 1 => Ink::Neutral,
        0.5.. => Ink::Accent,
        0.1.. => Ink::AccentMid,
        _ => Ink::AccentSoft,
    }
}

impl Chart for EnginesChart {
    fn name(&self) -> String {
        "engines".into()
    }

    fn topic(&self) -> String {
        "Engines over one step".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        let inks = [
            (Ink::Neutral, "prefill"),
            (Ink::Accent, "most responses running"),
            (Ink::AccentMid, "under half of them"),
            (Ink::AccentSoft, "under a tenth"),
            (Ink::Hatch, "idle"),
        ];
        inks.map(|(ink, meaning)| ink.meaning(meaning)).into()
    }

    fn draw(&self, width: f64) -> String {
        /// The axis counts femtoseconds.
        const PER_SECOND: f64 = 1e15;
        let rows = self.rows.len() as f64;
        let row_height = (240.0 / rows).floor().clamp(13.0, 24.0);
        let frame = Frame {
            width,
            height: rows * row_height,
            top: 20.0,
            bottom: AXIS_HEIGHT,
            left: text_width("engine") + 6.0,
            right: 50.0,
        };
        let end = self.seconds * PER_SECOND;
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        for (row, Row { number, engine }) in self.rows.iter().enumerate() {
            let (band, first) = (row as f64..row as f64 + 0.82, row * MARKS_PER_ROW);
            plot.mark(
                0.0..end,
                band.clone(),
                Ink::Hatch,
                Mark { number: first + MARKS_PER_ROW - 1, row, ..Mark::default() },
            );
            let mut start = 0.0;
            for (stretch, number) in engine.stretches.iter().zip(first..) {
                let stop = (start + stretch.least_seconds * self.slowdown * PER_SECOND).min(end);
                plot.mark(
                    start..stop,
                    band.clone(),
                    tone(stretch, engine),
                    Mark { number, row, ..Mark::default() },
                );
                start = stop;
            }
            let (middle, ink) = (
                band.start.midpoint(band.end),
                if *number == self.slowest { Ink::Emphasis } else { Ink::Muted },
            );
            plot.label(&number.to_string(), (0.0, middle), (-8.0, 0.0), HPos::Right, ink);
            plot.label(
                &percent(self.idle(engine)),
                (end, middle),
                (frame.right, 0.0),
                HPos::Right,
                ink,
            );
        }
        plot.label("engine", (0.0, 0.0), (-8.0, -11.0), HPos::Right, Ink::Muted);
        plot.label("idle", (end, 0.0), (frame.right, -11.0), HPos::Right, Ink::Muted);
        plot.linear_axis(Units::Time, "time");
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let row = self.rows.get(mark / MARKS_PER_ROW)?;
        let Some(stretch) = row.engine.stretches.get(mark % MARKS_PER_ROW) else {
            return Some(self.describe(row));
        };
        let facts = vec![
            fact(
                "Still running",
                format!("{} of {}", grouped(stretch.running), grouped(row.engine.responses)).into(),
            ),
            fact("Time", Value::seconds(stretch.least_seconds * self.slowdown)),
            fact("FLOPs per byte", Value::amount(stretch.intensity)),
        ];
        Some(Detail { heading: format!("Engine {}, {}", row.number, name_of(stretch)), facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Engine", self.rows.iter().map(|row| self.describe(row)))
    }
}

pub(crate) fn name_of(stretch: &Stretch) -> String {
    match stretch.tokens {
        [1, _] => "prefill".into(),
        [first, last] if first == last => format!("token {}", grouped(first)),
        [first, last] => format!("tokens {} to {}", grouped(first), grouped(last)),
    }
}
