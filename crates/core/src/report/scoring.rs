//! Plans a step with an estimate, then scores the plan with exact FLOPs.

use std::sync::Arc;

use super::step::{MicroBatch, Placed, Step, StepFigures, Waiting};
use crate::cost::{AttentionSpan, Pass, Pricing, RowRule, Tally};
use crate::error::Result;
use crate::formula::{Formula, Real, Term, largest};
use crate::plan::{Fitted, Layout, Load, Problem, Slot, Timeline, bounds};
use crate::{BySync, Count, Scenario, Settings, SyncModel};

/// The sequences of one step.
pub(super) struct Batch {
    pub(super) index: u64,
    pub(super) short: bool,
    pub(super) fitted: Fitted,
}

/// The arithmetic behind a step's figures, kept until someone asks to see it.
#[derive(Clone, Debug)]
pub(super) struct Working {
    pricing: Arc<Pricing>,
    tally: Tally,
    critical_path: Vec<Term>,
    floors: Vec<Term>,
    idle: Real,
    /// If ranks waited the other way.
    other_idle: Real,
    saving: Real,
    fill: Real,
    seconds: Real,
}

pub(super) fn plan_and_score(
    scenario: &Scenario,
    pricing: &Arc<Pricing>,
    batch: Batch,
) -> Result<Step> {
    let (settings, fitted) = (&scenario.settings, &batch.fitted);
    let (training, sync, ranks) = (&settings.training, settings.sync, settings.ranks);
    let tokens = fitted.tokens();
    let (forward, alone) = (pricing.rates(Pass::Forward), RowRule::useful(training));
    let costs: Vec<u128> =
        fitted.samples.iter().map(|&one| forward.cost(alone, &[one]).get()).collect();
    let layout = lay_out(scenario, pricing, fitted, &costs)?;

    let rule = RowRule::new(training, settings.capacity);
    let timeline_of = |pass| {
        let rates = pricing.rates(pass);
        let load = |slot: &Slot| {
            let cost = rates.cost(rule, &fitted.row(&slot.bin));
            Load { cost, trained: if slot.filler { Count::ZERO } else { cost } }
        };
        Timeline(layout.iter().map(|rank| rank.iter().map(load).collect()).collect())
    };
    let timeline = timeline_of(Pass::Forward);
    let trained = layout.iter().flatten().filter(|slot| !slot.filler);
    let rows: Vec<_> = trained.map(|slot| fitted.row(&slot.bin)).collect();
    let tally = Tally::of_rows(pricing, training, settings.capacity, &rows);
    let flops = tally.flops(pricing)?;

    let mut floors = bounds::step_floors(&tokens, &costs, settings.capacity, ranks as usize);
    if training.pad {
        let token = forward.scores_and_rest(1).1;
        // Attention across a padded row costs the same whatever is in it.
        let across = training.attention == AttentionSpan::Row;
        let whole = if across { forward.cost(rule, &[]) } else { token * settings.capacity };
        let row = bounds::PaddedRow { token, whole };
        let padded = bounds::padded_floors(&tokens, &costs, settings.capacity, ranks, row);
        floors = BySync::from_fn(|sync| [floors.get(sync).as_slice(), &padded].concat());
    }
    let idle = |sync| idle_share(flops.forward_flops, ranks, timeline.step_cost(sync));
    let by_sync = BySync::from_fn(|sync| Waiting {
        step_cost: timeline.step_cost(sync),
        lower_bound: largest(floors.get(sync)),
        idle_share: idle(sync).value,
    });
    let (packed, bins) = (tokens.iter().copied().sum::<Count>(), rows.len() as u64);
    let room = Term::new("").times(bins, "bins").times(settings.capacity, "tokens");
    let working = Working {
        pricing: pricing.clone(),
        tally,
        critical_path: timeline.critical_path(sync),
        floors: floors.get(sync).clone(),
        idle: idle(sync),
        other_idle: idle(if sync == SyncModel::Step {
            SyncModel::Microbatch
        } else {
            SyncModel::Step
        }),
        saving: Real::shortfall(
            &Term::new("").times(by_sync.get(sync).lower_bound, "FLOPs at least"),
            &Term::new("").times(by_sync.get(sync).step_cost, "FLOPs on the critical path"),
        ),
        fill: Real::share(&Term::new("").times(packed, "tokens"), &room),
        seconds: seconds(timeline_of(Pass::Hardware).step_cost(sync), settings),
    };

    let micro_batches = layout[0].len() as u64;
    let Waiting { step_cost, lower_bound, idle_share } = *by_sync.get(sync);
    let figures = StepFigures {
        index: batch.index,
        short: batch.short,
        sequences: tokens.len() as u64,
        tokens: packed,
        longest: tokens.iter().copied().max().unwrap_or(0),
        bins,
        fillers: micro_batches * u64::from(ranks) - bins,
        micro_batches,
        most_saving: working.saving.value,
        fill: working.fill.value,
        wasted_share: flops.train_flops.excess_over(flops.useful_flops).share_of(flops.train_flops),
        sync,
        step_cost,
        lower_bound,
        idle_share,
        by_sync,
        slowest_rank: timeline.slowest_rank(sync) as u32,
        costliest_sequence_cost: costs.iter().copied().max().unwrap_or(0).into(),
        step_seconds: working.seconds.value,
    };
    let ranks = place(&layout, &timeline, timeline.starts(sync), fitted, &costs);
    let lengths_of = |one: &MicroBatch| one.sequences.iter().map(|placed| placed.tokens).collect();
    let lengths = ranks.iter().map(|rank| rank.iter().map(lengths_of).collect()).collect();
    let (rank_costs, dropped) = (timeline.rank_costs(), batch.fitted.dropped);
    Ok(Step { figures, flops, rank_costs, ranks, lengths, dropped, working })
}

