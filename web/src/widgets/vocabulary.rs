//! The field's words, and what each means.

pub(crate) struct Term {
    /// The first is its own, and the others are found in a text too.
    pub(crate) names: &'static [&'static str],
    pub(crate) meaning: &'static str,
    /// Whether it comes so often that marking it in small text would be noise.
    pub(super) is_common: bool,
}

const fn term(names: &'static [&'static str], meaning: &'static str) -> Term {
    Term { names, meaning, is_common: false }
}

const fn common(names: &'static [&'static str], meaning: &'static str) -> Term {
    Term { names, meaning, is_common: true }
}

pub(crate) const TERMS: &[Term] = &[
    term(
        &["Anchor", "anchored"],
        "A factor that scales the estimated times, so that they match a step that you measured.",
    ),
    common(
        &["Bin"],
        "A row of sequences that are packed together, up to a capacity in tokens. One bin is one micro-batch.",
    ),
    term(
        &["Bound"],
        "No plan that keeps every sequence within the capacity can cost less than this.",
    ),
    term(
        &["Bubble"],
        "The time that a pipeline's stages wait for each other, mostly as a step starts and ends.",
    ),
    common(&["Capacity"], "The most tokens that one micro-batch may hold."),
    term(
        &["Context parallelism", "context parallel", "CP"],
        "Each row's tokens are split into shards, one for each of several GPUs.",
    ),
    term(
        &["Critical path"],
        "The work that a step has to wait for. Making anything else cheaper does not shorten the step.",
    ),
    term(
        &["Data parallelism", "DP"],
        "Several replicas of the model each train on their own sequences, and add up their gradients.",
    ),
    common(
        &["Engine"],
        "One copy of the model that generates, on one GPU or several. Its sequences advance together, one token per pass.",
    ),
    term(
        &["Expert parallelism", "expert parallel", "EP"],
        "A layer's experts are spread over several GPUs, and each token is sent to its own.",
    ),
    term(
        &["Filler"],
        "A micro-batch that trains nothing, and runs only to keep a rank in step with the others.",
    ),
    common(
        &["FLOPs", "GFLOP", "TFLOP", "PFLOP", "EFLOP"],
        "Multiplications and additions in matrix products. A TFLOP is 10¹² of them, a PFLOP 10¹⁵ and an EFLOP 10¹⁸.",
    ),
    term(
        &["FSDP"],
        "PyTorch's way to shard weights over the ranks. They gather each layer together, so they wait for each other in every micro-batch.",
    ),
    term(
        &["Fused loss"],
        "A loss that works out the logits of a few tokens at a time, and so never holds them all.",
    ),
    term(
        &["GRPO"],
        "An RL method that samples several responses to each prompt, and learns from how they differ.",
    ),
    term(
        &["HFU"],
        "Hardware FLOPs utilization: MFU, with the forward passes that are run again to save memory.",
    ),
    common(
        &["Idle"],
        "The share of the time in which a GPU waits for others, and does no work of its own.",
    ),
    term(
        &["Kernel"],
        "The GPU code for one operation. Attention kernels differ in speed, though they give the same result.",
    ),
    term(
        &["KV cache"],
        "The keys and values that an engine keeps for every token of every running sequence.",
    ),
    term(
        &["Logits"],
        "One score for each word of the vocabulary, for every token of a micro-batch. A plain loss holds them all at once.",
    ),
    term(
        &["LoRA"],
        "Fine-tuning that freezes the model, and trains small extra matrices beside it.",
    ),
    term(
        &["MBU"],
        "Memory bandwidth utilization: the bytes of weights and cache that generation needs, over what the GPUs could move in that time.",
    ),
    term(
        &["MFU"],
        "Model FLOPs utilization: the FLOPs that the model needs, over what the GPUs could do in that time at their dense peak.",
    ),
    common(
        &["Micro-batch"],
        "What one rank runs in one forward and backward pass. A step adds up the gradients of several.",
    ),
    term(&["p95"], "Nineteen in twenty are at or below this value."),
    term(
        &["Pipeline parallelism", "pipeline parallel", "PP"],
        "The layers are split into stages on different GPUs, and micro-batches pass through them in turn.",
    ),
    term(
        &["Prefill"],
        "The one pass over a whole prompt, before a response is decoded token by token.",
    ),
    common(
        &["Proxy", "proxies"],
        "A simple stand-in for what a bin costs, which a trainer evens out across its ranks.",
    ),
    common(
        &["Rank"],
        "One data-parallel replica of the model, which may span several GPUs. Each trains on its own share of a step.",
    ),
    term(
        &["Recomputation", "recompute", "recomputed"],
        "Activation checkpointing: the forward pass is run again during the backward pass, to save memory.",
    ),
    term(&["Rollout"], "A response that the model generates, in order to train on it."),
    term(
        &["Roofline"],
        "The most that a GPU can do: its bandwidth sets that when there are few FLOPs per byte, and its peak when there are many.",
    ),
    common(&["Shard"], "One GPU's piece of a row, under context parallelism."),
    common(&["Stage"], "One GPU's run of layers, in a pipeline."),
    term(
        &["Sum of n²"],
        "Each sequence's length, squared and added up. It follows the cost of attention, and leaves out that of the weights.",
    ),
    term(
        &["Tensor parallelism", "tensor parallel", "TP"],
        "Each matrix of the model is split over several GPUs, which exchange results in every layer.",
    ),
    term(
        &["Ulysses"],
        "Context parallelism in which each GPU attends over the whole row, for some of the heads.",
    ),
    term(
        &["Useful compute"],
        "The time for the FLOPs that training needs, with no padding, recomputation, communication or waiting.",
    ),
    term(
        &["ZeRO-3", "ZeRO-1", "ZeRO-2"],
        "Ranks share what each would hold: the optimizer's state in ZeRO-1, the gradients too in ZeRO-2, and the weights too in ZeRO-3.",
    ),
    term(
        &["Zigzag"],
        "Each shard takes one early and one late piece, so that all have about as much attention to do.",
    ),
];
