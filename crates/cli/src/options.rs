//! Groups of flags, and the core's settings that they stand for.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use flopsheet_core::{
    AttentionSpan, BalanceBy, Choice, Component, CustomCost, Error, Field, Hardware, LoraTarget,
    Mode, Model, Overlong, Packer, Part, Questions, Recompute, Result, Scenario, ScoreBy, Settings,
    Strategy, SyncModel, Training, read_number,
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
pub(crate) struct PackingOptions {
    /// Tokens in one bin: one micro-batch of one rank
    #[arg(long, value_name = "TOKENS", value_parser = whole::<u32>)]
    capacity: u32,
    /// A limit on a sequence's length [default: the capacity]
    #[arg(long, value_name = "TOKENS", value_parser = whole::<u32>)]
    max_length: Option<u32>,
    /// What becomes of a sequence above that
    #[arg(long, default_value = "truncate", value_parser = choice::<Overlong>())]
    overlong: Overlong,
    /// Pad each sequence to a multiple of this, but never past the capacity; chunk pads none
    #[arg(long, value_name = "TOKENS", default_value = "1", value_parser = whole::<u32>)]
    pad_multiple: u32,
    /// How a whole input is packed [default: best]
    #[arg(long, value_parser = choice::<Packer>())]
    packer: Option<Packer>,
    /// How many sequences that packer sees at a time [default: all]
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    buffer: Option<u32>,
    /// Shuffles a histogram, and the bins under --pack-first; a list keeps its order
    #[arg(long, value_name = "N", default_value = "0", value_parser = whole::<u64>)]
    seed: u64,
}

impl PackingOptions {
    pub(crate) fn settings(&self, ranks: u32) -> Settings {
        let mut settings = Settings::new(self.capacity, ranks);
        settings.max_length = self.max_length;
        settings.overlong = self.overlong;
        settings.pad_multiple = self.pad_multiple;
        settings.packer = self.packer.unwrap_or_default();
        settings.buffer = self.buffer;
        settings.seed = self.seed;
        settings
    }
}

