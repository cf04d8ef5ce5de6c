//! A figure, which opens to its formula if it has one.

use flopsheet_core::markup::Value;
use yew::prelude::*;

use crate::state::{Action, Dialog, Dispatches, acting};

/// Scripts find it by its key in `data-figure`, and its every digit in `data-value`.
pub(crate) fn figure(store: &impl Dispatches, value: &Value) -> Html {
    let ((digits, unit), exact) =
        (value.digits_and_unit(), value.for_scripts.as_ref().or(value.exact.as_ref()));
    let Some(formula) = value.formula.clone() else {
        return match &value.key {
            Some(key) => {
                html! { <span data-figure={key.clone()} data-value={exact.cloned()}>{value.to_string()}</span> }
            }
            None => value.to_string().into(),
        };
    };
    html! {
        <button
            class={classes!("figure", value.is_approximate.then_some("approximate"))}
            data-figure={value.key.clone()}
            data-value={exact.cloned()}
            aria-haspopup="dialog"
            onclick={acting(store, move |_| Action::ShowDialog(Some(Dialog::Formula((*formula).clone()))))}
        >
            {digits}<span class="unit">{unit}</span>
        </button>
    }
}
