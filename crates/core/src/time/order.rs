//! The order in which each rank's pipeline takes its micro-batches.

use flopsheet_solver::pipeline::Order;

use super::{Estimator, MicroBatchTime};
use crate::plan::SyncModel;

/// The actions that the search times for one step, over all its ranks.
const WORK: usize = 8_000_000;

impl Estimator {
    /// When the passes of `plan` would end, with each rank in the better of its own order and verl's.
    pub(crate) fn quickly_ordered(&self, plan: &[Vec<MicroBatchTime>], sync: SyncModel) -> f64 {
        let pipeline = self.pipeline(plan[0].len());
        let makespan = |ranks| pipeline.quick_order(&self.pace(ranks)).makespan;
        together(plan, sync).map(makespan).fold(0.0, f64::max)
    }

    /// For each rank, the numbers of its micro-batches in the order to run them.
    pub(crate) fn best_orders(
        &self,
        plan: &[Vec<MicroBatchTime>],
        sync: SyncModel,
    ) -> Vec<Vec<u32>> {
        let (pipeline, teams) =
            (self.pipeline(plan[0].len()), Vec::from_iter(together(plan, sync)));
        let mut orders: Vec<Order> =
            teams.iter().map(|ranks| pipeline.quick_order(&self.pace(ranks))).collect();
        let slowest_first = crate::order::places(teams.len(), &|one, other| {
            orders[other].makespan.total_cmp(&orders[one].makespan)
        });
        // A rank that ends before another must end gains nothing by ending sooner.
        let mut enough = 0.0;
        for team in slowest_first {
            if orders[team].makespan > enough {
                let (costs, start) = (self.pace(teams[team]), orders[team].clone());
                orders[team] = pipeline.best_order(&costs, start, enough, WORK / teams.len());
                enough = orders[team].makespan.max(enough);
            }
        }
        orders
            .into_iter()
            .zip(teams)
            .flat_map(|(order, ranks)| vec![order.micro_batches; ranks.len()])
            .collect()
    }
}

/// The ranks that run each action together: all of them, or each alone.
fn together(
    plan: &[Vec<MicroBatchTime>],
    sync: SyncModel,
) -> impl Iterator<Item = &[Vec<MicroBatchTime>]> {
    plan.chunks(if sync == SyncModel::Step { 1 } else { plan.len() })
}
