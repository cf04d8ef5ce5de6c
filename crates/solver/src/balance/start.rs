//! A first plan, made without search. Its bins may overflow.

use std::collections::BinaryHeap;

use super::search::Search;
use super::{Task, Waits};
use crate::load::{Item, Load};
use crate::{ascending, key_of};

/// Longest first, each sample enters the cheapest bin with room, of so many `bins`. Any others stay empty.
pub(super) fn levelled(search: &Search, bins: usize) -> Vec<Load> {
    let Task { ranks, slots, waits, .. } = *search.task;
    let longest_first = ascending(&mut search.items.iter().map(Item::order));
    let mut left: Vec<Item> =
        longest_first.into_iter().map(|place| search.items[place as usize]).collect();
    let mut loads = Vec::new();
    // A giant sets the length of its slot, so the other bins there can take up to as much for free.
    while waits == Waits::EachSlot && loads.len() + ranks < bins && loads.len() < 16 * ranks {
        let ceiling = left.iter().map(|item| item.cost).fold(0.0, f64::max);
        let share = left.iter().map(|item| item.cost).sum::<f64>() / (bins - loads.len()) as f64;
        if ceiling <= share {
            break;
        }
        loads.extend(deal(&mut left, ranks, search.capacity, Some(ceiling)));
    }
    loads.extend(deal(&mut left, bins - loads.len(), search.capacity, None));
    loads.resize(ranks * slots, Load::default());
    loads
}

/// Deals `items` to so many bins. Under a `ceiling` of cost, those that do not fit stay in `items`.
fn deal(items: &mut Vec<Item>, bins: usize, capacity: i32, ceiling: Option<f64>) -> Vec<Load> {
    let mut loads = vec![Load::default(); bins];
    // The cheapest and the emptiest come first. Samples only get shorter, so a bin that is too
    // full for now waits until they fit.
    let mut open = BinaryHeap::<(u64, usize)>::new();
    let mut waiting: BinaryHeap<(u64, usize)> = (0..bins).map(|bin| (!0, bin)).collect();
    items.retain(|&item| {
        let fits = |load: &Load| load.tokens + item.tokens <= capacity;
        while let Some(&(_, bin)) = waiting.peek().filter(|&&(_, bin)| fits(&loads[bin])) {
            waiting.pop();
            open.push((!key_of(loads[bin].cost), bin));
        }
        let chosen = match (open.peek(), ceiling) {
            (Some(&(_, bin)), Some(ceiling)) if loads[bin].cost + item.cost > ceiling => None,
            (None, None) => waiting.pop(),
            _ => open.pop(),
        };
        let Some((_, bin)) = chosen else { return true };
        loads[bin].add(&[item]);
        waiting.push((!(loads[bin].tokens as u64), bin));
        false
    });
    loads
}
