//! Megatron's dynamic context parallelism, as its dev branch has it at d48bd6be.

use crate::order;

/// Some GPUs that share some sequences of a micro-batch.
#[derive(Clone, Debug, PartialEq)]
pub struct DynamicGroup {
    /// How many GPUs: a power of two.
    pub degree: u32,
    /// Their places among the lengths, in the order that they joined.
    pub sequences: Vec<u32>,
    tokens: u64,
    squares: u128,
}

/// Micro-batch → group, over `gpus` that are a power of two. None if a sequence is too long for all of them.
pub fn dynamic_groups(
    lengths: &[u32],
    gpus: u32,
    tokens_per_gpu: u32,
) -> Option<Vec<Vec<DynamicGroup>>> {
    let mut waiting = order::places(lengths.len(), &|one, other| lengths[other].cmp(&lengths[one]));
    let mut micro_batches = Vec::new();
    while !waiting.is_empty() {
        let mut forming = Forming { groups: Vec::new(), gpus, free: gpus, tokens_per_gpu };
        waiting.retain(|&place| !forming.take(place as u32, lengths[place]));
        micro_batches.push(forming.finish()?);
    }
    Some(micro_batches)
}

struct Forming {
    groups: Vec<DynamicGroup>,
    gpus: u32,
    free: u32,
    tokens_per_gpu: u32,
}

impl Forming {
    /// Puts a sequence where it leaves the largest load lowest. False if there is no room.
    fn take(&mut self, place: u32, tokens: u32) -> bool {
        let needed = tokens.div_ceil(self.tokens_per_gpu).next_power_of_two();
        let (squares, new) = (u128::from(tokens).pow(2), self.groups.len());
        // Σn² ÷ degree, times all the GPUs so that it stays whole.
        let load = |squares, degree| squares * u128::from(self.gpus / degree);
        let largest = self.groups.iter().map(|group| load(group.squares, group.degree)).max();
        // The first sequence opens a group of just the degree that it needs.
        let most = if new == 0 { needed.min(self.gpus) } else { self.gpus };
        let degrees = std::iter::successors(Some(needed), |degree| degree.checked_mul(2));
        let candidates = degrees.take_while(|&degree| degree <= most).flat_map(|degree| {
            let room = u64::from(degree) * u64::from(self.tokens_per_gpu);
            let open = self.groups.iter().enumerate().filter(move |(_, group)| {
                group.degree == degree && group.tokens + u64::from(tokens) <= room
            });
            let open = open.map(move |(number, group)| (number, degree, group.squares));
            open.chain((degree <= self.free).then_some((new, degree, 0)))
        });
        let chosen = candidates
            .min_by_key(|&(_, degree, held)| largest.max(Some(load(held + squares, degree))));
        let Some((number, degree, _)) = chosen else { return false };
        if number == new {
            self.free -= degree;
            self.groups.push(DynamicGroup { degree, sequences: Vec::new(), tokens: 0, squares: 0 });
        }
        let group = &mut self.groups[number];
        group.sequences.push(place);
        (group.tokens, group.squares) = (group.tokens + u64::from(tokens), group.squares + squares);
        true
    }

    /// Gives the GPUs that are left to the smallest groups. None if there is no group.
    fn finish(mut self) -> Option<Vec<DynamicGroup>> {
        while self.free > 0 {
            let smallest = self.groups.iter_mut().min_by_key(|group| group.degree)?;
            self.free -= smallest.degree;
            smallest.degree *= 2;
        }
        Some(self.groups)
    }
}
