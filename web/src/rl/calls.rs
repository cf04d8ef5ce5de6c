//! The list of calls. Each row has its GPUs and its time, and opens to the rest.

use flopsheet_core::rl::{Algorithm, CallKind, RlStep};
use flopsheet_core::{Choice, Error, Field, ModelPreset};
use yew::prelude::*;

use crate::form::CallForm;
use crate::state::{Store, editing, use_store};
use crate::widgets::rows::options;
use crate::widgets::{Checkbox, Message, Select, labelled_menu, text_of};

const POLICY: &str = "policy";
const PASTED: &str = "pasted";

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
                <Select id="algorithm" name="Algorithm" options={options(Algorithm::ALL)} value={rl.algorithm().map_or("", Choice::id)} otherwise="Your own" onchange={adopt} />
            </div>
            <div class="call note" aria-hidden="true"><span /><span>{"GPUs"}</span><span>{"Measured, s"}</span></div>
            {for rl.calls.iter().enumerate().map(row)}
            <Message field={Field::Calls} />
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
        let is_opened = is_opened
            || refusal.is_some_and(|refusal| {
                !matches!(refusal.field, Field::CallGpus | Field::CallSeconds)
            });
        let remove = editing(store, move |form, ()| {
            form.rl.calls = [&form.rl.calls[..place], &form.rl.calls[place + 1..]].concat()
        })
        .reform({
            let open = open.clone();
            move |_| open.emit(None)
        });
        let named = |what| Some(format!("{}: {what}", call.name));
        html! {
            <div class="call" data-call={place.to_string()}>
                <button class="opener" aria-expanded={is_opened.to_string()} onclick={open.reform(move |_| Some(place).filter(|_| !is_opened))}>
                    {if call.name.trim().is_empty() { "No name" } else { &call.name }}
                </button>
                {self.input(Field::CallGpus, named("GPUs"), &call.gpus, |call| &mut call.gpus)}
                {self.input(Field::CallSeconds, named("measured seconds"), &call.seconds, |call| &mut call.seconds)}
                if is_opened {
                    <div class="fields">
                        {self.details()}
                        if store.form.rl.calls.len() > 1 {
                            <button class="link wide" onclick={remove}>{"Remove this call"}</button>
                        }
                    </div>
                }
                <p class="message" id={format!("call-{place}-message")} role="alert">
                    if let Some(refusal) = refusal {
                        <strong>{&refusal.problem}</strong>{" "}{&refusal.advice}
                    }
                </p>
            </div>
        }
    }

    fn details(&self) -> Html {
        let (call, generates) = (self.call, self.call.kind == CallKind::Generate);
        let kind = self
            .editing(|call, id: String| call.kind = CallKind::from_id(&id).unwrap_or(call.kind));
        let presets = ModelPreset::all()
            .iter()
            .map(|preset| (preset.id.as_str().into(), preset.name.as_str().into()));
        let models =
            [(POLICY.into(), "The policy".into()), (PASTED.into(), "A pasted config".into())]
                .into_iter()
                .chain(presets)
                .collect();
        let preset = call
            .model
            .as_ref()
            .map(|text| ModelPreset::all().iter().find(|preset| preset.text() == *text));
        let model = preset.map_or(POLICY, |preset| preset.map_or(PASTED, |preset| &preset.id));
        let pick = self.editing(|call, id: String| {
            let preset = ModelPreset::all().iter().find(|preset| preset.id == id);
            call.model = (id != POLICY).then(|| preset.map(ModelPreset::text).unwrap_or_default());
        });
        let own_lengths = if generates { "Its own responses" } else { "Its own sequences" };
        html! {
            <>
                {self.labelled(Field::CallName, "Name", "", self.input(Field::CallName, None, &call.name, |call| &mut call.name))}
                {labelled_menu(format!("call-{}-kind", self.place), "Kind", call.kind.meaning(), options(CallKind::ALL), call.kind.id().into(), kind)}
                {labelled_menu(format!("call-{}-model", self.place), "Model", "", models, model.into(), pick)}
                if generates {
                    {self.labelled(Field::GpusPerEngine, "GPUs an engine", "", self.input(Field::GpusPerEngine, None, &call.gpus_per_engine, |call| &mut call.gpus_per_engine))}
                } else {
                    <Checkbox label="Value head" hint="One score a token in place of the LM head, as in a critic or a reward model." checked={call.value_head} onchange={self.editing(|call, on| call.value_head = on)} />
                }
                if let Some(config) = &call.model {
                    {self.labelled(Field::CallModel, "Its config", "wide", self.area(Field::CallModel, "Paste a config.json", config, |call| call.model.get_or_insert_default()))}
                }
                {self.labelled(Field::CallLengths, own_lengths, "wide", self.area(Field::CallLengths, "Empty for the step's lengths", &call.lengths, |call| &mut call.lengths))}
            </>
        }
    }

    fn refusal(&self) -> Option<&Error> {
        self.store.errors.iter().find(|refusal| refusal.call == Some(self.place as u32))
    }

    fn editing<T: 'static>(
        &self,
        edit: impl Fn(&mut CallForm, T) + Clone + 'static,
    ) -> Callback<T> {
        let place = self.place;
        editing(self.store, move |form, value| {
            form.rl
                .calls
                .get_mut(place)
                .into_iter()
                .zip([value])
                .for_each(|(call, value)| edit(call, value))
        })
    }

    fn labelled(
        &self,
        field: Field,
        label: &'static str,
        class: &'static str,
        control: Html,
    ) -> Html {
        html! { <div class={classes!("field", class)}><label for={self.id(field)}>{label}</label>{control}</div> }
    }

    /// `name` is for an input with no label.
    fn input(
        &self,
        field: Field,
        name: Option<String>,
        text: &str,
        place: fn(&mut CallForm) -> &mut String,
    ) -> Html {
        let placeholder = (field == Field::CallSeconds).then_some("estimate");
        self.control("input", field, name, placeholder, text, place)
    }

    fn area(
        &self,
        field: Field,
        placeholder: &'static str,
        text: &str,
        place: fn(&mut CallForm) -> &mut String,
    ) -> Html {
        self.control("textarea", field, None, Some(placeholder), text, place)
    }

    fn control(
        &self,
        tag: &'static str,
        field: Field,
        name: Option<String>,
        placeholder: Option<&'static str>,
        text: &str,
        place: fn(&mut CallForm) -> &mut String,
    ) -> Html {
        html! {
            <@{tag}
                id={self.id(field)}
                value={text.to_owned()}
                {placeholder}
                autocomplete="off"
                spellcheck="false"
                aria-label={name}
                aria-invalid={self.refusal().is_some_and(|refusal| refusal.field == field).to_string()}
                aria-describedby={format!("call-{}-message", self.place)}
                oninput={self.editing(move |call, text| *place(call) = text).reform(|event: InputEvent| text_of(&event))}
            />
        }
    }

    fn id(&self, field: Field) -> String {
        format!("{field:?}-{}", self.place)
    }
}
