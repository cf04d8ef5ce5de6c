//! What the browser knows of an element, without making it lay the page out.

use js_sys::Array;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, ResizeObserver};
use yew::prelude::*;

/// Changes whenever the element's width does. It is 0 until the browser has measured it.
#[hook]
pub(super) fn use_width(node: NodeRef) -> i32 {
    let width = use_state_eq(|| 0);
    use_effect_with((), {
        let width = width.setter();
        move |()| {
            let element = node.cast::<Element>();
            let measure = Closure::<dyn Fn()>::new(move || {
                width.set(node.cast::<Element>().map_or(0, |one| one.client_width()))
            });
            let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok();
            if let (Some(observer), Some(element)) = (&observer, element) {
                observer.observe(&element);
            }
            move || {
                observer.iter().for_each(ResizeObserver::disconnect);
                drop(measure);
            }
        }
    });
    *width
}

/// Whether any of the element is in the window. It is true until the browser says otherwise.
#[hook]
pub(super) fn use_is_in_sight(node: NodeRef) -> bool {
    let is_in_sight = use_state_eq(|| true);
    use_effect_with((), {
        let is_in_sight = is_in_sight.setter();
        move |()| {
            let note = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
                let newest: IntersectionObserverEntry = entries.at(-1).unchecked_into();
                is_in_sight.set(newest.is_intersecting());
            });
            let observer = IntersectionObserver::new(note.as_ref().unchecked_ref()).ok();
            if let (Some(observer), Some(element)) = (&observer, node.cast::<Element>()) {
                observer.observe(&element);
            }
            move || {
                observer.iter().for_each(IntersectionObserver::disconnect);
                drop(note);
            }
        }
    });
    *is_in_sight
}
