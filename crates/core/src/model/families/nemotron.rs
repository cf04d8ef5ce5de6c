//! Nemotron-H: each block is a Mamba-2 mixer, attention, an MLP or experts, on its own.

use serde_json::Value;

use super::{EXPERT, Family, KV_HEADS, MLP, TOP_K, shape};
use crate::error::{Error, Field, Result};
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::feed_forward::{Experts, Mlp};
use crate::model::keys::{Defaults, Keys, wrong};
use crate::model::layer::{Layer, Mixer};
use crate::model::layout::within_layer_limit;
use crate::model::recurrent::Mamba;

pub(super) const NEMOTRON_H: Family = Family {
    types: &["nemotron_h"],
    defaults: Defaults {
        sizes: &[
            &shape(4096, 4, 32, 131_072),
            &[(MLP, 21_504), (KV_HEADS, 8), ("head_dim", 128)],
            &[("mamba_num_heads", 128), ("mamba_head_dim", 64), ("n_groups", 8)],
            &[("ssm_state_size", 128), ("conv_kernel", 4)],
            &[("n_routed_experts", 8), (TOP_K, 2), (EXPERT, 7688), (SHARED, 7688)],
        ],
        switched_on: &["use_conv_bias"],
    },
    build,
};

const SHARED: &str = "moe_shared_expert_intermediate_size";

fn build(keys: &Keys) -> Result<Architecture> {
    let listed = blocks(keys, &["layers_block_type", "layer_types", "hybrid_override_pattern"])?;
    let Blocks { key: name, layers } = listed.ok_or_else(|| {
        Error::new(
            Field::Model,
            "The config has no hybrid_override_pattern, and the count needs it.",
            "Give one letter for each block: M for Mamba-2, * attention, - MLP, E experts.",
        )
    })?;
    if keys.has("num_hidden_layers") {
        keys.require_one_for_each_layer(name, layers.len())?;
    }
    let mut model = Architecture::of_layers(keys, layers.into_iter().map(Ok))?;
    if let Some(module) = blocks(keys, &["mtp_hybrid_override_pattern"])? {
        model.prediction_module = module.layers;
    }
    Ok(model)
}

struct Blocks<'a> {
    /// The key that lists them.
    key: &'a str,
    layers: Vec<Layer>,
}

/// The blocks at the first of `names` that the config has: a list of kinds, or a letter for each.
fn blocks<'a>(keys: &Keys, names: &[&'a str]) -> Result<Option<Blocks<'a>>> {
    let Some(name) = names.iter().find(|name| keys.has(name)) else { return Ok(None) };
    let kinds: Vec<Value> = match keys.layout(name)? {
        Some(Value::Array(kinds)) if !kinds.is_empty() => kinds,
        Some(Value::String(letters)) if !letters.is_empty() => {
            letters.chars().map(|letter| letter.to_string().into()).collect()
        }
        Some(other) => return Err(wrong(name, &other, "a pattern such as \"M-M*E\"")),
        None => return Ok(None),
    };
    within_layer_limit(name, kinds.len() as u64)?;
    let each =
        kinds.iter().enumerate().map(|(i, kind)| block(keys, kind, || format!("{name}[{i}]")));
    Ok(Some(Blocks { key: name, layers: each.collect::<Result<_>>()? }))
}

fn block(keys: &Keys, kind: &Value, place: impl Fn() -> String) -> Result<Layer> {
    let plain = |key| Ok(Mlp::plain(keys.size(key)?).biased(keys.switch("mlp_bias")?));
    let mut layer = Layer::default().with_norms(1);
    match kind.as_str().unwrap_or_default() {
        "M" | "mamba" | "linear_attention" => layer.mixer = Some(Mixer::Mamba(Mamba::read(keys)?)),
        "*" | "attention" | "full_attention" => layer.mixer = Some(Attention::read(keys)?.into()),
        "-" | "mlp" => layer.mlp = Some(plain(MLP)?),
        "E" | "moe" => {
            let routed = Experts::read(keys, "n_routed_experts", Mlp::plain(keys.size(EXPERT)?))?;
            let latent = keys.optional_size("moe_latent_size")?;
            layer.experts = Some(Experts { shared: Some(plain(SHARED)?), latent, ..routed });
        }
        _ => {
            return Err(wrong(
                &place(),
                kind,
                "M (Mamba-2), * (attention), - (MLP) or E (experts)",
            ));
        }
    }
    Ok(layer)
}
