//! The sender's title and note: text for one who reads, and boxes for one who edits.

use yew::prelude::*;

use crate::form::Form;
use crate::state::{Action, State, editing, use_store};
use crate::widgets::text_of;

#[component]
pub(crate) fn SendersWords() -> Html {
    let store = use_store();
    let Form { title, note, .. } = &*store.form;
    if store.is_reading() {
        return html! {
            if has_words(&store.form) {
                <section class="senders-words" aria-label="From the sender">
                    if !title.is_empty() {
                        <h2 class="title">{title}</h2>
                    }
                    <p>{note}</p>
                </section>
            }
        };
    }
    let typing = |set: fn(&mut Form, String)| {
        editing(&store, set).reform(|event: InputEvent| text_of(&event))
    };
    // So that the boxes stay when they are emptied.
    let (dispatcher, is_open) = (store.dispatcher(), has_boxes(&store));
    html! {
        if is_open {
            <section class="senders-words" aria-label="For the reader" onfocusin={move |_| dispatcher.dispatch(Action::AskForTitle)}>
                <textarea id="title" class="title" aria-label="Title" placeholder="Add a title" rows="1" maxlength="200" value={title.clone()} oninput={typing(|form, text| form.title = text)} />
                <textarea id="note" aria-label="Note" placeholder="Add a note for the reader of the link" rows="1" maxlength="2000" value={note.clone()} oninput={typing(|form, text| form.note = text)} />
            </section>
        }
    }
}

fn has_words(form: &Form) -> bool {
    !form.title.is_empty() || !form.note.is_empty()
}

pub(super) fn has_boxes(state: &State) -> bool {
    let form = &state.form;
    form.lesson.is_none() && (state.wants_title || form.pinned.is_some() || has_words(form))
}
