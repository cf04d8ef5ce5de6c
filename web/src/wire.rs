//! Messages as they cross between the page and its worker: an array of the message's bytes, and then
//! its blobs. Both ends are one module, so the bytes need not describe themselves, and that keeps
//! the download small.

use std::cell::RefCell;

use js_sys::{Array, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};

thread_local! {
    /// The array that is being written or read.
    static PARTS: RefCell<Array> = RefCell::new(Array::new());
}

pub(crate) fn encode(message: &impl Serialize) -> Option<JsValue> {
    let bytes = postcard::to_allocvec(message).ok();
    let parts = PARTS.replace(Array::new());
    parts.unshift(&Uint8Array::from(&bytes?[..]));
    Some(parts.into())
}

pub(crate) fn decode<T: DeserializeOwned>(message: JsValue) -> Option<T> {
    let parts: Array = message.dyn_into().ok()?;
    let bytes = Uint8Array::new(&parts.shift()).to_vec();
    PARTS.set(parts);
    postcard::from_bytes(&bytes).ok()
}

/// For `#[serde(with)]`: a blob travels beside the bytes, and is never copied.
pub(crate) mod blob {
    use serde::{Deserializer, Serializer};
    use wasm_bindgen::JsCast;
    use web_sys::Blob;

    pub(crate) fn serialize<S: Serializer>(blob: &Blob, serializer: S) -> Result<S::Ok, S::Error> {
        super::PARTS.with_borrow(|parts| parts.push(blob));
        serializer.serialize_unit()
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(_: D) -> Result<Blob, D::Error> {
        Ok(super::PARTS.with_borrow(|parts| parts.shift().unchecked_into()))
    }
}
