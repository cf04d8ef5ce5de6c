//! Light or dark: the system's choice, until the user makes their own.

use super::{document, window};

const KEY: &str = "flopsheet-theme";

pub(crate) fn restore() {
    if let Some(theme) =
        window().local_storage().ok().flatten().and_then(|storage| storage.get_item(KEY).ok()?)
    {
        apply(&theme);
    }
}

pub(crate) fn toggle() {
    let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    let dark =
        chosen.map_or_else(|| system.is_some_and(|query| query.matches()), |theme| theme == "dark");
    let theme = if dark { "light" } else { "dark" };
    apply(theme);
    if let Ok(Some(storage)) = window().local_storage() {
        // Where storage is forbidden, the choice lasts only for this visit.
        let _ = storage.set_item(KEY, theme);
    }
}

fn apply(theme: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute("data-theme", theme);
    }
}
