//! The list of calls. Each row has its GPUs and its time, and opens to the rest.

use flopsheet_core::input::{Facts, InputState, Inputs};
use flopsheet_core::rl::{Algorithm, CallKind, RlStep};
use flopsheet_core::{Choice, Error, ModelPreset};
use yew::prelude::*;

use super::field::InputField;
use crate::form::CallForm;
use crate::state::{Store, editing, use_store};
use crate::widgets::{MenuItem, Select, message, text_of};

const POLICY: &str = "policy";
const PASTED: &str = "pasted";
/// The inputs that a row shows while it is closed.
const IN_ROW: [&str; 2] = ["call_gpus", "call_seconds"];

#[component]
pub(super) fn Calls() -> Html {
    let (store, opened) = (use_store(), use_state_eq(|| None::<usize>));
    let (rl, count) = (&store.form.rl, store.form.rl.calls.len());
    let adopt = editing(&store, |form, id: String| {
        Algorithm::from_id(&id).into_iter().for_each(|one| form.rl.adopt(one))
    });
    let open = Callback::from({
        let opened = opened.setter();
        move |place| opened.set(place)
    });
    let add = editing(&store, |form, ()| form.rl.add_call()).reform({
        let open = open.clone();
        move |_| open.emit(Some(count))
    });
    let row =
        |(place, call)| Row { store: &store, place, call }.show(*opened == Some(place), &open);
    html! {
        <div class="group">
            <div class="paste-head">
                <h2>{"Calls"}</h2>
                <Select id="algorithm" name="Algorithm" options={Algorithm::ALL.iter().map(|one| MenuItem::new(one.id(), one.label())).collect::<Vec<_>>()} value={rl.algorithm().map_or("", Choice::id)} otherwise="Your own" onchange={adopt} />
            </div>
            <div class="call note" aria-hidden="true"><span /><span>{"GPUs"}</span><span>{"Measured, s"}</span></div>
            {for rl.calls.iter().enumerate().map(row)}
            <>{message("calls", store.error("calls"))}</>
            if count < RlStep::MOST_CALLS {
                <button class="link" onclick={add}>{"Add a call"}</button>
            }
        </div>
    }
}

struct Row<'a> {
    store: &'a Store,
    place: usize,
    call: &'a CallForm,
}

impl Row<'_> {
    fn show(&self, is_opened: bool, open: &Callback<Option<usize>>) -> Html {
        let Self { store, place, call } = *self;
        let refusal = self.refusal();
        // A refused field must be in sight.
        let is_opened =
            is_opened || refusal.is_some_and(|refusal| !IN_ROW.contains(&&refusal.input[..]));
        let remove = editing(store, move |form, ()| {
            form.rl.calls = [&form.rl.calls[..place], &form.rl.calls[place + 1..]].concat()
        })
        .reform({
            let open = open.clone();
            move |_| open.emit(None)
        });
        let (name, (typed, _)) = (call.text("call_name"), call.typed());
        html! {
            <div class="call" data-call={place.to_string()}>
                <button class="opener" aria-expanded={is_opened.to_string()} onclick={open.reform(move |_| Some(place).filter(|_| !is_opened))}>
                    {if name.trim().is_empty() { "No name" } else { name }}
                </button>
                {self.cell("call_gpus", format!("{name}: GPUs"), "")}
                {self.cell("call_seconds", format!("{name}: measured seconds"), "estimate")}
                if is_opened {
                    <div class="fields">
                        {self.fields(typed.states(&Facts::default()))}
                        {self.data(typed.kind)}
                        if store.form.rl.calls.len() > 1 {
                            <button class="link wide" onclick={remove}>{"Remove this call"}</button>
                        }
                    </div>
                }
                <>{message(&format!("call-{place}"), refusal)}</>
            </div>
        }
    }

    fn cell(&self, id: &'static str, name: String, placeholder: &'static str) -> Html {
        let oninput = self.editing(move |call, text: String| call.type_in(id, &text));
        self.control("input", id, Some(name), placeholder, self.call.text(id), &oninput)
    }

    fn fields(&self, inputs: Vec<InputState>) -> Html {
        let field = |input: InputState| {
            let (id, is_refused) = (input.id.clone(), self.is_refused(&input.id));
            html! { <InputField key={&id[..]} text={self.call.text(&id).to_owned()} {input} {is_refused} call={self.place} /> }
        };
        inputs
            .into_iter()
            .filter(|input| input.applies && !IN_ROW.contains(&&input.id[..]))
            .map(field)
            .collect()
    }

    /// Its model and its lengths.
    fn data(&self, kind: CallKind) -> Html {
        let (call, presets) = (self.call, ModelPreset::all());
        let named = presets.iter().map(|preset| MenuItem::new(&preset.id[..], &preset.name[..]));
        let options: Vec<_> =
            [MenuItem::new(POLICY, "The policy"), MenuItem::new(PASTED, "A pasted config")]
                .into_iter()
                .chain(named)
                .collect();
        let preset =
            call.model.as_ref().map(|text| presets.iter().find(|preset| preset.text() == *text));
        let value = preset.map_or(POLICY, |preset| preset.map_or(PASTED, |preset| &preset.id));
        let onchange = self.editing(|call, id: String| {
            let preset = presets.iter().find(|preset| preset.id == id);
            call.model = (id != POLICY).then(|| preset.map(ModelPreset::text).unwrap_or_default());
        });
        let own_lengths =
            if kind == CallKind::Generate { "Its own responses" } else { "Its own sequences" };
        html! {
            <>
                <div class="field">
                    <label for={self.id("preset")}>{"Model"}</label>
                    <Select id={self.id("preset")} {options} {value} {onchange} />
                </div>
                if let Some(config) = &call.model {
                    {self.area("call_model", "Its config", "Paste a config.json", config, |call, text| call.model = Some(text))}
                }
                {self.area("call_lengths", own_lengths, "Empty for the step's lengths", &call.lengths, |call, text| call.lengths = text)}
            </>
        }
    }

    fn area(
        &self,
        id: &str,
        label: &str,
        placeholder: &'static str,
        text: &str,
        set: fn(&mut CallForm, String),
    ) -> Html {
        let area = self.control("textarea", id, None, placeholder, text, &self.editing(set));
        html! { <div class="field wide"><label for={self.id(id)}>{label}</label>{area}</div> }
    }

    /// `name` is for a control with no label.
    fn control(
        &self,
        tag: &'static str,
        id: &str,
        name: Option<String>,
        placeholder: &'static str,
        text: &str,
        oninput: &Callback<String>,
    ) -> Html {
        html! {
            <@{tag}
                id={self.id(id)}
                value={text.to_owned()}
                {placeholder}
                autocomplete="off"
                spellcheck="false"
                aria-label={name}
                aria-invalid={self.is_refused(id).to_string()}
                aria-describedby={format!("call-{}-message", self.place)}
                oninput={oninput.reform(|event: InputEvent| text_of(&event))}
            />
        }
    }

    fn refusal(&self) -> Option<&Error> {
        self.store.errors.iter().find(|refusal| refusal.call == Some(self.place as u32))
    }

    fn is_refused(&self, id: &str) -> bool {
        self.refusal().is_some_and(|refusal| refusal.input == id)
    }

    fn editing(&self, edit: impl Fn(&mut CallForm, String) + Clone + 'static) -> Callback<String> {
        let place = self.place;
        editing(self.store, move |form, text| {
            if let Some(call) = form.rl.calls.get_mut(place) {
                edit(call, text);
            }
        })
    }

    fn id(&self, id: &str) -> String {
        format!("input-{id}-{}", self.place)
    }
}
