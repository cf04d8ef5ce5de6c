//! How every view shows an estimate of memory: as approximate, with its verdict, and with its doubts.

use flopsheet_core::{Choice, MemoryFit, StepMemory};

use crate::context::caveat;
use crate::document::{Caveat, Cell, Column, Tone, Value};

pub(crate) const ALARM: &str = "This job does not fit in memory.";

pub(crate) fn peak(gpu: &StepMemory) -> Value {
    Value::memory(gpu.peak_bytes).approximate(true)
}

/// What the device has to hold. A verdict stands only beside this, since the peak alone can be below the device's memory.
pub(crate) fn needed(gpu: &StepMemory) -> Value {
    Value::memory(gpu.needed_bytes())
}

pub(crate) fn column() -> Column {
    Column::meaning(
        "memory",
        "What the fullest GPU needs: its live tensors, fragmentation, CUDA and NCCL.",
    )
}

/// For a table, where only a verdict other than "fits" is worth its room.
pub(crate) fn cell(gpu: Option<&StepMemory>) -> Cell {
    let Some((gpu, needed)) = gpu.map(|gpu| (gpu, needed(gpu))) else { return Cell::absent() };
    match gpu.fit() {
        Some(fit @ MemoryFit::DoesNotFit) => Cell::toned(Tone::Fault, needed.shown_as(fit.label())),
        Some(MemoryFit::Tight) => needed.clone().shown_as(format!("tight · {needed}")).into(),
        _ => needed.into(),
    }
}

/// None if it has no doubts.
pub(crate) fn rough(gpu: &StepMemory) -> Option<Caveat> {
    caveat(
        !gpu.rough.is_empty(),
        "Rough memory",
        &format!("The memory is rough, since {}.", gpu.rough.join(", and ")),
    )
}
