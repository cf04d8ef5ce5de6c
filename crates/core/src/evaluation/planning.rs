//! Hands a step to its strategy, with the cost that it is to balance by.

use std::sync::Arc;

use flopsheet_solver::Effort;

use super::batches::Batch;
use super::estimates::cost_function;
use super::timed::times;
use super::within_ranks::fitted_to;
use crate::cluster::Mesh;
use crate::cost::{BalanceBy, CostFunction, FlopCounter};
use crate::error::Result;
use crate::job::Scenario;
use crate::memory::Footprint;
use crate::parallel;
use crate::plan::{
    BinSeconds, BySync, Fitted, Grid, Layout, Problem, Refusal, RowCost, Schedule, Seconds, Slot,
    Strategy, SyncModel, Unscheduled, layout, round_robin,
};
use crate::time::{Estimator, FITTED};

#[derive(Clone)]
pub(crate) struct Planner {
    pub(super) scenario: Scenario,
    pub(super) mesh: Mesh,
    pub(super) counter: Arc<FlopCounter>,
    /// What a step's costs are counted in.
    pub(super) scored: CostFunction,
    /// What plans are judged by, as far as a sum over a bin can say it.
    pub(super) judged: CostFunction,
    /// What plans are made with.
    pub(super) estimate: CostFunction,
    /// If steps are timed by the estimate.
    pub(super) estimator: Option<Arc<Estimator>>,
    /// If there is a device, and the model has shapes.
    pub(super) footprint: Option<Arc<Footprint>>,
    pub(super) effort: Effort,
}

/// A step and its plan. A step that was refused has no micro-batches.
#[derive(Clone)]
pub(super) struct Planned {
    pub(super) batch: Batch,
    pub(super) layout: Layout,
    pub(super) refusal: Option<Refusal>,
}

