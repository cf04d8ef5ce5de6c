//! The address bar and the clipboard.

use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::window;

pub(crate) fn fragment() -> Option<String> {
    let hash = window().location().hash().ok()?;
    hash.strip_prefix('#').filter(|fragment| !fragment.is_empty()).map(String::from)
}

/// This page's address, with `fragment` in place of its own.
pub(crate) fn with(fragment: Option<&str>) -> String {
    let address = window().location().href().unwrap_or_default();
    let page = address.split('#').next().unwrap_or_default();
    fragment.map_or(page.into(), |fragment| format!("{page}#{fragment}"))
}

/// Adds nothing to the history, so that Back leaves the page and does not replay every key.
pub(crate) fn show(fragment: Option<&str>) {
    if let Ok(history) = window().history() {
        // Safari refuses very frequent changes. "Copy link" does not depend on this.
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&with(fragment)));
    }
}

/// Whether the browser allowed it. A page served over plain HTTP has no clipboard.
pub(crate) async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}
