//! Step times that others measured and published. The constants are fitted to them, and the page shows them.

use std::sync::LazyLock;

use super::{Estimator, Fitted};
use crate::choice::Choice;
use crate::cluster::{Device, Software};
use crate::display::{binary, counted};
use crate::evidence::{Row, Source, rows};
use crate::job::Settings;
use crate::lengths::Sample;
use crate::model::Model;

const RUNS: &str = include_str!("runs.csv");

const SOURCES: &[Source] = &[
    Source {
        id: "foundry",
        name: "MosaicML llm-foundry",
        reference: "mosaicml/llm-foundry at 8c8dd48f7, scripts/train/benchmarking",
        inferred: "the kernel; MPT is counted as GPT-2",
    },
    Source {
        id: "playbook",
        name: "The Ultra-Scale Playbook",
        reference: "Hugging Face's benchmarks of nanotron, as copied in vinjn/nanotron-ultrascale-playbook at 924e4d0",
        inferred: "the shapes, and no recomputation",
    },
    Source {
        id: "nemo",
        name: "NVIDIA NeMo",
        reference: "NVIDIA/dgxc-benchmarking at 1b9bb6b and 60d6fd3; NVIDIA-NeMo/Megatron-Bridge at 067f987df",
        inferred: "the kernel and the sharding; experts are routed evenly",
    },
    Source {
        id: "cudnn",
        name: "NVIDIA cudnn-frontend",
        reference: "NVIDIA/cudnn-frontend at 7606332, benchmark/Llama-3.2-1B-Training",
        inferred: "nothing, but its clocks are locked",
    },
    Source {
        id: "xtuner",
        name: "XTuner",
        reference: "InternLM/xtuner at b934f4620, its benchmark of speed",
        inferred: "the sharding, recomputation, the kernel and the network",
    },
    Source {
        id: "torchtitan",
        name: "torchtitan",
        reference: "pytorch/torchtitan at 3faaa1a0de, docs/performance.md",
        inferred: "the kernel, and eager mode",
    },
];

/// One measured step. All its sequences have one length.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each is what its name says")]
pub struct TimedRun {
    pub source: &'static Source,
    pub model_name: &'static str,
    pub model: Model,
    pub has_experts: bool,
    pub tokens_per_sequence: u32,
    pub settings: Settings,
    pub seconds: f64,
}

impl TimedRun {
    /// Every one.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<TimedRun>> = LazyLock::new(|| {
            let runs = rows(RUNS, SOURCES).map(|row| TimedRun::read(row?));
            runs.collect::<Option<_>>().expect("a test reads every published run")
        });
        &ALL
    }

    /// Where they were published.
    pub fn sources() -> &'static [Source] {
        SOURCES
    }

    /// Whether any ran on `device`.
    pub(super) fn has_device(device: Device) -> bool {
        RUNS.lines().any(|line| line.split(',').nth(4) == Some(device.id()))
    }

    fn read(
        Row { source, model_name, model, own: [tokens, seconds], settings }: Row,
    ) -> Option<Self> {
        Some(Self {
            source,
            model_name,
            has_experts: model.to_object().contains_key("num_experts"),
            model,
            tokens_per_sequence: tokens.parse().ok()?,
            settings,
            seconds: seconds.parse().ok()?,
        })
    }

    /// As in `Llama 3 8B, 8k tokens, 8 GPUs (H100 SXM)`.
    pub fn describe(&self) -> String {
        format!(
            "{}, {} tokens, {} ({})",
            self.model_name,
            binary(self.tokens_per_sequence.into()),
            counted(self.settings.mesh().gpus(), "GPU"),
            self.settings.hardware.device.map_or("", Device::label)
        )
    }

    /// This run, as a user describes it who does not name the stack, the kernel or the fusion.
    #[must_use]
    pub fn with_usual_software(&self) -> Self {
        let software =
            Software { optimizer: self.settings.software.optimizer, ..Software::default() };
        Self { settings: Settings { software, ..self.settings.clone() }, ..self.clone() }
    }

    /// Its seconds, by these constants. All its ranks do the same, so one is simulated.
    pub fn estimate(&self, fitted: &Fitted) -> f64 {
        let settings = &self.settings;
        let tokens = self.tokens_per_sequence;
        let row = vec![Sample::text(tokens); (settings.capacity / tokens) as usize];
        let timeline = settings.hardware.device.and_then(|device| {
            let estimator = Estimator::new(&self.model, settings, device, fitted).ok()?;
            estimator.repeating(&row, settings.micro_batches? as usize, 1.0).ok()
        });
        timeline.expect("a test estimates every published run").seconds()
    }
}
