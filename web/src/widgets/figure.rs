//! A figure that opens to its formula.

use std::fmt::Display;

use flopsheet_core::Formula;
use yew::prelude::*;

use crate::state::{Action, Store, acting};

/// `key` names the figure for scripts, which find its `exact` value in `data-value`. Its formula is
/// the one of `formulas` that has that name, less any `input_` before it.
pub(crate) fn figure(
    store: &Store,
    key: &str,
    exact: impl Display,
    shown: String,
    formulas: &[Formula],
) -> Html {
    let formula =
        formulas.iter().find(|formula| formula.figure == key.trim_start_matches("input_")).cloned();
    let explain = acting(store, move |_| Action::Explain(formula.clone()));
    let (number, unit) = shown.split_at(shown.find([' ', '%']).unwrap_or(shown.len()));
    html! {
        <button class="figure" data-figure={key.to_owned()} data-value={exact.to_string()} aria-haspopup="dialog" onclick={explain}>
            {number}<span class="unit">{unit}</span>
        </button>
    }
}
