//! The config's sizes and switches as a form. Each edit rewrites the config in the box, which
//! stays the one place that the model comes from.

use std::rc::Rc;

use flopsheet_core::{ConfigKey, KeyKind, Result, edit_config};
use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use crate::form::Form;
use crate::state::{editing, use_store};
use crate::widgets::{Checkbox, text_of};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) keys: Vec<ConfigKey>,
}

#[component]
pub(super) fn Dimensions(Props { keys }: &Props) -> Html {
    let (store, is_open) = (use_store(), use_state_eq(|| false));
    let drafts = use_mut_ref(Drafts::default);
    drafts.borrow_mut().keep_if_they_made(&store.form.model);
    let config = store.form.model.clone();
    let readable = *use_memo((config, store.form.model_key.clone()), |(config, key)| {
        edit_config(config, key, "", "").is_ok()
    });
    let keys = drafts.borrow_mut().steady(keys);
    if keys.is_empty() {
        return Html::default();
    }

    let row = |key: &ConfigKey| {
        let set = {
            let (name, drafts) = (key.name.clone(), drafts.clone());
            editing(&store, move |form, text: String| {
                if let Ok(config) = drafts.borrow_mut().type_in(form, &name, text) {
                    form.set_model(config.into());
                    form.model_key.clear();
                }
            })
        };
        let read = if key.value == "null" { "" } else { &key.value };
        let value = drafts.borrow().text(&key.name).unwrap_or(read).to_owned();
        // An `if` keeps its place among its siblings. An `Option` would shift the field, which loses the focus.
        let assumed = html! {
            if key.assumed && key.value != "null" {
                <em title="Absent from the config">{"default"}</em>
            }
        };
        let id = format!("key-{}", key.name);
        let names_it = |problem: &str| problem.split([' ', ',', '.']).any(|word| word == key.name);
        let refusal = store.error("model").filter(|refusal| names_it(&refusal.problem));
        match key.kind {
            KeyKind::Switch => html! {
                <li key={id}><Checkbox label={key.name.clone()} checked={value == "true"} onchange={set.reform(|on: bool| on.to_string())} />{assumed}</li>
            },
            KeyKind::Size | KeyKind::OptionalSize => html! {
                <li key={id.clone()}>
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
                    if let Some(refusal) = refusal {
                        <p class="message">{refusal.to_string()}</p>
                    }
                </li>
            },
            _ => {
                html! { <li key={id}><span>{&key.name}</span><em>{"edit in the config"}</em></li> }
            }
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

/// What is being typed, which may not yet be a size that the model can take.
#[derive(Default)]
struct Drafts {
    typed: Vec<(String, String)>,
    /// The config before them, and which model of it. Each edit starts from that again, so that
    /// the 4 of 48 does not cut a list of layers short.
    base: (Rc<str>, String),
    /// The config that they led to. Any other came from elsewhere, and overrules them.
    config: String,
    /// The rows that were last shown.
    shown: Vec<ConfigKey>,
}

impl Drafts {
    /// Returns the config with all that has been typed.
    fn type_in(&mut self, form: &Form, key: &str, text: String) -> Result<String> {
        self.keep_if_they_made(&form.model);
        if self.typed.is_empty() {
            self.base = (form.model.clone(), form.model_key.clone());
        }
        self.typed.retain(|(known, _)| known != key);
        self.typed.push((key.into(), text));
        let (mut config, mut model_key) = (self.base.0.to_string(), &self.base.1[..]);
        for (key, text) in &self.typed {
            (config, model_key) = (edit_config(&config, model_key, key, text)?, "");
        }
        self.config.clone_from(&config);
        Ok(config)
    }

    fn keep_if_they_made(&mut self, config: &str) {
        if self.config != config {
            self.typed.clear();
        }
    }

    /// `keys`, in the order that they had before. A half-typed number can change which keys are read,
    /// and a field that moved or went would lose the focus.
    fn steady(&mut self, keys: &[ConfigKey]) -> Vec<ConfigKey> {
        let before = if self.typed.is_empty() { &[] } else { &self.shown[..] };
        let now = |old: &ConfigKey| keys.iter().find(|key| key.name == old.name);
        let kept = before.iter().filter_map(|old| now(old).or(self.text(&old.name).map(|_| old)));
        let new = keys.iter().filter(|key| before.iter().all(|old| old.name != key.name));
        self.shown = kept.chain(new).cloned().collect();
        self.shown.clone()
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.typed.iter().find(|(known, _)| known == key).map(|(_, text)| text.as_str())
    }
}
