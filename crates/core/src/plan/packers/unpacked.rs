//! No packing, and padding only as far as each micro-batch needs.

use crate::plan::Bin;

/// A bin takes samples as they come, for as long as that many of its longest would fit. Each then
/// takes the room of the longest.
pub(super) fn pad_to_longest(rooms: &mut [u32], capacity: u32) -> Vec<Bin> {
    let (mut bins, mut start) = (Vec::new(), 0);
    while start < rooms.len() {
        let (mut end, mut longest) = (start, 0);
        while let Some(widened) = rooms.get(end).map(|&room| room.max(longest))
            && end - start < (capacity / widened) as usize
        {
            (end, longest) = (end + 1, widened);
        }
        rooms[start..end].fill(longest);
        bins.push((start as u32..end as u32).collect());
        start = end;
    }
    bins
}
