//! The flags of a measured run.

use clap::{ArgGroup, Args};
use flopsheet_core::input::{Group, InputState};
use flopsheet_core::utilization::{Measurement, RateUnit};
use flopsheet_core::{
    Choice, Device, Field, Lengths, Model, Precision, Result, Scenario, Settings, Training,
};
use flopsheet_views::form::blank_run;
use flopsheet_views::requests::Mfu;

use crate::flags::{FlagSet, Flags};
use crate::input::Reader;
use crate::options::{OfPlan, needed_by_a_custom_device, whole};

pub(crate) struct OfRun;

impl FlagSet for OfRun {
    type Target = Measurement;

    fn blank() -> Measurement {
        blank_run()
    }
}

/// What the run is on, less its speed: that is what a run measures.
pub(crate) struct OfDevice;

impl FlagSet for OfDevice {
    type Target = Settings;

    fn blank() -> Settings {
        OfPlan::blank()
    }

    fn takes(state: &InputState) -> bool {
        let is_of_the_cluster = matches!(state.declared.group, Group::Hardware | Group::Software)
            || state.id == "sharding";
        is_of_the_cluster
            && !["percent_of_peak", "measured_step_seconds"].contains(&state.declared.id)
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("rows").arg("seq_len").required(true), group = ArgGroup::new("speed").required(true))]
#[command(mut_arg("device", |device| device.required(true)), mut_arg("peak_tflops", needed_by_a_custom_device))]
#[command(mut_arg("tool", |tool| tool.requires("reported")))]
pub(crate) struct RunOptions {
    /// For packed rows: files of the documents' lengths, a folder of them, - for standard input, or a preset
    #[arg(long, group = "rows", num_args = 1.., value_name = "FILE")]
    lengths: Vec<String>,
    /// The length of a packed row, for tools that know only that [default: the longest document]
    #[arg(long, conflicts_with = "seq_len", value_name = "TOKENS", value_parser = whole::<u32>)]
    capacity: Option<u32>,
    #[command(flatten)]
    hardware: Flags<OfDevice>,
    #[command(flatten)]
    run: Flags<OfRun>,
    /// For the whole job, each token once
    #[arg(long, group = "speed", value_name = "X", help_heading = "Speed")]
    tokens_per_second: Option<String>,
    /// The whole job's, over all its GPUs
    #[arg(long, group = "speed", value_name = "X", help_heading = "Speed")]
    tokens_per_second_per_gpu: Option<String>,
    /// One optimizer step, with all its micro-batches
    #[arg(long, group = "speed", value_name = "SECONDS", help_heading = "Speed")]
    step_seconds: Option<String>,
    /// Forward, backward and optimizer time, each over all of a step's micro-batches
    #[arg(long, group = "speed", value_name = "FWD,BWD,STEP", help_heading = "Speed")]
    timers_ms: Option<String>,
}

impl RunOptions {
    pub(crate) fn request(self, model: Model, training: Training, reader: &Reader) -> Result<Mfu> {
        let speeds = [
            (RateUnit::JobTokens, self.tokens_per_second),
            (RateUnit::GpuTokens, self.tokens_per_second_per_gpu),
            (RateUnit::StepSeconds, self.step_seconds),
            (RateUnit::Timers, self.timers_ms),
        ];
        let mut run = self.run.value()?;
        (run.rate_unit, run.rate) = speeds
            .into_iter()
            .find_map(|(unit, speed)| Some((unit, speed?)))
            .expect("clap requires a speed");
        let lengths = match run.seq_len {
            Some(tokens) => Lengths::one(tokens).map_err(|refusal| refusal.at(Field::SeqLen))?,
            None => reader.lengths(&self.lengths)?,
        };
        let mut settings = self.hardware.value()?;
        (settings.capacity, settings.training) =
            (self.capacity.unwrap_or_else(|| lengths.report().max), training);
        Ok(Mfu { scenario: Scenario::new(model, lengths, settings), run })
    }
}

pub(crate) fn devices() -> String {
    let line = |device: &Device| {
        let peak = |&precision: &Precision| {
            Some(format!("{} {}", precision.id(), device.peak(precision)?))
        };
        let peaks: Vec<String> = Precision::ALL.iter().filter_map(peak).collect();
        let bandwidth = device.bandwidth().map_or(String::new(), |gb_s| format!("; {gb_s} GB/s"));
        let (id, sources) = (device.id(), device.meaning());
        (!peaks.is_empty())
            .then(|| format!("\n  {id:<19} {}{bandwidth} ({sources})", peaks.join(", ")))
    };
    format!(
        "Devices, with dense TFLOP/s, memory bandwidth and sources. For any other, give custom and --peak-tflops. To estimate its time and memory, give other and its figures.{}",
        Device::ALL.iter().filter_map(line).collect::<String>()
    )
}
