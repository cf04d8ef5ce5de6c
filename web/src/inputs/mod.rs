//! The column of inputs.

mod architecture;
mod costs;
mod dimensions;
mod hardware;
mod lengths;
mod model;
mod model_picker;
mod paste_box;
mod step;
mod training;

pub(crate) use self::costs::{cost_menu, custom_cost_field};
pub(crate) use self::paste_box::PasteBox;
pub(crate) use self::training::describe as describe_training;
use flopsheet_core::{Field, View};
use yew::prelude::*;

use crate::form::is_of_run;
use crate::state::{Store, use_store};
use crate::utilization;

#[component]
pub(crate) fn Inputs() -> Html {
    let store = use_store();
    let is_run = store.form.view == View::Utilization;
    // A refusal must stay in sight, even in a field that the run does not use.
    let is_refused =
        store.errors.iter().any(|error| error.field != Field::Model && !is_of_run(error.field));
    let has_steps = !is_run || is_refused || store.form.is_packed();
    html! {
        <section class="inputs" aria-label="Inputs">
            <model::ModelInput />
            if is_run && !store.awaits_code() {
                {utilization::fields(&store)}
            }
            if has_steps {
                <lengths::LengthsSection />
                <step::StepFields />
                <step::LimitFields />
            }
            <training::TrainingFields />
            if !is_run || is_refused {
                <step::SamplingFields />
                <hardware::HardwareFields />
            }
        </section>
    }
}

/// A group that is closed until it is wanted. `state` sums it up, unless one of `fields` is refused.
pub(crate) fn fold(
    store: &Store,
    title: &'static str,
    state: String,
    fields: &[Field],
    contents: Html,
) -> Html {
    let refused = fields.iter().any(|&field| store.error(field).is_some());
    html! {
        <details class="group fold">
            <summary>
                <h2>{title}</h2>
                <span class={classes!(refused.then_some("refused"))}>{if refused { "needs a fix".into() } else { state }}</span>
            </summary>
            {contents}
        </details>
    }
}
