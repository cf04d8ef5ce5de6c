//! Megatron-LM, as of d98e8a64d. Other trainers share its names.

use super::{NOT_FP8, NOT_OFFLOADED, Trainer, launchers};
use crate::import::job::Job;
use crate::import::job::Key::*;
use crate::import::log::Log;
use crate::import::stated::Stated;
use crate::import::value::Value;
use crate::{error::Result, model};

pub(super) const NOT_INTERLEAVED: &str =
    "The pipeline is planned as 1F1B. Choose the interleaved schedule under Parallelism.";

pub(super) const IGNORED: &[(&str, &str)] = &[
    ("num_layers_per_virtual_pipeline_stage", NOT_INTERLEAVED),
    ("num_virtual_stages_per_pipeline_rank", NOT_INTERLEAVED),
    ("virtual_pipeline_model_parallel_size", NOT_INTERLEAVED),
    ("decoder_first_pipeline_num_layers", UNEVEN),
    ("decoder_last_pipeline_num_layers", UNEVEN),
    ("pipeline_model_parallel_layout", UNEVEN),
    ("recompute_modules", "Selective recomputation is counted as that of the attention scores."),
    ("fp8_format", NOT_FP8),
    ("fp8", NOT_FP8),
    (
        "max_length",
        "It is a flag of ms-swift's Megatron backend, whose own names and defaults are not read.",
    ),
    ("rampup_batch_size", "Every step is planned with the full batch."),
    ("cpu_offloading_num_layers", NOT_OFFLOADED),
];
const UNEVEN: &str = "The layers are split evenly. Give each stage's under Parallelism.";

pub(super) const TRAINER: Trainer = Trainer {
    id: "megatron",
    name: "Megatron-LM",
    programs: &["pretrain_gpt"],
    settings: &[
        "seq_length+micro_batch_size",
        "num_layers+global_batch_size",
        "num_layers+tensor_model_parallel_size",
        "tensor_model_parallel_size+global_batch_size",
    ],
    marks: &["elapsed time per iteration (ms)", "using world size"],
    is_a_base: true,
    names: &[
        (Rows, "micro_batch_size", ""),
        (MaxLength, "seq_length", ""),
        (Batch, "global_batch_size", ""),
    ],
    rules,
    log,
    ignored: IGNORED,
    convention: "megatron",
    ..Trainer::BASIC
};

/// `get` finds a setting by Megatron's name for it.
pub(super) fn layout(job: &mut Job, get: impl Fn(&str) -> Value) {
    job.set(Tp, get("tensor_model_parallel_size"));
    job.set(Cp, get("context_parallel_size"));
    job.set(Pp, get("pipeline_model_parallel_size"));
    job.set(Ep, get("expert_model_parallel_size"));
    job.set(Stack, "megatron");
    job.set(CpLayout, "zigzag-document");
}

pub(super) fn recompute(granularity: Value) -> Value {
    granularity.means(&[("full", "full"), ("selective", "attention")])
}

/// What its flags say, whichever program takes them.
pub(super) fn flags(stated: &Stated, job: &mut Job) {
    layout(job, |name| stated.get(name));
    let attention = stated.get("recompute_activations").if_on().pick("attention", "none");
    job.set(
        Recompute,
        attention.or(recompute(stated.get("recompute_granularity"))).or(stated.usual("none")),
    );
    job.set(Optimizer, stated.get("optimizer_cpu_offload").if_on().pick("adamw-offload", "adamw"));
}

fn rules(stated: &Stated, job: &mut Job) {
    const STRATEGIES: [(&str, &str); 4] = [
        ("no_shard", "ddp"),
        ("optim", "zero1"),
        ("optim_grads", "zero2"),
        ("optim_grads_params", "zero3"),
    ];
    launchers::gpus(stated, job);
    job.set(Gpus, stated.get("world_size"));
    flags(stated, job);
    let strategy =
        stated.get("data_parallel_sharding_strategy").or("optim_grads_params").means(&STRATEGIES);
    let sharding = stated.get("use_megatron_fsdp").if_on().pick(strategy, Value::Absent);
    let sharding = sharding.or(stated.get("use_torch_fsdp2").if_on().pick("zero3", Value::Absent));
    job.set(
        Sharding,
        sharding.or(stated.get_or("use_distributed_optimizer", "false").pick("zero1", "ddp")),
    );
    job.set(
        MicroBatches,
        stated.usual(1).when(!job.get(Batch).is_given() && job.get(Rows).is_given()),
    );
    job.set(Packer, "chunk");
}

fn log(log: Log, job: &mut Job) {
    let sizes = log.last(&["using world size"]);
    job.set(Gpus, sizes.get("using world size"));
    job.set(Tp, sizes.get("tensor-model-parallel size"));
    job.set(Cp, sizes.get("context-parallel size").or(sizes.get("using world size").pick(1, 1)));
    job.set(Pp, sizes.get("pipeline-model-parallel size"));
    let step = log
        .last(&["elapsed time per iteration", "global batch size"])
        .or(log.last(&["elapsed time per iteration"]));
    job.set(Batch, step.get("global batch size"));
    job.set(StepSeconds, step.get("elapsed time per iteration (ms)") / 1000);
    job.set(StepTokens, step.get("global batch size") * job.get(MaxLength));
    job.set(Tflops, step.get("throughput per GPU (TFLOP/s/GPU)"));
    job.set(PeakMemory, log.most("max reserved") / 1024);
}

/// The model that its arguments describe, if they give its sizes.
pub(in crate::import) fn model(stated: &Stated) -> Option<Result<model::Model>> {
    let argument = |name: &str| {
        let value = stated.get(name);
        let typed = match (value.text(), value.number()) {
            (_, Some(number)) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (number as i64).into()
            }
            (_, Some(number)) => number.into(),
            _ if value.is("true") || value.is("false") => value.is_on().into(),
            (Some(text), _) => text.into(),
            // The reader of models refuses a variable, if the model depends on it.
            _ if value.is_given() => format!("${name}").into(),
            _ => serde_json::Value::Null,
        };
        (name.to_owned(), typed)
    };
    let arguments = stated.names().filter(|name| !name.contains('.')).map(argument);
    stated.has("num_layers+hidden_size").then(|| model::Model::from_arguments(arguments.collect()))
}
