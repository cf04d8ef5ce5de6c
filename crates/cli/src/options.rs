//! Groups of flags, and the core's settings that they stand for.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use flopsheet_core::{
    AttentionSpan, BalanceBy, Choice, Component, Error, Field, Hardware, LoraTarget, Mode, Model,
    Overlong, Recompute, Result, Scenario, Settings, Strategy, SyncModel, Training, read_number,
};

use crate::input;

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

#[derive(Args)]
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
    pub(crate) fn read(&self, reading: &ReadingOptions) -> Result<Model> {
        match self.cost {
            Some((linear, pair)) => Model::from_cost(linear, pair),
            None => input::model(self.model.as_deref().unwrap_or_default(), &reading.model_key),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Way of training")]
pub(crate) struct TrainingOptions {
    /// Which passes run, and which weights learn [default: full, or lora with a --lora flag]
    #[arg(long, value_parser = choice::<Mode>())]
    mode: Option<Mode>,
    /// In full training, the components whose weights do not learn
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<Component>())]
    freeze: Vec<Component>,
    /// The rank of each adapter [default: 16]
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    lora_rank: Option<u32>,
    /// The matrices that get an adapter [default: q,v]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<LoraTarget>())]
    lora_targets: Option<Vec<LoraTarget>>,
    /// What the backward pass computes again
    #[arg(long, default_value = "none", value_parser = choice::<Recompute>())]
    recompute: Recompute,
    /// How far attention reaches in a packed row
    #[arg(long, default_value = "document", value_parser = choice::<AttentionSpan>())]
    attention: AttentionSpan,
    /// Pad each row to the capacity
    #[arg(long)]
    pad: bool,
    /// Run the config's multi-token-prediction modules
    #[arg(long)]
    mtp: bool,
    /// Let the tokens of each conditional image see each other
    #[arg(long)]
    block_mask: bool,
    /// Put one timestep token before each sample's diffusion tokens
    #[arg(long)]
    timestep_token: bool,
}

impl TrainingOptions {
    /// Refuses a flag that would change nothing, since its user expects that it does.
    pub(crate) fn training(self, model: &Model) -> Result<Training> {
        let mut training = Training::default();
        let adapted = self.lora_rank.is_some() || self.lora_targets.is_some();
        training.mode = self.mode.unwrap_or(if adapted { Mode::Lora } else { training.mode });
        training.frozen = self.freeze;
        training.lora_rank = self.lora_rank.unwrap_or(training.lora_rank);
        training.lora_targets = self.lora_targets.unwrap_or(training.lora_targets);
        training.recompute = self.recompute;
        training.attention = self.attention;
        training.pad = self.pad;
        training.mtp = self.mtp;
        training.block_mask = self.block_mask;
        training.timestep_token = self.timestep_token;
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
pub(crate) struct PlanOptions {
    #[command(flatten)]
    model: ModelOrCost,
    /// A file of lengths, - for standard input, or a preset
    #[arg(long, value_name = "FILE")]
    lengths: String,
    /// Tokens in one micro-batch of one rank
    #[arg(long, value_name = "TOKENS", value_parser = whole::<u32>)]
    capacity: u32,
    /// Data-parallel replicas, not GPUs
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    ranks: u32,
    /// GPUs in one replica: tensor × context × pipeline parallel
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole::<u32>)]
    gpus_per_rank: u32,
    /// Sequences a step [default: all of them]
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    batch: Option<u64>,
    /// Shuffles a histogram; a list keeps its order
    #[arg(long, value_name = "N", default_value = "0", value_parser = whole::<u64>)]
    seed: u64,
    /// The most steps to plan
    #[arg(long, value_name = "N|all", default_value = "64", value_parser = step_limit)]
    steps: StepLimit,
    /// What becomes of a sequence above the capacity
    #[arg(long, default_value = "truncate", value_parser = choice::<Overlong>())]
    overlong: Overlong,
    /// Whose pipeline makes the plan
    #[arg(long, default_value = "prime-rl", value_parser = choice::<Strategy>())]
    strategy: Strategy,
    /// What that pipeline evens out
    #[arg(long, default_value = "own", value_parser = choice::<BalanceBy>())]
    balance_by: BalanceBy,
    /// When ranks wait for each other
    #[arg(long, default_value = "microbatch", value_parser = choice::<SyncModel>())]
    sync: SyncModel,
    /// One GPU's dense peak, for the step time
    #[arg(long, value_name = "X", default_value_t = Hardware::default().peak_tflops)]
    peak_tflops: f64,
    /// How much of that peak a GPU reaches while it is not waiting
    #[arg(long, value_name = "X", default_value_t = Hardware::default().percent_of_peak)]
    percent_of_peak: f64,
    #[command(flatten)]
    training: TrainingOptions,
}

impl PlanOptions {
    pub(crate) fn scenario(self, reading: &ReadingOptions) -> Result<Scenario> {
        let mut settings = Settings::new(self.capacity, self.ranks);
        settings.gpus_per_rank = self.gpus_per_rank;
        settings.batch = self.batch;
        settings.seed = self.seed;
        settings.steps = self.steps.0;
        settings.overlong = self.overlong;
        settings.strategy = self.strategy;
        settings.balance_by = self.balance_by;
        settings.sync = self.sync;
        settings.hardware.peak_tflops = self.peak_tflops;
        settings.hardware.percent_of_peak = self.percent_of_peak;
        let model = self.model.read(reading)?;
        settings.training = self.training.training(&model)?;
        Ok(Scenario::new(model, input::lengths(&self.lengths, &reading.read_as)?, settings))
    }
}

#[derive(Clone)]
struct StepLimit(Option<u64>);

fn step_limit(text: &str) -> Result<StepLimit> {
    Ok(StepLimit(if text == "all" { None } else { Some(whole(text)?) }))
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
