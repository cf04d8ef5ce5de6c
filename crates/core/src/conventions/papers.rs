//! The rule of thumb, and the three papers that most tools cite.

use super::{Case, Convention, Figures};
use crate::count::Count;
use crate::error::Result;

pub(super) const SIX_N: Convention = Convention {
    id: "6n",
    label: "6N",
    meaning: "Six FLOPs for each active parameter. It has no attention, and charges an untied embedding.",
    source: "The rule of thumb, on a model card's count",
    counts_training: true,
    count: |case, figures| {
        let params = if case.has("params") {
            case.params_or(Count::ZERO)?
        } else {
            case.symbols()?.active_params
        };
        six_for_each(params, case, figures)
    },
};

pub(super) const KAPLAN: Convention = Convention {
    id: "kaplan",
    label: "Kaplan",
    meaning: "It has no LM head, and ignores windows.",
    source: "Kaplan et al. 2020, arXiv:2001.08361, table 1",
    counts_training: true,
    count: |case, figures| {
        let (model, batch) = (case.symbols()?, case.batch()?);
        let linear = model.block * batch.tokens() * 2u8;
        figures.put("counted_params", model.block);
        figures.passes(linear + model.pairs() * batch.squares(), 3);
        figures.put("train_flops_without_context", linear * 3u8);
        Ok(())
    },
};

pub(super) const PALM: Convention = Convention {
    id: "palm",
    label: "PaLM, nanoGPT",
    meaning: "Attention is the full square of one row length, with no causal mask, windows or packing.",
    source: "Chowdhery et al. 2022, arXiv:2204.02311, appendix B; also nanoGPT and llm-foundry",
    counts_training: true,
    count: palm,
};

pub(super) const CHINCHILLA: Convention = Convention {
    id: "chinchilla",
    label: "Chinchilla",
    meaning: "Attention is the full square, with its softmax, and the embedding is charged as a product.",
    source: "Hoffmann et al. 2022, arXiv:2203.15556, appendix F",
    counts_training: true,
    count: |case, figures| {
        let (model, batch) = (case.symbols()?, case.batch()?);
        let embeddings = case.keys.get("embeddings").map_or(Some(true), |value| value.as_bool());
        let embeddings =
            embeddings.ok_or_else(|| case.keys.wrong("embeddings", "true or false"))?;
        let token = model.block * 2u8 + model.head * if embeddings { 4u8 } else { 0 };
        let pair = model.pairs() * 2u8 + Count::from(model.heads) * model.layers * 3u8;
        figures.passes(token * batch.tokens() + pair * batch.squares(), 3);
        Ok(())
    },
};

pub(super) fn six_for_each(params: Count, case: &Case, figures: &mut Figures) -> Result<()> {
    figures.put("counted_params", params);
    figures.put("train_flops", params * case.tokens()? * 6u8);
    Ok(())
}

/// A count for each token, from a length that every token is taken to have.
pub(super) fn for_each_token(flops: Count, case: &Case, figures: &mut Figures) -> Result<()> {
    figures.put("flops_per_token", flops);
    figures.put("train_flops", flops * case.tokens()?);
    Ok(())
}

fn palm(case: &Case, figures: &mut Figures) -> Result<()> {
    let model = case.symbols()?;
    let (dense, attention) =
        (case.params_or(model.params_without_embedding())?, model.pairs() * case.batch()?.row()?);
    for_each_token((dense + attention) * 6u8, case, figures)?;
    if case.has("seconds") && (case.has("recompute_dense") || case.has("recompute_attention")) {
        let again = |key, part: Count| {
            Ok::<_, crate::error::Error>((6.0 + 2.0 * case.keys.real_or_zero(key)?) * part.to_f64())
        };
        let token = again("recompute_dense", dense)? + again("recompute_attention", attention)?;
        figures.real("hfu_percent", token * case.percent_of_peak(case.tokens()?)?);
    }
    Ok(())
}
