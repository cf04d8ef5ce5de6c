//! Axolotl, as of 067b021c8.

use super::{Trainer, launchers, lora, transformers};
use crate::import::job::Job;
use crate::import::job::Key::*;
use crate::import::stated::Stated;

pub(super) const TRAINER: Trainer = Trainer {
    id: "axolotl",
    name: "Axolotl",
    programs: &["axolotl train", "axolotl.cli.train"],
    settings: &["base_model+sequence_len", "base_model+micro_batch_size"],
    marks: &["tokens/train_per_sec_per_gpu", "memory/device_reserved"],
    needs_a_file: true,
    names: &[
        (Model, "base_model", ""),
        (Tp, "tensor_parallel_size", "1"),
        (Cp, "context_parallel_size|sequence_parallel_degree", "1"),
        (Rows, "micro_batch_size", "1"),
        (MicroBatches, "gradient_accumulation_steps", "1"),
        (MaxLength, "sequence_len", ""),
    ],
    rules,
    log: transformers::log,
    ignored: transformers::IGNORED,
    ..Trainer::BASIC
};

fn rules(stated: &Stated, job: &mut Job) {
    launchers::gpus(stated, job);
    job.fill(Gpus, stated.get("nproc_per_node") * stated.get("nnodes").or(1));
    transformers::shared(stated, job, "false");
    job.set(Packer, stated.get_or("sample_packing", "false").pick("ffd", "pad-to-longest"));
    job.set(
        Overlong,
        stated.get("excess_length_strategy").or("drop").means(&[
            ("drop", "drop"),
            ("truncate", "truncate"),
            ("raise", "refuse"),
        ]),
    );
    let modules = stated
        .get("lora_target_linear")
        .if_on()
        .pick("all", "")
        .or(stated.get("lora_target_modules"));
    lora(job, stated.get("adapter").pick(stated.get("lora_r"), 0), modules);
}
