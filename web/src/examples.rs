//! Real questions to start from. An example is one entry of `EXAMPLES`.

use flopsheet_core::View;

use crate::form::Form;

/// `#example=ID` opens one.
pub(crate) const PARAMETER: &str = "example";

pub(crate) struct Example {
    /// Links hold it, so it may not change.
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    /// The job, in a few words.
    pub(crate) about: &'static str,
    /// It has no result in it, since those are computed.
    pub(crate) note: &'static str,
    view: View,
    /// The ids of a model preset and of a preset of lengths.
    presets: [&'static str; 2],
    /// The id of an entry in the menu of trainers.
    trainer: &'static str,
    /// On top of the opening example's.
    inputs: &'static [(&'static str, &'static str)],
}

pub(crate) const EXAMPLES: &[Example] = &[
    Example {
        id: "squares",
        title: "May we balance by sum of n²?",
        about: "prime-rl, Qwen3 8B, 8 GPUs",
        note: "Sum of n² needs no model config, but it leaves out the weights. This example plans the same steps with it and with better costs.",
        view: View::Compare,
        presets: ["qwen3-8b", "rl-rollouts"],
        trainer: "prime-rl",
        inputs: &[("ranks", "8"), ("gpus_per_rank", ""), ("loss", "chunked")],
    },
    Example {
        id: "out-of-memory",
        title: "Why does this GRPO job run out of memory?",
        about: "verl, Qwen3 8B, rollouts of up to 32k",
        note: "This example is the policy update, on rollouts of up to 32k tokens. Recomputation is on already.",
        view: View::Overview,
        presets: ["qwen3-8b", "rl-rollouts"],
        trainer: "verl",
        inputs: &[("strategy", "verl-strict"), ("ranks", "8"), ("gpus_per_rank", "")],
    },
    Example {
        id: "long-context",
        title: "What does context parallelism lose at 128k?",
        about: "Llama 3.1 8B, 64 GPUs, long chats",
        note: "Each row of this example is cut into 8 contiguous shards. The second card shows how uneven they are, and what other layouts take.",
        view: View::Overview,
        presets: ["llama-3.1-8b", "long-chat"],
        trainer: "best",
        inputs: &[
            ("ranks", "8"),
            ("gpus_per_rank", ""),
            ("batch", "256"),
            ("steps", "8"),
            ("cp", "8"),
            ("cp_layout", "contiguous"),
            ("loss", "chunked"),
        ],
    },
    Example {
        id: "budget",
        title: "What will this fine-tuning cost?",
        about: "TRL, Qwen3 8B, a billion tokens",
        note: "This example trains on a billion tokens of chats, with 8 H100s at $2.50 per GPU-hour.",
        view: View::Tune,
        presets: ["qwen3-8b", "chat"],
        trainer: "trl",
        inputs: &[
            ("ranks", "8"),
            ("gpus_per_rank", ""),
            ("capacity", "8k"),
            ("batch", "240"),
            ("sharding", "zero3"),
            ("price", "2.5"),
            ("token_budget", "1e9"),
        ],
    },
    Example {
        id: "mfu",
        title: "Why does the dashboard say MFU 104%?",
        about: "Llama 3.1 8B, 8 H100s",
        note: "No run can pass 100%, so something is miscounted. This example finds the MFU, and the mistakes that would give 104.",
        view: View::Utilization,
        presets: ["llama-3.1-8b", "long-chat"],
        trainer: "prime-rl",
        inputs: &[],
    },
    Example {
        id: "rl-step",
        title: "Where does an RL step's time go?",
        about: "GRPO, Llama 3.1 8B, 8 H100s",
        note: "This example generates, scores and trains on the same GPUs, one after another.",
        view: View::RlStep,
        presets: ["llama-3.1-8b", "long-chat"],
        trainer: "prime-rl",
        inputs: &[],
    },
];

/// As if it had been sent.
pub(crate) fn form(id: &str) -> Option<Form> {
    let (example, mut form) = (EXAMPLES.iter().find(|example| example.id == id)?, Form::default());
    let [model, lengths] = example.presets;
    form.use_model(model);
    form.use_preset_lengths(lengths);
    form.choose_trainer(example.trainer);
    form.type_all(example.inputs);
    form.show(example.view);
    (form.title, form.note, form.is_for_reading) =
        (example.title.into(), example.note.into(), true);
    Some(form)
}
