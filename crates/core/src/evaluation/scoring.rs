//! Scores a plan, whatever estimate it was made with.

use std::sync::Arc;

use super::Faults;
use super::floors::StepFloors;
use super::planning::{Planned, Planner};
use super::step::{MicroBatch, Placed, Step, StepFigures, Waiting};
use crate::cost::{CostFunction, FlopCounter, Flops, Pass, RowRule, ScoreBy, Workload};
use crate::count::{CostUnit, Count};
use crate::display::counted;
use crate::error::Result;
use crate::formula::{Formula, Real, Term};
use crate::plan::bounds::Floors;
use crate::plan::{BySync, Schedule};
use crate::time::Timeline;

/// The arithmetic behind a step's figures, kept until someone asks to see it.
#[derive(Clone)]
pub(super) struct Working {
    pub(super) timeline: Option<Arc<Timeline>>,
    /// Kept only where a rank has shards or stages, to lay those out in other ways.
    pub(super) plan: Option<Arc<(Planner, Planned)>>,
    /// What the job's GPUs can do, in words.
    peak: String,
    counter: Arc<FlopCounter>,
    scored_by: ScoreBy,
    workload: Workload,
    critical_path: Vec<Term>,
    floors: Floors,
    floors_at_this_count: Floors,
    idle: Real,
    /// If ranks waited the other way.
    other_idle: Real,
    saving: Real,
    fill: Real,
    seconds: Real,
}

pub(super) fn score(planner: &Planner, planned: Planned) -> Result<Step> {
    let (settings, fitted) = (&planner.scenario.settings, &planned.batch.fitted);
    let (sync, schedules) = (settings.sync, planned.schedules(&planner.scored));
    let schedule = schedules.get(sync);
    let rows: Vec<_> = planned.bins().map(|bin| fitted.row(bin)).collect();
    let workload =
        Workload::of_rows(&planner.counter, &settings.training, settings.capacity, &rows);
    let flops = workload.flops(&planner.counter)?;

    let micro_batches = planned.layout[0].len();
    let floors = StepFloors::new(planner, &planned);
    let idle = |sync| idle_share(schedules.get(sync), settings.ranks);
    let by_sync = BySync::from_fn(|sync| Waiting {
        step_cost: schedules.get(sync).step_cost().amount(),
        lower_bound: floors.of_any_plan.get(sync).bound().amount(),
        lower_bound_at_this_count: floors.at_this_count.get(sync).bound().amount(),
        idle_share: idle(sync).value,
    });
    let Waiting { step_cost, lower_bound, lower_bound_at_this_count, idle_share } =
        *by_sync.get(sync);
    let tokens = || rows.iter().flatten().map(|sample| sample.tokens);
    let (packed, bins) = (tokens().sum::<Count>(), rows.len() as u64);
    let room = Term::new("").times(bins, "bins").times(settings.capacity, "tokens");
    let mut working = Working {
        timeline: planner.timeline(&planned).map(Arc::new),
        plan: None,
        peak: format!(
            "{} × {} TFLOP/s",
            counted(planner.mesh.gpus(), "GPU"),
            settings.hardware.peak_tflops
        ),
        counter: planner.counter.clone(),
        scored_by: settings.score_by,
        workload,
        critical_path: schedule.critical_terms(),
        floors: floors.of_any_plan.get(sync).clone(),
        floors_at_this_count: floors.at_this_count.get(sync).clone(),
        idle: idle(sync),
        other_idle: idle(sync.other()),
        saving: Real::shortfall(floors.of_any_plan.get(sync).bound(), None, schedule.step_cost()),
        fill: Real::share(&Term::new("").times(packed, "tokens"), &room),
        seconds: seconds(planner, &planned),
    };

    let ranks = place(&planned, schedule, &planner.scored);
    let costs = || ranks.iter().flatten().flat_map(|bin| &bin.sequences).map(|placed| placed.cost);
    let costliest_sequence_cost = costs().max().unwrap_or_default();
    let mut figures = StepFigures {
        index: planned.batch.index,
        short: planned.batch.short,
        sequences: tokens().count() as u64,
        tokens: packed,
        longest: tokens().max().unwrap_or(0),
        bins,
        fillers: (micro_batches * ranks.len()) as u64 - bins,
        micro_batches: micro_batches as u64,
        faults: Faults::of(&planned, settings.capacity),
        most_saving: working.saving.value,
        fill: working.fill.value,
        wasted_share: flops.train_flops.excess_over(flops.useful_flops).share_of(flops.train_flops),
        scored_by: settings.score_by,
        sync,
        step_cost,
        lower_bound,
        lower_bound_at_this_count,
        idle_share,
        by_sync,
        slowest_rank: schedule.slowest_rank() as u32,
        costliest_sequence_cost,
        costliest_sequences: costs().filter(|&cost| cost == costliest_sequence_cost).count() as u64,
        step_seconds: working.seconds.value,
        time: None,
        memory: planner.memory(&planned),
    };
    figures.time = planner.step_time(&figures, &flops, working.timeline.as_deref());
    figures.step_seconds = figures.estimate().map_or(figures.step_seconds, |time| time.seconds);
    let lengths_of = |one: &MicroBatch| one.sequences.iter().map(|placed| placed.tokens).collect();
    let lengths = ranks.iter().map(|rank| rank.iter().map(lengths_of).collect()).collect();
    let left_out = planned.left_out().into_iter().map(|place| fitted.indices[place]);
    let dropped = fitted.dropped.iter().copied().chain(left_out).collect();
    let (rank_costs, refused) = (schedule.rank_costs(), planned.refusal.clone());
    let shards = planner.shards(&planned);
    working.plan =
        (planner.mesh.cp > 1 || planner.mesh.pp > 1).then(|| Arc::new((planner.clone(), planned)));
    Ok(Step { figures, refused, flops, rank_costs, ranks, lengths, shards, dropped, working })
}

