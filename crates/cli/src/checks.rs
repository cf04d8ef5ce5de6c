//! What `flopsheet run` can require of a scenario, for CI.

use clap::Args;
use flopsheet_core::display::{binary, counted, grouped, memory, percent};
use flopsheet_core::input::read_real;
use flopsheet_core::rl::{CallFigures, RlFigures};
use flopsheet_core::{Error, Field, JobMemory, Result, Saved, Scenario, StepMemory, Summary, View};

#[derive(Args)]
pub(crate) struct Checks {
    /// Exit with 3 if ranks idle more than this, on average over the planned steps, or if a plan breaks a rule
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    max_idle: Option<f64>,
    /// Exit with 3 if the job does not fit in the device's memory. It plans up to 1,024 steps for that
    #[arg(long)]
    must_fit: bool,
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let number = read_real(text.trim_end_matches('%'));
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("Give a percentage from 0 to 100, such as 5.")
}

impl Checks {
    /// Why they fail, if any does.
    pub(crate) fn failure(&self, saved: &Saved) -> Result<Option<String>> {
        let idle = self.max_idle.map(|most| too_idle(&saved.scenario, most)).transpose()?.flatten();
        let memory = match &saved.rl_step {
            _ if !self.must_fit => None,
            Some(step) if saved.view == View::RlStep => {
                calls_too_full(&step.figures(&saved.scenario)?)?
            }
            _ => too_full(&saved.scenario)?,
        };
        Ok(idle.into_iter().chain(memory).reduce(|one, other| format!("{one} Also, {other}")))
    }
}

/// A plan that breaks a rule cannot pass, however little it idles.
fn too_idle(scenario: &Scenario, most_percent: f64) -> Result<Option<String>> {
    let steps = scenario.steps()?;
    let in_epoch = steps.in_epoch();
    let summary = Summary::of(&steps.figures()?, in_epoch);
    let idle = summary.time_idle_share.as_ref().unwrap_or(&summary.idle_share).mean;
    let steps = counted(summary.steps, "step");
    if !summary.faults.is_empty() {
        let faults = summary.faults.describe().join(" and ");
        return Ok(Some(format!(
            "over {steps} the strategy {faults}, so --max-idle cannot be met."
        )));
    }
    Ok((100.0 * idle > most_percent).then(|| {
        format!(
            "ranks idle {} on average over {steps}, above the {most_percent}% of --max-idle.",
            percent(idle)
        )
    }))
}

/// So that the check cannot pass by mistake.
fn unknown_memory() -> Error {
    let advice =
        "Save a scenario that has a model's config, and a device whose memory is known or given.";
    Error::new(Field::Link, "--must-fit has no figure for memory to check.", advice)
}

fn calls_too_full(step: &RlFigures) -> Result<Option<String>> {
    let is_known = |call: &CallFigures| {
        call.cache.is_some() || call.memory.as_ref().is_some_and(|gpu| gpu.fits.is_some())
    };
    match step.calls.iter().find(|call| call.overflows()) {
        Some(call) => Ok(Some(format!("the call {:?} does not fit in memory.", call.name))),
        None if step.calls.iter().all(is_known) => Ok(None),
        None => Err(unknown_memory()),
    }
}

fn too_full(scenario: &Scenario) -> Result<Option<String>> {
    /// A strategy that overflows its bins may first do so late in an epoch.
    const LEAST_STEPS: u64 = 1024;
    let mut scenario = scenario.clone();
    scenario.settings.steps = scenario.settings.steps.map(|steps| steps.max(LEAST_STEPS));
    let steps = scenario.steps()?;
    let is_sample = steps.planned() < steps.in_epoch();
    let job = scenario.memory(&steps.figures()?).ok_or_else(unknown_memory)?;
    let total = job.fullest.total_bytes.ok_or_else(unknown_memory)?;
    let needs = |gpu: &StepMemory| {
        format!(
            "a GPU needs about {} and has {}",
            memory(gpu.needed_bytes().to_f64()),
            memory(total.to_f64())
        )
    };
    let advice = job
        .largest_capacity
        .map(|most| format!(" Full bins fit up to a capacity of {}.", binary(most.into())));
    let JobMemory { step, fullest, full_bin, .. } = &job;
    let failure = match (fullest.overflows(), is_sample && full_bin.overflows()) {
        (true, _) => format!(
            "step {} does not fit in memory: on rank {}, {}.",
            grouped(step + 1),
            fullest.rank,
            needs(fullest)
        ),
        (false, true) => format!(
            "no bin of the planned steps is full, but a later one may be. Then {}.",
            needs(full_bin)
        ),
        (false, false) => return Ok(None),
    };
    Ok(Some(failure + &advice.unwrap_or_default()))
}
