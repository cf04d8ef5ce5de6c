//! Catching a launch script, a config or a log, wherever on the page it is pasted or dropped.

use flopsheet_core::{Field, Result};
use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, ClipboardEvent, Element, File};
use yew::prelude::*;

use super::dropping;
use crate::browser::{document, files};
use crate::form::{Given, Offer};
use crate::state::{Action, Dispatcher, Notice};

/// Less than this is typed, or is one value for one field.
const LEAST_BYTES: usize = 24;
/// So much of each end of a large input shows whether it is a job. Reading it all would freeze the page.
const GLANCE_BYTES: usize = 48 << 10;

/// They listen before any field does.
pub(super) fn listen(dispatcher: &Dispatcher) -> [EventListener; 3] {
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    [("paste", pasted as fn(&Event, &Dispatcher)), ("beforeinput", pasted), ("drop", dropped)].map(
        |(kind, hear)| {
            let dispatcher = dispatcher.clone();
            EventListener::new_with_options(&document(), kind, options, move |event| {
                hear(event, &dispatcher)
            })
        },
    )
}

fn pasted(event: &Event, dispatcher: &Dispatcher) {
    let text = match event.dyn_ref::<ClipboardEvent>() {
        Some(paste) => paste.clipboard_data().and_then(|data| data.get_data("text/plain").ok()),
        None => event
            .dyn_ref::<InputEvent>()
            .filter(|input| input.input_type() == "insertText")
            .and_then(InputEvent::data),
    };
    let is_in = |selector| {
        event.target().and_then(|target| target.dyn_into::<Element>().ok()?.matches(selector).ok())
            == Some(true)
    };
    // A note to a reviewer may well quote a script.
    let Some(text) = text.filter(|text| text.len() >= LEAST_BYTES && !is_in("#title, #note"))
    else {
        return;
    };
    let file = Given { name: String::new(), bytes: text.as_bytes().into() };
    let offer = match is_in("textarea, input") {
        true if text.len() > 2 * GLANCE_BYTES
            && !is_a_job(
                &text.as_bytes()[..GLANCE_BYTES],
                &text.as_bytes()[text.len() - GLANCE_BYTES..],
            ) =>
        {
            None
        }
        true => Offer::among_others(file),
        false => Some(Offer::read(vec![file])),
    };
    if let Some(offer) = offer {
        event.prevent_default();
        event.stop_propagation();
        take(offer, dispatcher);
    }
}

/// One file on a box is left to that box, which asks [`or_else`].
fn dropped(event: &Event, dispatcher: &Dispatcher) {
    let event: &DragEvent = event.unchecked_ref();
    let Some(list) = event.data_transfer().and_then(|data| data.files()) else { return };
    if list.length() > 1 || list.length() == 1 && dropping::target(event).is_none() {
        event.prevent_default();
        event.stop_propagation();
        open((0..list.length()).filter_map(|place| list.get(place)).collect(), dispatcher.clone());
    }
}

pub(super) fn open(all: Vec<File>, dispatcher: Dispatcher) {
    spawn_local(async move {
        let mut given = Vec::new();
        for file in all {
            given.push(contents(&file).await);
        }
        take(given.into_iter().collect::<Result<_>>().and_then(Offer::read), &dispatcher);
    });
}

/// Imports `file` if it is a job, and otherwise hands it to `onfile`.
pub(super) fn or_else(file: File, onfile: Callback<File>, dispatcher: Dispatcher) {
    spawn_local(async move {
        let (size, glance) = (file.size(), GLANCE_BYTES as f64);
        let part = async |from: f64, to: f64| {
            let blob = Blob::slice_with_f64_and_f64(&file, from, to).ok()?;
            files::bytes(&blob, Field::Input).await.ok()
        };
        let ends =
            part(0.0, glance).await.zip(part(glance.max(size - glance), size.max(glance)).await);
        match ends.is_some_and(|(start, end)| is_a_job(&start, &end)) {
            true => open(vec![file], dispatcher),
            false => onfile.emit(file),
        }
    });
}

fn is_a_job(start: &[u8], end: &[u8]) -> bool {
    Offer::among_others(Given { name: String::new(), bytes: [start, end].concat().into() })
        .is_some()
}

async fn contents(file: &File) -> Result<Given> {
    Ok(Given { name: file.name(), bytes: files::bytes(file, Field::Input).await?.into() })
}

fn take(offer: Result<Offer>, dispatcher: &Dispatcher) {
    dispatcher.dispatch(match offer {
        Ok(offer) => {
            Action::Edit { change: Box::new(move |form| form.import(offer)), typing: None }
        }
        Err(refusal) => Action::Tell(Notice::CannotImport(refusal)),
    });
}
