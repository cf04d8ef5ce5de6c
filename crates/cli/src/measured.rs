//! A measured run: its flags, and its figures for people.

use clap::{ArgGroup, Args};
use flopsheet_core::display::{amount, compact, duration, points, ratio};
use flopsheet_core::utilization::{
    Device, Measurement, Precision, Rate, RateUnit, Reported, Utilization,
};
use flopsheet_core::{
    Choice, Convention, Field, Figures, Lengths, Model, Result, Scenario, Settings, Training,
};

use crate::input;
use crate::options::{ReadingOptions, choice, whole};
use crate::readable::{formulas, row};

#[derive(Args)]
#[command(group = ArgGroup::new("rows").required(true), group = ArgGroup::new("speed").required(true))]
pub(crate) struct RunOptions {
    /// An id from the list below, or custom with --peak-tflops
    #[arg(long, value_name = "ID")]
    device: String,
    /// That of the matrix products
    #[arg(long, default_value = "bf16", value_parser = choice::<Precision>())]
    precision: Precision,
    /// One GPU's dense peak, in place of the device's
    #[arg(long, value_name = "TFLOPS")]
    peak_tflops: Option<f64>,
    /// All the job's GPUs
    #[arg(long, value_name = "N", value_parser = whole::<u32>)]
    gpus: u32,
    /// The length of every row, taken as one document
    #[arg(long, group = "rows", value_name = "TOKENS", value_parser = whole::<u32>)]
    seq_len: Option<u32>,
    /// For packed rows: a file of the documents' lengths, - for standard input, or a preset
    #[arg(long, group = "rows", value_name = "FILE")]
    lengths: Option<String>,
    /// The length of a packed row, for tools that know only that [default: the longest document]
    #[arg(long, conflicts_with = "seq_len", value_name = "TOKENS", value_parser = whole::<u32>)]
    capacity: Option<u32>,

    /// For the whole job, each token once
    #[arg(long, group = "speed", value_name = "X", help_heading = "Speed")]
    tokens_per_second: Option<f64>,
    /// The whole job's, over all its GPUs
    #[arg(long, group = "speed", value_name = "X", help_heading = "Speed")]
    tokens_per_second_per_gpu: Option<f64>,
    /// One optimizer step, with all its micro-batches
    #[arg(long, group = "speed", value_name = "SECONDS", help_heading = "Speed")]
    step_seconds: Option<f64>,
    /// Forward, backward and optimizer time, each over all of a step's micro-batches
    #[arg(long, group = "speed", value_name = "FWD,BWD,STEP", value_parser = |text: &str| Rate::read(RateUnit::Timers, text), help_heading = "Speed")]
    timers_ms: Option<Rate>,
    /// How many of the tokens that are run are not padding
    #[arg(long, default_value = "100", value_name = "PERCENT", help_heading = "Speed")]
    real_percent: f64,

    /// The GPUs of one replica: tensor × pipeline × context parallel
    #[arg(long, default_value = "1", value_name = "N", value_parser = whole::<u32>, help_heading = "Layout")]
    model_parallel: u32,
    /// Sequences in one pass of one replica
    #[arg(long, default_value = "1", value_name = "N", value_parser = whole::<u32>, help_heading = "Layout")]
    micro_batch: u32,
    /// Passes in a step
    #[arg(long, default_value = "1", value_name = "N", value_parser = whole::<u32>, help_heading = "Layout")]
    accumulation: u32,

    /// The MFU that a dashboard shows, to explain
    #[arg(long, value_name = "PERCENT", help_heading = "Questions")]
    reported: Option<String>,
    /// The convention of what logged it, from `flopsheet count --help`
    #[arg(long, requires = "reported", value_parser = choice::<Convention>(), hide_possible_values = true, help_heading = "Questions")]
    tool: Option<Convention>,
    /// The MFU of the forecast
    #[arg(long, default_value = "40", value_name = "PERCENT", help_heading = "Questions")]
    percent_of_peak: f64,
}

impl RunOptions {
    pub(crate) fn scenario(
        &self,
        model: Model,
        training: Training,
        reading: &ReadingOptions,
    ) -> Result<Scenario> {
        let lengths = match self.seq_len {
            Some(tokens) => Lengths::one(tokens).map_err(|refusal| refusal.at(Field::SeqLen))?,
            None => input::lengths(self.lengths.as_deref().unwrap_or_default(), &reading.read_as)?,
        };
        let mut settings = Settings::new(self.capacity.unwrap_or_else(|| lengths.report().max), 1);
        settings.training = training;
        Ok(Scenario::new(model, lengths, settings))
    }

