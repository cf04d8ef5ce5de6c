//! A box to paste text into, or to drop a file on.

use flopsheet_core::Field;
use web_sys::File;
use yew::prelude::*;

use crate::state::use_store;
use crate::widgets::{FileButton, Icon, Message, icon, text_of};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) field: Field,
    pub(super) label: AttrValue,
    pub(super) placeholder: AttrValue,
    pub(super) text: AttrValue,
    /// The presets, beside the label.
    pub(super) picker: Html,
    pub(super) file_button: AttrValue,
    pub(super) ontext: Callback<String>,
    pub(super) onfile: Callback<File>,
    #[prop_or_default]
    pub(super) onpaste: Callback<Event>,
}

#[component]
pub(super) fn PasteBox(props: &Props) -> Html {
    let (store, field, hovered) = (use_store(), props.field, use_state_eq(|| false));
    let id = format!("{field:?}");
    let ondragover = {
        let hovered = hovered.setter();
        move |event: DragEvent| {
            if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
                hovered.set(true);
            }
        }
    };
    let ondrop = {
        let (hovered, onfile) = (hovered.setter(), props.onfile.clone());
        move |event: DragEvent| {
            hovered.set(false);
            if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
                event.prevent_default();
                onfile.emit(file);
            }
        }
    };
    let left = hovered.setter();
    html! {
        <div class={classes!("paste", hovered.then_some("hovered"))} {ondragover} {ondrop} ondragleave={move |_| left.set(false)}>
            <div class="paste-head">
                <h2><label for={id.clone()}>{&props.label}</label></h2>
                {props.picker.clone()}
                <FileButton class="square" name={&props.file_button} onpick={&props.onfile}>{icon(Icon::File)}</FileButton>
            </div>
            <textarea
                id={id.clone()}
                value={&props.text}
                placeholder={&props.placeholder}
                rows="4"
                wrap="off"
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                aria-invalid={store.error(field).is_some().to_string()}
                aria-describedby={format!("{id}-message {id}-reading")}
                oninput={props.ontext.reform(|event: InputEvent| text_of(&event))}
                onpaste={&props.onpaste}
            />
            <Message {field} />
        </div>
    }
}
