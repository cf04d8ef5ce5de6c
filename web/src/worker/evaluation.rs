//! A form, read and planned as far as the step on show.

use std::rc::Rc;

use flopsheet_core::{Saved, Scenario, Steps, View};

use super::job::Job;
use super::{overview, reading, rl, utilization};
use crate::form::Form;
use crate::messages::Evaluated;

/// Without a scenario, there is at least one error.
pub(super) async fn evaluate(form: &Form, job: Job) -> (Evaluated, Option<(Saved, Steps)>) {
    let (settings, mut errors) = form.settings();
    let (questions, list_errors) = form.questions();
    let model = reading::model(form, &settings.training).map_err(|error| errors.push(error)).ok();
    let lengths =
        reading::lengths(&form.lengths, job).await.map_err(|error| errors.push(error)).ok();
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
        errors,
        ..Evaluated::default()
    };
    let (Some(model), Some(lengths), false) = (model, lengths, is_broken) else {
        return (evaluated, None);
    };
    let mut scenario = Scenario::new(model.0, lengths.0, settings);
    scenario.timings = timings.map(|(timings, _)| timings);
    let planned = scenario.steps().and_then(|steps| {
        Ok((overview::step_view(&scenario, &steps, form.step, model.1, lengths.1)?, steps))
    });
    let (view, steps) = match planned {
        Ok(planned) => planned,
        Err(error) => {
            evaluated.errors.insert(0, error);
            return (evaluated, None);
        }
    };
    let mut saved = Saved::new(scenario, &view.figures);
    (saved.view, saved.questions, saved.timeline, saved.lesson) =
        (form.view, questions, form.timeline.clone(), form.lesson.clone());
    (saved.title, saved.note) = (form.title.clone(), form.note.clone());

    let run = if form.has_run { utilization::add_to(&mut saved, form) } else { Ok(None) };
    let rl_step = if form.has_rl_step { rl::add_to(&mut saved, form, job).await } else { Ok(None) };
    let refusals = [
        (View::Utilization, run.map(|run| evaluated.run = run)),
        (View::RlStep, rl_step.map(|step| evaluated.rl_step = step)),
    ];
    for (own_view, error) in
        refusals.into_iter().filter_map(|(view, outcome)| Some((view, outcome.err()?)))
    {
        if own_view == form.view {
            evaluated.errors.insert(0, error);
            return (evaluated, None);
        }
        evaluated.left_out.push(own_view);
    }
    evaluated.step = Some(Rc::new(view));
    (evaluated, Some((saved, steps)))
}