    pub(crate) fn measurement(self) -> Result<Measurement> {
        let rates = [
            self.tokens_per_second.map(Rate::TokensPerSecond),
            self.tokens_per_second_per_gpu.map(Rate::TokensPerSecondPerGpu),
            self.step_seconds.map(Rate::StepSeconds),
            self.timers_ms,
        ];
        Ok(Measurement {
            device: self.device,
            precision: self.precision,
            peak_tflops: self.peak_tflops,
            gpus: self.gpus,
            seq_len: self.seq_len,
            rate: rates.into_iter().flatten().next().expect("clap requires a speed"),
            real_percent: self.real_percent,
            model_parallel: [self.model_parallel, 1, 1],
            micro_batch: self.micro_batch,
            accumulation: self.accumulation,
            reported: self.reported.as_deref().map(Reported::read).transpose()?,
            tool: self.tool,
            assumed_percent: self.percent_of_peak,
        })
    }
}

pub(crate) fn devices() -> String {
    let line = |device: &Device| {
        let peak = |&precision: &Precision| {
            Some(format!("{} {}", precision.id(), device.peak(precision)?))
        };
        let peaks: Vec<String> = Precision::ALL.iter().filter_map(peak).collect();
        let bandwidth = device.bandwidth().map_or(String::new(), |gb_s| format!("; {gb_s} GB/s"));
        format!("\n  {:<13} {}{bandwidth} ({})", device.id, peaks.join(", "), device.sources)
    };
    format!(
        "Devices, with dense TFLOP/s, memory bandwidth and sources:{}",
        Device::all().iter().map(line).collect::<String>()
    )
}

pub(crate) fn figures(convention: Convention, figures: &Figures) -> String {
    let lines: String =
        figures.lines().iter().map(|(key, value)| format!("\n{key:<28} {value}")).collect();
    format!("{} ({})\n{}\n{lines}", convention.label(), convention.source(), convention.meaning())
}

pub(crate) fn utilization(figures: &Utilization, run: &Measurement, explain: bool) -> String {
    let finding = figures.finding(run);
    let (samples, by_deepspeed) =
        (amount(figures.samples_per_second), amount(figures.samples_per_second_by_deepspeed));
    let deepspeed = if samples == by_deepspeed {
        String::new()
    } else {
        format!(" (DeepSpeed's profiler prints {by_deepspeed})")
    };
    let latencies = figures.micro_batch_ms.map(|times| times.map(|ms| duration(ms / 1e3)));
    let latencies = latencies.map(|[forward, backward, all]| {
        row("Micro-batch", &format!("{forward} forward, {backward} backward, {all} in all"))
    });
    let rows = [
        row("HFU", &points(figures.hfu_percent)),
        row("TFLOP/s a GPU", &amount(figures.tflops_per_gpu)),
        row(
            "Tokens/s",
            &format!(
                "{}, of at most {}",
                compact(figures.tokens_per_second),
                compact(figures.most_tokens_per_second)
            ),
        ),
        row("Samples/s", &(samples + &deepspeed)),
        latencies.unwrap_or_default(),
        row("Forecast", &figures.forecast.describe(run.assumed_percent)),
        figures.assumptions.iter().map(|assumption| row("Assumes", assumption)).collect(),
    ];
    let conventions = figures
        .conventions
        .iter()
        .map(|one| format!("  {:>7}  {}\n", points(one.mfu_percent), one.convention.label()));
    let sections = [
        Some(format!("{} {}\n", finding.headline, finding.detail)),
        Some(rows.concat()),
        explanations(figures),
        Some(format!("The same run under each convention\n{}", conventions.collect::<String>())),
    ];
    let working = if explain { figures.formulas(run) } else { Vec::new() };
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n") + &formulas(&working)
}

fn explanations(all: &Utilization) -> Option<String> {
    let mut text = all.explanations_headline()? + "\n";
    for one in &all.explanations {
        let (figure, factor) = (points(one.mfu_percent), ratio(one.factor));
        let fitted = if one.solved { " (sized to fit, so it fits almost anything)" } else { "" };
        text += &format!("  {figure:>7} {factor:>7}  {}{fitted}\n", one.names.join(" + "));
        text.extend(one.checks.iter().map(|check| format!("{:19}{check}\n", "")));
    }
    Some(text)
}
