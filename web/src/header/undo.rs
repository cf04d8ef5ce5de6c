//! Undo and redo, by button and by key.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::browser::document;

use crate::state::{Action, acting, field_in_focus, use_store};
use crate::widgets::{Icon, icon};

#[component]
pub(super) fn UndoButtons() -> Html {
    let store = use_store();
    use_effect_with((), {
        let dispatcher = store.dispatcher();
        move |()| {
            let listener = EventListener::new_with_options(
                &document(),
                "keydown",
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    if let Some(action) = event.dyn_ref().and_then(shortcut) {
                        event.prevent_default();
                        dispatcher.dispatch(action);
                    }
                },
            );
            move || drop(listener)
        }
    });
    // Not `disabled`, which would drop the keyboard's focus at either end.
    let button = |name: &'static str, picture, is_possible: bool, action: fn() -> Action| {
        html! {
            <button class="quiet square" aria-label={name} title={name} aria-disabled={(!is_possible).to_string()} onclick={acting(&store, move |_| action())}>
                {icon(picture)}
            </button>
        }
    };
    html! {
        <>
            {button("Undo", Icon::Undo, store.history.can_undo(), || Action::Undo)}
            {button("Redo", Icon::Redo, store.history.can_redo(), || Action::Redo)}
        </>
    }
}

fn shortcut(event: &KeyboardEvent) -> Option<Action> {
    match event.key().as_str() {
        _ if !(event.ctrl_key() || event.meta_key())
            || event.alt_key()
            || field_in_focus().is_some() =>
        {
            None
        }
        "z" | "Z" if !event.shift_key() => Some(Action::Undo),
        "z" | "Z" | "y" => Some(Action::Redo),
        _ => None,
    }
}
