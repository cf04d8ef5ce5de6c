//! Fewer distinct lengths, for a link short enough to survive a chat tool.

use std::collections::BTreeMap;

use super::{LengthCount, Lengths, Origin, Table};

impl Lengths {
    /// A histogram of bins 2% wide, each at its mean length, and the most that any length moved,
    /// in percent. The order of a list is lost.
    ///
    /// None when these are not plain lengths as they were given.
    pub fn binned(&self) -> Option<(Self, f64)> {
        if self.origin != Origin::Given || self.table.is_multimodal() || !self.table.cost.is_empty()
        {
            return None;
        }
        let mut bins: Vec<Vec<(u32, u64)>> = Vec::new();
        for &LengthCount { tokens: length, count } in &self.table.summary().lengths {
            match bins.last_mut() {
                Some(bin) if length <= bin[0].0 + bin[0].0 / 50 => bin.push((length, count)),
                _ => bins.push(vec![(length, count)]),
            }
        }
        let (mut counts, mut moved) = (BTreeMap::new(), 0.0f64);
        for bin in bins {
            let sequences: u64 = bin.iter().map(|&(_, count)| count).sum();
            let tokens: u128 =
                bin.iter().map(|&(n, count)| u128::from(n) * u128::from(count)).sum();
            let mean = ((tokens + u128::from(sequences / 2)) / u128::from(sequences)) as u32;
            counts.insert(mean, sequences);
            for (length, _) in bin {
                moved = moved.max(f64::from(length.abs_diff(mean)) / f64::from(length));
            }
        }
        let percent = libm::ceil(moved * 1000.0) / 10.0;
        let binned =
            Self::of_table(Table::histogram(counts), Origin::Binned(percent), "for a short link");
        Some((binned.ok()?, percent))
    }
}
