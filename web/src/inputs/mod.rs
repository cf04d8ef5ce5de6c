//! The column of inputs.

mod architecture;
mod costs;
mod dimensions;
mod hardware;
mod lengths;
mod lengths_box;
mod model;
mod model_picker;
mod paste_box;
mod step;
mod training;

pub(crate) use self::costs::{cost_menu, custom_cost_field};
pub(crate) use self::lengths_box::lengths_box;
pub(crate) use self::paste_box::PasteBox;
pub(crate) use self::training::describe as describe_training;
use flopsheet_core::{Field, View};
use yew::prelude::*;

use crate::form::{is_of_rl_step, is_of_run};
use crate::state::{Store, use_store};
use crate::{rl, utilization};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) is_veiled: bool,
}

#[component]
pub(crate) fn Inputs(&Props { is_veiled }: &Props) -> Html {
    let store = use_store();
    let view = store.form.view;
    // A refusal must stay in sight, even in a field that the view does not use.
    let is_elsewhere = |field| {
        !matches!(field, Field::Model | Field::LoraRank | Field::LoraTargets)
            && !is_of_run(field)
            && !is_of_rl_step(field)
    };
    let shows_all = !matches!(view, View::Utilization | View::RlStep)
        || store.errors.iter().any(|error| is_elsewhere(error.field));
    html! {
        <section class="inputs" aria-label="Inputs" inert={is_veiled}>
            <model::ModelInput />
            {match view {
                View::Utilization => utilization::fields(&store),
                View::RlStep => rl::fields(&store),
                _ => Html::default(),
            }}
            if shows_all || (view == View::Utilization && store.form.is_packed()) {
                <lengths::LengthsSection />
                <step::StepFields />
                <step::LimitFields />
            }
            <training::TrainingFields />
            if shows_all || view == View::RlStep {
                <step::SamplingFields />
            }
            if shows_all {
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
