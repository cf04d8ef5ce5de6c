//! Texts that last from one visit to the next. Where storage is forbidden or full, none does.

use web_sys::Storage;

use super::window;

pub(crate) const THEME: &str = "flopsheet-theme";

pub(crate) fn get(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// Whether it is kept now.
pub(crate) fn set(key: &str, value: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

pub(crate) fn remove(key: &str) {
    storage().iter().for_each(|storage| drop(storage.remove_item(key)));
}

pub(crate) fn keys() -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    (0..storage.length().unwrap_or(0)).filter_map(|place| storage.key(place).ok()?).collect()
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
