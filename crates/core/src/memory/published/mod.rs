//! Peaks of memory that others read on real GPUs and published. The margins come from them, and the page shows them.

use std::sync::LazyLock;

use super::{Footprint, StepMemory};
use crate::display::{binary, counted};
use crate::evidence::{Row, Source, rows};
use crate::job::Settings;
use crate::model::Model;

const READINGS: &str = include_str!("readings.csv");

const SOURCES: &[Source] = &[
    Source {
        id: "playbook",
        name: "The Ultra-Scale Playbook",
        reference: "Hugging Face's benchmarks of nanotron, as copied in vinjn/nanotron-ultrascale-playbook at 924e4d0",
        inferred: "that the bytes are reserved, no recomputation, and the layers of a pipeline's stages",
    },
    Source {
        id: "fms",
        name: "fms-acceleration",
        reference: "foundation-model-stack/fms-acceleration at 876e2ed, scripts/benchmarks/refs",
        inferred: "the board; where only norms are fused, all counts as fused",
    },
    Source {
        id: "torchtitan",
        name: "torchtitan",
        reference: "pytorch/torchtitan at b5bcd76c66, benchmarks/llama3_h100_202412_torchtitan.md",
        inferred: "that compiled layers are fused",
    },
    Source {
        id: "deepspeed",
        name: "ml-engineering",
        reference: "stas00/ml-engineering at 744d01e18b, insights/when-to-upgrade-gpus",
        inferred: "nothing",
    },
    Source {
        id: "torchtune",
        name: "torchtune",
        reference: "pytorch/torchtune at bd2a0fc7c, its README",
        inferred: "the board, and that compiled layers are fused",
    },
];

/// One GPU's peak in one run. All its micro-batches are full.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each is what its name says")]
pub struct MemoryReading {
    pub source: &'static Source,
    pub model_name: &'static str,
    pub model: Model,
    pub settings: Settings,
    /// Whether `bytes` are those that the allocator reserved. Otherwise they are live tensors.
    pub is_reserved: bool,
    pub bytes: f64,
}

impl MemoryReading {
    /// Every one.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<MemoryReading>> = LazyLock::new(|| {
            let readings = rows(READINGS, SOURCES).map(|row| MemoryReading::read(row?));
            readings.collect::<Option<_>>().expect("a test reads every published reading")
        });
        &ALL
    }

    /// Where they were published.
    pub fn sources() -> &'static [Source] {
        SOURCES
    }

    fn read(Row { source, model_name, model, own: [kind, bytes], settings }: Row) -> Option<Self> {
        Some(Self {
            source,
            model_name,
            model,
            settings,
            is_reserved: kind == "reserved",
            bytes: bytes.parse().ok()?,
        })
    }

    /// As in `Llama 3 8B, micro-batches of 32k, 8 GPUs`.
    pub fn describe(&self) -> String {
        let (tokens, gpus) =
            (binary(self.settings.capacity.into()), counted(self.settings.mesh().gpus(), "GPU"));
        format!("{}, micro-batches of {tokens}, {gpus}", self.model_name)
    }

    /// The estimate for its job.
    pub fn memory(&self) -> StepMemory {
        let Settings { capacity, micro_batches, .. } = self.settings;
        let peak = Footprint::new(&self.model, &self.settings).and_then(|footprint| {
            footprint.peak_of_equal(capacity.into(), micro_batches? as usize)
        });
        peak.expect("a test estimates every published reading")
    }

    /// The estimate of the same kind of bytes as were read.
    pub fn estimate(&self) -> f64 {
        let memory = self.memory();
        if self.is_reserved { memory.reserved_bytes } else { memory.peak_bytes }.to_f64()
    }
}
