//! Scores a plan, whatever estimate it was made with.

use std::sync::Arc;

use super::Faults;
use super::planning::{Planned, Planner};
use super::step::{MicroBatch, Placed, Step, StepFigures, Waiting};
use crate::cost::{AttentionSpan, Meter, Pass, Pricing, RowRule, ScoreBy, Tally};
use crate::count::Count;
use crate::error::Result;
use crate::formula::{Formula, Real, Term, largest};
use crate::plan::{BySync, Load, Slot, SyncModel, Timeline, bounds};

/// The arithmetic behind a step's figures, kept until someone asks to see it.
#[derive(Clone, Debug)]
pub(super) struct Working {
    pricing: Arc<Pricing>,
    scored_by: ScoreBy,
    tally: Tally,
    critical_path: Vec<Term>,
    floors: Vec<Term>,
    floors_at_this_count: Vec<Term>,
    idle: Real,
    /// If ranks waited the other way.
    other_idle: Real,
    saving: Real,
    fill: Real,
    seconds: Real,
}

pub(super) fn score(planner: &Planner, planned: Planned) -> Result<Step> {
    let (settings, fitted) = (&planner.scenario.settings, &planned.batch.fitted);
    let (sync, ranks, unit) = (settings.sync, settings.ranks, settings.score_by.unit());
    let timeline = planned.timeline(&planner.scored);
    let rows: Vec<_> = planned.bins().map(|bin| fitted.row(bin)).collect();
    let tally = Tally::of_rows(&planner.pricing, &settings.training, settings.capacity, &rows);
    let flops = tally.flops(&planner.pricing)?;

    let micro_batches = planned.layout[0].len();
    let (floors, at_this_count) = floors(planner, &planned);
    let floors_at_this_count = |sync| [floors.get(sync), &[at_this_count.clone()][..]].concat();
    let idle = |sync| idle_share(timeline.work(), ranks, timeline.step_cost(sync), unit);
    let by_sync = BySync::from_fn(|sync| Waiting {
        step_cost: timeline.step_cost(sync),
        lower_bound: largest(floors.get(sync)),
        lower_bound_at_this_count: largest(&floors_at_this_count(sync)),
        idle_share: idle(sync).value,
    });
    let Waiting { step_cost, lower_bound, lower_bound_at_this_count, idle_share } =
        *by_sync.get(sync);
    let tokens = || rows.iter().flatten().map(|sample| sample.tokens);
    let (packed, bins) = (tokens().sum::<Count>(), rows.len() as u64);
    let room = Term::new("").times(bins, "bins").times(settings.capacity, "tokens");
    let working = Working {
        pricing: planner.pricing.clone(),
        scored_by: settings.score_by,
        tally,
        critical_path: timeline.critical_path(sync, unit),
        floors: floors.get(sync).clone(),
        floors_at_this_count: floors_at_this_count(sync),
        idle: idle(sync),
        other_idle: idle(sync.other()),
        saving: Real::shortfall(
            &Term::new("").times(lower_bound, unit),
            &Term::new("").times(step_cost, unit),
        ),
        fill: Real::share(&Term::new("").times(packed, "tokens"), &room),
        seconds: seconds(planner, &planned),
    };

    let ranks = place(&planned, &timeline, sync, &planner.scored);
    let placed = ranks.iter().flatten().flat_map(|bin| &bin.sequences);
    let figures = StepFigures {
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
        slowest_rank: timeline.slowest_rank(sync) as u32,
        costliest_sequence_cost: placed.map(|placed| placed.cost).max().unwrap_or_default(),
        step_seconds: working.seconds.value,
    };
    let lengths_of = |one: &MicroBatch| one.sequences.iter().map(|placed| placed.tokens).collect();
    let lengths = ranks.iter().map(|rank| rank.iter().map(lengths_of).collect()).collect();
    let left_out = planned.left_out().into_iter().map(|place| fitted.indices[place]);
    let dropped = fitted.dropped.iter().copied().chain(left_out).collect();
    let (rank_costs, refused) = (timeline.rank_costs(), planned.refusal);
    Ok(Step { figures, refused, flops, rank_costs, ranks, lengths, dropped, working })
}

