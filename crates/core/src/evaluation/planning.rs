//! Hands a step to its strategy, with the cost that it is to balance by.

use std::sync::Arc;

use super::batches::Batch;
use crate::cost::{BalanceBy, Estimate, Meter, Pricing};
use crate::count::Count;
use crate::error::Result;
use crate::job::Scenario;
use crate::plan::{
    Fitted, Layout, Load, Problem, Refusal, RowCost, Slot, Strategy, Timeline, round_robin,
};

pub(crate) struct Planner {
    pub(super) scenario: Scenario,
    pub(super) pricing: Arc<Pricing>,
    /// What plans are scored by, and what they are made with.
    pub(super) scored: Meter,
    pub(super) estimate: Meter,
}

/// A step and its plan. A step that was refused has no micro-batches.
pub(super) struct Planned {
    pub(super) batch: Batch,
    pub(super) layout: Layout,
    pub(super) refusal: Option<Refusal>,
}

impl Planner {
    pub(super) fn new(scenario: &Scenario) -> Result<Self> {
        let settings = &scenario.settings;
        let pricing = Pricing::new(&scenario.model, &settings.training)?;
        let balance_by =
            if settings.uses_cost_model() { settings.balance_by } else { BalanceBy::Own };
        Ok(Self {
            scored: Estimate::Scored.meter(scenario, &pricing)?,
            estimate: balance_by
                .estimate(settings.strategy.own_estimate)
                .meter(scenario, &pricing)?,
            scenario: scenario.clone(),
            pricing: Arc::new(pricing),
        })
    }

    pub(super) fn plan(&self, mut batch: Batch) -> Result<Planned> {
        let settings = &self.scenario.settings;
        let ranks = settings.ranks as usize;
        check_size(&self.scored, &batch.fitted)?;
        let made = match batch.bins.take() {
            Some(bins) => Ok(round_robin(bins, ranks)),
            None if batch.fitted.samples.is_empty() => Ok(vec![Vec::new(); ranks]),
            None => self.run(settings.strategy, &self.estimate, &batch.fitted)?,
        };
        let (layout, refusal) = match made {
            Ok(layout) => (layout, None),
            Err(refusal) => (vec![Vec::new(); ranks], Some(refusal)),
        };
        Ok(Planned { batch, layout, refusal })
    }

    fn run(
        &self,
        strategy: Strategy,
        estimate: &Meter,
        fitted: &Fitted,
    ) -> Result<std::result::Result<Layout, Refusal>> {
        let settings = &self.scenario.settings;
        check_size(estimate, fitted)?;
        let weights: Vec<u128> =
            fitted.samples.iter().map(|&one| estimate.alone(one).get()).collect();
        let added = |&one| estimate.row(&[one]).excess_over(estimate.by_tokens(one.room())).get();
        let added =
            (!estimate.is_additive()).then(|| fitted.samples.iter().map(added).collect::<Vec<_>>());
        let whole = |bin: &[u32]| estimate.row(&fitted.row(bin)).get();
        let by_tokens = |tokens| estimate.by_tokens(tokens).get();
        // A plan made on a proxy must not borrow from plans that know better.
        let plan_of = |rival: Strategy| {
            let own =
                BalanceBy::Own.estimate(rival.own_estimate).meter(&self.scenario, &self.pricing);
            self.run(rival, &own.ok().filter(|_| *estimate == self.scored)?, fitted).ok()?.ok()
        };
        Ok((strategy.plan)(&Problem {
            tokens: &fitted.rooms(),
            capacity: settings.capacity,
            ranks: settings.ranks as usize,
            micro_batches: settings
                .micro_batches
                .filter(|_| strategy.takes_micro_batches())
                .map(|slots| slots as usize),
            sync: settings.sync,
            weights: &weights,
            rows: added.as_deref().map(|added| RowCost {
                whole: &whole,
                by_tokens: &by_tokens,
                added,
            }),
            is_own: settings.balance_by == BalanceBy::Own || strategy != settings.strategy,
            plan_of: &plan_of,
        }))
    }
}

/// The planners and the bounds use plain integers, and multiply by up to 2^28.
fn check_size(meter: &Meter, fitted: &Fitted) -> Result<()> {
    let most: Count = fitted.samples.iter().map(|&one| meter.row(&[one])).sum();
    ((most + meter.by_tokens(0)) * (1u32 << 28)).checked().map(drop)
}

impl Planned {
    pub(super) fn timeline(&self, meter: &Meter) -> Timeline {
        let load = |slot: &Slot| {
            let cost = meter.row(&self.batch.fitted.row(&slot.bin));
            Load { cost, trained: if slot.filler { Count::ZERO } else { cost } }
        };
        Timeline(self.layout.iter().map(|rank| rank.iter().map(load).collect()).collect())
    }

    /// The bins that train, as places in the batch.
    pub(super) fn bins(&self) -> impl Iterator<Item = &[u32]> {
        self.layout.iter().flatten().filter(|slot| !slot.filler).map(|slot| &slot.bin[..])
    }

    /// The places of the samples that the strategy left out.
    pub(super) fn left_out(&self) -> Vec<usize> {
        let mut is_placed = vec![self.refusal.is_some(); self.batch.fitted.samples.len()];
        self.bins().flatten().for_each(|&place| is_placed[place as usize] = true);
        (0..is_placed.len()).filter(|&place| !is_placed[place]).collect()
    }
}
