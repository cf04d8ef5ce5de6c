//! A bin as the searches hold it.

use crate::{Bin, ascending};

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) place: u32,
    pub(crate) tokens: i32,
    pub(crate) cost: f64,
}

impl Item {
    /// A key that puts the longest first.
    pub(crate) fn order(&self) -> u64 {
        u64::from(!(self.tokens as u32))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Load {
    /// Longest first.
    pub(crate) items: Vec<Item>,
    pub(crate) tokens: i32,
    /// Of its items, added up.
    pub(crate) cost: f64,
}

impl Load {
    pub(crate) fn of(bin: &[u32], items: &[Item]) -> Self {
        let mut load = Self::default();
        let longest_first = ascending(&mut bin.iter().map(|&place| items[place as usize].order()));
        for place in longest_first {
            load.add(&[items[bin[place as usize] as usize]]);
        }
        load
    }

    /// `items` come longest first.
    pub(crate) fn add(&mut self, items: &[Item]) {
        let mut old = self.items.len();
        self.items.extend_from_slice(items);
        for (before, &item) in items.iter().enumerate().rev() {
            while old > 0 && self.items[old - 1].tokens < item.tokens {
                self.items[old + before] = self.items[old - 1];
                old -= 1;
            }
            self.items[old + before] = item;
            self.tokens += item.tokens;
            self.cost += item.cost;
        }
    }

    pub(crate) fn bin(&self) -> Bin {
        self.items.iter().map(|item| item.place).collect()
    }
}
