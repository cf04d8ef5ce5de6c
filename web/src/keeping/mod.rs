//! Nothing that was typed is lost. The tab's entry in the history holds its form, for a reload and
//! for Back. A form that was edited is also on the shelf, for the next visit.

mod shelf;

use std::rc::Rc;

use gloo_events::EventListener;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

pub(crate) use self::shelf::Kept;
use crate::browser::{self, address, blobs, files};
use crate::engine::Engine;
use crate::examples;
use crate::form::{Draft, Form, Held};
use crate::messages::Request;
use crate::state::{Action, Dispatcher, Notice, Store, use_deferred};

/// Opens what the address and the browser hold, and keeps both up to date. `may_wait` puts that off.
#[hook]
pub(crate) fn use_keeping(store: &Store, engine: &Engine, may_wait: bool) {
    use_effect_with((), {
        let (engine, dispatcher) = (engine.clone(), store.dispatcher());
        move |()| {
            spawn_local(start(engine.clone(), dispatcher.clone()));
            let other_tabs = shelf::on_edit_elsewhere({
                let dispatcher = dispatcher.clone();
                move |id| dispatcher.dispatch(Action::EditedElsewhere(id))
            });
            let history = EventListener::new(&browser::window(), "popstate", move |_| {
                open_entry(&engine, &dispatcher);
            });
            move || drop((other_tabs, history))
        }
    });
    // A link that would not open stays in the address bar, for its sender to look at.
    let is_shown = store.is_open()
        && !matches!(store.notice, Some(Notice::CannotOpen(_) | Notice::CrashedOpening));
    let link = store.link().filter(|_| store.is_linked());
    let shown = use_deferred(is_shown.then(|| (store.form.clone(), link.cloned())), may_wait);
    use_effect_with(shown, {
        let store = store.clone();
        move |shown| {
            if let Some((form, link)) = shown {
                keep(&store, form, link.as_ref().and_then(|link| link.fragment.as_deref()));
            }
        }
    });
    use_effect_with(store.form.files(), {
        let dispatcher = store.dispatcher();
        move |files| spawn_local(keep_files(files.clone(), dispatcher))
    });
}

async fn start(engine: Engine, dispatcher: Dispatcher) {
    shelf::adopt_first_releases();
    let kept = shelf::all();
    let last = kept.first().map(|kept| kept.draft.clone());
    dispatcher.dispatch(Action::Shelved(kept.into()));
    // A lesson's link puts it aside, and a visit with no link goes on with it.
    let is_needed = entry().is_none();
    if let Some(draft) = last.filter(|_| is_needed) {
        let (form, lost) = with_files(draft).await;
        dispatcher.dispatch(Action::Resume(Rc::new(form), lost));
    }
    if !open_entry(&engine, &dispatcher) {
        dispatcher.dispatch(Action::Begin);
    }
    shelf::sweep_files(entry()).await;
}

fn entry() -> Option<Draft> {
    serde_json::from_str(&address::state()?).ok()
}

/// Whether this entry of the history holds anything: a form, or else an example or a link.
fn open_entry(engine: &Engine, dispatcher: &Dispatcher) -> bool {
    let example = address::parameter(examples::PARAMETER).and_then(|id| examples::form(&id));
    match (entry(), example, address::link().and_then(|link| files::blob(&link))) {
        (Some(draft), ..) => open(draft, dispatcher.clone()),
        (_, Some(form), _) => dispatcher.dispatch(Action::OpenExample(Rc::new(form))),
        (.., Some(link)) => open_link(link, engine, dispatcher),
        _ => return false,
    }
    dispatcher.dispatch(Action::Point(address::parameter(address::CARD)));
    true
}

/// `saved` is a link or a scenario file.
pub(crate) fn open_link(saved: web_sys::Blob, engine: &Engine, dispatcher: &Dispatcher) {
    dispatcher.dispatch(Action::AwaitOpening);
    engine.send(Request::Open(saved));
}

pub(crate) fn open(draft: Draft, dispatcher: Dispatcher) {
    dispatcher.dispatch(Action::AwaitOpening);
    spawn_local(async move {
        let (form, lost) = with_files(draft).await;
        dispatcher.dispatch(Action::Open(Rc::new(form), lost));
    });
}

/// With a notice, if a file of it is no longer there.
async fn with_files(draft: Draft) -> (Form, Option<Notice>) {
    let (mut found, mut lost) = (Vec::new(), None);
    for (name, id) in draft.files() {
        match blobs::get(id).await {
            Some(blob) => found.push(Held { name, id, blob }),
            None => lost = Some(Notice::FileLost(name)),
        }
    }
    let mut form = draft.open(&found);
    // An old entry of the history must not replace later work, nor a form without its file one with it.
    if let Some(id) = form.own().map(Draft::of).and_then(|own| shelf::other_version(&own)) {
        form.part_from(id);
    }
    (form, lost)
}

fn keep(store: &Store, form: &Form, fragment: Option<&str>) {
    let draft = Draft::of(form);
    // Each step of a lesson is a stop for Back.
    let is_new_entry = entry().is_some_and(|entry| entry.lesson != draft.lesson);
    let pointing =
        fragment.zip(store.pointed.as_ref()).map(|(whole, card)| address::pointing(whole, card));
    address::show(
        pointing.as_deref().or(fragment),
        &serde_json::to_string(&draft).unwrap_or_default(),
        is_new_entry,
    );
    if !form.is_in_lessons() && form.kept_as.is_some() {
        let is_kept = shelf::put(draft, store.describe());
        if !is_kept && store.notice.is_none() {
            store.dispatch(Action::Tell(Notice::NotKept));
        }
    }
    if store.shelved_beside != form.kept_as {
        store.dispatch(Action::Shelved(shelf::all().into()));
    }
}

async fn keep_files(files: Vec<Held>, dispatcher: Dispatcher) {
    for Held { id, blob, .. } in files {
        if !blobs::keep(id, &blob).await {
            dispatcher.dispatch(Action::Tell(Notice::NotKept));
        }
    }
}

/// Takes a scenario off the shelf for good.
pub(crate) fn forget(kept: &Kept) -> Action {
    shelf::remove(kept);
    Action::Shelved(shelf::all().into())
}
