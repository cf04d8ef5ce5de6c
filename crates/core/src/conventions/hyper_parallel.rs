//! hyper-parallel's two cost models. It reads a config by itself, and more strictly than transformers
//! does, so this reads the raw keys too.

use super::case::Keys;
use super::figures::Figure;
use super::{Batch, Case, Convention, Figures};
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::{limits, model};

pub(super) const HYPER_PARALLEL: Convention = Convention {
    id: "hyper-parallel",
    label: "hyper-parallel",
    meaning: "It is for latent attention only, and has no LM head. Diffusion tokens see their whole sample.",
    source: "mindspore-ai/hyper-parallel as of 2026-11-15, distributed_data/cost_model.py",
    counts_training: true,
    count,
};

pub(super) const HYPER_PARALLEL_SQUARE: Convention = Convention {
    id: "hyper-parallel-square",
    label: "hyper-parallel's n²",
    meaning: "Sum of n², with a row's padding as one more sequence.",
    counts_training: false,
    count: square,
    ..HYPER_PARALLEL
};

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    if !case.has("items") {
        let (model, batch) = (case.symbols()?, case.batch()?);
        model.latent.ok_or_else(|| {
            Error::new(
                Field::Model,
                "hyper-parallel prices only latent attention.",
                "Use another convention.",
            )
        })?;
        figures.passes(model.block * batch.tokens() * 2u8 + model.pairs() * batch.squares(), 3);
        return Ok(());
    }
    let whole = model::raw_keys(case.required_config()?)?;
    let top = Keys::of(&whole, Field::Model);
    let inner = whole.get("text_config").and_then(|inner| inner.as_object()).unwrap_or(&whole);
    if !inner.contains_key("q_lora_rank") {
        return Err(Keys::of(inner, Field::Model)
            .wrong("q_lora_rank", "the sizes of latent attention; this one may be null"));
    }
    let Backbone { block, pairs } = backbone(&Keys::of(inner, Field::Model))?;
    let prepends = top.word("diff_time_embed_mode", &["add", "adaln", "prepend"])? == 2;
    let masks_blocks = top.word("attn_block_mode", &["tail", "blockmask"])? == 1;
    let forward = |item: &Keys| {
        let ItemTokens { prefix, diffusion } = sample(item)?;
        let diffusion = diffusion + u32::from(prepends && diffusion > 0);
        let images = if masks_blocks { image_runs(item, prefix)?.squares() } else { Count::ZERO };
        let twice_the_pairs = Count::from(prefix) * prefix
            + Count::from(diffusion) * (prefix + diffusion) * 2u8
            + images;
        Ok(block * (prefix + diffusion) * 2u8 + pairs * twice_the_pairs)
    };
    let forward: Vec<Count> =
        case.keys.objects("items")?.iter().map(forward).collect::<Result<_>>()?;
    let passes = if case.has("training_multiplier") {
        case.keys.positive("training_multiplier")?
    } else {
        3.0
    };
    let cost = |&forward: &Count| {
        if passes.fract() == 0.0 {
            Figure::Count(forward * passes as u128)
        } else {
            Figure::Real(forward.to_f64() * passes)
        }
    };
    figures.put("linear_flops_per_token", block * 2u8);
    figures.put("attention_flops_per_pair", pairs * 2u8);
    figures.list("item_forward_flops", forward.iter().copied());
    figures.add("item_costs", Figure::List(forward.iter().map(cost).collect()));
    Ok(())
}

struct Backbone {
    /// B: the weights of the layers that one token meets.
    block: Count,
    /// L·c: the multiply-adds of one pair, in all layers.
    pairs: Count,
}

