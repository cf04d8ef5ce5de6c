//! Fields that the form holds as text, laid out two to a row.

use flopsheet_core::{Choice, Field};
use yew::prelude::*;

use super::fields::labelled_menu;
use super::{Message, NumberField};
use crate::state::{Store, editing};

pub(crate) type Labelled = (Field, Html);
/// Each value and its label.
pub(crate) type Options = Vec<(AttrValue, AttrValue)>;

/// Two fields in a row, over their messages.
pub(crate) fn pair(left: Labelled, right: Labelled) -> Html {
    html! { <>{left.1}{right.1}<Message field={left.0} /><Message field={right.0} /></> }
}

pub(crate) fn number(
    field: Field,
    label: &'static str,
    unit: &'static str,
    hint: &'static str,
    placeholder: Option<String>,
) -> Labelled {
    (
        field,
        html! { <NumberField {field} {label} {unit} {hint} placeholder={placeholder.map(AttrValue::from)} /> },
    )
}

/// `onchange` is for a menu that does more than hold its value.
pub(crate) fn menu(
    store: &Store,
    field: Field,
    label: &'static str,
    options: Options,
    onchange: Option<Callback<String>>,
) -> Labelled {
    let onchange =
        onchange.unwrap_or_else(|| editing(store, move |form, id| form.type_in(field, id)));
    (
        field,
        labelled_menu(
            format!("{field:?}"),
            label,
            "",
            options,
            store.form.text(field).to_owned().into(),
            onchange,
        ),
    )
}

pub(crate) fn options<'a, C: Choice>(choices: impl IntoIterator<Item = &'a C>) -> Options {
    choices.into_iter().map(|one| (one.id().into(), one.label().into())).collect()
}