fn lay_out(
    scenario: &Scenario,
    pricing: &Pricing,
    fitted: &Fitted,
    costs: &[u128],
) -> Result<Layout> {
    let settings = &scenario.settings;
    let (forward, rule) =
        (pricing.rates(Pass::Forward), RowRule::new(&settings.training, settings.capacity));
    let estimate = settings.balance_by.estimate(settings.strategy.own_estimate);
    let bin_cost = estimate.of_bin(&scenario.model, &forward, rule);

    // The planner and the bounds use plain integers, and multiply by up to 2^28.
    let estimated: Count = fitted.samples.iter().map(|&one| bin_cost(&[one])).sum();
    ((estimated + costs.iter().copied().sum::<Count>()) * (1u32 << 28)).checked()?;

    Ok((settings.strategy.plan)(&Problem {
        tokens: &fitted.tokens(),
        capacity: settings.capacity,
        ranks: settings.ranks as usize,
        estimate: &|bin| bin_cost(&fitted.row(bin)).get(),
    }))
}

fn place(
    layout: &Layout,
    timeline: &Timeline,
    starts: Vec<Vec<Count>>,
    fitted: &Fitted,
    costs: &[u128],
) -> Vec<Vec<MicroBatch>> {
    let placed = |&place: &u32| {
        let (place, sample) = (place as usize, fitted.samples[place as usize]);
        let (index, cost) = (fitted.indices[place], costs[place].into());
        Placed { index, tokens: sample.tokens, diffusion: sample.diffusion, cost }
    };
    let micro_batch = |((slot, &Load { cost, .. }), start): ((&Slot, &Load), Count)| {
        let sequences = slot.bin.iter().filter(|_| !slot.filler).map(placed).collect();
        MicroBatch { sequences, cost, start }
    };
    let ranks = layout.iter().zip(&timeline.0).zip(starts);
    ranks
        .map(|((slots, costs), starts)| {
            slots.iter().zip(costs).zip(starts).map(micro_batch).collect()
        })
        .collect()
}

fn idle_share(work: Count, ranks: u32, step_cost: Count) -> Real {
    let available =
        Term::new("").times(ranks, "ranks").times(step_cost, "FLOPs on the critical path");
    Real::shortfall(&Term::new("").times(work, "FLOPs in the bins"), &available)
}

fn seconds(critical_path: Count, settings: &Settings) -> Real {
    let gpus = Term::new("").repeated(settings.gpus_per_rank, "GPUs a rank");
    Real::share(&Term::new("").times(critical_path, "FLOPs"), &gpus)
        .over(settings.hardware.peak_tflops, 1e12, "\u{a0}TFLOP/s")
        .over(settings.hardware.percent_of_peak, 0.01, "%")
}

impl Working {
    pub(super) fn formulas(&self) -> Vec<Formula> {
        let path = "Forward FLOPs of the bins that the other ranks wait for.";
        let bound = "No plan that keeps every sequence within capacity gets below any of these floors. They leave out attention that a better packing could avoid.";
        let idle =
            "The share of all ranks' time that goes to waiting or to fillers, in forward FLOPs.";
        let fill = "The share of the bins' room that tokens take.";
        let time = "The critical path again, with its backward and recomputed passes too, at an assumed speed. Not a measurement.";
        let mut formulas = vec![
            Formula::sum("step_cost", "Critical path", path, &self.critical_path),
            Formula::largest("lower_bound", "Lower bound", bound, &self.floors),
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
                bound,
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
