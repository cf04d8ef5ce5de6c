//! A lesson's text, for the scenario as it stands.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Hardware, LessonPlace, Saved};

use super::scenario;
use crate::lessons::{self, Live};
use crate::messages::LessonStep;

pub(super) fn step(place: &LessonPlace, saved: &Saved, evaluator: &Evaluator) -> LessonStep {
    // Scenarios are compared, not forms, since a link rewrites the texts.
    let is_edited = lessons::form_at(place).is_some_and(|form| {
        !scenario::read(&form, evaluator)
            .saved
            .is_ok_and(|own| inputs_that_count(&own) == inputs_that_count(saved))
    });
    LessonStep {
        place: place.clone(),
        question: lessons::ask(place, &Live { saved, evaluator }),
        is_edited,
    }
}

/// In a link of format 1 each view holds its own hardware, and the job names no device.
fn inputs_that_count(saved: &Saved) -> Saved {
    let mut bare = Saved::from(saved.scenario.clone());
    (bare.run, bare.rl_step) = (saved.run.clone(), saved.rl_step.clone());
    let job = std::mem::take(&mut bare.scenario.settings.hardware);
    let views = bare
        .run
        .iter_mut()
        .map(|run| &mut run.hardware)
        .chain(bare.rl_step.iter_mut().map(|step| &mut step.hardware));
    views.for_each(|hardware| _ = hardware.own.get_or_insert_with(|| job.clone()));
    let Hardware { peak_tflops, percent_of_peak, .. } = &mut bare.scenario.settings.hardware;
    (*peak_tflops, *percent_of_peak) = (job.peak_tflops, job.percent_of_peak);
    bare
}
