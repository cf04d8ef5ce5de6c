//! The turn of one request, which ends when a newer one comes.

use std::cell::Cell;
use std::pin::Pin;

use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use wasm_bindgen::JsCast;
use web_sys::DedicatedWorkerGlobalScope;

use crate::messages::{Numbered, Response};
use crate::wire;

/// How long the worker goes between looks at its messages, in milliseconds.
const SLICE: f64 = 30.0;

thread_local! {
    static NEWEST: Cell<u32> = const { Cell::new(0) };
}

#[derive(Clone, Copy)]
pub(super) struct Turn(pub(super) u32);

impl Turn {
    pub(super) fn start(self, work: Pin<Box<dyn Future<Output = ()>>>) {
        NEWEST.set(self.0);
        self.say(Response::Started);
        wasm_bindgen_futures::spawn_local(async move {
            if self.is_still_wanted().await {
                work.await;
            }
        });
    }

    /// Lets waiting messages in first.
    pub(super) async fn is_still_wanted(self) -> bool {
        TimeoutFuture::new(0).await;
        NEWEST.get() == self.0
    }

    pub(super) fn say(self, response: Response) {
        let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        if wire::encode(&Numbered { number: self.0, message: response })
            .is_none_or(|message| scope.post_message(&message).is_err())
        {
            wasm_bindgen::throw_str("a result could not be sent");
        }
    }
}

/// Repeats `work` for one slice of time. Returns whether it said that there is more.
pub(super) fn for_a_slice(work: &mut dyn FnMut() -> bool) -> bool {
    let start = Date::now();
    while work() {
        if Date::now() - start > SLICE {
            return true;
        }
    }
    false
}
