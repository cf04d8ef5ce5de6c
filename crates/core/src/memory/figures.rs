//! A GPU at its fullest, and whether its device holds that.

use serde::{Deserialize, Serialize};

use super::Footprint;
use super::peak::Place;
use crate::choice::{Choice, choice};
use crate::count::Count;
use crate::display::{GIB, grouped};
use crate::formula::{Formula, FormulaLine};

/// What the allocator reserves for each byte of live tensors: the median of the published readings.
pub const FRAGMENTATION: f64 = 1.14;
/// The most that any of those reserved, rounded up. A test holds both figures to the readings.
pub const WORST_RESERVED: f64 = 1.43;

/// The CUDA context, and NCCL's buffers, which grow from 1 GiB for one node to 2 GiB for 256 GPUs.
/// ml-engineering gives 0.5 to 0.9 GiB for the first, and 1 to 2 GiB for the second.
pub(crate) fn runtime_bytes(gpus: u64) -> f64 {
    let doublings = libm::log2(gpus as f64 / 8.0).clamp(0.0, 5.0);
    GIB * (0.7 + if gpus > 1 { 1.0 + doublings / 5.0 } else { 0.0 })
}

choice! {
    /// Whether a device holds a job.
    pub enum MemoryFit {
        Fits = "fits", "fits", "It would fit even if it reserved as much beyond the estimate as any published run did.";
        Tight = "tight", "tight", "The estimate fits, but by less than its error.";
        DoesNotFit = "does-not-fit", "does not fit", "The estimate is above the device's memory.";
    }
}

choice! {
    /// When, within a micro-batch, a GPU is fullest.
    pub enum Moment {
        Forward = "forward", "in a layer's forward pass", "With no backward pass, one layer's tensors are alive at a time.";
        Loss = "loss", "at the loss", "The logits are alive, beside all that the layers saved.";
        TopLayer = "top-layer", "in the top layer's backward pass", "All that the layers saved is alive, beside one layer's gradients.";
        BottomLayer = "bottom-layer", "in the bottom layer's backward pass", "Nearly all gradients are made.";
        End = "end", "as the backward pass ends", "All gradients are made, and those of the embedding are still whole.";
    }
}

/// The fullest GPU of a step, at its fullest moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepMemory {
    /// Its live tensors.
    pub peak_bytes: Count,
    /// What those are.
    pub breakdown: MemoryBreakdown,
    /// What the allocator takes to hold them, since freed blocks fragment.
    pub reserved_bytes: Count,
    /// The CUDA context and NCCL's buffers, which the allocator does not count.
    pub runtime_bytes: Count,
    /// The device's. None if that is not known.
    pub total_bytes: Option<Count>,
    /// Whether the reserved bytes and the runtime's are within those.
    pub fits: Option<bool>,
    /// Whether it fits by less than the estimate's error.
    pub tight: bool,
    /// From 0, as are the next two.
    pub rank: u32,
    /// Of the rank's pipeline.
    pub stage: u32,
    /// The one whose pass is running.
    pub micro_batch: u32,
    /// Those of that micro-batch on this GPU's shard, padding included.
    pub tokens: u64,
    /// The forward passes whose activations the GPU then holds.
    pub in_flight: u32,
    /// When in that pass.
    pub peak_at: Moment,
    /// Why it is only rough, if it is. The wording may change.
    pub rough: Vec<String>,
}

/// Bytes by what they hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MemoryBreakdown<T = Count> {
    /// The GPU's share of the weights.
    pub parameters: T,
    /// Its share of their gradients.
    pub gradients: T,
    /// The optimizer's moments, and any master weights that are kept apart.
    pub optimizer: T,
    /// Saved for the backward pass.
    pub activations: T,
    /// With their float32 copies and their gradients.
    pub logits: T,
    /// Weights that are gathered from other GPUs, or cast to 16 bits.
    pub gathered: T,
    /// Gradients that the running pass is making.
    pub temporaries: T,
}

/// One part of a [`MemoryBreakdown`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is what its name says")]
pub struct MemoryPart {
    pub id: &'static str,
    pub label: &'static str,
    pub meaning: &'static str,
    pub bytes: Count,
}

impl MemoryBreakdown<f64> {
    pub(super) fn total(&self) -> f64 {
        self.parameters
            + self.gradients
            + self.optimizer
            + self.activations
            + self.logits
            + self.gathered
            + self.temporaries
    }

    fn rounded(self) -> MemoryBreakdown {
        MemoryBreakdown {
            parameters: Count::rounded(self.parameters),
            gradients: Count::rounded(self.gradients),
            optimizer: Count::rounded(self.optimizer),
            activations: Count::rounded(self.activations),
            logits: Count::rounded(self.logits),
            gathered: Count::rounded(self.gathered),
            temporaries: Count::rounded(self.temporaries),
        }
    }
}

impl MemoryBreakdown {
    /// The one that takes the most.
    #[doc(hidden)]
    pub fn largest(&self) -> MemoryPart {
        let [first, others @ ..] = self.parts();
        others.into_iter().fold(first, |most, one| if one.bytes > most.bytes { one } else { most })
    }

