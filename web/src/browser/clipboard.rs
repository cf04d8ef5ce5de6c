//! The clipboard. Safari lets a page write to it only during a click, so a text that is not ready by
//! then is promised at the click, and delivered later.

use std::cell::RefCell;

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Clipboard, ClipboardItem};

use super::{files, window};

const TEXT: &str = "text/plain";

struct Promised {
    deliver: Function,
    withdraw: Function,
    written: JsFuture,
}

thread_local! {
    static PROMISED: RefCell<Option<Promised>> = const { RefCell::new(None) };
}

/// A page that is served over plain HTTP has none.
fn clipboard() -> Option<Clipboard> {
    Some(window().navigator().clipboard()).filter(|clipboard| !clipboard.is_undefined())
}

/// For a click whose text is to follow, through [`copy`].
pub(crate) fn promise() {
    withdraw();
    let mut settle = None;
    let text = Promise::new(&mut |deliver, withdraw| settle = Some((deliver, withdraw)));
    // Waiting for it marks it as handled, so withdrawing it is no error.
    drop(JsFuture::from(text.clone()));
    let promised = settle.and_then(|(deliver, withdraw)| {
        let types = Object::new();
        Reflect::set(&types, &TEXT.into(), &text).ok()?;
        let item =
            ClipboardItem::new_with_record_from_str_to_blob_promise(types.unchecked_ref()).ok()?;
        Some(Promised { deliver, withdraw, written: clipboard()?.write(&Array::of1(&item)).into() })
    });
    PROMISED.set(promised);
}

/// Leaves the clipboard as it was.
pub(crate) fn withdraw() {
    PROMISED.take().iter().for_each(|promised| drop(promised.withdraw.call0(&JsValue::NULL)));
}

/// Whether the browser allowed it.
pub(crate) async fn copy(text: &str) -> bool {
    let written = match PROMISED.take().zip(files::typed_blob(text, TEXT)) {
        Some((promised, blob)) => {
            promised.deliver.call1(&JsValue::NULL, &blob).ok().map(|_| promised.written)
        }
        None => clipboard().map(|clipboard| clipboard.write_text(text).into()),
    };
    match written {
        Some(written) => written.await.is_ok(),
        None => false,
    }
}
