//! The core's own count, under the conventions' keys.

use super::figures::Figure;
use super::generation::Generation;
use super::{Case, Convention, Figures, Symbols};
use crate::error::{Error, Field, Result};
use crate::{Component, Count};

pub(super) const EXACT: Convention = Convention {
    id: "exact",
    label: "Exact",
    meaning: "Every matrix product that the mask requires, and no other.",
    source: "Flopsheet, checked against PyTorch",
    counts_training: true,
    count,
};

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let model = case.symbols()?;
    if case.has("prompt_lens") {
        return generate(case, &model, figures);
    }
    let batch = case.batch()?;
    let [scores, rest] =
        [|(scores, _)| scores, |(_, rest)| rest].map(|part: fn((Count, Count)) -> Count| {
            batch.sum(&|n| part(model.forward.scores_and_rest(n)))
        });
    let [projections, router, head] =
        [Component::AttentionProjections, Component::Router, Component::LmHead]
            .map(|one| model.weights(one) * batch.tokens() * 2u8);
    let mut parts = Figures::default();
    parts.put("attention_projections", projections);
    parts.put("attention_scores", scores);
    parts.put("mlp", rest.excess_over(projections + router + head));
    parts.put("router", router);
    parts.put("lm_head", head);
    figures.put("params", model.params);
    figures.add("forward_breakdown", Figure::Parts(parts));
    figures.passes(scores + rest, 3);
    Ok(())
}

/// Prefill yields the first token. An engine's sequences then advance together, so it reads the
/// weights once for each token of its longest response. A value takes 2 bytes.
fn generate(case: &Case, model: &Symbols, figures: &mut Figures) -> Result<()> {
    if model.sparse_layers > 0
        || model.latent.is_some()
        || model.weights(Component::RecurrentProjections) > Count::ZERO
    {
        let problem = "Generation is counted only for dense models with ordinary attention.";
        return Err(Error::new(Field::Model, problem, "Give seqlens to count its training."));
    }
    let run = Generation::read(case)?;
    let scores = |tokens: u32| model.forward.scores_and_rest(tokens).0;
    let decoded: Count = run.samples().map(|(_, response)| response - 1).sum();
    let decode_scores: Count = run
        .samples()
        .map(|(prompt, response)| scores(prompt + response - 1).excess_over(scores(prompt)))
        .sum();
    let prefill: Count = run
        .prompts
        .iter()
        .map(|&prompt| (model.block * prompt + model.head) * 2u8 + scores(prompt))
        .sum();
    let weights = model.block + model.head;
    let decode = weights * decoded * 2u8 + decode_scores;

    let written = (run.prompts.iter().copied().sum::<Count>() + decoded) * model.layers;
    let read = decode_scores.checked()?.get() / (model.pair * 2u8).get();
    let bytes = (weights * run.longest_of_each_engine()
        + (written + read) * model.kv_heads * model.head_dim * 2u8)
        * 2u8;
    figures.put("prefill_flops", prefill);
    figures.put("decode_flops", decode);
    figures.put("total_bytes", bytes);
    run.utilization(case, prefill + decode, bytes, figures)
}
