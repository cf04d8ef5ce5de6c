//! What the Overview shows.

use std::cell::RefCell;
use std::rc::Rc;

use flopsheet_charts::{AttentionChart, Bins, RanksChart, StepsChart};
use flopsheet_core::{Result, Scenario, StepFigures, Steps, Summary};

use super::job::{Job, for_a_slice};
use crate::messages::{LengthsView, ModelView, Response, StepView, StepsView};

thread_local! {
    static STEPS: RefCell<Option<(Scenario, Rc<StepsView>)>> = const { RefCell::new(None) };
}

pub(super) fn step_view(
    scenario: &Scenario,
    steps: &Steps,
    index: u64,
    model: Rc<ModelView>,
    lengths: Rc<LengthsView>,
) -> Result<StepView> {
    let step = steps.at(index)?;
    Ok(StepView {
        settings: scenario.settings.clone(),
        overlong: steps.overlong().clone(),
        input_flops: scenario.input_flops()?,
        input_formulas: scenario.input_formulas()?,
        extremes: scenario.extremes(index),
        extrapolation: scenario.extrapolation(),
        planned_steps: steps.planned(),
        formulas: step.formulas(),
        attention: Rc::new(AttentionChart::new(scenario, &model.report, &lengths.report)?),
        bins: Rc::new(Bins::new(&step, scenario.settings.capacity, &lengths.report)),
        ranks: Rc::new(RanksChart::new(&step, scenario.settings.capacity)),
        figures: step.figures,
        flops: step.flops,
        model,
        lengths,
    })
}

/// The offer of a better plan, and then the other steps.
pub(super) async fn finish(scenario: Scenario, steps: Steps, shown: &StepFigures, job: Job) {
    job.say(Response::Offered(scenario.offer(shown).map(Rc::new)));
    if let Some(steps) = all_steps(scenario, steps, job).await.transpose() {
        job.say(Response::Summarised(steps));
    }
}

/// None if newer work came in.
async fn all_steps(
    scenario: Scenario,
    mut steps: Steps,
    job: Job,
) -> Result<Option<Rc<StepsView>>> {
    let known = STEPS
        .with_borrow(|known| Some(known.as_ref().filter(|(of, _)| *of == scenario)?.1.clone()));
    if known.is_some() {
        return Ok(known);
    }
    let (mut figures, mut fault) = (Vec::new(), Ok(()));
    loop {
        if !job.is_still_wanted().await {
            return Ok(None);
        }
        job.say(Response::Progress(figures.len() as u64, steps.planned()));
        let mut plan_one = || {
            let Some(step) = steps.next() else { return false };
            fault = step.map(|step| figures.push(step.figures));
            fault.is_ok()
        };
        if !for_a_slice(&mut plan_one) {
            break;
        }
    }
    fault?;
    let summary = Summary::of(&figures, steps.in_epoch());
    let view = Rc::new(StepsView {
        formulas: summary.formulas(),
        summary,
        chart: StepsChart::new(&figures),
    });
    STEPS.set(Some((scenario, view.clone())));
    Ok(Some(view))
}
