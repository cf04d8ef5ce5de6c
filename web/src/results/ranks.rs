//! The ranks over one step, and the buttons that move to another.

use std::rc::Rc;

use flopsheet_charts::RanksChart;
use flopsheet_core::StepFigures;
use flopsheet_core::display::grouped;
use yew::prelude::*;

use crate::messages::{Export, StepView};
use crate::state::{Action, Phase, Store, acting, editing, use_store};
use crate::widgets::{AnyChart, DataTable, Icon, icon, key, panel};

pub(super) fn card(store: &Store, view: &StepView) -> Html {
    let summary =
        store.steps.as_ref().filter(|_| store.phase == Phase::Ready).map(|steps| &steps.summary);
    let stepper = html! {
        <Stepper shown={view.figures.index} steps={view.planned_steps} worst={Some(summary.map(|summary| summary.worst_step))} />
    };
    html! {
        <section class="card" data-chart="ranks" aria-label="Ranks over one step">
            {panel(&AnyChart(view.ranks.clone()), None, stepper)}
            {timeline_foot(store, &view.ranks, &view.figures, Export::Plan)}
        </section>
    }
}

pub(crate) fn timeline_foot(
    store: &Store,
    chart: &Rc<RanksChart>,
    figures: &StepFigures,
    plan: Export,
) -> Html {
    if figures.bins == 0 {
        return Html::default();
    }
    let (any, export) =
        (AnyChart(chart.clone()), acting(store, move |_| Action::Export(Some(plan.clone()))));
    html! {
        <div class="card-foot">
            {key(&any)}
            {chart.aggregation().map(|note| html! { <p>{note}</p> })}
            <button class="link export" title="Rank → micro-batch → indices" onclick={export}>{"Export the plan as JSON"}</button>
            <DataTable charts={vec![any]} />
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct StepperProps {
    pub(crate) shown: u64,
    pub(crate) steps: u64,
    /// Whether to offer the worst step, and which that is once it is known.
    #[prop_or_default]
    pub(crate) worst: Option<Option<u64>>,
}

#[component]
pub(crate) fn Stepper(&StepperProps { shown, steps, worst }: &StepperProps) -> Html {
    let (store, last) = (use_store(), steps.saturating_sub(1));
    if last == 0 {
        return Html::default();
    }
    // Counted from the form, so that quick clicks add up before any of them is answered.
    let back = editing(&store, move |form, _| form.step = form.step.min(last).saturating_sub(1));
    let on = editing(&store, move |form, _| form.step = form.step.saturating_add(1).min(last));
    let to_worst = editing(&store, move |form, _| form.step = worst.flatten().unwrap_or(form.step));
    // Not `disabled`, which would drop the keyboard's focus at either end.
    html! {
        <div class="stepper" role="group" aria-label="Step shown">
            <button class="square" aria-label="Previous step" aria-disabled={(shown == 0).to_string()} onclick={back}>{icon(Icon::Previous)}</button>
            <output>{format!("step {} of {}", grouped(shown + 1), grouped(last + 1))}</output>
            <button class="square" aria-label="Next step" aria-disabled={(shown == last).to_string()} onclick={on}>{icon(Icon::Next)}</button>
            if let Some(worst) = worst {
                <button aria-disabled={worst.is_none_or(|worst| worst == shown).to_string()} onclick={to_worst}>{"Worst step"}</button>
            }
        </div>
    }
}
