//! A split of the layers that loads a pipeline's stages more evenly.

use super::Timeline;
use crate::parallel::chunks;

/// Each takes a pass over all layers.
const MOST_MOVES: usize = 256;

impl Timeline {
    /// Moves one layer at a time from the busiest stage, while that lightens it. None if it never does.
    pub(crate) fn evener_split(&self) -> Option<Vec<u32>> {
        let (estimator, stages) = (&self.estimator, self.stages());
        let mut seconds = vec![0.0; estimator.blocks.len()];
        for (block, passes) in
            self.plan.iter().flatten().flat_map(|time| time.blocks.iter().enumerate())
        {
            seconds[block] += passes.iter().sum::<f64>();
        }
        let loads = |split: &[u32]| {
            let mut loads = vec![0.0; stages];
            for (chunk, blocks) in chunks(&estimator.layers, split).iter().enumerate() {
                loads[chunk % stages] +=
                    blocks.iter().map(|&(block, count)| count * seconds[block]).sum::<f64>();
            }
            loads
        };
        // Squares let a move count even while another stage is just as busy.
        let strain = |loads: &[f64]| loads.iter().map(|load| load * load).sum::<f64>();
        let (mut split, last) = (estimator.split.clone(), estimator.split.len() - 1);
        for _ in 0..estimator.layers.len().min(MOST_MOVES) {
            let before = loads(&split);
            let by_load = |one: &usize, other: &usize| {
                before[one % stages].total_cmp(&before[other % stages])
            };
            let by_size = |one: &usize, other: &usize| {
                by_load(one, other).then(split[*one].cmp(&split[*other]))
            };
            let can_give = |&chunk: &usize| split[chunk] > u32::from(chunk != 0 && chunk != last);
            let Some((from, to)) =
                (0..=last).filter(can_give).max_by(by_size).zip((0..=last).min_by(by_size))
            else {
                break;
            };
            let mut moved = split.clone();
            moved[from] -= 1;
            moved[to] += 1;
            if strain(&loads(&moved)) >= strain(&before) * (1.0 - 1e-9) {
                break;
            }
            split = moved;
        }
        (split != estimator.split).then_some(split)
    }
}
