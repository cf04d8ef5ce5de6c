//! The one move of every search: two bins exchange some of their samples.

use oorandom::Rand32;

use crate::load::{Item, Load};

const CANDIDATES: usize = 24;

/// Some items of a bin: one anywhere, and then a run of neighbours.
#[derive(Clone, Copy, Default)]
struct Subset {
    tokens: i32,
    cost: f64,
    single: Option<u32>,
    run: (u32, u32),
}

/// What a bin could give away.
#[derive(Default)]
struct Candidates {
    subsets: [Subset; CANDIDATES],
    count: usize,
}

/// What passes from the first bin to the second, less what comes back.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) tokens: i32,
    pub(crate) cost: f64,
}

pub(crate) struct Exchanger {
    random: Rand32,
    candidates: [Candidates; 2],
    moving: [Vec<Item>; 2],
    /// Roughly the exchanges weighed so far: the searches' clock.
    pub(crate) work: u64,
}

impl Exchanger {
    pub(crate) fn new() -> Self {
        Self {
            random: Rand32::new(0),
            candidates: Default::default(),
            moving: Default::default(),
            work: 0,
        }
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        below(&mut self.random, bound)
    }

    /// Makes the exchange of the lowest `score`, if that is under `bar`.
    #[inline]
    pub(crate) fn exchange(
        &mut self,
        [one, other]: [&mut Load; 2],
        mut bar: f64,
        score: impl Fn(Transfer) -> f64,
    ) {
        self.gather_candidates(one, other);
        let [given, taken] =
            self.candidates.each_ref().map(|candidates| &candidates.subsets[..candidates.count]);
        let mut best = None;
        for given in given {
            for taken in taken {
                let (tokens, cost) = (given.tokens - taken.tokens, given.cost - taken.cost);
                let score = score(Transfer { tokens, cost });
                if score < bar {
                    (bar, best) = (score, Some((given, taken)));
                }
            }
        }
        if let Some((&given, &taken)) = best {
            self.swap([one, other], [given, taken]);
        }
    }

    #[inline(never)]
    fn gather_candidates(&mut self, one: &Load, other: &Load) {
        const OVERHEAD: usize = 100;
        self.candidates[0].gather(one, &mut self.random);
        self.candidates[1].gather(other, &mut self.random);
        let pairs = self.candidates[0].count * self.candidates[1].count;
        self.work += (OVERHEAD + pairs + one.items.len() + other.items.len()) as u64;
    }

    #[inline(never)]
    fn swap(&mut self, mut loads: [&mut Load; 2], subsets: [Subset; 2]) {
        for ((load, subset), moving) in loads.iter_mut().zip(subsets).zip(&mut self.moving) {
            let run = subset.run.0 as usize..subset.run.1 as usize;
            moving.clear();
            moving.extend(subset.single.map(|place| load.items[place as usize]));
            moving.extend(load.items.drain(run));
            if let Some(place) = subset.single {
                load.items.remove(place as usize);
            }
            load.tokens -= subset.tokens;
            load.cost = if load.items.is_empty() { 0.0 } else { load.cost - subset.cost };
        }
        for (load, moving) in loads.into_iter().zip(self.moving.iter().rev()) {
            load.add(moving);
        }
    }
}

impl Candidates {
    fn gather(&mut self, load: &Load, random: &mut Rand32) {
        const SINGLES: usize = 9;
        const TAILS: usize = 6;
        let (items, size) = (&load.items[..], load.items.len());
        self.count = 0;
        self.push(Subset::default());
        let stride = size.div_ceil(SINGLES).max(1);
        let mut place = below(random, stride);
        while place < size {
            self.push(Subset::pair(items, None, place));
            place += stride;
        }
        // The shortest so many, up to all: many short samples can stand in for a long one.
        let stride = size.div_ceil(TAILS).max(1);
        let (mut tail, mut wait) = (Subset::default(), below(random, stride));
        for (place, item) in items.iter().enumerate().rev() {
            tail.tokens += item.tokens;
            tail.cost += item.cost;
            if (wait == 0 || place == 0) && size - place > 2 {
                self.push(Subset { run: (place as u32, size as u32), ..tail });
            }
            wait = wait.checked_sub(1).unwrap_or(stride - 1);
        }
        if size <= 5 {
            for second in 1..size {
                (0..second).for_each(|first| self.push(Subset::pair(items, Some(first), second)));
            }
        } else {
            while self.count < CANDIDATES {
                let second = 1 + below(random, size - 1);
                self.push(Subset::pair(items, Some(below(random, second)), second));
            }
        }
    }

    fn push(&mut self, subset: Subset) {
        self.subsets[self.count] = subset;
        self.count += 1;
    }
}

impl Subset {
    fn pair(items: &[Item], first: Option<usize>, second: usize) -> Self {
        let (tokens, cost) =
            first.map_or((0, 0.0), |first| (items[first].tokens, items[first].cost));
        Self {
            tokens: tokens + items[second].tokens,
            cost: cost + items[second].cost,
            single: first.map(|first| first as u32),
            run: (second as u32, second as u32 + 1),
        }
    }
}

pub(crate) fn below(random: &mut Rand32, bound: usize) -> usize {
    ((u64::from(random.rand_u32()) * bound as u64) >> 32) as usize
}
