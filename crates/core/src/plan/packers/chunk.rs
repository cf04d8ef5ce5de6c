//! Concatenate and chunk.

use super::Pieces;
use crate::plan::Bin;

/// Cuts `pieces` wherever a bin is full. Each `buffer` of them starts a new bin.
pub(super) fn chunk(pieces: &mut Pieces, capacity: u32, buffer: usize) -> Vec<Bin> {
    let whole = std::mem::take(pieces);
    let (mut bins, mut room) = (Vec::<Bin>::new(), 0);
    for (place, (&source, &tokens)) in whole.sources.iter().zip(&whole.tokens).enumerate() {
        if place.is_multiple_of(buffer) {
            room = 0;
        }
        pieces.cut.extend((1..tokens).contains(&room).then_some(source));
        let mut left = tokens;
        while left > 0 {
            if room == 0 {
                bins.push(Bin::new());
                room = capacity;
            }
            let (taken, last) = (left.min(room), bins.len() - 1);
            bins[last].push(pieces.tokens.len() as u32);
            pieces.push(source, taken, taken);
            (left, room) = (left - taken, room - taken);
        }
    }
    bins
}
