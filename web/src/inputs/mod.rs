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
use flopsheet_core::Field;
use yew::prelude::*;

use crate::state::Store;

#[component]
pub(crate) fn Inputs() -> Html {
    html! {
        <section class="inputs" aria-label="Inputs">
            <model::ModelInput />
            <lengths::LengthsSection />
            <step::StepFields />
            <step::LimitFields />
            <training::TrainingFields />
            <step::SamplingFields />
            <hardware::HardwareFields />
        </section>
    }
}

/// A group that is closed until it is wanted. `state` sums it up, unless one of `fields` is refused.
fn fold(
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
