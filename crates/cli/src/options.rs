//! Groups of flags, and the core's settings that they stand for.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches};
use flopsheet_core::input::{Group, InputState};
use flopsheet_core::{
    BalanceBy, Choice, Error, Field, Lengths, Mode, Model, Packing, Questions, Recompute, Result,
    Scenario, ScoreBy, Settings, Training, read_number,
};

use crate::flags::{FlagSet, Flags};
use crate::input::Reader;

const NEED_A_DEVICE: [&str; 13] = [
    "bandwidth_gb_s",
    "gpus_per_node",
    "link_gb_s",
    "network_gbit",
    "anchor",
    "stack",
    "attention_kernel",
    "fusion",
    "optimizer",
    "loss",
    "master_weights",
    "frozen_weights",
    "memory_gib",
];

#[derive(Args)]
#[group(required = true, multiple = false)]
pub(crate) struct ModelOrCost {
    /// A config.json, - for standard input, or a preset
    #[arg(long)]
    model: Option<String>,
    /// In place of a model: n tokens cost LINEAR·n + PAIR·n(n+1)/2
    #[arg(long, value_name = "LINEAR,PAIR", value_parser = coefficients)]
    cost: Option<(u64, u64)>,
}

#[derive(Args, Clone)]
pub(crate) struct ReadingOptions {
    /// How to read the lengths: an id that a refusal offered, or columns, as in length=num_tokens
    #[arg(
        long,
        global = true,
        value_name = "WAY",
        default_value = "",
        hide_default_value = true,
        help_heading = "Reading"
    )]
    pub(crate) read_as: String,
    /// Which model to take from a file that holds several, as in actor.model
    #[arg(
        long,
        global = true,
        value_name = "KEY",
        default_value = "",
        hide_default_value = true,
        help_heading = "Reading"
    )]
    pub(crate) model_key: String,
}

impl ModelOrCost {
    pub(crate) fn read(&self, reader: &Reader) -> Result<Model> {
        match self.cost {
            Some((linear, pair)) => Model::from_cost(linear, pair),
            None => reader.model(self.model.as_deref().unwrap_or_default()),
        }
    }
}

pub(crate) struct OfTraining;

impl FlagSet for OfTraining {
    type Target = Training;

    fn blank() -> Training {
        Training::default()
    }
}

/// Every setting but the way of training, whose flags have rules of their own.
pub(crate) struct OfPlan;

impl FlagSet for OfPlan {
    type Target = Settings;

    fn blank() -> Settings {
        Settings::new(1, 1)
    }

    fn takes(state: &InputState) -> bool {
        state.declared.group != Group::Training
    }
}

pub(crate) struct OfPacking;

impl FlagSet for OfPacking {
    type Target = Settings;

    fn blank() -> Settings {
        OfPlan::blank()
    }

    fn takes(state: &InputState) -> bool {
        Packing::INPUTS.contains(&state.declared.id)
    }
}

/// Rows to count FLOPs in, which need not be given.
pub(crate) struct OfRows;

impl FlagSet for OfRows {
    type Target = Settings;

    const REQUIRES: bool = false;

    fn blank() -> Settings {
        OfPlan::blank()
    }

    fn takes(state: &InputState) -> bool {
        ["capacity", "overlong"].contains(&state.declared.id)
    }
}

pub(crate) struct OfQuestions;

impl FlagSet for OfQuestions {
    type Target = Questions;

    fn blank() -> Questions {
        Questions::default()
    }
}

