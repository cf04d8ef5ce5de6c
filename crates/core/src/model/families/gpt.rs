//! GPT-2 and its heirs: a plain biased MLP and LayerNorm.

use super::{Family, KV_HEADS, MLP, TIED, shape};
use crate::error::Result;
use crate::model::Component;
use crate::model::architecture::Architecture;
use crate::model::attention::{Attention, window_mask};
use crate::model::feed_forward::Mlp;
use crate::model::keys::{Defaults, Keys};
use crate::model::layer::Layer;
use crate::model::operation::{Operation, Product};

const POSITIONS: &str = "max_position_embeddings";

pub(super) const GPT2: Family = Family {
    types: &["gpt2"],
    defaults: Defaults {
        sizes: &[&shape(768, 12, 12, 50_257), &[(POSITIONS, 1024)]],
        switched_on: &[TIED],
    },
    build: |keys| {
        let attention = Attention::read_classic(keys)?.biased(true);
        let mlp = mlp(keys)?.biased(true).activated(keys, "activation_function", "gelu_new")?;
        with_positions(keys, classic(keys, attention, mlp)?, 0)
    },
};

pub(super) const GPT_NEOX: Family = Family {
    types: &["gpt_neox"],
    defaults: Defaults {
        sizes: &[&shape(6144, 44, 64, 50_432), &[(MLP, 24_576)]],
        switched_on: &["attention_bias"],
    },
    build: |keys| {
        let attention = Attention::read_classic(keys)?.biased(keys.switch("attention_bias")?);
        let mlp = mlp(keys)?.biased(true).activated(keys, "hidden_act", "gelu")?;
        // Its values are a view that keeps queries and keys alive, and its two norms share one input.
        let layer = Layer::dense(attention, mlp).saving(keys.size("hidden_size")?);
        Ok(Architecture::uniform(keys, layer)?.with_layer_norms())
    },
};

pub(super) const BLOOM: Family = Family {
    types: &["bloom"],
    defaults: Defaults { sizes: &[&shape(64, 2, 8, 250_880)], switched_on: &[TIED] },
    build: |keys| {
        let mlp = Mlp::plain(4 * keys.size("hidden_size")?).biased(true);
        let mut model = classic(keys, Attention::read_classic(keys)?.biased(true), mlp)?;
        model.has_embedding_norm = true;
        Ok(model)
    },
};

pub(super) const OPT: Family = Family {
    types: &["opt"],
    defaults: Defaults {
        sizes: &[&shape(768, 12, 12, 50_272), &[(MLP, 3072), (POSITIONS, 2048)]],
        switched_on: &[
            TIED,
            "enable_bias",
            "do_layer_norm_before",
            "layer_norm_elementwise_affine",
        ],
    },
    build: opt,
};

pub(super) const STARCODER2: Family = Family {
    types: &["starcoder2"],
    defaults: Defaults {
        sizes: &[&shape(3072, 30, 24, 49_152), &[(MLP, 12_288), (KV_HEADS, 2)]],
        switched_on: &[TIED, "use_bias"],
    },
    build: |keys| {
        let biased = keys.switch("use_bias")?;
        let attention = Attention::read(keys)?.biased(biased).masked(window_mask(keys)?);
        classic(keys, attention, mlp(keys)?.biased(biased))
    },
};

fn opt(keys: &Keys) -> Result<Architecture> {
    let biased = keys.switch("enable_bias")?;
    let attention = Attention::read_classic(keys)?.biased(biased);
    let mut model = with_positions(keys, classic(keys, attention, mlp(keys)?.biased(biased))?, 2)?;
    if !keys.switch("do_layer_norm_before")? || keys.switch("_remove_final_layer_norm")? {
        model.has_final_norm = false;
    }
    if !keys.switch("layer_norm_elementwise_affine")? {
        model.norm.vectors = 0;
    }
    let hidden = model.hidden;
    let Some(width) = keys.optional_size("word_embed_proj_dim")?.filter(|&width| width != hidden)
    else {
        return Ok(model);
    };
    model.embedding_width = width;
    Ok(model
        .before_layers(Product::new(
            "Out of the embedding's width",
            Component::Other,
            width,
            hidden,
        ))
        .after_layers(Product::new("Into the head's width", Component::Other, hidden, width)))
}

/// Four times the hidden size, unless the config says otherwise.
pub(super) fn mlp(keys: &Keys) -> Result<Mlp> {
    Ok(Mlp::plain(keys.optional_size(MLP)?.unwrap_or(4 * keys.size("hidden_size")?)))
}

pub(super) fn classic(keys: &Keys, attention: Attention, mlp: Mlp) -> Result<Architecture> {
    Ok(Architecture::uniform(keys, Layer::dense(attention, mlp))?.with_layer_norms())
}

/// With a table of learned positions that has `spare` more rows than the config says.
pub(super) fn with_positions(keys: &Keys, model: Architecture, spare: u64) -> Result<Architecture> {
    let table = Operation::lookup("Positions", keys.size(POSITIONS)? + spare, model.hidden);
    Ok(model.before_layers(table))
}
