//! Where a step's micro-batches lie in time.

use flopsheet_core::{Count, MicroBatch, ScoreBy, Step, SyncModel};

/// In the unit of the step's costs, or in estimated femtoseconds.
pub(crate) struct Spans {
    /// Rank → micro-batch → its start and its length.
    pub(crate) ranks: Vec<Vec<[f64; 2]>>,
    /// The share of the step in which each rank waits, or runs fillers.
    pub(crate) idle: Vec<f64>,
    pub(crate) end: f64,
    pub(crate) passes_end: Option<f64>,
    pub(crate) slowest: usize,
    /// Whether the ranks start each micro-batch together.
    pub(crate) in_step: bool,
}

impl Spans {
    pub(crate) fn of(step: &Step) -> Self {
        let figures = &step.figures;
        let in_step = figures.sync == SyncModel::Microbatch;
        let Some(timeline) = step.timeline().filter(|timeline| timeline.seconds() > 0.0) else {
            let span = |one: &MicroBatch| [one.start.to_f64(), one.cost.to_f64()];
            let idle = |rank: &Vec<MicroBatch>| {
                let work = rank.iter().filter(|one| !one.sequences.is_empty()).map(|one| one.cost);
                figures.step_cost.excess_over(work.sum::<Count>()).share_of(figures.step_cost)
            };
            return Self {
                ranks: step.ranks.iter().map(|rank| rank.iter().map(span).collect()).collect(),
                idle: step.ranks.iter().map(idle).collect(),
                end: figures.step_cost.to_f64(),
                passes_end: None,
                slowest: figures.slowest_rank as usize,
                in_step,
            };
        };
        let (ranks, scaled) =
            (timeline.ranks(), |seconds| seconds * ScoreBy::FEMTOSECONDS_PER_SECOND);
        Self {
            ranks: ranks
                .iter()
                .map(|rank| rank.micro_batches.iter().map(|span| span.map(scaled)).collect())
                .collect(),
            idle: ranks.iter().map(|rank| rank.idle / timeline.seconds()).collect(),
            end: scaled(timeline.seconds()),
            passes_end: Some(scaled(timeline.makespan())),
            slowest: timeline.slowest_rank(),
            in_step: in_step && timeline.stages() == 1,
        }
    }
}