fn place(planned: &Planned, schedule: &Schedule, scored: &CostFunction) -> Vec<Vec<MicroBatch>> {
    let fitted = &planned.batch.fitted;
    let placed = |&place: &u32| {
        let (index, sample) = (fitted.indices[place as usize], fitted.samples[place as usize]);
        let cost = scored.alone(sample.piece(sample.tokens, sample.tokens)).amount();
        Placed {
            index,
            tokens: sample.tokens,
            padding: sample.padding,
            diffusion: sample.diffusion,
            cost,
        }
    };
    let mut ranks = vec![Vec::new(); planned.layout.len()];
    for event in schedule.events() {
        let slot = &planned.layout[event.rank][event.micro_batch];
        let sequences = slot.bin.iter().filter(|_| !slot.filler).map(placed).collect();
        ranks[event.rank].push(MicroBatch {
            sequences,
            cost: event.duration(),
            start: event.start,
        });
    }
    ranks
}

pub(super) fn idle_share(schedule: &Schedule, ranks: u32) -> Real {
    Real::shortfall(schedule.work(), Some(ranks), schedule.step_cost())
}

/// What the step's time is counted from: the fitted time, or every pass's FLOPs.
pub(super) fn time_basis(planner: &Planner) -> CostFunction {
    let settings = &planner.scenario.settings;
    match settings.score_by {
        ScoreBy::Time => planner.scored.clone(),
        _ => CostFunction::flops(
            &planner.counter,
            Pass::Hardware,
            RowRule::new(&settings.training, settings.capacity),
        ),
    }
}

pub(super) fn seconds(planner: &Planner, planned: &Planned) -> Real {
    let settings = &planner.scenario.settings;
    let step_cost = planned.schedule(&time_basis(planner), settings.sync).step_cost();
    let path = Term::new("").times_cost(step_cost);
    if step_cost.unit() == CostUnit::Femtoseconds {
        let second = Term::new("").times(ScoreBy::FEMTOSECONDS_PER_SECOND as u64, "fs per second");
        return Real::share(&path, &second);
    }
    Real::share(&path, &Term::new("").repeated(settings.gpus_per_rank, "GPUs per rank"))
        .over(settings.hardware.peak_tflops, 1e12, "\u{a0}TFLOP/s")
        .over(settings.hardware.percent_of_peak, 0.01, "%")
}

impl std::fmt::Debug for Working {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Working").finish_non_exhaustive()
    }
}

impl Working {
    pub(super) fn formulas(&self, figures: &StepFigures, flops: &Flops) -> Vec<Formula> {
        let (path, time) = match self.scored_by {
            ScoreBy::Time => (
                "The fitted time, in femtoseconds, of the bins that the other ranks wait for.",
                "The critical path in seconds, by the time fitted to your measurements.",
            ),
            _ => (
                "Forward FLOPs of the bins that the other ranks wait for.",
                "The critical path again, with its backward and recomputed passes too, at an assumed speed. Not a measurement.",
            ),
        };
        let bound = "No plan that keeps every sequence within capacity gets below any of these floors. They leave out attention that a better packing could avoid.";
        let at_this_count =
            "No plan of this many micro-batches per rank gets below any of these floors.";
        let idle = "The share of all ranks' time that goes to waiting or to fillers: 1 − the cost of all bins ÷ (ranks × the critical path).";
        let saving = "1 − the lower bound ÷ the critical path. A plan that reaches the bound need not exist.";
        let fill = "The share of the bins' room that tokens take.";
        let mut formulas = vec![
            Formula::sum("step_cost", "Critical path", path, &self.critical_path),
            Formula::largest("lower_bound", "Lower bound", bound, self.floors.terms()),
            Formula::largest(
                "lower_bound_at_this_count",
                "Lower bound, at this many micro-batches",
                at_this_count,
                self.floors_at_this_count.terms(),
            ),
            Formula::measure("idle_share", "Idle share", idle, &self.idle, "%"),
            Formula::measure(
                "other_idle_share",
                "Idle share, if ranks waited the other way",
                idle,
                &self.other_idle,
                "%",
            ),
            Formula::measure(
                "most_saving",
                "The most that a plan could save",
                saving,
                &self.saving,
                "%",
            ),
            Formula::measure("fill", "Fill", fill, &self.fill, "%"),
        ];
        formulas.extend(match figures.estimate() {
            Some(time) => time.formulas(figures.tokens, flops.useful_flops, &self.peak),
            None => vec![Formula::measure("step_seconds", "Step time", time, &self.seconds, " s")],
        });
        formulas.extend(self.workload.formulas(&self.counter));
        formulas
    }
}
