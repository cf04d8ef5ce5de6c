//! The field of any declared input. All that it shows follows from the declaration.

use flopsheet_core::display::grouped;
use flopsheet_core::input::{ChoiceOption, InputState, ValueKind, read_real};
use flopsheet_core::{Field, read_number};
use yew::prelude::*;

use crate::state::{editing, use_dispatcher};
use crate::widgets::{Checkbox, MenuItem, Select, pointer_terms, text_of};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) input: InputState,
    /// As typed, even if it is refused.
    pub(super) text: String,
    pub(super) is_refused: bool,
    /// The place of the call that it belongs to, if it is a call's.
    #[prop_or_default]
    pub(super) call: Option<usize>,
}

#[component]
pub(super) fn InputField(props: &Props) -> Html {
    let (Props { input, text, call, .. }, dispatcher) = (props, use_dispatcher());
    let onchange = editing(&dispatcher, {
        let (input, call) = (input.clone(), *call);
        move |form, text: String| match call {
            Some(place) => form
                .rl
                .calls
                .get_mut(place)
                .into_iter()
                .for_each(|call| call.type_in(&input.id, &text)),
            None => form.enter(&input, &text),
        }
    });
    let declared = &input.declared;
    match &input.kind.value {
        ValueKind::Switch => html! {
            <Checkbox label={declared.label} hint={declared.help} is_wide={declared.is_wide} checked={text == "true"} onchange={onchange.reform(|on: bool| on.to_string())} />
        },
        ValueKind::Choice(options) if input.kind.is_list => props.subset(options, &onchange),
        ValueKind::Choice(options) => props.menu(options, onchange),
        _ => props.text_field(&onchange),
    }
}

impl Props {
    fn id(&self) -> String {
        self.call.map_or(format!("input-{}", self.input.id), |place| {
            format!("input-{}-{place}", self.input.id)
        })
    }

    fn labelled(&self, hint: &'static str, control: Html) -> Html {
        let declared = &self.input.declared;
        html! {
            <div class={classes!("field", declared.is_wide.then_some("wide"))} title={hint}>
                <label for={self.id()} title={declared.help}>{pointer_terms(declared.label)}</label>
                {control}
            </div>
        }
    }

    fn menu(&self, options: &[ChoiceOption], onchange: Callback<String>) -> Html {
        let Self { input, text, .. } = self;
        // An empty text stands for no option, or for the one that follows from other inputs.
        let text = if text.is_empty() && !input.kind.is_optional { &input.exact } else { text };
        let none = input.kind.is_optional.then(|| MenuItem::new("", input.placeholder.clone()));
        let items: Vec<_> = none
            .into_iter()
            .chain(options.iter().map(|option| MenuItem::new(option.id, option.label)))
            .collect();
        let meaning = options
            .iter()
            .find(|option| option.id == text)
            .map_or(input.declared.help, |option| option.meaning);
        self.labelled(
            meaning,
            html! { <Select id={self.id()} options={items} value={text.clone()} {onchange} /> },
        )
    }

    /// A checkbox for each option.
    fn subset(&self, options: &[ChoiceOption], onchange: &Callback<String>) -> Html {
        let is_chosen = |option: &ChoiceOption| self.text.split(' ').any(|id| id == option.id);
        let checkbox = |option: &ChoiceOption| {
            let toggled = options.iter().filter(|&other| is_chosen(other) != (other == option));
            let toggled = toggled.map(|other| other.id).collect::<Vec<_>>().join(" ");
            html! { <Checkbox label={option.label} hint={option.meaning} checked={is_chosen(option)} onchange={onchange.reform(move |_| toggled.clone())} /> }
        };
        html! { <fieldset class="subset"><legend>{self.input.declared.label}</legend>{for options.iter().map(checkbox)}</fieldset> }
    }

    fn text_field(&self, onchange: &Callback<String>) -> Html {
        let (Self { input, text, .. }, id) = (self, self.id());
        let message = self.call.map_or(input.id.clone(), |place| format!("call-{place}"));
        let control = html! {
            <div class="with-unit">
                <input
                    id={id.clone()}
                    value={text.clone()}
                    placeholder={input.placeholder.clone()}
                    autocomplete="off"
                    spellcheck="false"
                    aria-invalid={self.is_refused.to_string()}
                    aria-describedby={format!("{id}-unit {id}-hint {message}-message")}
                    oninput={onchange.reform(|event: InputEvent| text_of(&event))}
                />
                <span id={format!("{id}-unit")}>{self.understood().unwrap_or(input.declared.unit.into())}</span>
                <span id={format!("{id}-hint")} hidden=true>{input.declared.help}</span>
            </div>
        };
        self.labelled(input.declared.help, control)
    }

    /// `= 131,072`, when a number was typed in some other way than by its digits.
    fn understood(&self) -> Option<String> {
        let Self { input, text, .. } = self;
        let number = match input.kind.value {
            ValueKind::Whole => grouped(
                read_number::<u64>(text, Field::Setting)
                    .ok()
                    .filter(|_| text.contains(char::is_alphabetic))?,
            ),
            _ if input.kind.is_list || text.trim().parse::<f64>().is_ok() => return None,
            _ => read_real(text)
                .filter(|_| input.kind.value == ValueKind::Real || input.id == "rate")?
                .to_string(),
        };
        Some(format!("= {number}"))
    }
}
