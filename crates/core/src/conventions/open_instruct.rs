//! open-instruct's `ModelDims`, which takes every model to be dense.
//!
//! Its MBU reads the weights once a step for each prompt, where an engine reads them once for its
//! whole batch, and is then divided by the number of engines twice.

use super::generation::Generation;
use super::{Case, Convention, Figures, Symbols};
use crate::Count;
use crate::cost::Mask;
use crate::error::Result;

pub(super) const OPEN_INSTRUCT: Convention = Convention {
    id: "open-instruct",
    label: "open-instruct",
    meaning: "Attention is the full square, with its softmax, and every model is taken to be dense.",
    source: "allenai/open-instruct at e6c3044aa6, open_instruct/utils.py",
    counts_training: true,
    count: |case, figures| count(case, true, figures),
};

pub(super) const OPEN_INSTRUCT_2025: Convention = Convention {
    id: "open-instruct-2025",
    label: "open-instruct, 2025",
    meaning: "As open-instruct, but the LM head is charged once a sequence, even in training.",
    source: "allenai/open-instruct at 4ddb9e2c4a, open_instruct/utils.py",
    counts_training: true,
    count: |case, figures| count(case, false, figures),
};

struct Dims {
    model: Symbols,
    /// The weights of all layers.
    block: Count,
    /// FLOPs for one token, the head aside, and for one pair in one layer.
    token: Count,
    pair: Count,
    head_at_every_token: bool,
}

fn count(case: &Case, head_at_every_token: bool, figures: &mut Figures) -> Result<()> {
    let model = case.symbols()?;
    let layer =
        Count::from(model.head_dim) * (model.heads + model.kv_heads) * 2u8 + 3 * model.mlp_width;
    let block = layer * model.hidden * model.layers;
    let (token, pair) = (
        block * 2u8 + model.mlp_width * model.layers,
        Count::from(model.heads) * (model.head_dim + 1) * 4u8,
    );
    let dims = Dims { model, block, token, pair, head_at_every_token };
    if case.has("prompt_lens") {
        return dims.generate(case, figures);
    }
    if case.has("context_len") {
        return dims.one_token(case, figures);
    }
    figures.passes(case.batch()?.sum(&|n| dims.prefill(n)), 3);
    Ok(())
}

impl Dims {
    fn prefill(&self, tokens: u32) -> Count {
        let heads = if self.head_at_every_token { tokens } else { 1 };
        (self.token + self.pair * self.model.keys_seen(tokens.into())) * tokens
            + self.model.head * heads * 2u8
    }

    /// The keys in the windows of the tokens after `from`, up to and with token `to`, over all such layers.
    fn in_windows(&self, from: u32, to: u32) -> Count {
        let (layers, width) = self.model.window;
        Mask::Sliding(width).pairs(to.into()).excess_over(Mask::Sliding(width).pairs(from.into()))
            * layers
    }

    fn generate(&self, case: &Case, figures: &mut Figures) -> Result<()> {
        let (model, run) = (&self.model, Generation::read(case)?);
        let (full_layers, triangle) =
            (model.layers - model.window.0, |tokens: u32| Mask::Causal.pairs(tokens.into()));
        let prefill: Count = run.prompts.iter().map(|&prompt| self.prefill(prompt)).sum();
        let decode_one = |(prompt, response): (u32, u32)| {
            let keys = triangle(prompt + response).excess_over(triangle(prompt)) * full_layers
                + self.in_windows(prompt, prompt + response);
            (self.token + model.head * 2u8) * response + self.pair * keys
        };
        let decode: Count = run.samples().map(decode_one).sum();

        let (weights, kv) = (self.block * 2u8, Count::from(model.kv_heads) * model.head_dim * 4u8);
        let longest = |responses: &[u32]| responses.iter().copied().max().unwrap_or(0);
        let tokens = run
            .prompts
            .iter()
            .copied()
            .chain(run.samples().map(|(_, response)| response))
            .sum::<Count>();
        // A finished sample goes on reading its prompt until its longest sibling ends.
        let prompts_read: Count = run
            .groups()
            .map(|(prompt, all)| Count::from(prompt) * longest(all) * all.len() as u64)
            .sum();
        let read_one = |(prompt, response): (u32, u32)| {
            triangle(response - 1) * full_layers
                + self.in_windows(prompt.saturating_sub(1), prompt + response - 1)
        };
        let (written, read) = (
            kv * model.layers * tokens,
            kv * (prompts_read * full_layers + run.samples().map(read_one).sum::<Count>()),
        );
        let passes = run.groups().map(|(_, all)| longest(all)).sum::<Count>()
            + run.engines.min(run.prompts.len() as u64);
        let bytes = Count::from(
            (weights * passes + written + read).checked()?.get().div_ceil(run.engines.into()),
        );

        figures.put("prefill_flops", prefill);
        figures.put("decode_flops", decode);
        figures.put("weight_bytes_per_pass", weights);
        figures.put("kv_write_bytes", written);
        figures.put("kv_read_bytes", read);
        figures.put("bytes_per_engine", bytes);
        run.utilization(case, prefill + decode, bytes, figures)?;
        if case.has("train_seconds") {
            let train = run
                .samples()
                .map(|(prompt, response)| self.prefill(prompt + response))
                .sum::<Count>()
                * 3u8;
            figures.real(
                "learner_mfu_percent",
                case.keys
                    .percent(train.to_f64(), &["train_seconds", "train_gpus", "peak_flops"])?,
            );
        }
        Ok(())
    }

    /// Its test's own arithmetic, which counts the head twice, and once does not share it over the batch.
    fn one_token(&self, case: &Case, figures: &mut Figures) -> Result<()> {
        let (model, context, batch) =
            (&self.model, case.keys.length("context_len", 0)?, case.keys.whole("batch", 1)?);
        let shared = ((self.block + model.head) * 2u8).checked()?.get();
        let own =
            (Count::from(model.kv_heads) * model.head_dim * model.layers * (context + 1) * 2u8
                + model.head
                + model.hidden)
                * 2u8;
        figures.put("params", self.block + model.head * 2u8);
        match shared % u128::from(batch) {
            0 => figures.put("bytes_per_token", own + shared / u128::from(batch)),
            _ => figures.real("bytes_per_token", own.to_f64() + shared as f64 / batch as f64),
        }
        Ok(())
    }
}
