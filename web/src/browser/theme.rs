//! Light or dark: the system's choice, until the user makes their own.

use super::{document, matches_media, storage};

pub(crate) fn restore() {
    storage::get(storage::THEME).iter().for_each(|theme| apply(theme));
}

pub(crate) fn toggle() {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    let dark = chosen
        .map_or_else(|| matches_media("(prefers-color-scheme: dark)"), |theme| theme == "dark");
    let theme = if dark { "light" } else { "dark" };
    apply(theme);
    storage::set(storage::THEME, theme);
}

fn apply(theme: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute("data-theme", theme);
    }
}