impl Flags<OfTraining> {
    /// A `--lora` flag implies its mode. A flag that would change nothing is refused, since its user
    /// expects that it does.
    pub(crate) fn training(&self, model: &Model) -> Result<Training> {
        let (mut training, adapted) =
            (self.value()?, self.has("lora_rank") || self.has("lora_targets"));
        if adapted && !self.has("mode") {
            training.mode = Mode::Lora;
        }
        let idle = [
            (adapted && training.mode != Mode::Lora, "A --lora flag needs --mode lora."),
            (
                !training.frozen.is_empty() && training.mode != Mode::Full,
                "--freeze needs --mode full.",
            ),
            (
                !training.frozen.iter().all(|one| one.can_freeze()),
                "--freeze names a component that has no weights to freeze.",
            ),
            (
                training.recompute != Recompute::None && training.mode == Mode::Forward,
                "--recompute needs a backward pass.",
            ),
            (
                training.mtp && model.report(&training)?.mtp_modules == 0,
                "--mtp needs a config that has such modules.",
            ),
        ];
        match idle.into_iter().find(|&(is_idle, _)| is_idle) {
            Some((_, problem)) => Err(Error::new(Field::Model, problem, "Leave the flag out.")),
            None => Ok(training),
        }
    }
}

#[derive(Args)]
pub(crate) struct LengthsOption {
    /// Files of lengths, a folder of them, - for standard input, or a preset
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    lengths: Vec<String>,
}

impl LengthsOption {
    pub(crate) fn read(&self, reader: &Reader) -> Result<Lengths> {
        reader.lengths(&self.lengths)
    }
}

#[derive(Args)]
#[command(mut_arg("peak_tflops", needed_by_a_custom_device))]
pub(crate) struct PlanOptions {
    #[command(flatten)]
    model: ModelOrCost,
    #[command(flatten)]
    lengths: LengthsOption,
    /// Measured micro-batches to fit a time to, as for calibrate. They make time the default of --score-by
    #[arg(long, value_name = "FILE")]
    timings: Option<String>,
    #[command(flatten)]
    settings: Flags<OfPlan>,
    #[command(flatten)]
    training: Flags<OfTraining>,
}

pub(crate) fn needed_by_a_custom_device(peak: clap::Arg) -> clap::Arg {
    peak.required_if_eq("device", "custom")
}

impl PlanOptions {
    pub(crate) fn scenario(&self, reader: &Reader) -> Result<Scenario> {
        let (mut settings, model) = (self.settings.value()?, self.model.read(reader)?);
        if self.timings.is_some() && !self.settings.has("score_by") {
            settings.score_by = ScoreBy::Time;
        }
        settings.training = self.training.training(&model)?;
        let mut scenario = Scenario::new(model, self.lengths.read(reader)?, settings);
        scenario.timings = self.timings.as_deref().map(|file| reader.timings(file)).transpose()?;
        scenario.anchored()
    }

    /// Of flags that do nothing, and of defaults that are not what the chosen trainer does.
    pub(crate) fn notes(&self, scenario: &Scenario) -> Vec<String> {
        let Scenario { settings, lengths, .. } = scenario;
        let departures =
            settings.packing().overlong(lengths).map(|overlong| settings.departures(&overlong));
        let defaults = departures.into_iter().flatten().filter(|one| !self.settings.has(one.input));
        let notes = defaults.map(|one| {
            format!("{} To follow it, give --{} {}.", one.sentence, one.input, one.real)
        });
        let anchor =
            settings.hardware.anchor.filter(|_| self.settings.has("measured_step_seconds"));
        let anchor = anchor.map(|anchor| {
            format!("For other settings on this cluster, give --anchor {anchor:.4}.")
        });
        let idle = self.idle_flags(settings).map(String::from);
        idle.into_iter()
            .chain(notes)
            .chain(settings.mini_batches_note())
            .chain(scenario.layout_notes())
            .chain(anchor)
            .collect()
    }

