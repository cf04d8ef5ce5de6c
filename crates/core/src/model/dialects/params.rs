//! The `params.json` of Meta's and Mistral's own code.

use serde_json::Value;

use super::{Dialect, Translated, object};
use crate::error::Result;
use crate::model::Object;
use crate::model::formats::refuse;
use crate::model::keys::{Defaults, Keys, wrong};

pub(super) const DIALECT: Dialect = Dialect {
    name: "Meta's or Mistral's params.json",
    recognises: |config| {
        config.contains_key("dim")
            && config.contains_key("n_layers")
            && config.get("model_type").is_none_or(|name| name == "transformer")
    },
    translate,
};

fn translate(params: &Object) -> Result<Translated> {
    let keys = Keys::new(params, Defaults::NONE);
    if let Some(key) = ["moe_args", "kv_lora_rank", "inter_dim", "n_routed_experts"]
        .into_iter()
        .find(|key| keys.has(key))
    {
        return Err(refuse(
            format!("A params.json with {key} cannot be read."),
            "Paste the model's Hugging Face config.json.",
        ));
    }
    if params.get("vocab_size").is_none_or(|size| *size == -1) {
        let problem = "vocab_size is -1 or absent: this file leaves it to the tokenizer.";
        return Err(refuse(problem, "Set it to the tokenizer's size, such as 32000 for Llama 2."));
    }
    let (hidden, depth) = (keys.size("dim")?, keys.size("n_layers")?);
    let experts =
        params.get("moe").and_then(Value::as_object).map(|moe| Keys::new(moe, Defaults::NONE));
    let mut config = object([
        (
            "model_type",
            if experts.is_some() {
                "mixtral"
            } else if keys.has("sliding_window") {
                "mistral"
            } else {
                "llama"
            }
            .into(),
        ),
        ("hidden_size", hidden.into()),
        ("num_hidden_layers", depth.into()),
        ("num_attention_heads", keys.size("n_heads")?.into()),
        ("num_key_value_heads", keys.optional_size("n_kv_heads")?.into()),
        ("head_dim", keys.optional_size("head_dim")?.into()),
        (
            "intermediate_size",
            keys.optional_size("hidden_dim")?
                .map_or_else(|| derived_width(&keys, params), Ok)?
                .into(),
        ),
        ("vocab_size", keys.size("vocab_size")?.into()),
        ("tie_word_embeddings", keys.switch("tied_embeddings")?.into()),
    ]);
    if let Some(moe) = experts {
        config.extend(object([
            ("num_local_experts", moe.size("num_experts")?.into()),
            ("num_experts_per_tok", moe.size("num_experts_per_tok")?.into()),
        ]));
    }
    match params.get("sliding_window") {
        // A pattern of windows and nulls, repeated through the layers.
        Some(Value::Array(pattern)) => {
            let mut windows = pattern.iter().filter(|window| !window.is_null());
            let window = windows.next().filter(|first| windows.all(|other| other == *first));
            let window = window.ok_or_else(|| {
                wrong("sliding_window", &params["sliding_window"], "one window, with nulls between")
            })?;
            let kinds = pattern.iter().cycle().take(depth.min(crate::limits::LAYERS) as usize);
            let kinds =
                kinds.map(
                    |window| if window.is_null() { "full_attention" } else { "sliding_attention" },
                );
            config.extend(object([
                ("sliding_window", window.clone()),
                ("layer_types", kinds.collect()),
            ]));
        }
        window => config.extend(window.map(|window| ("sliding_window".into(), window.clone()))),
    }
    let may_be_tied = hidden <= 3072 && !keys.has("tied_embeddings");
    let warning = "params.json does not say whether the head is tied, as it is in Llama 3.2 1B and 3B; it was taken as untied.";
    Ok((config, may_be_tied.then(|| warning.into()).into_iter().collect()))
}

/// Meta's rule: two thirds of four times the width, scaled, and rounded up to a multiple.
fn derived_width(keys: &Keys, params: &Object) -> Result<u64> {
    const SCALE: &str = "ffn_dim_multiplier";
    let scale = params.get(SCALE).filter(|scale| !scale.is_null()).map_or(Ok(1.0), |scale| {
        scale
            .as_f64()
            .filter(|scale| (0.01..=100.0).contains(scale))
            .ok_or_else(|| wrong(SCALE, scale, "a number such as 1.3"))
    })?;
    let width = ((8 * keys.size("dim")? / 3) as f64 * scale) as u64;
    Ok(width.next_multiple_of(keys.size_or("multiple_of", 256)?))
}
