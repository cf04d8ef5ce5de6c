//! How components read the state, and ask for changes to it.

use yew::prelude::*;

use super::history::Typing;
use super::{Action, State};
use crate::browser::document;
use crate::form::Form;

/// A component that holds it is drawn again at every change.
pub(crate) type Store = UseReducerHandle<State>;
/// For a component that only acts, and is drawn again only when its properties change.
pub(crate) type Dispatcher = UseReducerDispatcher<State>;

#[hook]
pub(crate) fn use_store() -> Store {
    use_context().expect("the app provides it")
}

#[hook]
pub(crate) fn use_dispatcher() -> Dispatcher {
    use_context().expect("the app provides it")
}

/// A [`Store`] or a [`Dispatcher`].
pub(crate) trait Dispatches {
    fn to_dispatcher(&self) -> Dispatcher;
}

impl Dispatches for Store {
    fn to_dispatcher(&self) -> Dispatcher {
        self.dispatcher()
    }
}

impl Dispatches for Dispatcher {
    fn to_dispatcher(&self) -> Dispatcher {
        self.clone()
    }
}

/// A callback that edits the form with whatever it is given.
pub(crate) fn editing<T: 'static>(
    store: &impl Dispatches,
    edit: impl Fn(&mut Form, T) + Clone + 'static,
) -> Callback<T> {
    acting(store, move |value| {
        let (edit, typing) = (
            edit.clone(),
            field_in_focus().map(|field| Typing { field, at_ms: js_sys::Date::now() }),
        );
        Action::Edit { change: Box::new(move |form| edit(form, value)), typing }
    })
}

/// A callback that dispatches the action that `action` makes of whatever it is given.
pub(crate) fn acting<T: 'static>(
    store: &impl Dispatches,
    action: impl Fn(T) -> Action + 'static,
) -> Callback<T> {
    let dispatcher = store.to_dispatcher();
    Callback::from(move |value| dispatcher.dispatch(action(value)))
}

/// The id of the text field that has the focus. The browser has its own undo there.
pub(crate) fn field_in_focus() -> Option<String> {
    let field = document()
        .active_element()
        .filter(|active| active.matches("textarea, input:not([type])").unwrap_or(false));
    field.map(|field| field.id())
}