    /// Flags that a single plan would ignore. A comparison has a use for each of them.
    pub(crate) fn idle_flags(&self, settings: &Settings) -> Option<&'static str> {
        let has = |id| self.settings.has(id);
        let idle = [
            (
                settings.pack_first && has("strategy"),
                "--pack-first uses --packer, and no --strategy.",
            ),
            (
                !settings.pack_first && (has("packer") || has("buffer") || has("shuffle")),
                "--packer, --buffer and --shuffle apply only with --pack-first.",
            ),
            (
                settings.mini_batches > 1 && settings.mini_batches_note().is_none(),
                "Only verl spends a step in mini-batches, so --mini-batches changes nothing.",
            ),
            (
                settings.balance_by != BalanceBy::Own && !settings.uses_cost_model(),
                "This way of planning weighs no costs, so --balance-by changes nothing.",
            ),
            (
                has("custom_cost") && settings.balance_by != BalanceBy::Custom,
                "--custom-cost applies only with --balance-by custom.",
            ),
            (
                has("percent_of_peak") && settings.hardware.device.is_some(),
                "With --device the time is estimated, so --percent-of-peak changes nothing. Give --measured-step-seconds to anchor it.",
            ),
            (
                settings.parallelism.pp == 1
                    && ["pp_schedule", "virtual_stages", "pp_split", "pp_group"]
                        .into_iter()
                        .any(has),
                "The flags of a pipeline apply only with --pp.",
            ),
            (
                settings.parallelism.cp == 1 && (has("cp_layout") || has("cp_exchange")),
                "--cp-layout and --cp-exchange apply only with --cp.",
            ),
            (
                settings.hardware.device.is_none() && NEED_A_DEVICE.into_iter().any(has),
                "The network, the memory, the software and the anchor count only with --device. For a GPU that is not listed, give --device other.",
            ),
            (
                has("frozen_weights") && !settings.training.has_frozen_weights(),
                "Every weight learns, so --frozen-weights changes nothing. For QLoRA, give --mode lora.",
            ),
        ];
        idle.into_iter().find(|&(is_idle, _)| is_idle).map(|(_, note)| note)
    }
}

fn coefficients(text: &str) -> std::result::Result<(u64, u64), String> {
    match text.split(',').map(whole).collect::<Result<Vec<u64>>>().as_deref() {
        Ok(&[linear, pair]) => Ok((linear, pair)),
        Ok(_) => Err("Give two whole numbers, as in 15009316864,524288.".into()),
        Err(refusal) => Err(refusal.to_string()),
    }
}

/// clap names the flag itself, so the refusal's field goes unused.
pub(crate) fn whole<T: TryFrom<u64>>(text: &str) -> Result<T> {
    read_number(text, Field::Link)
}

pub(crate) fn choice<C: Choice + Send + Sync>() -> impl TypedValueParser<Value = C> {
    let values = C::ALL.iter().map(|one| PossibleValue::new(one.id()).help(one.meaning()));
    PossibleValuesParser::new(values).try_map(|id| C::from_id(&id).ok_or("not one of the choices"))
}

#[derive(Args)]
#[allow(missing_docs, reason = "clap would take it for the help of each subcommand")]
pub struct PageOptions {
    /// The address of the page that links open on. The default is where `cargo xtask serve` puts it
    #[arg(long, env = "FLOPSHEET_BASE", default_value = "http://127.0.0.1:8080/", value_name = "URL", value_parser = address, help_heading = "Output")]
    pub(crate) base: String,
}

impl PageOptions {
    /// What `--base` is with this `base`, or with none.
    ///
    /// # Errors
    /// When it is no address.
    pub fn address(base: Option<&str>) -> clap::error::Result<String> {
        let words = [String::new()].into_iter().chain(base.map(|base| format!("--base={base}")));
        let matches = Self::augment_args(clap::Command::new("")).try_get_matches_from(words)?;
        Ok(Self::from_arg_matches(&matches)?.base)
    }
}

fn address(text: &str) -> std::result::Result<String, &'static str> {
    let is_one = ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains(char::is_whitespace);
    is_one
        .then(|| text.into())
        .ok_or("Give a whole address, such as https://example.org/flopsheet/.")
}
