//! slime, as of 624b824a8. It trains on Megatron, and takes its flags.

use super::{Trainer, launchers, megatron};
use crate::import::job::Job;
use crate::import::job::Key::*;
use crate::import::log::Log;
use crate::import::stated::Stated;
use crate::import::value::Value;

pub(super) const TRAINER: Trainer = Trainer {
    id: "slime",
    name: "slime",
    settings: &[
        "hf_checkpoint+actor_num_gpus_per_node",
        "hf_checkpoint+rollout_batch_size",
        "num_rollout",
        "max_tokens_per_gpu",
    ],
    marks: &["perf/actor_train_time"],
    names: &[(Model, "hf_checkpoint", ""), (Batch, "global_batch_size", "")],
    rules,
    log,
    ignored: megatron::IGNORED,
    ..Trainer::BASIC
};

fn rules(stated: &Stated, job: &mut Job) {
    launchers::on_nodes(
        job,
        stated.get("actor_num_nodes").or(1),
        stated.get("actor_num_gpus_per_node"),
    );
    megatron::flags(stated, job);
    job.set(Sharding, "zero1");
    let tokens = stated.get("max_tokens_per_gpu") * job.get(Cp).or(stated.usual(1));
    job.set(Capacity, stated.get("use_dynamic_batch_size").pick(tokens, Value::Absent));
    job.set(Strategy, stated.get("balance_data").or("false").pick("slime", "slime-round-robin"));
}

fn log(log: Log, job: &mut Job) {
    let step = log.last(&["perf/actor_train_time"]);
    job.set(StepSeconds, step.get("perf/actor_train_time"));
    job.set(TokensPerSecond, step.get("perf/actor_train_tok_per_s"));
    job.set(Tflops, step.get("perf/actor_train_tflops"));
}
