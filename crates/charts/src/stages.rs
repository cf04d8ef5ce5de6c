//! The passes of one rank's pipeline, stage by stage.

use flopsheet_core::ScoreBy;
use flopsheet_core::display::{grouped, percent};
use flopsheet_core::time::{Event, Pass, Timeline};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Units};
use crate::table::fact;
use crate::{Chart, Detail, Key, Opened, Table, Value};

/// Over all stages. Past this, a block joins several passes.
const BLOCKS: usize = 4096;
/// In the order of [`Pass`].
const PASSES: [(Ink, &str); 3] = [
    (Ink::AccentMid, "forward"),
    (Ink::Neutral, "backward"),
    (Ink::NeutralSoft, "weight gradients"),
];

/// A timeline for each stage of a rank.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StagesChart {
    rank: usize,
    stages: Vec<Stage>,
    /// Stage by stage.
    blocks: Vec<Block>,
    seconds: f64,
    title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stage {
    layers: u32,
    busy: f64,
    in_flight: usize,
}

/// One pass, or several in a row. Its other fields are the first one's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Block {
    passes: usize,
    seconds: f64,
    stage: usize,
    start: f64,
    pass: usize,
    micro_batch: u32,
    chunk: u32,
    name: String,
}

impl StagesChart {
    /// Charts one of the ranks of `timeline`.
    pub fn new(timeline: &Timeline, rank: usize) -> Self {
        let mut by_stage = vec![Vec::new(); timeline.stages()];
        for event in timeline.events(rank..rank + 1).flatten() {
            by_stage[event.stage as usize].push(event);
        }
        let busy = |events: &[Event]| events.iter().map(|event| event.duration).sum();
        let joined = by_stage.iter().map(Vec::len).sum::<usize>().div_ceil(BLOCKS).max(1);
        let block = |run: &[Event]| Block {
            passes: run.len(),
            seconds: busy(run),
            stage: run[0].stage as usize,
            start: run[0].start,
            pass: run[0].action.pass as usize,
            micro_batch: run[0].action.micro_batch,
            chunk: run[0].action.chunk,
            name: run[0].action.name(),
        };
        let stage = |((stage, events), in_flight): ((usize, &Vec<Event>), usize)| Stage {
            layers: timeline.split().iter().skip(stage).step_by(by_stage.len()).sum(),
            busy: busy(events),
            in_flight,
        };
        let stages: Vec<Stage> =
            by_stage.iter().enumerate().zip(timeline.in_flight()).map(stage).collect();
        let fills_gaps = by_stage[0].iter().any(|event| event.action.pass == Pass::Weight);
        Self {
            rank,
            title: title(timeline, rank, &stages, fills_gaps),
            blocks: by_stage.iter().flat_map(|events| events.chunks(joined).map(block)).collect(),
            seconds: timeline.makespan(),
            stages,
        }
    }

    /// How the blocks stand for passes, if not one for one.
    pub fn aggregation(&self) -> Option<String> {
        let joined = self.blocks.first().map(|block| block.passes).filter(|&passes| passes > 1)?;
        Some(format!("Each block joins {} passes.", grouped(joined as u64)))
    }

    fn idle(&self, stage: &Stage) -> f64 {
        (1.0 - stage.busy / self.seconds).max(0.0)
    }

    fn describe(&self, (number, stage): (usize, &Stage)) -> Detail {
        let facts = vec![
            fact("Layers", Value::count(stage.layers)),
            fact("Busy", Value::seconds(stage.busy)),
            fact("Idle", Value::share(self.idle(stage))),
            fact("Most passes in flight", Value::count(stage.in_flight as u64)),
        ];
        Detail { heading: format!("Stage {number}"), facts }
    }
}