/// The floors under any plan of the step, and one more for plans of as many micro-batches as this.
pub(super) fn floors(planner: &Planner, planned: &Planned) -> (BySync<Vec<Term>>, Term) {
    let (settings, meter) = (&planner.scenario.settings, &planner.scored);
    // Another plan need not pad as a packer did.
    let (fit, packer) = (settings.packing().fit(), settings.packer);
    let is_unpadded = settings.pack_first && packer == crate::plan::Packer::Chunk;
    let room = |tokens| if is_unpadded { tokens } else { fit.room(tokens) };
    let samples =
        planned.batch.fitted.samples.iter().map(|one| one.piece(one.tokens, room(one.tokens)));
    let (rooms, costs): (Vec<u32>, Vec<u128>) =
        samples.map(|one| (one.room(), meter.alone(one).get())).unzip();
    let mut samples =
        bounds::Samples::new(&rooms, &costs, settings.capacity, settings.ranks as usize);
    samples.unit = settings.score_by.unit();

    let padded = settings.training.pad.then(|| {
        let token = meter.rates.scores_and_rest(1).1;
        // Attention across a padded row costs the same whatever is in it.
        let across = settings.training.attention == AttentionSpan::Row;
        let whole =
            if across { meter.rates.cost(meter.rule, &[]) } else { token * settings.capacity };
        samples.padded_floors(bounds::PaddedRow { token, whole })
    });
    let floors = BySync::from_fn(|sync| {
        let mut floors = samples.floors(sync);
        floors.extend(padded.iter().flatten().cloned());
        if meter.fixed > Count::ZERO {
            floors.push(samples.with_fixed(largest(&floors), meter.fixed, sync));
        }
        floors
    });
    (floors, samples.floor_at(planned.layout[0].len()))
}

fn place(
    planned: &Planned,
    timeline: &Timeline,
    sync: SyncModel,
    meter: &Meter,
) -> Vec<Vec<MicroBatch>> {
    let fitted = &planned.batch.fitted;
    let placed = |&place: &u32| {
        let (index, sample) = (fitted.indices[place as usize], fitted.samples[place as usize]);
        let cost = meter.alone(sample.piece(sample.tokens, sample.tokens));
        Placed {
            index,
            tokens: sample.tokens,
            padding: sample.padding,
            diffusion: sample.diffusion,
            cost,
        }
    };
    let micro_batch = |((slot, &Load { cost, .. }), start): ((&Slot, &Load), Count)| {
        let sequences = slot.bin.iter().filter(|_| !slot.filler).map(placed).collect();
        MicroBatch { sequences, cost, start }
    };
    let ranks = planned.layout.iter().zip(&timeline.0).zip(timeline.starts(sync));
    ranks
        .map(|((slots, costs), starts)| {
            slots.iter().zip(costs).zip(starts).map(micro_batch).collect()
        })
        .collect()
}

pub(super) fn idle_share(work: Count, ranks: u32, step_cost: Count, unit: &'static str) -> Real {
    let available = Term::new("").times(ranks, "ranks").times(step_cost, unit);
    Real::shortfall(&Term::new("").times(work, unit), &available)
}

/// What the step's time is counted in: the fitted time, or every pass's FLOPs.
pub(super) fn clock(planner: &Planner) -> Meter {
    let settings = &planner.scenario.settings;
    match settings.score_by {
        ScoreBy::Time => planner.scored.clone(),
        _ => Meter::new(
            planner.pricing.rates(Pass::Hardware),
            RowRule::new(&settings.training, settings.capacity),
        ),
    }
}

pub(super) fn seconds(planner: &Planner, planned: &Planned) -> Real {
    let settings = &planner.scenario.settings;
    let path = Term::new("").times(
        planned.timeline(&clock(planner)).step_cost(settings.sync),
        settings.score_by.unit(),
    );
    if settings.score_by == ScoreBy::Time {
        return Real::share(
            &path,
            &Term::new("").times(ScoreBy::IN_A_SECOND as u64, "fs a second"),
        );
    }
    Real::share(&path, &Term::new("").repeated(settings.gpus_per_rank, "GPUs a rank"))
        .over(settings.hardware.peak_tflops, 1e12, "\u{a0}TFLOP/s")
        .over(settings.hardware.percent_of_peak, 0.01, "%")
}

impl Working {
    pub(super) fn formulas(&self) -> Vec<Formula> {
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
            "No plan of this many micro-batches a rank gets below any of these floors.";
        let idle = "The share of all ranks' time that goes to waiting or to fillers: 1 − the cost of all bins ÷ (ranks × the critical path).";
        let saving = "1 − the lower bound ÷ the critical path. A plan that reaches the bound need not exist.";
        let fill = "The share of the bins' room that tokens take.";
        let mut formulas = vec![
            Formula::sum("step_cost", "Critical path", path, &self.critical_path),
            Formula::largest("lower_bound", "Lower bound", bound, &self.floors),
            Formula::largest(
                "lower_bound_at_this_count",
                "Lower bound, at this many micro-batches",
                at_this_count,
                &self.floors_at_this_count,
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
            Formula::measure("step_seconds", "Step time", time, &self.seconds, " s"),
        ];
        formulas.extend(self.tally.formulas(&self.pricing));
        formulas
    }
}
