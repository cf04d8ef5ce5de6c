//! A run's layout, its measured speed, and what was reported of it.

use super::{Rate, RateUnit, Reported};
use crate::choice::Choice;
use crate::cluster::OwnHardware;
use crate::conventions::Convention;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::input::{Inputs, inputs};
use crate::limits;

inputs! {
    /// One run of a scenario's model.
    pub struct Measurement {
        /// All the job's GPUs.
        gpus: u32 = 1, Run "GPUs" .unit("in all") .within(1, limits::GPUS) .required();
        /// The length of every row, taken as one document. Without it, the rows are packed from the job's lengths.
        seq_len: Option<u32> = None, Run "Sequence length" .unit("tokens") .blank("pasted") .within(1, limits::TOKENS);
        /// What the speed is given as.
        rate_unit: RateUnit = RateUnit::JobTokens, Run "Speed given as" .always_stated() .no_flag();
        /// One number. For timers, three: forward, backward and optimizer.
        rate: String = String::new(), Run "Speed" .required() .no_flag();
        /// The packed rows of one step, over all replicas and micro-batches.
        step_rows: Option<u64> = None, Run "Rows per step" .unit("in all") .blank("not given") .within(1, limits::STEP_SEQUENCES)
            .applies(|run, _| run.step_rows.is_some() || run.needs_a_step_size());
        /// The tokens of one step, over all replicas and micro-batches. Give these or the rows.
        step_tokens: Option<u64> = None, Run "Tokens per step" .unit("in all") .blank("not given") .within(1, 1u64 << 40)
            .applies(|run, _| run.step_tokens.is_some() || run.needs_a_step_size());
        /// The MFU that a dashboard shows, to explain.
        reported: Option<Reported> = None, Run "The dashboard says" .unit("% MFU") .blank("nothing");
        /// The convention of the tool that logged it.
        tool: Option<Convention> = None, Run "Logged by" .blank("Any tool")
            .offers(|_, id| Convention::from_id(id).is_some_and(|tool| tool.counts_training() && tool != Convention::EXACT));
        /// The ways that each layer is split. A token counts once, however it is split.
        tensor_parallel: u32 = 1, Layout "Tensor parallel" .unit("ways") .within(1, limits::GPUS) .flag("model_parallel");
        /// The stages that the layers are dealt to. A token counts once, however it is split.
        pipeline_parallel: u32 = 1, Layout "Pipeline parallel" .unit("stages") .within(1, limits::GPUS) .flag("pp");
        /// The ways that each sequence is split. A token counts once, however it is split.
        context_parallel: u32 = 1, Layout "Context parallel" .unit("ways") .within(1, limits::GPUS) .flag("cp");
        /// How many of the tokens that are run are not padding.
        real_percent: f64 = 100.0, Layout "Real tokens" .unit("%") .between(0.01, 100.0);
        /// Sequences in one pass of one replica. A packed row holds many.
        micro_batch: u32 = 1, Layout "Micro-batch" .unit("sequences") .within(1, limits::STEP_SEQUENCES)
            .applies(|run, _| !run.has_a_step_size());
        /// The micro-batches of one replica in one step.
        accumulation: u32 = 1, Layout "Accumulation" .unit("passes") .within(1, limits::STEP_SEQUENCES);
        /// An assumed MFU, to forecast a step time and GPU-hours from.
        assumed_percent: f64 = 40.0, Layout "Forecast at" .unit("% MFU") .between(0.01, 100.0) .flag("percent_of_peak");
    }
    nested {
        /// What it ran on, if that is not the job's hardware.
        hardware: OwnHardware = OwnHardware::new("run_");
    }
    holding {}
}

impl Measurement {
    /// On the job's hardware, with the default for everything else.
    pub fn new(gpus: u32, rate_unit: RateUnit, rate: &str) -> Self {
        Self { gpus, rate_unit, rate: rate.into(), ..Self::with_defaults() }
    }

    /// The GPUs of one replica.
    pub fn replica(&self) -> u64 {
        let ways = [self.tensor_parallel, self.pipeline_parallel, self.context_parallel];
        ways.into_iter().fold(1, |gpus: u64, ways| gpus.saturating_mul(ways.into()))
    }

    /// A time says nothing of packed rows until the size of the step is known.
    pub(super) fn needs_a_step_size(&self) -> bool {
        self.seq_len.is_none() && self.rate_unit.is_a_time()
    }

    pub(super) fn has_a_step_size(&self) -> bool {
        self.step_rows.or(self.step_tokens).is_some()
    }

    /// The passes of one step, over all replicas.
    pub(super) fn passes(&self) -> u64 {
        u64::from(self.gpus) / self.replica() * u64::from(self.accumulation)
    }

    pub(crate) fn speed(&self) -> Result<Rate> {
        Rate::read(self.rate_unit, &self.rate)
    }

    /// Each value's limits, and the rules that join several.
    ///
    /// # Errors
    /// For the first that is broken.
    pub fn check(&self) -> Result<()> {
        self.check_limits()?;
        let refuse = |field, problem: &str, advice: &str| Err(Error::new(field, problem, advice));
        if !u64::from(self.gpus).is_multiple_of(self.replica()) {
            let problem = format!(
                "{} cannot be divided into replicas of {}.",
                counted(self.gpus, "GPU"),
                grouped(self.replica())
            );
            return refuse(
                Field::Gpus,
                &problem,
                "Use a multiple of tensor × pipeline × context parallel.",
            );
        }
        if self.step_rows.and(self.step_tokens).is_some() {
            return Err(Error::of_input(
                "step_tokens",
                "The step is given both in rows and in tokens.",
                "Leave one of them out.",
            ));
        }
        if !self.speed()?.is_possible() {
            return refuse(
                Field::Rate,
                "A speed or a time must be above 0.",
                "Give one from 1e-6 to 1e15.",
            );
        }
        if self.reported.is_some_and(|reported| !(1e-6..=1e9).contains(&reported.percent)) {
            return refuse(
                Field::Reported,
                "The figure must be above 0.",
                "verl logs 0 for a model or a device that it does not know.",
            );
        }
        match self.tool.filter(|tool| !tool.counts_training()) {
            Some(tool) => refuse(
                Field::Tool,
                &format!("{} gives no MFU.", tool.label()),
                "Name another tool, or none.",
            ),
            None => Ok(()),
        }
    }
}
