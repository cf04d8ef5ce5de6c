//! TRL's supervised trainer, as of f2cd57710.

use super::{Trainer, launchers, transformers};
use crate::import::job::Job;
use crate::import::job::Key::*;
use crate::import::stated::Stated;

pub(super) const TRAINER: Trainer = Trainer {
    id: "trl",
    name: "TRL",
    programs: &["trl sft", "trl/scripts/sft", "trl.scripts.sft"],
    settings: &[
        "python.sftconfig",
        "python.sfttrainer",
        "python.dpoconfig",
        "python.grpoconfig",
        "use_peft",
        "dataset_name+max_length",
    ],
    marks: &["'mean_token_accuracy'"],
    names: &[
        (Model, transformers::MODEL, ""),
        (Rows, "per_device_train_batch_size", "8"),
        (MicroBatches, "gradient_accumulation_steps", "1"),
    ],
    rules,
    log: transformers::log,
    ignored: transformers::IGNORED,
    ..Trainer::BASIC
};

fn rules(stated: &Stated, job: &mut Job) {
    launchers::gpus(stated, job);
    transformers::shared(stated, job, "true");
    // A null means no limit.
    job.set(
        MaxLength,
        stated.get("max_seq_length").or(stated.get_or_null("max_length", "none", 1024)),
    );
    job.set(Packer, stated.get_or("packing", "false").pick("bfd", "pad-to-longest"));
    transformers::peft(stated, job);
}
