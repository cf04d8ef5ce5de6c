//! The ranks over one step, and the buttons that move to another.

use flopsheet_core::display::grouped;
use yew::prelude::*;

use super::{StepProps, key, panel};
use crate::state::{Phase, editing, use_store};
use crate::widgets::{AnyChart, DataTable, Icon, icon};

#[component]
pub(super) fn RanksCard(StepProps { view }: &StepProps) -> Html {
    let chart = AnyChart(view.ranks.clone());
    let mut inks =
        vec![("ink-accent", "waited for"), ("ink-neutral", "other bins"), ("ink-hatch", "idle")];
    inks.extend((view.figures.fillers > 0).then_some(("ink-filler", "filler")));
    let stepper = (view.planned_steps > 1).then(|| html! { <Stepper view={view.clone()} /> });
    html! {
        <section class="card" data-chart="ranks" aria-label="Ranks over one step">
            {panel("Ranks over one step", &chart, None, stepper.unwrap_or_default())}
            <div class="card-foot">
                {key(&inks)}
                {view.ranks.aggregation().map(|note| html! { <p>{note}</p> })}
                <DataTable charts={vec![chart]} />
            </div>
        </section>
    }
}

#[component]
fn Stepper(StepProps { view }: &StepProps) -> Html {
    let (store, last) = (use_store(), view.planned_steps - 1);
    // Counted from the form, so that quick clicks add up before any of them is answered.
    let back = editing(&store, move |form, _| form.step = form.step.min(last).saturating_sub(1));
    let on = editing(&store, move |form, _| form.step = form.step.saturating_add(1).min(last));
    let worst = store
        .steps
        .as_ref()
        .filter(|_| store.phase == Phase::Ready)
        .map(|steps| steps.summary.worst_step);
    let to_worst = editing(&store, move |form, _| form.step = worst.unwrap_or(form.step));
    let shown = view.figures.index;
    // Not `disabled`, which would drop the keyboard's focus at either end.
    html! {
        <div class="stepper" role="group" aria-label="Step shown">
            <button class="square" aria-label="Previous step" aria-disabled={(shown == 0).to_string()} onclick={back}>{icon(Icon::Previous)}</button>
            <output>{format!("step {} of {}", grouped(shown + 1), grouped(last + 1))}</output>
            <button class="square" aria-label="Next step" aria-disabled={(shown == last).to_string()} onclick={on}>{icon(Icon::Next)}</button>
            <button aria-disabled={worst.is_none_or(|worst| worst == shown).to_string()} onclick={to_worst}>{"Worst step"}</button>
        </div>
    }
}
