//! The figures that a lesson's text is made from.

use std::rc::Rc;

use flopsheet_core::display::duration;
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::utilization::{Measurement, Utilization};
use flopsheet_core::{Choice, Device, Part, Result, Saved, Scenario, Step, StepFigures, Verdict};
use flopsheet_views::finished;

use super::question::needs;
use crate::form::EXAMPLE_DEVICE;

/// The scenario as the reader has left it. Its view then finds the work already done.
pub(crate) struct Live<'a> {
    pub(crate) saved: &'a Saved,
    pub(crate) evaluator: &'a Evaluator,
}

impl Live<'_> {
    pub(super) fn step(&self) -> Result<Rc<Step>> {
        self.evaluator.step(&self.saved.scenario, self.saved.step)
    }

    pub(super) fn measured(&self) -> Result<(&Measurement, Rc<Utilization>)> {
        let run = self.saved.run.as_ref().ok_or_else(|| needs("a measured run"))?;
        Ok((run, self.evaluator.utilization(&self.saved.scenario, run)?))
    }

    /// The job on its own device, or else on the example's.
    pub(super) fn on_a_device(&self) -> Scenario {
        let mut scenario = self.saved.scenario.clone();
        let hardware = &mut scenario.settings.hardware;
        hardware.device = hardware.device.or(Device::from_id(EXAMPLE_DEVICE));
        scenario
    }

    /// As in `H100 SXM GPUs`.
    pub(super) fn device(&self) -> String {
        format!("{} GPUs", self.on_a_device().settings.hardware.device.map_or("", Device::label))
    }

    /// The step on show, on that device and after `change`.
    pub(super) fn timed(&self, change: impl FnOnce(&mut Scenario)) -> Result<StepFigures> {
        let mut scenario = self.on_a_device();
        change(&mut scenario);
        Ok(scenario.step(self.saved.step)?.figures)
    }

    /// As in `about 9.8 s on H100 SXM GPUs`.
    pub(super) fn seconds(&self) -> Result<String> {
        Ok(format!("about {} on {}", duration(self.timed(|_| ())?.step_seconds), self.device()))
    }

    pub(super) fn verdict(&self, scenario: &Scenario) -> Result<Option<Verdict>> {
        let Self { saved, evaluator } = self;
        let study =
            finished(evaluator, || evaluator.study(scenario, &saved.questions, Part::Verdict))?;
        Ok(study.value.and_then(|comparison| comparison.verdict))
    }
}