#[derive(Args)]
pub(crate) struct PlanOptions {
    #[command(flatten)]
    model: ModelOrCost,
    /// A file of lengths, - for standard input, or a preset
    #[arg(long, value_name = "FILE")]
    lengths: String,
    #[command(flatten)]
    packing: PackingOptions,
    /// Data-parallel replicas, not GPUs
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    ranks: u32,
    /// GPUs in one replica: tensor × context × pipeline parallel
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole::<u32>)]
    gpus_per_rank: u32,
    /// Sequences a step [default: all of them]
    #[arg(long, value_name = "N", value_parser = whole::<u64>)]
    batch: Option<u64>,
    /// The most steps to plan
    #[arg(long, value_name = "N|all", default_value = "64", value_parser = step_limit)]
    steps: StepLimit,
    /// Whose pipeline makes the plan [default: prime-rl]
    #[arg(long, value_parser = choice::<Strategy>())]
    strategy: Option<Strategy>,
    /// Make steps the fine-tuning way: pack all with --packer, shuffle the bins, and deal them
    #[arg(long)]
    pack_first: bool,
    /// Micro-batches a rank, for best, hyper-parallel and --pack-first [default: what the step needs]
    #[arg(long, value_name = "M", value_parser = whole::<u32>)]
    micro_batches: Option<u32>,
    /// What the strategy evens out
    #[arg(long, default_value = "own", value_parser = choice::<BalanceBy>())]
    balance_by: BalanceBy,
    /// For --balance-by custom: n tokens are taken to cost A·n + B·n²
    #[arg(long, value_name = "A,B", value_parser = CustomCost::read)]
    custom_cost: Option<CustomCost>,
    /// Measured micro-batches to fit a time to, as for calibrate
    #[arg(long, value_name = "FILE")]
    timings: Option<String>,
    /// What plans are scored by [default: flops, or time with --timings]
    #[arg(long, value_parser = choice::<ScoreBy>())]
    score_by: Option<ScoreBy>,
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
        let mut settings = self.packing.settings(self.ranks);
        settings.gpus_per_rank = self.gpus_per_rank;
        settings.batch = self.batch;
        settings.steps = self.steps.0;
        settings.strategy = self.strategy.unwrap_or_default();
        settings.pack_first = self.pack_first;
        settings.micro_batches = self.micro_batches;
        settings.balance_by = self.balance_by;
        settings.custom_cost = self.custom_cost;
        settings.score_by = self.score_by.unwrap_or(if self.timings.is_some() {
            ScoreBy::Time
        } else {
            ScoreBy::Flops
        });
        settings.sync = self.sync;
        settings.hardware.peak_tflops = self.peak_tflops;
        settings.hardware.percent_of_peak = self.percent_of_peak;
        let model = self.model.read(reading)?;
        settings.training = self.training.training(&model)?;
        let mut scenario =
            Scenario::new(model, input::lengths(&self.lengths, &reading.read_as)?, settings);
        scenario.timings = self.timings.as_deref().map(input::timings).transpose()?;
        Ok(scenario)
    }

    /// Flags that a single plan would ignore. A comparison has a use for each of them.
    pub(crate) fn idle_flags(&self) -> Option<&'static str> {
        let strategy = self.strategy.unwrap_or_default();
        let idle = [
            (
                self.pack_first && self.strategy.is_some(),
                "--pack-first uses --packer, and no --strategy.",
            ),
            (
                !self.pack_first
                    && (self.packing.packer.is_some() || self.packing.buffer.is_some()),
                "--packer and --buffer apply only with --pack-first.",
            ),
            (
                self.balance_by != BalanceBy::Own
                    && (self.pack_first || !strategy.has_cost_model()),
                "This way of planning weighs no costs, so --balance-by changes nothing.",
            ),
            (
                self.custom_cost.is_some() && self.balance_by != BalanceBy::Custom,
                "--custom-cost applies only with --balance-by custom.",
            ),
        ];
        idle.into_iter().find(|&(is_idle, _)| is_idle).map(|(_, note)| note)
    }
}

#[derive(Args)]
#[command(next_help_heading = "What to compare")]
pub(crate) struct CompareOptions {
    /// The parts to work out [default: verdict,strategies]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<Part>())]
    pub(crate) parts: Option<Vec<Part>>,
    /// The cost that the verdict and the sweeps are about
    #[arg(long, default_value = "n2", value_parser = choice::<BalanceBy>())]
    proxy: BalanceBy,
    /// For fine-tuning [default: a quarter, a half and all of what the data needs]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = whole::<u32>)]
    max_lengths: Vec<u32>,
    /// For fine-tuning [default: half the capacity, and all of it]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = whole::<u32>)]
    capacities: Vec<u32>,
    /// For fine-tuning [default: bfd,chunk,pad-to-longest,none]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<Packer>())]
    packers: Option<Vec<Packer>>,
}

impl CompareOptions {
    pub(crate) fn questions(&self) -> Questions {
        let mut questions = Questions::default();
        questions.proxy = self.proxy;
        questions.max_lengths.clone_from(&self.max_lengths);
        questions.capacities.clone_from(&self.capacities);
        questions.packers = self.packers.clone().unwrap_or(questions.packers);
        questions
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

#[derive(Args)]
pub(crate) struct PageOptions {
    /// The address of the page that links open on. The default is where `cargo xtask serve` puts it
    #[arg(long, env = "FLOPSHEET_BASE", default_value = "http://127.0.0.1:8080/", value_name = "URL", value_parser = address, help_heading = "Output")]
    pub(crate) base: String,
}

fn address(text: &str) -> std::result::Result<String, &'static str> {
    let is_one = ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains(char::is_whitespace);
    is_one
        .then(|| text.into())
        .ok_or("Give a whole address, such as https://example.org/flopsheet/.")
}
