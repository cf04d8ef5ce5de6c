//! The browser's own services.

pub(crate) mod address;
pub(crate) mod blobs;
pub(crate) mod clipboard;
pub(crate) mod files;
pub(crate) mod focus;
pub(crate) mod hub;
pub(crate) mod picture;
pub(crate) mod storage;
pub(crate) mod theme;

use wasm_bindgen::JsCast;
use web_sys::{Document, Element, Window};

pub(crate) fn window() -> Window {
    web_sys::window().expect("only the page asks for it")
}

pub(crate) fn document() -> Document {
    window().document().expect("a window has one")
}

/// Every element under `root` that matches `selector`.
pub(crate) fn select_all(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(nodes) = root.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.item(index)?.dyn_into().ok()).collect()
}

pub(crate) fn matches_media(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|query| query.matches())
}

pub(crate) fn scroll_to_top() {
    window().scroll_to_with_x_and_y(0.0, 0.0);
}
