//! Three trainers' counters, each a few lines.

use super::papers::{for_each_token, six_for_each};
use super::symbols::Window;
use super::{Case, Convention, Figures};
use crate::count::Count;
use crate::error::Result;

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
            _ => model.pairs(),
        };
        figures.put("params", model.params);
        for_each_token(
            (model.params_without_embedding() + pairs * case.batch()?.row()?) * 6u8,
            case,
            figures,
        )
    },
};

pub(super) const VERL: Convention = Convention {
    id: "verl",
    label: "verl",
    meaning: "It charges the embedding as a product, halves windows or ignores them, and gives 0 for a family that it does not know.",
    source: "volcengine/verl at b178a3cd56, verl/utils/flops_counter.py",
    counts_training: true,
    count: verl,
};

fn verl(case: &Case, figures: &mut Figures) -> Result<()> {
    let (mut model, batch) = (case.symbols()?, case.batch()?);
    match model.model_type.as_str() {
        "gemma3_text" | "gpt_oss" => {}
        "llama" | "mistral" | "qwen2" | "qwen3" | "qwen3_moe" | "deepseek_v3" => {
            model.window = Window::default()
        }
        "qwen2_moe" => {
            // It loses the shared expert, and with it that expert's gate.
            let gates = Count::from(model.hidden) * model.sparse_layers;
            (model.window, model.block) =
                (Window::default(), model.block.excess_over(model.shared_expert_weights + gates));
        }
        _ => (model.block, model.head, model.pair) = Default::default(),
    }
    let attention = model.pair * batch.sum(&|n| model.keys_seen(n.into()) * n);
    figures.put(
        "train_flops",
        (model.block + model.head * 2u8) * batch.tokens() * 6u8 + attention * 3u8,
    );
    Ok(())
}
