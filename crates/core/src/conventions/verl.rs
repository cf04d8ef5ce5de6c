//! verl's counter, which has a formula for each family that it knows.

use super::symbols::Window;
use super::{Case, Convention, Figures, Symbols};
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::model::{Component, Mixer};

pub(super) const VERL: Convention = Convention {
    id: "verl",
    label: "verl",
    meaning: "It charges the embedding as a product, halves windows or ignores them, and gives 0 for a family that it does not know.",
    source: "verl-project/verl at 1dda039b9c, verl/utils/flops_counter.py",
    counts_training: true,
    count,
};

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let (mut model, batch) = (case.symbols()?, case.batch()?);
    let (model_type, mut recurrence) = (model.model_type.clone(), Count::ZERO);
    if !["gemma3_text", "gpt_oss"].contains(&&model_type[..]) {
        model.window = Window::default();
    }
    // A multimodal config names its language model so.
    match model_type.strip_suffix("_text").filter(|&outer| outer != "gemma3").unwrap_or(&model_type)
    {
        "gemma3_text" | "gpt_oss" | "llama" | "mistral" | "qwen2" | "qwen3" | "qwen3_moe"
        | "qwen3_vl_moe" | "deepseek_v3" | "seed_oss" | "mimo" | "minicpmv" | "minicpmo"
        | "glm4v" => {}
        "qwen2_moe" => {
            // It loses the shared expert, and with it that expert's gate.
            let gates = Count::from(model.hidden) * model.sparse_layers;
            model.block = model.block.excess_over(model.shared_expert_weights + gates);
        }
        "qwen2_vl" | "qwen2_5_vl" | "qwen3_vl" => ignore_head_dim(&mut model),
        "qwen3_5" | "qwen3_5_moe" => {
            for mixer in &model.recurrent {
                if let Mixer::DeltaNet(net) = mixer {
                    model.block += net.convolution_weights();
                    recurrence += Count::from(net.value_heads) * net.key_dim * net.value_dim * 15u8;
                }
            }
            model.layers = model.attention_layers;
        }
        "apertus" | "hy_v3" => {
            let problem = format!(
                "verl has a formula of its own for {model_type}, which Flopsheet does not follow."
            );
            return Err(Error::new(Field::Model, problem, "Use another convention."));
        }
        _ => (model.block, model.head, model.pair) = Default::default(),
    }
    let attention = model.pair * batch.sum(&|n| model.keys_seen(n.into()) * n);
    let token = (model.block + model.head * 2u8) * 6u8 + recurrence;
    figures.put("train_flops", token * batch.tokens() + attention * 3u8);
    Ok(())
}

/// Takes a head to be h/H wide, whatever the config says.
fn ignore_head_dim(model: &mut Symbols) {
    let width = Count::from(model.hidden / model.heads) * 2u8;
    let projections = width * (model.heads + model.kv_heads) * model.hidden * model.layers;
    model.block =
        model.block.excess_over(model.weights(Component::AttentionProjections)) + projections;
    model.pair = width * model.heads;
}
