//! AReaL's counter, which it has since removed.

use super::case::Keys;
use super::{Batch, Case, Convention, Figures};
use crate::Count;
use crate::cost::Mask;
use crate::error::Result;

pub(super) const AREAL: Convention = Convention {
    id: "areal",
    label: "AReaL",
    meaning: "It always assumes recomputation, and has no causal mask, grouped queries, windows or experts. The embedding is a product.",
    source: "inclusionAI/AReaL at 1ec1399f19, realhf/base/monitor.py",
    counts_training: true,
    count,
};

/// One forward pass, one more to recompute it, and two backward.
const PASSES: u8 = 4;

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let model = case.symbols()?;
    let width = Count::from(model.hidden) * model.layers;
    let (token, pair) =
        (width * (4 * model.hidden + 3 * model.mlp_width) * 2u8 + model.head * 4u8, width * 4u8);
    let forward = |batch: &Batch| token * batch.tokens() + pair * batch.squares();
    if !case.has("calls") {
        figures.passes(forward(&case.batch()?), PASSES);
        return Ok(());
    }
    let one = |call: &Keys| {
        let lengths = call.lengths("seqlens")?;
        let batch = Batch::of_list(&lengths);
        match call.get("kind").and_then(|kind| kind.as_str()) {
            Some("inference") => Ok(forward(&batch)),
            Some("train") => Ok(forward(&batch) * PASSES),
            Some("generate") => {
                let (new, prompts) = (call.length("gen_len", 0)?, lengths.len() as u64);
                let keys = batch.tokens() * new + Mask::Causal.pairs(new.into()) * prompts;
                Ok(forward(&batch) + token * prompts * new + pair * keys)
            }
            _ => Err(call.wrong("kind", "generate, inference or train")),
        }
    };
    let calls: Vec<Count> = case.keys.objects("calls")?.iter().map(one).collect::<Result<_>>()?;
    figures.list("call_flops", calls.iter().copied());
    figures.put("total_flops", calls.into_iter().sum());
    Ok(())
}
