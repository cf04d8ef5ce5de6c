//! Labelled inputs, each with its message beside it.

use flopsheet_core::{Choice, Field};
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::pointer_terms;
use super::rows::{Options, options};
use crate::form::Form;
use crate::state::{Store, editing, use_store};

/// The text of the input, text area or menu that `event` came from.
pub(crate) fn text_of(event: &Event) -> String {
    let value =
        event.target().and_then(|target| js_sys::Reflect::get(&target, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}

#[derive(PartialEq, Properties)]
pub(crate) struct MessageProps {
    pub(crate) field: Field,
}

/// The refusal of a field, if there is one. Its id is the field's, then `-message`.
#[component]
pub(crate) fn Message(&MessageProps { field }: &MessageProps) -> Html {
    let store = use_store();
    html! {
        <p class="message" id={format!("{field:?}-message")} role="alert">
            if let Some(error) = store.error(field) {
                <strong>{&error.problem}</strong>{" "}{&error.advice}
            }
        </p>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct NumberProps {
    pub(crate) field: Field,
    pub(crate) label: AttrValue,
    pub(crate) hint: AttrValue,
    /// Stands after the number, unless what was understood does.
    #[prop_or_default]
    pub(crate) unit: AttrValue,
    #[prop_or_default]
    pub(crate) placeholder: Option<AttrValue>,
}

#[component]
pub(crate) fn NumberField(props: &NumberProps) -> Html {
    let (store, field) = (use_store(), props.field);
    let id = format!("{field:?}");
    let oninput = editing(&store, move |form, text| form.type_in(field, text))
        .reform(|event: InputEvent| text_of(&event));
    html! {
        <div class="field" title={&props.hint}>
            <label for={id.clone()}>{pointer_terms(&props.label)}</label>
            <div class="with-unit">
                <input
                    id={id.clone()}
                    value={store.form.text(field).to_owned()}
                    placeholder={props.placeholder.clone()}
                    autocomplete="off"
                    spellcheck="false"
                    aria-invalid={store.error(field).is_some().to_string()}
                    aria-describedby={format!("{id}-unit {id}-hint {id}-message")}
                    {oninput}
                />
                <span id={format!("{id}-unit")}>{store.form.understood(field).unwrap_or_else(|| props.unit.to_string())}</span>
            </div>
            <span id={format!("{id}-hint")} hidden=true>{&props.hint}</span>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct SelectProps {
    pub(crate) id: AttrValue,
    /// Each value and its label.
    pub(crate) options: Vec<(AttrValue, AttrValue)>,
    pub(crate) value: AttrValue,
    pub(crate) onchange: Callback<String>,
    /// Shown, and not to be chosen, while `value` is none of the options.
    #[prop_or_default]
    pub(crate) otherwise: AttrValue,
    /// Its accessible name, where no label gives it one.
    #[prop_or_default]
    pub(crate) name: Option<AttrValue>,
}

#[component]
pub(crate) fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    let known = props.options.iter().any(|(value, _)| *value == props.value);
    // Once the user has touched a menu, only its property moves it; the `selected` attribute does not.
    use_effect({
        let (node, value) =
            (node.clone(), if known { props.value.clone() } else { AttrValue::default() });
        move || node.cast::<HtmlSelectElement>().iter().for_each(|menu| menu.set_value(&value))
    });
    html! {
        <select ref={node} id={&props.id} aria-label={props.name.clone()} onchange={props.onchange.reform(|event| text_of(&event))}>
            if !known {
                <option value="" disabled=true>{&props.otherwise}</option>
            }
            {for props.options.iter().map(|(value, label)| html! { <option {value}>{label}</option> })}
        </select>
    }
}

/// A menu of all the values of a setting.
pub(crate) fn choice_field<C: Choice>(
    store: &Store,
    label: &'static str,
    value: C,
    set: fn(&mut Form, C),
) -> Html {
    some_choices_field(store, label, C::ALL, value, set)
}

pub(crate) fn some_choices_field<C: Choice>(
    store: &Store,
    label: &'static str,
    offered: &[C],
    value: C,
    set: fn(&mut Form, C),
) -> Html {
    let onchange =
        editing(store, move |form, id: String| set(form, C::from_id(&id).unwrap_or(value)));
    labelled_menu(
        label.to_lowercase().replace(' ', "-"),
        label,
        value.meaning(),
        options(offered),
        value.id().into(),
        onchange,
    )
}

/// Apart from [`choice_field`], so that the download holds one copy and not one for each setting.
pub(crate) fn labelled_menu(
    id: String,
    label: &'static str,
    meaning: &'static str,
    options: Options,
    value: AttrValue,
    onchange: Callback<String>,
) -> Html {
    html! {
        <div class="field" title={Some(meaning).filter(|meaning| !meaning.is_empty())}>
            <label for={id.clone()}>{pointer_terms(label)}</label>
            <Select {id} {options} {value} {onchange} />
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct CheckboxProps {
    pub(crate) label: AttrValue,
    pub(crate) checked: bool,
    pub(crate) onchange: Callback<bool>,
    #[prop_or_default]
    pub(crate) hint: Option<AttrValue>,
}

#[component]
pub(crate) fn Checkbox(props: &CheckboxProps) -> Html {
    let checked = |event: Event| {
        event.target().is_some_and(|target| target.unchecked_into::<HtmlInputElement>().checked())
    };
    html! {
        <label class="checkbox" title={props.hint.clone()}>
            <input type="checkbox" checked={props.checked} onchange={props.onchange.reform(checked)} />
            {&props.label}
        </label>
    }
}
