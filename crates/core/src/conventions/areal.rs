//! AReaL's counter, which it has since removed.

use super::case::Keys;
use super::{Batch, Case, Convention, Figures, Symbols};
use crate::count::Count;
use crate::error::Result;
use crate::model::Mask;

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

/// Its FLOPs for one token, and for one pair.
pub(crate) struct ArealCounter {
    token: Count,
    pair: Count,
}

impl ArealCounter {
    pub(crate) fn new(model: &Symbols) -> Self {
        let width = Count::from(model.hidden) * model.layers;
        Self {
            token: width * (4 * model.hidden + 3 * model.mlp_width) * 2u8 + model.head * 4u8,
            pair: width * 4u8,
        }
    }

    pub(crate) fn forward(&self, batch: &Batch) -> Count {
        self.token * batch.tokens() + self.pair * batch.squares()
    }

    pub(crate) fn train(&self, batch: &Batch) -> Count {
        self.forward(batch) * PASSES
    }

    /// Every prompt gets `new` tokens.
    pub(crate) fn generate(&self, prompts: &[u32], new: u32) -> Count {
        let (batch, count) = (Batch::of_list(prompts), prompts.len() as u64);
        let keys = batch.tokens() * new + Mask::Causal.pairs(new.into()) * count;
        self.forward(&batch) + self.token * count * new + self.pair * keys
    }
}

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let counter = ArealCounter::new(&case.symbols()?);
    if !case.has("calls") {
        figures.passes(counter.forward(&case.batch()?), PASSES);
        return Ok(());
    }
    let one = |call: &Keys| {
        let lengths = call.lengths("seqlens")?;
        match call.get("kind").and_then(|kind| kind.as_str()) {
            Some("inference") => Ok(counter.forward(&Batch::of_list(&lengths))),
            Some("train") => Ok(counter.train(&Batch::of_list(&lengths))),
            Some("generate") => Ok(counter.generate(&lengths, call.length("gen_len", 0)?)),
            _ => Err(call.wrong("kind", "generate, inference or train")),
        }
    };
    let calls: Vec<Count> = case.keys.objects("calls")?.iter().map(one).collect::<Result<_>>()?;
    figures.list("call_flops", calls.iter().copied());
    figures.put("total_flops", calls.into_iter().sum());
    Ok(())
}
