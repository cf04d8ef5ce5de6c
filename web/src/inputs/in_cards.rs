//! The inputs that a document places in its cards.

use flopsheet_core::Field;
use flopsheet_views::document::Toggle;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::groups;
use super::paste_box::PasteBox;
use crate::browser::files;
use crate::state::{Action, acting, editing, use_store};
use crate::widgets::Checkbox;

const TIMINGS: &str = "ms,lengths\n412.6,8192 3011 907\n95.3,1200 1150 640 88\n…a row for each micro-batch: its time, then its lengths";

#[derive(PartialEq, Properties)]
pub(crate) struct ControlsProps {
    pub(crate) ids: Vec<String>,
}

#[component]
pub(crate) fn Controls(ControlsProps { ids }: &ControlsProps) -> Html {
    let store = use_store();
    let inputs: Vec<_> = ids.iter().filter_map(|id| store.layout.input(id)).collect();
    html! { <div class="controls">{for groups::row(&store, &inputs)}</div> }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SwitchProps {
    pub(crate) toggle: Toggle,
}

#[component]
pub(crate) fn Switch(SwitchProps { toggle }: &SwitchProps) -> Html {
    let (store, Toggle { label, help, input, on, off }) = (use_store(), toggle.clone());
    let checked = store.form.text(&input) == on;
    let onchange =
        editing(&store, move |form, is_on| form.type_in(&input, if is_on { &on } else { &off }));
    html! { <Checkbox {label} hint={help} {checked} {onchange} /> }
}

#[component]
pub(crate) fn TimingsBox() -> Html {
    let store = use_store();
    let ontext = editing(&store, |form, text: String| form.timings = text.into());
    let onfile = {
        let (ontext, refuse) = (ontext.clone(), acting(&store, Action::Refuse));
        move |file: File| {
            let (ontext, refuse) = (ontext.clone(), refuse.clone());
            spawn_local(async move {
                files::text(&file, Field::Timings)
                    .await
                    .map_or_else(|error| refuse.emit(error), |text| ontext.emit(text))
            });
        }
    };
    html! {
        <div class="timings">
            <PasteBox
                field={Field::Timings}
                label="Measured times"
                placeholder={TIMINGS}
                text={store.form.timings.clone()}
                file_button="Open a file of measured times"
                {ontext}
                {onfile}
            />
        </div>
    }
}
