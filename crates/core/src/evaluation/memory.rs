//! A job's memory: the fullest GPU over its planned steps, and what other capacities would make of it.

use serde::Serialize;

use super::StepFigures;
use super::planning::{Planned, Planner};
use crate::job::Scenario;
use crate::limits;
use crate::memory::{Footprint, MemoryFit, StepMemory};
use crate::plan::Slot;

/// Capacities are tried in multiples of this, which any number of dynamic groups divides.
const GRAIN: u32 = limits::SHARDS;

/// How full a job's GPUs get.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobMemory {
    /// The first step in which a GPU is fullest, from 0.
    pub step: u64,
    /// That GPU.
    pub fullest: StepMemory,
    /// A GPU of a rank whose micro-batches all fill the capacity. The planned steps may have none such.
    pub full_bin: StepMemory,
    /// The largest at which full micro-batches fit with the whole margin, rounded down. None if none does.
    pub largest_capacity: Option<u32>,
    /// The largest at which they fit at all.
    pub largest_tight_capacity: Option<u32>,
    #[serde(skip)]
    pub(super) bins: FullBins,
    /// Of the largest micro-batch at any step's peak, over all its shards.
    #[serde(skip)]
    pub(super) most_tokens: u64,
}

/// A rank whose micro-batches are all full, at any capacity.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FullBins {
    pub(super) footprint: Footprint,
    /// The rank runs `count` micro-batches of `capacity`. At another it runs as many tokens.
    pub(super) capacity: u32,
    pub(super) count: u64,
}

impl Planner {
    /// None without a device, for two coefficients, and for a step with no tokens.
    pub(super) fn memory(&self, planned: &Planned) -> Option<StepMemory> {
        let (footprint, sharder) = (self.footprint.as_ref()?, self.sharder());
        let tokens = |slot: &Slot| sharder.most_tokens(&planned.batch.fitted.row(&slot.bin));
        let ranks: Vec<_> =
            planned.layout.iter().map(|rank| rank.iter().map(tokens).collect()).collect();
        footprint.peak(&ranks)
    }
}

impl Scenario {
    /// Over `steps`, which are some of its own. None if none of them has a figure for memory.
    pub fn memory<'a>(
        &self,
        steps: impl IntoIterator<Item = &'a StepFigures>,
    ) -> Option<JobMemory> {
        let steps: Vec<_> =
            steps.into_iter().filter_map(|step| Some((step, step.memory.as_ref()?))).collect();
        let &(step, fullest) = steps.iter().rev().max_by_key(|(_, memory)| memory.peak_bytes)?;
        let bins = FullBins {
            footprint: Footprint::new(&self.model, &self.settings)?,
            capacity: self.settings.capacity,
            count: steps.iter().map(|(step, _)| step.micro_batches).max()?,
        };
        Some(JobMemory {
            step: step.index,
            fullest: fullest.clone(),
            full_bin: bins.at(bins.capacity)?,
            largest_capacity: bins.largest(MemoryFit::Fits),
            largest_tight_capacity: bins.largest(MemoryFit::Tight),
            most_tokens: steps.iter().map(|(_, memory)| memory.tokens).max()?
                * u64::from(self.settings.parallelism.cp),
            bins,
        })
    }
}

impl JobMemory {
    /// [`Self::full_bin`] at the job's capacity, at the largest that fits, and at about 16 round ones, ascending.
    #[doc(hidden)]
    pub fn by_capacity(&self) -> Vec<(u32, StepMemory)> {
        let own = self.bins.capacity;
        let reach = own.max(self.largest_tight_capacity.unwrap_or(0).min(8 * own));
        let end = (reach + reach / 4).min(limits::TOKENS);
        let step = end.div_ceil(20).next_power_of_two();
        let round = (1..=end.div_ceil(step)).map(|times| times * step);
        let mut all: Vec<u32> =
            round.chain([own]).chain(self.largest_capacity.filter(|&most| most < end)).collect();
        crate::order::sort(&mut all, Ord::cmp);
        all.dedup();
        all.into_iter().filter_map(|capacity| Some((capacity, self.bins.at(capacity)?))).collect()
    }
}

impl FullBins {
    pub(super) fn at(&self, capacity: u32) -> Option<StepMemory> {
        self.footprint.peak_of_equal(capacity.into(), self.count_at(capacity) as usize)
    }

    /// A larger capacity is not taken to end the accumulation of gradients, since the next step may be longer.
    pub(super) fn count_at(&self, capacity: u32) -> u64 {
        let count = (self.count * u64::from(self.capacity)).div_ceil(capacity.into());
        count.max(self.count.min(2)).min(u32::MAX.into())
    }

    /// The largest round capacity whose verdict is no worse than `fit`.
    pub(super) fn largest(&self, fit: MemoryFit) -> Option<u32> {
        let holds = |capacity| {
            self.at(capacity).and_then(|memory| memory.fit()).is_some_and(|own| own <= fit)
        };
        let (mut fitting, mut too_large) = (0, limits::TOKENS / GRAIN + 1);
        while too_large - fitting > 1 {
            let middle = fitting.midpoint(too_large);
            *(if holds(middle * GRAIN) { &mut fitting } else { &mut too_large }) = middle;
        }
        let exact = fitting * GRAIN;
        [round_capacity(exact), exact].into_iter().find(|&capacity| capacity > 0 && holds(capacity))
    }
}

/// Rounded down to whole k, where that loses little.
pub(super) fn round_capacity(tokens: u32) -> u32 {
    if tokens < 8192 { tokens } else { tokens - tokens % 1024 }
}