    /// Those that do not grow with the micro-batch come first.
    #[doc(hidden)]
    pub fn parts(&self) -> [MemoryPart; 7] {
        let part = |id, label, bytes, meaning| MemoryPart { id, label, meaning, bytes };
        [
            part("parameters", "Weights", self.parameters, "This GPU's share of them."),
            part(
                "gradients",
                "Gradients",
                self.gradients,
                "This GPU's share, once a backward pass has made them.",
            ),
            part(
                "optimizer",
                "Optimizer state",
                self.optimizer,
                "Moments, and any master weights that are kept apart.",
            ),
            part(
                "gathered",
                "Gathered weights",
                self.gathered,
                "Gathered from other GPUs, or cast to 16 bits.",
            ),
            part("activations", "Activations", self.activations, "Saved for the backward pass."),
            part("logits", "Logits", self.logits, "With their float32 copies and their gradients."),
            part(
                "temporaries",
                "Temporaries",
                self.temporaries,
                "Gradients that the running pass is making.",
            ),
        ]
    }
}

impl Footprint {
    pub(super) fn figures(
        &self,
        bytes: MemoryBreakdown<f64>,
        peak_at: Moment,
        place: &Place,
    ) -> StepMemory {
        let breakdown = bytes.rounded();
        let peak_bytes: Count = breakdown.parts().iter().map(|part| part.bytes).sum();
        let mut memory = StepMemory {
            peak_bytes,
            breakdown,
            reserved_bytes: Count::rounded(FRAGMENTATION * peak_bytes.to_f64()),
            runtime_bytes: Count::rounded(self.runtime),
            total_bytes: self.total.map(Count::from),
            fits: None,
            tight: false,
            rank: place.rank as u32,
            stage: place.stage as u32,
            micro_batch: place.micro_batch,
            tokens: place.tokens,
            in_flight: place.in_flight,
            peak_at,
            rough: self.doubts.clone(),
        };
        memory.fits = memory.total_bytes.map(|total| memory.needed_bytes() <= total);
        memory.tight = memory.fits == Some(true) && memory.total_bytes < Some(memory.most_bytes());
        memory
    }
}

impl StepMemory {
    /// None if the device's memory is not known.
    pub fn fit(&self) -> Option<MemoryFit> {
        Some(match self.fits? {
            false => MemoryFit::DoesNotFit,
            true if self.tight => MemoryFit::Tight,
            true => MemoryFit::Fits,
        })
    }

    /// The reserved bytes and the runtime's: what the device has to hold.
    pub fn needed_bytes(&self) -> Count {
        self.reserved_bytes + self.runtime_bytes
    }

    /// What it would need if it reserved as much beyond the estimate as any published run did.
    pub fn most_bytes(&self) -> Count {
        Count::rounded(WORST_RESERVED * self.peak_bytes.to_f64()) + self.runtime_bytes
    }

    /// Whether it is known not to fit.
    #[doc(hidden)]
    pub fn overflows(&self) -> bool {
        self.fits == Some(false)
    }

    /// The fuller of the two, and this one if they are level.
    pub(crate) fn fuller(self, other: Self) -> Self {
        if other.peak_bytes > self.peak_bytes { other } else { self }
    }

    /// The parts that it needs beyond its live tensors.
    #[doc(hidden)]
    pub fn overheads(&self) -> [MemoryPart; 2] {
        [
            MemoryPart {
                id: "fragmentation",
                label: "Fragmentation",
                meaning: "What the allocator reserves beyond the tensors, in the median published run.",
                bytes: self.reserved_bytes.excess_over(self.peak_bytes),
            },
            MemoryPart {
                id: "runtime",
                label: "CUDA and NCCL",
                meaning: "The context, and buffers for communication.",
                bytes: self.runtime_bytes,
            },
        ]
    }

    /// The working behind `peak_bytes` and `needed_bytes`.
    pub fn formulas(&self) -> Vec<Formula> {
        let line = |part: MemoryPart| FormulaLine {
            label: part.label.into(),
            expression: part.meaning.into(),
            value: grouped(part.bytes),
        };
        let tensors = self.breakdown.parts().into_iter().filter(|part| part.bytes > Count::ZERO);
        let live = MemoryPart {
            id: "",
            label: "Live tensors",
            meaning: "At the peak.",
            bytes: self.peak_bytes,
        };
        let bytes = |bytes| format!("{} bytes", grouped(bytes));
        let when = format!(
            "The live tensors of the fullest GPU, {}. {}",
            self.peak_at.label(),
            self.peak_at.meaning()
        );
        let need = "What the device has to hold.";
        vec![
            Formula::new(
                "peak_bytes",
                "Peak memory",
                &when,
                tensors.map(line).collect(),
                "Sum",
                bytes(self.peak_bytes),
            ),
            Formula::new(
                "needed_bytes",
                "Memory needed",
                need,
                [live].into_iter().chain(self.overheads()).map(line).collect(),
                "Sum",
                bytes(self.needed_bytes()),
            ),
        ]
    }
}
