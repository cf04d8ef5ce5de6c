//! The core's own count, under the conventions' keys.

use super::figures::Figure;
use super::{Case, Convention, Figures, Symbols};
use crate::error::Result;
use crate::generation::{Load, Serving};
use crate::model::Component;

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
    let scores = batch.sum(&|n| model.forward.scores_and_rest(n).scores);
    let rest = batch.sum(&|n| model.forward.scores_and_rest(n).rest);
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

fn generate(case: &Case, model: &Symbols, figures: &mut Figures) -> Result<()> {
    let (serving, rollouts, engines) =
        (Serving::new(&model.model, Serving::SIXTEEN_BITS)?, case.rollouts()?, case.engines()?);
    let prefill: Load = rollouts.dealt_to(engines).map(|own| serving.prefill(&own.prompts)).sum();
    let decode: Load =
        rollouts.dealt_to(engines).map(|own| serving.decode(own.samples(), 0..u32::MAX)).sum();
    let bytes = prefill.bytes() + decode.bytes();
    figures.put("prefill_flops", prefill.flops);
    figures.put("decode_flops", decode.flops);
    figures.put("total_bytes", bytes);
    case.actor_utilization(prefill.flops + decode.flops, bytes, figures)
}