fn title(timeline: &Timeline, rank: usize, stages: &[Stage], fills_gaps: bool) -> String {
    /// A stage with so many times the mean work is worth naming.
    const OVERLOADED: f64 = 1.02;
    let own = &timeline.ranks()[rank];
    let (count, busy) = (stages.len() as f64, stages.iter().map(|stage| stage.busy).sum::<f64>());
    let mean = busy / count;
    if busy == 0.0 {
        return "It has no work".into();
    }
    if stages.len() == 1 {
        return format!(
            "Its one stage works for {} of the passes' time",
            percent(busy / timeline.makespan())
        );
    }
    let turns = (own.micro_batches.len() * timeline.split().len()) as f64 / count;
    let textbook =
        format!(", against {} with equal work", percent((count - 1.0) / (turns + count - 1.0)));
    let busiest =
        stages.iter().enumerate().max_by(|one, other| one.1.busy.total_cmp(&other.1.busy));
    let busiest =
        busiest.filter(|(_, stage)| stage.busy > OVERLOADED * mean).map(|(number, stage)| {
            format!(
                "; stage {number} has {} more work than the mean",
                percent(stage.busy / mean - 1.0)
            )
        });
    format!(
        "On its own, its bubble is {}{}{}",
        percent(own.bubble / (own.bubble + mean)),
        if fills_gaps { "" } else { &textbook },
        busiest.unwrap_or_default()
    )
}

impl Chart for StagesChart {
    fn name(&self) -> String {
        "stages".into()
    }

    fn topic(&self) -> String {
        format!("Stages of rank {}", self.rank)
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        let drawn = PASSES
            .iter()
            .enumerate()
            .filter(|(pass, _)| self.blocks.iter().any(|block| block.pass == *pass));
        drawn
            .map(|(_, (ink, name))| ink.meaning(name))
            .chain([Ink::Hatch.meaning("idle")])
            .collect()
    }

    fn draw(&self, width: f64) -> String {
        let rows = self.stages.len() as f64;
        let row_height = (208.0 / rows).floor().clamp(3.0, 26.0);
        let frame = Frame {
            width,
            height: rows * row_height,
            top: 22.0,
            bottom: AXIS_HEIGHT,
            left: 40.0,
            right: 50.0,
        };
        let at = |seconds: f64| seconds * ScoreBy::FEMTOSECONDS_PER_SECOND;
        let end = at(self.seconds).max(1.0);
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        let mut blocks = self.blocks.iter().enumerate().peekable();
        for (row, stage) in self.stages.iter().enumerate() {
            let band =
                row as f64..row as f64 + 1.0 - (row_height / 5.0).floor().min(4.0) / row_height;
            let whole = Mark { number: self.blocks.len() + row, row, ..Mark::default() };
            plot.mark(0.0..end, band.clone(), Ink::Hatch, whole);
            while let Some((number, block)) = blocks.next_if(|(_, block)| block.stage == row) {
                let name = format!("passes{}", block.micro_batch);
                let mark = Mark { number, row, is: name.clone(), lights: name };
                let span = plot.parted(at(block.start)..at(block.start + block.seconds));
                plot.mark(span, band.clone(), PASSES[block.pass].0, mark);
            }
            if row.is_multiple_of((13.0 / row_height).ceil() as usize) {
                let middle = band.start.midpoint(band.end);
                plot.label(&row.to_string(), (0.0, middle), (-8.0, 0.0), HPos::Right, Ink::Muted);
                plot.label(
                    &percent(self.idle(stage)),
                    (end, middle),
                    (frame.right, 0.0),
                    HPos::Right,
                    Ink::Muted,
                );
            }
        }
        plot.label("stage", (0.0, 0.0), (-8.0, -12.0), HPos::Right, Ink::Muted);
        plot.label("idle", (end, 0.0), (frame.right, -12.0), HPos::Right, Ink::Muted);
        plot.linear_axis(Units::Time, "estimated time");
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let Some(block) = self.blocks.get(mark) else {
            return self
                .stages
                .iter()
                .enumerate()
                .nth(mark - self.blocks.len())
                .map(|stage| self.describe(stage));
        };
        let first = format!("Micro-batch {}, {}", block.micro_batch + 1, PASSES[block.pass].1);
        let facts = vec![
            fact("Chunk of layers", Value::count(block.chunk)),
            fact("Starts at", Value::seconds(block.start)),
            fact("Takes", Value::seconds(block.seconds)),
            fact("In the trace", block.name.as_str().into()),
        ];
        let heading = if block.passes == 1 {
            first
        } else {
            format!("{first}, and {} more", block.passes - 1)
        };
        Some(Detail { heading, facts })
    }

    fn opens(&self, mark: usize) -> Option<Opened> {
        let micro_batch = self.blocks.get(mark).map(|block| block.micro_batch as usize);
        Some(Opened { rank: self.rank, micro_batch })
    }

    fn table(&self) -> Table {
        Table::of_details("Stage", self.stages.iter().enumerate().map(|stage| self.describe(stage)))
    }
}