impl Planner {
    pub(super) fn new(scenario: &Scenario) -> Result<Self> {
        let Scenario { model, settings, .. } = scenario;
        let counter = FlopCounter::new(model, &settings.training)?;
        parallel::check(model, settings)?;
        let balance_by =
            if settings.uses_cost_model() { settings.balance_by } else { BalanceBy::Own };
        let device = settings.hardware.device.filter(|_| settings.is_estimated());
        let estimator = device.map(|device| Estimator::new(model, settings, device, &FITTED));
        Ok(Self {
            scored: cost_function(settings.score_by.baseline(), None, scenario, &counter)?,
            judged: cost_function(settings.judged_by(), None, scenario, &counter)?,
            estimate: cost_function(
                balance_by,
                settings.strategy.own_estimate,
                scenario,
                &counter,
            )?,
            estimator: estimator.transpose()?.map(Arc::new),
            footprint: Footprint::new(model, settings).map(Arc::new),
            effort: Effort::Full,
            mesh: settings.mesh(),
            scenario: scenario.clone(),
            counter: Arc::new(counter),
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
        let layout = self.finished(layout, &batch.fitted)?;
        Ok(Planned { batch, layout, refusal })
    }

    /// As the layout runs it, and in the best order if the plan is Flopsheet's own.
    fn finished(&self, layout: Layout, fitted: &Fitted) -> Result<Layout> {
        let settings = &self.scenario.settings;
        let layout = fitted_to(&self.mesh, settings.capacity, layout, fitted)?;
        let orders = settings.strategy.is_ours() && !settings.pack_first && self.mesh.pp > 1;
        let Some(estimator) = self.estimator.as_ref().filter(|_| orders) else { return Ok(layout) };
        let orders = estimator.best_orders(&times(estimator, &layout, fitted), settings.sync);
        let ordered = |(rank, order): (&Vec<Slot>, Vec<u32>)| {
            order.into_iter().map(|slot| rank[slot as usize].clone()).collect()
        };
        Ok(layout.iter().zip(orders).map(ordered).collect())
    }

    fn run(
        &self,
        strategy: Strategy,
        estimate: &CostFunction,
        fitted: &Fitted,
    ) -> Result<std::result::Result<Layout, Refusal>> {
        let settings = &self.scenario.settings;
        check_size(estimate, fitted)?;
        let weights: Vec<u128> =
            fitted.samples.iter().map(|&one| estimate.alone(one).amount().get()).collect();
        let added =
            |&one| estimate.row(&[one]).excess_over(estimate.by_tokens(one.room())).amount().get();
        let added =
            (!estimate.is_additive()).then(|| fitted.samples.iter().map(added).collect::<Vec<_>>());
        let whole = |bin: &[u32]| estimate.row(&fitted.row(bin)).amount().get();
        let by_tokens = |tokens| estimate.by_tokens(tokens).amount().get();
        // A plan made on a proxy must not borrow from plans that know better.
        let knows_best = *estimate == self.judged;
        let plan_of = |rival: Strategy| {
            let own =
                cost_function(BalanceBy::Own, rival.own_estimate, &self.scenario, &self.counter);
            self.run(rival, &own.ok().filter(|_| knows_best)?, fitted).ok()?.ok()
        };
        let estimator = self.estimator.as_deref();
        let of_plan = |grid: &Grid| {
            let layout = fitted_to(&self.mesh, settings.capacity, layout(grid.clone()), fitted);
            layout.ok().zip(estimator).map_or(f64::INFINITY, |(layout, estimator)| {
                estimator.quickly_ordered(&times(estimator, &layout, fitted), settings.sync)
            })
        };
        let of_bin = estimator
            .filter(|estimator| knows_best && estimator.depends_on_order())
            .map(|estimator| |bin: &[u32]| estimator.micro_batch(&fitted.row(bin)).seconds());
        Ok((strategy.plan)(&Problem {
            tokens: &fitted.rooms(),
            capacity: settings.capacity,
            ranks: settings.ranks as usize,
            micro_batches: settings
                .micro_batches
                .filter(|_| strategy.takes_micro_batches())
                .map(|slots| slots as usize),
            mini_batches: if strategy == settings.strategy {
                settings.mini_batches as usize
            } else {
                1
            },
            sync: settings.sync,
            weights: &weights,
            unit: estimate.unit(),
            rows: added.as_deref().map(|added| RowCost {
                whole: &whole,
                by_tokens: &by_tokens,
                added,
            }),
            is_own: settings.balance_by == BalanceBy::Own || strategy != settings.strategy,
            effort: self.effort,
            plan_of: &plan_of,
            seconds: estimator.is_some().then_some(Seconds {
                of_plan: &of_plan,
                of_bin: of_bin.as_ref().map(|of_bin| of_bin as BinSeconds),
                runnable: &|count| self.mesh.runnable(count).unwrap_or(count),
                has_stages: self.mesh.pp > 1,
            }),
        }))
    }
}

/// The planners and the bounds use plain integers, and multiply by up to 2^28.
fn check_size(cost: &CostFunction, fitted: &Fitted) -> Result<()> {
    let most = fitted.samples.iter().fold(cost.by_tokens(0), |sum, &one| sum + cost.row(&[one]));
    (most * (1u32 << 28)).amount().checked().map(drop)
}

impl Planned {
    pub(super) fn schedule(&self, cost: &CostFunction, sync: SyncModel) -> Schedule {
        Schedule::new(&self.costed(cost), cost.unit(), sync)
    }

    pub(super) fn schedules(&self, cost: &CostFunction) -> BySync<Schedule> {
        let costed = self.costed(cost);
        BySync::from_fn(|sync| Schedule::new(&costed, cost.unit(), sync))
    }

    fn costed(&self, cost: &CostFunction) -> Vec<Vec<Unscheduled>> {
        let one = |slot: &Slot| Unscheduled {
            cost: cost.row(&self.batch.fitted.row(&slot.bin)),
            is_filler: slot.filler,
        };
        self.layout.iter().map(|rank| rank.iter().map(one).collect()).collect()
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
