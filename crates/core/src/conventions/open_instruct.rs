//! open-instruct's `ModelDims`, which takes every model to be dense.
//!
//! Its MBU reads the weights once per step for each prompt, where an engine reads them once for its
//! whole batch, and is then divided by the number of engines twice.

use super::symbols::Window;
use super::{Batch, Case, Convention, Figures, Symbols};
use crate::count::Count;
use crate::error::Result;
use crate::generation::{Rollout, Rollouts};
use crate::model::Mask;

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
    meaning: "As open-instruct, but the LM head is charged once per sequence, even in training.",
    source: "allenai/open-instruct at 4ddb9e2c4a, open_instruct/utils.py",
    counts_training: true,
    count: |case, figures| count(case, false, figures),
};

const PASSES: u8 = 3;

pub(crate) struct ModelDims {
    model: Symbols,
    /// The weights of all layers.
    block: Count,
    /// FLOPs for one token, the head aside, and for one pair in one layer.
    token: Count,
    pair: Count,
    head_at_every_token: bool,
}

/// What it counts for generation.
pub(crate) struct Actor {
    pub(crate) prefill: Count,
    pub(crate) decode: Count,
    written: Count,
    read: Count,
    pub(crate) bytes_per_engine: Count,
}

/// The bytes that decoding one token reads.
pub(crate) struct TokenBytes {
    /// Those that its whole batch shares.
    pub(crate) shared: Count,
    pub(crate) own: Count,
}

fn count(case: &Case, head_at_every_token: bool, figures: &mut Figures) -> Result<()> {
    let dims = ModelDims::new(case.symbols()?, head_at_every_token);
    if case.has("prompt_lens") {
        return generate(case, &dims, figures);
    }
    if !case.has("context_len") {
        figures.passes(dims.forward(&case.batch()?), PASSES);
        return Ok(());
    }
    let (TokenBytes { shared, own }, batch) =
        (dims.one_token(case.keys.length("context_len", 0)?), case.keys.whole("batch", 1)?);
    figures.put("params", dims.block + dims.model.head * 2u8);
    match shared.checked()?.get() % u128::from(batch) {
        0 => figures.put("bytes_per_token", own + shared.get() / u128::from(batch)),
        _ => figures.real("bytes_per_token", own.to_f64() + shared.to_f64() / batch as f64),
    }
    Ok(())
}

fn generate(case: &Case, dims: &ModelDims, figures: &mut Figures) -> Result<()> {
    let rollouts = case.rollouts()?;
    let actor = dims.actor(&rollouts, case.engines()?)?;
    figures.put("prefill_flops", actor.prefill);
    figures.put("decode_flops", actor.decode);
    figures.put("weight_bytes_per_pass", dims.block * 2u8);
    figures.put("kv_write_bytes", actor.written);
    figures.put("kv_read_bytes", actor.read);
    figures.put("bytes_per_engine", actor.bytes_per_engine);
    case.actor_utilization(actor.prefill + actor.decode, actor.bytes_per_engine, figures)?;
    if case.has("train_seconds") {
        let batch = Batch::of_list(
            &rollouts.samples().map(|one| one.prompt + one.response).collect::<Vec<_>>(),
        );
        let percent = case
            .keys
            .percent(dims.train(&batch).to_f64(), &["train_seconds", "train_gpus", "peak_flops"])?;
        figures.real("learner_mfu_percent", percent);
    }
    Ok(())
}

impl ModelDims {
    pub(crate) fn new(model: Symbols, head_at_every_token: bool) -> Self {
        let layer = Count::from(model.head_dim) * (model.heads + model.kv_heads) * 2u8
            + 3 * model.mlp_width;
        let block = layer * model.hidden * model.layers;
        let token = block * 2u8 + model.mlp_width * model.layers;
        let pair = Count::from(model.heads) * (model.head_dim + 1) * 4u8;
        Self { model, block, token, pair, head_at_every_token }
    }

    fn forward(&self, batch: &Batch) -> Count {
        batch.sum(&|tokens| self.prefill(tokens))
    }

    pub(crate) fn train(&self, batch: &Batch) -> Count {
        self.forward(batch) * PASSES
    }

    fn prefill(&self, tokens: u32) -> Count {
        let heads = if self.head_at_every_token { tokens } else { 1 };
        (self.token + self.pair * self.model.keys_seen(tokens.into())) * tokens
            + self.model.head * heads * 2u8
    }

    /// The keys in the windows of the tokens after `from`, up to and with token `to`, over all such layers.
    fn in_windows(&self, from: u32, to: u32) -> Count {
        let Window { layers, width } = self.model.window;
        Mask::Sliding(width).pairs(to.into()).excess_over(Mask::Sliding(width).pairs(from.into()))
            * layers
    }

    pub(crate) fn actor(&self, run: &Rollouts, engines: u64) -> Result<Actor> {
        let model = &self.model;
        let (full_layers, triangle) =
            (model.layers - model.window.layers, |tokens: u32| Mask::Causal.pairs(tokens.into()));
        let prefill: Count = run.prompts.iter().map(|&prompt| self.prefill(prompt)).sum();
        let decode_one = |Rollout { prompt, response }| {
            let keys = triangle(prompt + response).excess_over(triangle(prompt)) * full_layers
                + self.in_windows(prompt, prompt + response);
            (self.token + model.head * 2u8) * response + self.pair * keys
        };
        let decode: Count = run.samples().map(decode_one).sum();

        let (weights, kv) = (self.block * 2u8, Count::from(model.kv_heads) * model.head_dim * 4u8);
        let longest = |responses: &[u32]| responses.iter().copied().max().unwrap_or(0);
        let tokens =
            run.prompts.iter().copied().chain(run.samples().map(|one| one.response)).sum::<Count>();
        // A finished sample goes on reading its prompt until its longest sibling ends.
        let prompts_read: Count = run
            .groups()
            .map(|group| {
                Count::from(group.prompt) * longest(group.responses) * group.responses.len() as u64
            })
            .sum();
        let read_one = |Rollout { prompt, response }| {
            triangle(response - 1) * full_layers
                + self.in_windows(prompt.saturating_sub(1), prompt + response - 1)
        };
        let (written, read) = (
            kv * model.layers * tokens,
            kv * (prompts_read * full_layers + run.samples().map(read_one).sum::<Count>()),
        );
        let passes = run.groups().map(|group| longest(group.responses)).sum::<Count>()
            + engines.min(run.prompts.len() as u64);
        let bytes = (weights * passes + written + read).checked()?.get();
        Ok(Actor {
            prefill,
            decode,
            written,
            read,
            bytes_per_engine: bytes.div_ceil(engines.into()).into(),
        })
    }

    /// This is its test's own arithmetic, which counts the head twice, and once does not share it.
    pub(crate) fn one_token(&self, context: u32) -> TokenBytes {
        let model = &self.model;
        let cache =
            Count::from(model.kv_heads) * model.head_dim * model.layers * (context + 1) * 2u8;
        TokenBytes {
            shared: (self.block + model.head) * 2u8,
            own: (cache + model.head + model.hidden) * 2u8,
        }
    }
}
