//! The worker's side: evaluate the newest request, and drop the rest.

pub(crate) mod compare;
mod evaluation;
mod exports;
mod job;
mod lesson;
mod overview;
mod reading;
mod review;
mod rl;
mod sharing;
mod utilization;

use std::rc::Rc;

use flopsheet_core::View;

use self::job::Job;
use crate::form::Form;
use crate::messages::{Numbered, Request, Response};

pub(crate) fn handle(Numbered(number, request): Numbered<Request>) {
    let job = Job(number);
    match request {
        Request::Evaluate(form) => job.start(Box::pin(async move { answer(&form, job).await })),
        Request::Open(blob, own) => job.start(Box::pin(async move {
            job.say(Response::Opened(sharing::open(&blob, own).await))
        })),
        Request::Save(what) => job.say(Response::Saved(exports::contents(&what), what)),
    }
}

/// The step on show comes first, then what stands above it, then the link, then the rest of the view.
async fn answer(form: &Form, job: Job) {
    let (evaluated, ready) = evaluation::evaluate(form, job).await;
    let shown = evaluated.step.clone();
    job.say(Response::Evaluated(evaluated));
    let (Some((mut saved, steps)), Some(shown)) = (ready, shown) else { return };
    if !job.is_still_wanted().await {
        return;
    }
    if let Some(place) = &form.lesson {
        lesson::tell(place, &saved, job).await;
    }
    if let Some(pinned) = form.pinned_in_view() {
        review::add_to(&mut saved, pinned, job).await;
    }
    exports::remember(&saved);
    job.say(Response::Linked(Rc::new(sharing::link(&saved))));
    match saved.view {
        View::Overview => overview::finish(saved.scenario, steps, &shown.figures, job).await,
        View::Compare => compare::work_out(&saved, form, job).await,
        _ => job.say(Response::Finished),
    }
}
