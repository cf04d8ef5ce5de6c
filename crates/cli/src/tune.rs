//! `flopsheet tune`: the fastest way to run a job, as settings for its trainer.

use std::num::NonZero;
use std::thread;

use clap::Args;
use flopsheet_core::input::InputState;
use flopsheet_core::tune::{Goal, TunedTrainer};
use flopsheet_core::{Error, Result, Scenario, Settings};
use flopsheet_views::requests::Tune;

use crate::flags::{FlagSet, Flags};
use crate::input::Reader;
use crate::options::{LengthsOption, OfPlan, OfTraining, PageOptions};

/// The flags that describe a job as it stands. The search chooses each of them for itself.
const SEARCHED: [&str; 19] = [
    "ranks",
    "gpus_per_rank",
    "strategy",
    "pack_first",
    "packer",
    "micro_batches",
    "sync",
    "tp",
    "cp",
    "pp",
    "ep",
    "cp_layout",
    "pp_schedule",
    "virtual_stages",
    "pp_split",
    "sharding",
    "shard_group",
    "stack",
    "loss",
];

pub(crate) struct OfGoal;

impl FlagSet for OfGoal {
    type Target = Goal;

    fn blank() -> Goal {
        Goal::default()
    }
}

/// The settings of a job that need not be given.
struct OfJob;

impl FlagSet for OfJob {
    type Target = Settings;

    const REQUIRES: bool = false;

    fn blank() -> Settings {
        OfPlan::blank()
    }

    fn takes(state: &InputState) -> bool {
        OfPlan::takes(state) && state.declared.id != "score_by"
    }
}

#[derive(Args)]
#[command(mut_arg("device", |device| device.required(true)), mut_arg("batch", |batch| batch.required(true)))]
#[command(mut_arg("tuned_gpus", |gpus| gpus.required_unless_present("capacity").help("How many GPUs train. With --capacity, the default is your job's")))]
#[command(mut_arg("trainer", |trainer| trainer.help("Whose settings are searched. The default is verl, or with --capacity your job's")))]
pub(crate) struct TuneOptions {
    /// A config.json, - for standard input, or a preset
    #[arg(long)]
    model: String,
    #[command(flatten)]
    lengths: LengthsOption,
    #[command(flatten)]
    goal: Flags<OfGoal>,
    #[command(flatten)]
    job: Flags<OfJob>,
    #[command(flatten)]
    training: Flags<OfTraining>,
    /// How many threads search. The answer does not depend on it [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Output")]
    threads: Option<NonZero<usize>>,
    /// Print only the link that opens this search on the page
    #[arg(long, help_heading = "Output")]
    pub(crate) link: bool,
    #[command(flatten)]
    pub(crate) page: PageOptions,
}

impl TuneOptions {
    pub(crate) fn request(&self, reader: &Reader) -> Result<Tune> {
        let (mut settings, mut goal, has_present) =
            (self.job.value()?, self.goal.value()?, self.job.has("capacity"));
        let needs_present =
            SEARCHED.into_iter().chain(["measured_step_seconds"]).find(|id| self.job.has(id));
        if let Some(id) = needs_present
            .or(self.training.has("recompute").then_some("recompute"))
            .filter(|_| !has_present)
        {
            let advice =
                "Leave it out, or give --capacity too: your job is then a row beside the options.";
            return Err(Error::of_input(
                id,
                "This describes a job as it stands, and does not limit the search.",
                advice,
            ));
        }
        let (model, lengths) = (reader.model(&self.model)?, self.lengths.read(reader)?);
        settings.training = self.training.training(&model)?;
        if !has_present {
            goal.trainer.get_or_insert(TunedTrainer::Verl);
            settings.capacity = lengths.report().max;
        }
        Ok(Tune {
            scenario: Scenario::new(model, lengths, settings).anchored()?,
            goal,
            has_present,
            threads: self.threads.or(thread::available_parallelism().ok()).map_or(1, NonZero::get),
        })
    }
}
