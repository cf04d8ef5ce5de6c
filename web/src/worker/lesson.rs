//! A lesson's text, for the scenario as it stands.

use std::rc::Rc;

use flopsheet_core::{LessonPlace, Saved};

use super::evaluation::evaluate;
use super::job::Job;
use crate::lessons;
use crate::messages::{Response, Told};
use crate::wire::Sealed;

pub(super) async fn tell(place: &LessonPlace, saved: &Saved, job: Job) {
    // Scenarios are compared, not forms, since a link rewrites the texts.
    let is_edited = match lessons::form_at(place) {
        Some(form) => evaluate(&form, job).await.1.is_none_or(|(own, _)| {
            (&own.scenario, &own.run, &own.rl_step) != (&saved.scenario, &saved.run, &saved.rl_step)
        }),
        None => false,
    };
    let told = Told { place: place.clone(), telling: lessons::tell(place, saved), is_edited };
    job.say(Response::Told(Rc::new(Sealed::new(&told))));
}
