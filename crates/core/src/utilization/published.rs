//! Runs whose MFU was published, to set beside ours.

use super::{Measurement, Rate, Reported};
use crate::choice::Choice;
use crate::conventions::Convention;

const RUNS: &[PublishedRun] = &[
    PublishedRun {
        name: "PaLM 540B",
        source: "Chowdhery et al. 2022, arXiv:2204.02311, section 4.1",
        config: r#"{"model_type": "llama", "hidden_size": 18432, "num_hidden_layers": 118, "num_attention_heads": 48, "num_key_value_heads": 1, "head_dim": 256, "intermediate_size": 73728, "vocab_size": 256000, "tie_word_embeddings": true}"#,
        hardware: ("tpu-v4", 6144),
        seq_len: 2048,
        rate: Rate::TokensPerSecond(238_300.0),
        layout: ([1; 3], 1),
        published: ("palm", Reported { percent: 46.2, decimals: 1 }),
    },
    PublishedRun {
        name: "Megatron 22B",
        source: "Korthikanti et al. 2022, arXiv:2205.05198, tables 3 and 5",
        config: r#"{"model_type": "gpt2", "n_embd": 6144, "n_layer": 48, "n_head": 64, "n_positions": 2048, "vocab_size": 51200}"#,
        hardware: ("a100-80-sxm", 8),
        seq_len: 2048,
        rate: Rate::StepSeconds(1.1),
        layout: ([8, 1, 1], 4),
        published: ("megatron-2021", Reported { percent: 41.5, decimals: 1 }),
    },
    PublishedRun {
        name: "Llama 3 405B",
        source: "Llama 3 paper, arXiv:2407.21783v3, table 4. It gives no step time: this one is what its 430 TFLOP/s imply if it counted as PaLM does",
        config: r#"{"model_type": "llama", "hidden_size": 16384, "num_hidden_layers": 126, "num_attention_heads": 128, "num_key_value_heads": 8, "intermediate_size": 53248, "vocab_size": 128256, "tie_word_embeddings": false}"#,
        hardware: ("h100-sxm", 8192),
        seq_len: 8192,
        rate: Rate::StepSeconds(12.5),
        layout: ([8, 16, 1], 32),
        published: ("palm", Reported { percent: 43.0, decimals: 0 }),
    },
];

/// A model and a measurement from a paper.
#[derive(Debug, PartialEq)]
pub struct PublishedRun {
    /// Its name for people.
    pub name: &'static str,
    /// Where its figures are from.
    pub source: &'static str,
    /// Text for [`crate::Model::read`].
    pub config: &'static str,
    hardware: (&'static str, u32),
    seq_len: u32,
    rate: Rate,
    /// Its model parallelism, and the sequences of one replica in one step.
    layout: ([u32; 3], u32),
    published: (&'static str, Reported),
}

impl PublishedRun {
    /// Every one.
    pub fn all() -> &'static [Self] {
        RUNS
    }

    /// With the published MFU as the figure that was reported.
    pub fn measurement(&self) -> Measurement {
        Measurement {
            seq_len: Some(self.seq_len),
            model_parallel: self.layout.0,
            micro_batch: self.layout.1,
            tool: Convention::from_id(self.published.0),
            reported: Some(self.published.1),
            ..Measurement::new(self.hardware.0, self.hardware.1, self.rate)
        }
    }
}
