//! What lasts from one visit to the next. Where storage is forbidden or full, nothing does.

use web_sys::Storage;

use super::window;

pub(crate) const THEME: &str = "flopsheet-theme";
/// The fragment of the last scenario.
pub(crate) const SCENARIO: &str = "flopsheet-scenario";

pub(crate) fn get(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

pub(crate) fn set(key: &str, value: Option<&str>) {
    if let Some(storage) = storage()
        && value.is_none_or(|value| storage.set_item(key, value).is_err())
    {
        // An older value would come back as if it were the last.
        let _ = storage.remove_item(key);
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
