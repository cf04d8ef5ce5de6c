//! NeMo-RL's `packing/algorithms.py`, with the modified first-fit decreasing of its example config.

use super::slime::too_few;
use super::{Habits, Strategy};
use crate::plan::{Bin, Layout, Problem, Queue, Refusal, descending, round_robin};

pub(super) const NEMO_RL: Strategy = Strategy {
    id: "nemo-rl",
    label: "NeMo-RL",
    meaning: "Modified first-fit decreasing, dealt to the ranks in turn. It has no cost model.",
    version: "NVIDIA-NeMo/RL at 7ea279abfb, 2026-08-22",
    own_estimate: None,
    takes_micro_batches: false,
    habits: Habits { cp_layouts: &["zigzag-row"], ..Habits::FSDP_OR_MEGATRON },
    plan,
};

fn plan(problem: &Problem) -> Result<Layout, Refusal> {
    problem.require_equal_counts()?;
    let mut unplaced = Unplaced(Queue::new());
    unplaced.0.extend(
        problem.tokens.iter().enumerate().map(|(sample, &tokens)| (tokens.into(), !sample)),
    );
    let mut bins = around_large_samples(&mut unplaced, problem.capacity);
    bins.extend(worst_fit(&mut unplaced, problem.capacity));

    let wanted = bins.len().next_multiple_of(problem.ranks);
    let keys: Vec<u128> =
        bins.iter().zip(0..).map(|(bin, number)| (bin.len() as u128) << 32 | number).collect();
    for donor in descending(&keys) {
        while bins.len() < wanted && bins[donor as usize].len() > 1 {
            let given = bins[donor as usize].pop();
            bins.push(given.into_iter().collect());
        }
    }
    if bins.len() < wanted {
        return Err(too_few(problem, wanted));
    }
    Ok(round_robin(bins, problem.ranks))
}

/// The samples not yet placed, by length. Of equally long ones, the earliest counts as the longest.
struct Unplaced(Queue);

struct OpenBin {
    bin: Bin,
    /// The tokens that it can still take.
    room: u32,
}

impl Unplaced {
    /// Moves into the bin the longest sample of more than `above` tokens and at most `most` that fits.
    fn fill(&mut self, open: &mut OpenBin, above: u32, most: u32) -> bool {
        let longest =
            self.0.range(..=(most.min(open.room).into(), usize::MAX)).next_back().copied();
        let found = longest.filter(|&(tokens, _)| tokens > above.into());
        found.inspect(|&sample| self.place(sample, open)).is_some()
    }

    fn place(&mut self, (tokens, sample): (u128, usize), OpenBin { bin, room }: &mut OpenBin) {
        self.0.remove(&(tokens, sample));
        bin.push(!sample as u32);
        *room -= tokens as u32;
    }
}

/// Each sample above half the capacity opens a bin, which takes a medium one, or else two small
/// ones, and then whatever fits.
fn around_large_samples(unplaced: &mut Unplaced, capacity: u32) -> Vec<Bin> {
    let [half, third, sixth] = [2, 3, 6].map(|parts| capacity / parts);
    let open_one = || {
        let mut open = OpenBin { bin: Bin::new(), room: capacity };
        unplaced.fill(&mut open, half, capacity).then_some(open)
    };
    let mut bins: Vec<OpenBin> = std::iter::from_fn(open_one).collect();
    for open in &mut bins {
        unplaced.fill(open, third, half);
    }
    for open in bins.iter_mut().rev().filter(|open| open.bin.len() == 1) {
        let mut small = unplaced.0.range(..=(third.into(), usize::MAX));
        let mut shortest = unplaced.0.range((u128::from(sixth) + 1, 0)..).copied();
        if let (Some(first), Some(second), Some(&longest)) =
            (shortest.next(), shortest.next(), small.next_back())
            && second <= longest
            && first.0 + second.0 <= open.room.into()
        {
            unplaced.place(first, open);
            unplaced.fill(open, sixth, third);
        }
    }
    for open in &mut bins {
        while unplaced.fill(open, 0, capacity) {}
    }
    bins.into_iter().map(|open| open.bin).collect()
}

/// The bins come out emptiest first, and of equally full ones the one that was filled last comes last.
fn worst_fit(unplaced: &mut Unplaced, capacity: u32) -> Vec<Bin> {
    let (mut bins, mut emptiest) = (Vec::<OpenBin>::new(), Queue::new());
    while let Some(&sample) = unplaced.0.last() {
        let has_room = |&(_, bin): &(u128, usize)| u128::from(bins[bin].room) >= sample.0;
        let joined =
            if emptiest.first().is_some_and(has_room) { emptiest.pop_first() } else { None };
        let bin = joined.map_or(bins.len(), |(_, bin)| bin);
        bins.extend(joined.is_none().then(|| OpenBin { bin: Bin::new(), room: capacity }));
        unplaced.place(sample, &mut bins[bin]);
        let lateness = u32::MAX - unplaced.0.len() as u32;
        emptiest.insert((u128::from(capacity - bins[bin].room) << 32 | u128::from(lateness), bin));
    }
    emptiest.into_iter().map(|(_, bin)| std::mem::take(&mut bins[bin].bin)).collect()
}
