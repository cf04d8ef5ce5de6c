//! The config's sizes and switches as a form. Each edit rewrites the config in the box, which
//! stays the one place that the model comes from.

use flopsheet_core::{ConfigKey, KeyKind, edit_config};
use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use crate::state::{editing, use_store};
use crate::widgets::{Checkbox, text_of};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) keys: Vec<ConfigKey>,
}

#[component]
pub(super) fn Dimensions(Props { keys }: &Props) -> Html {
    let (store, is_open) = (use_store(), use_state_eq(|| false));
    // What is being typed, which may not yet be a size that the model can take.
    let drafts = use_mut_ref(Drafts::default);
    drafts.borrow_mut().keep_if_they_made(&store.form.model);
    let config = store.form.model.clone();
    let readable = *use_memo((config, store.form.model_key.clone()), |(config, key)| {
        edit_config(config, key, "", "").is_ok()
    });
    if keys.is_empty() {
        return Html::default();
    }

    let row = |key: &ConfigKey| {
        let set = {
            let (name, drafts) = (key.name.clone(), drafts.clone());
            editing(&store, move |form, text: String| {
                if let Ok(config) = edit_config(&form.model, &form.model_key, &name, &text) {
                    (form.model, form.model_key) = (config.into(), String::new());
                    drafts.borrow_mut().note(&name, text, &form.model);
                }
            })
        };
        let read = if key.value == "null" { "" } else { &key.value };
        let value = drafts.borrow().text(&key.name).unwrap_or(read).to_owned();
        let assumed = (key.assumed && key.value != "null")
            .then(|| html! { <em title="Absent from the config">{"default"}</em> });
        let id = format!("key-{}", key.name);
        let names_it = |problem: &str| problem.split([' ', ',', '.']).any(|word| word == key.name);
        let refusal = store.error("model").filter(|refusal| names_it(&refusal.problem));
        match key.kind {
            KeyKind::Switch => html! {
                <li><Checkbox label={key.name.clone()} checked={value == "true"} onchange={set.reform(|on: bool| on.to_string())} />{assumed}</li>
            },
            KeyKind::Size | KeyKind::OptionalSize => html! {
                <li>
                    <label for={id.clone()}>{&key.name}</label>
                    {assumed}
                    <input
                        {id}
                        {value}
                        placeholder="unset"
                        autocomplete="off"
                        aria-invalid={refusal.is_some().to_string()}
                        oninput={set.reform(|event: InputEvent| text_of(&event))}
                    />
                    {refusal.map(|refusal| html! { <p class="message">{refusal.to_string()}</p> })}
                </li>
            },
            _ => html! { <li><span>{&key.name}</span><em>{"edit in the config"}</em></li> },
        }
    };
    let rows = is_open.then(
        || html! { <fieldset disabled={!readable}><ul>{for keys.iter().map(row)}</ul></fieldset> },
    );
    let ontoggle =
        move |event: Event| is_open.set(event.target_unchecked_into::<HtmlDetailsElement>().open());
    html! {
        <details class="dimensions" {ontoggle}>
            <summary>{"Edit dimensions"}</summary>
            {rows}
        </details>
    }
}

#[derive(Default)]
struct Drafts {
    typed: Vec<(String, String)>,
    /// The config that they led to. Any other came from elsewhere, and overrules them.
    config: String,
}

impl Drafts {
    fn note(&mut self, key: &str, text: String, config: &str) {
        self.typed.retain(|(known, _)| known != key);
        self.typed.push((key.into(), text));
        self.config = config.into();
    }

    fn keep_if_they_made(&mut self, config: &str) {
        if self.config != config {
            self.typed.clear();
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.typed.iter().find(|(known, _)| known == key).map(|(_, text)| text.as_str())
    }
}
