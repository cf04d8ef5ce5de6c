//! The step's prompts and responses, its calls, and its hardware.

use flopsheet_core::{Choice, Field};
use yew::prelude::*;

use super::calls::Calls;
use super::shown;
use crate::inputs::{fold, lengths_box};
use crate::state::Store;
use crate::widgets::accelerator_fields;
use crate::widgets::rows::{number, pair};

const ACCELERATOR: [Field; 3] = [Field::RlDevice, Field::RlPrecision, Field::RlPeak];

pub(crate) fn fields(store: &Store) -> Html {
    let read_as = store.rl_step.as_ref().and_then(|view| view.open()).map(|view| &view.read_as);
    let side = |place: usize, field: Field, words| {
        let note = read_as.filter(|_| store.error(field).is_none()).map(|all| all[place].clone());
        html! { <>{lengths_box(store, field, words, Html::default())}<p class="note" id={format!("{field:?}-reading")}>{note}</p></> }
    };
    let [prompts, samples] = shown(store)
        .map(|step| {
            [step.prompts, step.responses / step.prompts].map(|size| Some(size.to_string()))
        })
        .unwrap_or_default();
    html! {
        <>
            <div class="group rollouts">
                {side(0, Field::Prompts, ["Prompt lengths", "Open a file of prompt lengths", "A list, a distribution, or a table with\nprompt and response columns"])}
                {side(1, Field::Responses, ["Response lengths", "Open a file of response lengths", "Each prompt's responses in turn, or a\ndistribution. Empty if the table has both."])}
                <div class="fields">
                    {pair(
                        number(Field::PromptsPerStep, "Prompts a step", "", "Leave it empty for as many as the lengths suggest.", prompts),
                        number(Field::SamplesPerPrompt, "Samples a prompt", "responses", "They share the prompt's prefill. Leave it empty for as many as the lengths suggest.", samples),
                    )}
                </div>
            </div>
            <Calls />
            {hardware(store)}
        </>
    }
}

fn hardware(store: &Store) -> Html {
    let chosen = store.form.accelerator(ACCELERATOR, None);
    let listed = chosen
        .listed()
        .and_then(|device| device.bandwidth())
        .map(|bandwidth| bandwidth.to_string());
    let bandwidth = number(
        Field::Bandwidth,
        "Memory bandwidth",
        "GB/s",
        "Of one GPU. Leave it empty for the device's.",
        listed,
    );
    let contents = html! {
        <div class="fields">
            {accelerator_fields(store, ACCELERATOR, bandwidth, &[Field::Bandwidth])}
            {pair(
                number(Field::PercentOfRoofline, "Generation reaches", "% of roofline", "For a call with no measured time.", None),
                number(Field::RlPercentOfPeak, "Other calls reach", "% of peak", "For a call with no measured time.", None),
            )}
        </div>
    };
    let state = format!(
        "{} · {}",
        chosen.listed().map_or("another device", |device| device.name),
        chosen.precision.label()
    );
    fold(
        store,
        "Hardware",
        state,
        &[&ACCELERATOR[..], &[Field::Bandwidth, Field::PercentOfRoofline, Field::RlPercentOfPeak]]
            .concat(),
        contents,
    )
}
