//! How every view shows an estimate of memory: as approximate, with its verdict, and with its doubts.

use flopsheet_core::{Choice, MemoryFit, StepMemory};

use crate::context::caveat;
use crate::document::{Caveat, Cell, Column, Tone, Value};
use crate::estimate::range;

pub(crate) fn peak(gpu: &StepMemory) -> Value {
    Value::memory(gpu.peak_bytes).approximate(true)
}

/// What the device has to hold, without the margin and with it.
pub(crate) fn needed(gpu: &StepMemory) -> String {
    range(&[gpu.needed_bytes(), gpu.most_bytes()].map(Value::memory))
}

pub(crate) fn column() -> Column {
    Column::meaning(
        "peak memory",
        "The live tensors of the fullest GPU. Whether they fit also counts fragmentation and a margin.",
    )
}

/// For a table, where only a verdict other than "fits" is worth its room.
pub(crate) fn cell(gpu: Option<&StepMemory>) -> Cell {
    let Some(gpu) = gpu else { return Cell::absent() };
    let (peak, fit) =
        (Value::memory(gpu.peak_bytes), gpu.fit().filter(|&fit| fit != MemoryFit::Fits));
    let shown = fit.map_or(peak.shown.clone(), |fit| format!("{} · {peak}", fit.label()));
    Cell::fault_if(gpu.overflows(), Tone::Plain, peak.shown_as(shown))
}

/// None if it has no doubts.
pub(crate) fn rough(gpu: &StepMemory) -> Option<Caveat> {
    caveat(
        !gpu.rough.is_empty(),
        "Rough memory",
        &format!("The memory is rough, since {}.", gpu.rough.join(", and ")),
    )
}
