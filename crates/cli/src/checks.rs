//! What `flopsheet run` can require of a scenario, for CI.

use clap::Args;
use flopsheet_core::display::{binary, counted, grouped, memory, percent};
use flopsheet_core::input::read_real;
use flopsheet_core::{Error, JobMemory, Result, Scenario, StepMemory, Summary};

#[derive(Args)]
pub(crate) struct Checks {
    /// Exit with 3 if ranks idle more than this, on average over the planned steps, or if a plan breaks a rule
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    max_idle: Option<f64>,
    /// Exit with 3 if a planned step does not fit in the device's memory, or a full bin of a step that was not planned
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
    pub(crate) fn failure(&self, scenario: &Scenario) -> Result<Option<String>> {
        if self.max_idle.is_none() && !self.must_fit {
            return Ok(None);
        }
        let steps = scenario.steps()?;
        let (in_epoch, steps) = (steps.in_epoch(), steps.figures()?);
        let summary = Summary::of(&steps, in_epoch);
        let idle = self.max_idle.and_then(|most| too_idle(&summary, most));
        let memory =
            self.must_fit.then(|| too_full(scenario.memory(&steps), &summary)).transpose()?;
        Ok(idle
            .into_iter()
            .chain(memory.flatten())
            .reduce(|one, other| format!("{one} Also, {other}")))
    }
}

/// A plan that breaks a rule cannot pass, however little it idles.
fn too_idle(summary: &Summary, most_percent: f64) -> Option<String> {
    let idle = summary.time_idle_share.as_ref().unwrap_or(&summary.idle_share).mean;
    let steps = counted(summary.steps, "step");
    if !summary.faults.is_empty() {
        let faults = summary.faults.describe().join(" and ");
        return Some(format!("over {steps} the strategy {faults}, so --max-idle cannot be met."));
    }
    (100.0 * idle > most_percent).then(|| {
        format!(
            "ranks idle {} on average over {steps}, above the {most_percent}% of --max-idle.",
            percent(idle)
        )
    })
}

/// A job whose memory is not known is refused, so that the check cannot pass by mistake.
fn too_full(job: Option<JobMemory>, summary: &Summary) -> Result<Option<String>> {
    let Some((total, job)) = job.and_then(|job| Some((job.fullest.total_bytes?, job))) else {
        let advice = "Save a scenario that has a model's config, and a device whose memory is known or given.";
        return Err(Error::of_input(
            "device",
            "--must-fit has no figure for memory to check.",
            advice,
        ));
    };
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
    let failure = match (fullest.overflows(), summary.sample && full_bin.overflows()) {
        (true, _) => format!(
            "step {} does not fit in memory: on rank {}, {}.",
            grouped(step + 1),
            fullest.rank,
            needs(fullest)
        ),
        (false, true) => format!(
            "the planned steps fit, but a later one may fill a bin. Then {}.",
            needs(full_bin)
        ),
        (false, false) => return Ok(None),
    };
    Ok(Some(failure + &advice.unwrap_or_default()))
}
