//! The address bar, and the history behind it.

use wasm_bindgen::JsValue;

use super::window;

/// Some chat tools escape the `#`, which leaves the link's data in the query.
const ESCAPED: &str = "%23v";

/// After a link's data, `&card=ID` points at one card. Every release ignores what follows the data.
pub(crate) const CARD: &str = "card";

pub(crate) fn pointing(fragment: &str, card: &str) -> String {
    format!("{fragment}&{CARD}={card}")
}

fn href() -> String {
    window().location().href().unwrap_or_default()
}

/// The whole address, if it may hold a scenario.
pub(crate) fn link() -> Option<String> {
    Some(href()).filter(|address| address.trim_end_matches('#') != with(None))
}

/// The id after `name=` in the fragment.
pub(crate) fn parameter(name: &str) -> Option<String> {
    let address = href();
    let value = address
        .split_once('#')?
        .1
        .split('&')
        .find_map(|part| part.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.chars().take_while(|&one| one.is_ascii_alphanumeric() || one == '-').collect())
}

/// This page's address, with `fragment` in place of its own.
pub(crate) fn with(fragment: Option<&str>) -> String {
    let address = href();
    let page = address.split('#').next().unwrap_or_default();
    let page =
        if page.contains(ESCAPED) { page.split('?').next().unwrap_or_default() } else { page };
    fragment.map_or(page.into(), |fragment| format!("{page}#{fragment}"))
}

pub(crate) fn open_again() {
    let _ = window().location().reload();
}

/// What was stored with this entry of the history. It outlasts a reload.
pub(crate) fn state() -> Option<String> {
    window().history().ok()?.state().ok()?.as_string()
}

/// Only a new entry is a stop for Back, so that Back does not replay every key.
pub(crate) fn show(fragment: Option<&str>, state: &str, is_new_entry: bool) {
    let Ok(history) = window().history() else { return };
    let address = with(fragment);
    let write = |state: &JsValue| match is_new_entry {
        true => history.push_state_with_url(state, "", Some(&address)),
        false => history.replace_state_with_url(state, "", Some(&address)),
    };
    // Browsers limit a state's size, and Safari refuses very frequent changes. "Copy link" depends on neither.
    let _ = write(&state.into()).or_else(|_| write(&JsValue::NULL));
}