fn backbone(keys: &Keys) -> Result<Backbone> {
    let size = |key: &str, least: u64| {
        let size = keys
            .get(key)
            .and_then(|value| value.as_u64())
            .filter(|size| (least..=limits::MODEL_SIZE).contains(size));
        size.ok_or_else(|| keys.wrong(key, &format!("an integer of {least} or more")))
    };
    let optional = |key, least| keys.get(key).map(|_| size(key, least)).transpose();
    let (hidden, layers, heads) =
        (size("hidden_size", 1)?, size("num_hidden_layers", 1)?, size("num_attention_heads", 1)?);
    let (kv_rank, nope, rope, value) = (
        size("kv_lora_rank", 1)?,
        size("qk_nope_head_dim", 0)?,
        size("qk_rope_head_dim", 0)?,
        size("v_head_dim", 1)?,
    );
    if nope + rope == 0 || optional("qk_head_dim", 0)?.is_some_and(|stated| stated != nope + rope) {
        return Err(
            keys.wrong("qk_head_dim", "the sum of qk_nope_head_dim and qk_rope_head_dim, above 0")
        );
    }
    let (h, queries) = (Count::from(hidden), Count::from(heads) * (nope + rope));
    let query = optional("q_lora_rank", 1)?.map_or(h * queries, |rank| (h + queries) * rank);
    let attention = query
        + h * (kv_rank + rope)
        + Count::from(heads) * kv_rank * (nope + value)
        + h * heads * value;

    let kinds = keys.list("mlp_layer_types")?;
    let sparse = kinds.iter().filter(|kind| *kind == "sparse").count() as u64;
    if kinds.len() as u64 != layers || kinds.iter().any(|kind| kind != "sparse" && kind != "dense")
    {
        return Err(keys.wrong("mlp_layer_types", "dense or sparse for each layer"));
    }
    let (mut mlps, shared) = (
        h * size("intermediate_size", 1)? * (layers - sparse) * 3u8,
        optional("n_shared_experts", 0)?.unwrap_or(0),
    );
    if sparse > 0 {
        let (experts, active) = (size("n_routed_experts", 1)?, size("num_experts_per_tok", 1)?);
        if active > experts {
            return Err(keys.wrong("num_experts_per_tok", "no more than n_routed_experts"));
        }
        mlps += (h * size("moe_intermediate_size", 1)? * (active + shared) * 3u8 + h * experts)
            * sparse;
    }
    Ok(Backbone { block: attention * layers + mlps, pairs: (queries + heads * value) * layers })
}

/// An item's P and D.
struct ItemTokens {
    prefix: u32,
    diffusion: u32,
}

fn sample(item: &Keys) -> Result<ItemTokens> {
    let (prefix, diffusion) = (item.length("P", 0)?, item.length("D", 0)?);
    let tokens = u64::from(prefix + diffusion);
    if item.whole_or("pack_tokens", 0, tokens)? != tokens {
        return Err(item.wrong("pack_tokens", "P + D"));
    }
    Ok(ItemTokens { prefix, diffusion })
}

fn image_runs(item: &Keys, prefix: u32) -> Result<Batch> {
    const KEY: &str = "cond_image_token_lengths";
    let runs = item.lengths(KEY)?;
    let batch = Batch::of_list(&runs);
    if runs.contains(&0) || batch.tokens() > prefix.into() {
        return Err(item.wrong(KEY, "runs of at least 1 token, and together at most P"));
    }
    Ok(batch)
}

fn square(case: &Case, figures: &mut Figures) -> Result<()> {
    if case.has("items") {
        let cost = |item: &Keys| match sample(item)? {
            ItemTokens { prefix, diffusion: 0 } => Ok(Count::from(prefix) * prefix),
            _ => Err(item.wrong("D", "0, since this cost has no diffusion tokens")),
        };
        figures.list(
            "item_costs",
            case.keys.objects("items")?.iter().map(cost).collect::<Result<Vec<_>>>()?,
        );
        return Ok(());
    }
    let (bins, capacity) = (case.bins()?, Count::from(case.keys.length("capacity", 1)?));
    if bins.iter().any(|bin| bin.tokens() > capacity) {
        return Err(case.keys.wrong("capacity", "room for the fullest bin"));
    }
    let padding = |bin: &Batch| capacity.excess_over(bin.tokens());
    figures.list("bin_costs", bins.iter().map(|bin| bin.squares() + padding(bin) * padding(bin)));
    Ok(())
}
