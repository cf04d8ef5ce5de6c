//! What both searches share.

use super::bin_cost::BinCost;
use super::{Task, Waits};
use crate::exchange::Exchanger;
use crate::load::{Item, Load};
use crate::{ascending, key_of};

/// The search stops this close to the floor.
const CLOSE_ENOUGH: f64 = 1e-5;

/// Bins, rank after rank, and what they cost.
pub(super) struct Plan {
    pub(super) loads: Vec<Load>,
    pub(super) cost: f64,
}

pub(super) struct Search<'a> {
    pub(super) task: &'a Task<'a>,
    pub(super) items: Vec<Item>,
    pub(super) capacity: i32,
    pub(super) bin_cost: BinCost,
    pub(super) exchanger: Exchanger,
}

impl<'a> Search<'a> {
    pub(super) fn new(task: &'a Task<'a>) -> Self {
        let item = |((&tokens, &cost), place)| Item { place, tokens: tokens as i32, cost };
        Self {
            task,
            items: task.tokens.iter().zip(task.costs).zip(0..).map(item).collect(),
            capacity: task.capacity as i32,
            bin_cost: BinCost::new(task.shared, task.capacity),
            exchanger: Exchanger::new(),
        }
    }

    pub(super) fn is_done(&self, cost: f64) -> bool {
        cost <= self.task.floor * (1.0 + CLOSE_ENOUGH)
    }

    pub(super) fn total(&self, loads: &[Load]) -> f64 {
        loads.iter().map(|load| self.bin_cost.of(load)).sum()
    }

    /// The bins' numbers, most expensive first.
    pub(super) fn by_cost(&self, loads: &[Load]) -> Vec<u32> {
        ascending(&mut loads.iter().map(|load| !key_of(self.bin_cost.of(load))))
    }

    /// Bins of like cost share a slot, in which the most expensive goes to the lightest rank.
    pub(super) fn arranged(&self, mut loads: Vec<Load>) -> Plan {
        let Task { ranks, slots, .. } = *self.task;
        let (mut grid, mut totals) = (vec![Load::default(); loads.len()], vec![0.0; ranks]);
        let mut path = 0.0;
        for (slot, bins) in self.by_cost(&loads).chunks(ranks).enumerate() {
            path += self.bin_cost.of(&loads[bins[0] as usize]);
            let lightest = ascending(&mut totals.iter().map(|&total| key_of(total)));
            for (&bin, rank) in bins.iter().zip(lightest) {
                totals[rank as usize] += self.bin_cost.of(&loads[bin as usize]);
                grid[rank as usize * slots + slot] = std::mem::take(&mut loads[bin as usize]);
            }
        }
        let busiest = totals.into_iter().fold(0.0, f64::max);
        Plan { loads: grid, cost: if self.task.waits == Waits::Once { busiest } else { path } }
    }

    /// Exchanges samples so that the first bin comes nearer to costing `lead` more than the second.
    pub(super) fn level(&mut self, pair: [&mut Load; 2], lead: f64) {
        self.bin_cost.level(pair, lead, self.capacity, &mut self.exchanger);
    }

    /// Some exchanges at random, to leave a plan that no single one improves.
    pub(super) fn shake(&mut self, loads: &mut [Load]) {
        for _ in 0..2 + self.exchanger.below(3 * loads.len()) {
            let bins = [self.exchanger.below(loads.len()), self.exchanger.below(loads.len())];
            if let Ok(pair) = loads.get_disjoint_mut(bins) {
                self.perturb(pair);
            }
        }
    }

    /// Stirs two bins, unless that raises their total.
    pub(super) fn perturb_within_rank(&mut self, [one, other]: [&mut Load; 2]) {
        if self.task.shared.is_none() {
            return self.perturb([one, other]);
        }
        let before = [one.clone(), other.clone()];
        self.perturb([one, other]);
        if self.bin_cost.of(one) + self.bin_cost.of(other) > self.total(&before) {
            [*one, *other] = before;
        }
    }

    /// Moves a random part of the cost of one bin to another.
    fn perturb(&mut self, pair: [&mut Load; 2]) {
        let share = self.exchanger.below(1025) as f64 / 512.0 - 1.0;
        let lead = (self.bin_cost.of(pair[0]) + self.bin_cost.of(pair[1])) * share;
        self.level(pair, lead);
    }
}
