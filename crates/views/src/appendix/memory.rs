//! How the estimate of memory does on published readings.

use flopsheet_charts::Scatter;
use flopsheet_core::display::{counted, percent};
use flopsheet_core::memory::{FRAGMENTATION, MemoryReading, WORST_RESERVED};

use super::sources;
use crate::document::{Block, Panel};

pub(super) fn blocks() -> Vec<Block> {
    let readings: Vec<_> = MemoryReading::all().iter().map(|one| (one, one.estimate())).collect();
    let live = readings.iter().filter(|(one, _)| !one.is_reserved);
    let worst_live = live.map(|(one, estimated)| one.bytes / estimated - 1.0).fold(0.0, f64::max);
    let margin = Block::Stack(vec![
        Block::heading("The margin", "Real GPUs hold more than their live tensors"),
        Block::plain(format!(
            "The allocator reserved {} more than the estimated tensors in the median run, and {} more in the worst. A job does not fit \
             if the first is too much for its device. It fits if even the second is not. In between, it is tight. The margin is no \
             guarantee: one run that reports only its live tensors had {} more of those.",
            percent(FRAGMENTATION - 1.0),
            percent(WORST_RESERVED - 1.0),
            percent(worst_live)
        )),
        Block::plain(
            "Every run here has sequences of one length. Mixed lengths can fragment more. An inference engine, a reference model \
             or anything else that shares the GPU is not counted: take it off “Memory per GPU”, under Hardware.",
        ),
    ]);
    vec![
        Block::Columns(vec![Panel::keyed(Scatter::of_readings(&readings)).into(), margin]),
        sources(
            MemoryReading::sources(),
            readings.iter().map(|(one, estimated)| (one.source, estimated / one.bytes)),
        )
        .into(),
        Block::foot(format!(
            "A dot is one of {}. On the dashed line the estimate is exact.",
            counted(readings.len() as u64, "run")
        )),
    ]
}
