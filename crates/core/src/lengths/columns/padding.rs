//! Padding in lists of token ids that have no mask. It shows as a run of one id at an end of many rows.

use std::collections::BTreeMap;

/// So many of one id.
#[derive(Clone, Copy)]
pub(super) struct Run {
    id: u32,
    length: u32,
}

impl Run {
    /// That at the start of `ids` and that at the end, unless they are one.
    pub(super) fn at_ends(ids: &[f64]) -> Option<[Self; 2]> {
        let mut runs = ids
            .chunk_by(|one, next| one == next)
            .map(|run| Self { id: run[0] as u32, length: run.len() as u32 });
        Some([runs.next()?, runs.next_back()?])
    }
}

/// The lists of one column.
#[derive(Default)]
pub(super) struct Watched {
    /// Each with its place in the table of lengths.
    rows: Vec<(u32, [Run; 2])>,
    size: Option<u64>,
    sizes_differ: bool,
}

impl Watched {
    pub(super) fn add(&mut self, place: usize, size: u64, runs: [Run; 2]) {
        self.sizes_differ |= *self.size.get_or_insert(size) != size;
        self.rows.push((place as u32, runs));
    }

    /// Each padded row's place, and its padding. Text repeats a token too, but seldom at the end of many rows.
    pub(super) fn padding(&self) -> Vec<(usize, u32)> {
        let is_one_size = !self.sizes_differ && self.rows.len() > 1;
        let shortest = if is_one_size { 2 } else { 4 };
        let mut rows_by_id = BTreeMap::new();
        for (side, run) in self.rows.iter().flat_map(|(_, runs)| runs.iter().enumerate()) {
            if run.length >= shortest {
                *rows_by_id.entry((side, run.id)).or_insert(0) += 1;
            }
        }
        let commonest = rows_by_id.into_iter().max_by_key(|&(_, rows)| rows);
        let least = self.rows.len().div_ceil(if is_one_size { 20 } else { 4 });
        let Some(((side, id), _)) = commonest.filter(|&(_, rows)| rows >= least) else {
            return Vec::new();
        };
        let padded = self.rows.iter().filter(|(_, runs)| runs[side].id == id);
        padded.map(|(place, runs)| (*place as usize, runs[side].length)).collect()
    }
}
