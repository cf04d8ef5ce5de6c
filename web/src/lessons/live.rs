//! The figures that a lesson's text is made from.

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::utilization::{Measurement, Utilization};
use flopsheet_core::{Part, Result, Saved, Step, Verdict};
use flopsheet_views::finished;

use super::question::needs;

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

    pub(super) fn verdict(&self) -> Result<Option<Verdict>> {
        let Self { saved, evaluator } = self;
        let study = finished(evaluator, || {
            evaluator.study(&saved.scenario, &saved.questions, Part::Verdict)
        })?;
        Ok(study.value.and_then(|comparison| comparison.verdict))
    }
}
