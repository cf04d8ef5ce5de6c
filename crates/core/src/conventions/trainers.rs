//! Two trainers' counters, each a few lines.

use super::Convention;
use super::papers::{for_each_token, six_for_each};
use crate::count::Count;

pub(super) const HF_TRAINER: Convention = Convention {
    id: "hf-trainer",
    label: "Hugging Face Trainer",
    meaning: "It has no attention, charges idle experts and frozen weights in full, and drops a tied head.",
    source: "transformers 5.27.1, Trainer.floating_point_ops, logged as total_flos",
    counts_training: true,
    count: |case, figures| {
        let model = case.symbols()?;
        six_for_each(model.params.excess_over(model.head), case, figures)
    },
};

pub(super) const TORCHTITAN: Convention = Convention {
    id: "torchtitan",
    label: "torchtitan",
    meaning: "As PaLM: attention is the full square of one row length.",
    source: "pytorch/torchtitan at b5bcd76c66, torchtitan/models/utils.py",
    counts_training: true,
    count: |case, figures| {
        let model = case.symbols()?;
        let pairs = match model.model_type.as_str() {
            // Its Llama takes a head to be h/H wide, whatever the config says.
            "llama" | "mistral" => {
                Count::from(model.hidden / model.heads * model.heads) * model.layers * 2u8
            }
            _ => model.pair * model.attention_layers,
        };
        figures.put("params", model.params);
        for_each_token(
            (model.params_without_embedding() + pairs * case.batch()?.row()?) * 6u8,
            case,
            figures,
        )
    },
};
