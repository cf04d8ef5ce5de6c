//! Keeping the keyboard's place.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::document;

/// Moves it to the element with this id, once the page has been drawn again.
pub(crate) fn move_to(id: &'static str) {
    Timeout::new(0, move || document().get_element_by_id(id).into_iter().for_each(take)).forget();
}

/// To the top of the inputs. A text box would bring up a phone's keyboard.
pub(crate) fn move_to_inputs() {
    let arrive = |inputs: Element| {
        take(inputs.clone());
        inputs.scroll_into_view();
    };
    Timeout::new(0, move || document().get_element_by_id("inputs").into_iter().for_each(arrive))
        .forget();
}

/// A button that removes itself would leave the focus nowhere, so the region that held it takes it.
pub(crate) fn catch_when_lost() -> EventListener {
    // Before the click is handled, while the button is still in its region.
    EventListener::new_with_options(
        &document(),
        "click",
        EventListenerOptions::run_in_capture_phase(),
        |event| {
            let region = event.target().and_then(|target| {
                target.dyn_into::<Element>().ok()?.closest(".lead, .group").ok()?
            });
            // A click that a key made has no count, and only then does the focus matter.
            let is_by_key =
                event.dyn_ref::<web_sys::UiEvent>().is_some_and(|event| event.detail() == 0);
            if let Some(region) = region.filter(|_| is_by_key) {
                let is_lost = || document().active_element() == document().body().map(Into::into);
                Timeout::new(20, move || {
                    if is_lost() && region.set_attribute("tabindex", "-1").is_ok() {
                        take(region);
                    }
                })
                .forget();
            }
        },
    )
}

fn take(element: Element) {
    let _ = element.unchecked_into::<HtmlElement>().focus();
}
