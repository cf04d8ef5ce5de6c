//! The worker's side: evaluate the newest request, and drop the rest.

mod compare;
mod job;
mod overview;
mod reading;
mod sharing;
mod utilization;

use std::rc::Rc;

use flopsheet_core::{Saved, Scenario, Steps, View};

use self::job::Job;
use crate::form::Form;
use crate::messages::{Evaluated, Numbered, Request, Response};

pub(crate) fn handle(Numbered(number, request): Numbered<Request>) {
    let job = Job(number);
    match request {
        Request::Evaluate(form) => job.start(Box::pin(async move { evaluate(&form, job).await })),
        Request::Open(blob) => job
            .start(Box::pin(async move { job.say(Response::Opened(sharing::open(&blob).await)) })),
        Request::Save(what) => sharing::file(&what)
            .into_iter()
            .for_each(|(name, contents)| job.say(Response::Saved(name.into(), contents))),
    }
}

/// The step on show comes first, then the link, then the rest of the view.
async fn evaluate(form: &Form, job: Job) {
    let (evaluated, ready) = shown_step(form, job).await;
    let shown = evaluated.step.clone();
    job.say(Response::Evaluated(evaluated));
    let (Some((saved, steps)), Some(shown)) = (ready, shown) else { return };
    sharing::remember(&saved);
    if !job.is_still_wanted().await {
        return;
    }
    job.say(Response::Linked(Rc::new(sharing::link(&saved))));
    match saved.view {
        View::Compare => compare::work_out(&saved, form, job).await,
        View::Utilization => job.say(Response::Finished),
        _ => overview::finish(saved.scenario, steps, &shown.figures, job).await,
    }
}

async fn shown_step(form: &Form, job: Job) -> (Evaluated, Option<(Saved, Steps)>) {
    let (settings, mut errors) = form.settings();
    let (questions, list_errors) = form.questions();
    let model = reading::model(form, &settings.training).map_err(|error| errors.push(error)).ok();
    let lengths = reading::lengths(form, job).await.map_err(|error| errors.push(error)).ok();
    let timings = reading::timings(form).unwrap_or_else(|error| {
        errors.push(error);
        None
    });
    let is_broken = errors.iter().any(|error| form.needs(error.field));
    errors.extend(list_errors);
    let mut evaluated = Evaluated {
        model: model.as_ref().map(|(_, view)| view.clone()),
        lengths: lengths.as_ref().map(|(_, view)| view.clone()),
        calibration: timings.as_ref().map(|(_, view)| view.clone()),
        step: None,
        run: None,
        errors,
    };
    let (Some(model), Some(lengths), false) = (model, lengths, is_broken) else {
        return (evaluated, None);
    };
    let mut scenario = Scenario::new(model.0, lengths.0, settings);
    scenario.timings = timings.map(|(timings, _)| timings);
    let planned = scenario.steps().and_then(|steps| {
        Ok((overview::step_view(&scenario, &steps, form.step, model.1, lengths.1)?, steps))
    });
    match planned {
        Ok((view, steps)) => {
            let mut saved = Saved::new(scenario, &view.figures);
            (saved.view, saved.questions, saved.timeline) =
                (form.view, questions, form.timeline.clone());
            match form.has_run.then(|| utilization::measure(form, &mut saved)).transpose() {
                Err(error) if form.view == View::Utilization => {
                    evaluated.errors.insert(0, error);
                    return (evaluated, None);
                }
                run => evaluated.run = run.ok().flatten(),
            }
            evaluated.step = Some(Rc::new(view));
            (evaluated, Some((saved, steps)))
        }
        Err(error) => {
            evaluated.errors.insert(0, error);
            (evaluated, None)
        }
    }
}
