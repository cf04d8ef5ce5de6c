//! The root: one state, wired to the worker and to the address bar.

use flopsheet_core::View;
use gloo_events::EventListener;
use js_sys::Function;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{self, address, files, focus, storage};
use crate::document::FormulaDialog;
use crate::engine::Engine;
use crate::form::Form;
use crate::header::Header;
use crate::messages::{Export, Request, Response};
use crate::page::Page;
use crate::state::{
    Action, Dispatcher, IsWorking, Notice, State, Store, use_deferred, use_is_slow,
};
use crate::widgets::Glossary;

#[derive(PartialEq, Properties)]
pub(crate) struct AppProps {
    pub(crate) spawn_worker: Function,
}

#[component]
pub(crate) fn App(props: &AppProps) -> Html {
    let store = use_reducer(State::default);
    let engine = (*use_memo((), |()| connect(&props.spawn_worker, &store))).clone();

    use_effect_with((), {
        let (engine, dispatcher) = (engine.clone(), store.dispatcher());
        move |()| {
            if !open(&engine, address::fragment()) {
                let is_restored = open(&engine, storage::get(storage::SCENARIO));
                dispatcher.dispatch(if is_restored {
                    Action::Tell(Notice::Restored)
                } else {
                    Action::Refresh
                });
            }
            let listener = EventListener::new(&browser::window(), "hashchange", move |_| {
                open(&engine, address::fragment());
            });
            let focus = focus::catch_when_lost();
            move || drop((listener, focus))
        }
    });
    use_effect_with(store.revision, {
        let (engine, form) = (engine.clone(), store.form.clone());
        move |&revision| {
            if revision > 0 {
                engine.send(Request::Evaluate(form));
            }
        }
    });
    // A file waits for the last edit, and is asked for again if one comes first.
    use_effect_with(store.export.clone().filter(|_| store.is_linked()), {
        let engine = engine.clone();
        move |export| export.iter().for_each(|what| engine.send(Request::Save(what.clone())))
    });
    // A link that would not open stays in the address bar, for its sender to look at.
    let keeps_address = matches!(store.notice, Some(Notice::CannotOpen(_)));
    let link = store.link.clone().filter(|_| !keeps_address);
    use_effect_with(link.clone(), {
        let store = store.clone();
        move |link| {
            link.iter().for_each(|link| keep_for_the_next_visit(&store, link.fragment.as_deref()))
        }
    });
    // Changing the address takes the browser about as long as drawing a chart.
    let is_slow = use_is_slow(store.is_working());
    let link = use_deferred(link, store.is_working() && !is_slow);
    use_effect_with(link, |link| {
        link.iter().for_each(|link| address::show(link.fragment.as_deref()))
    });
    html! {
        <ContextProvider<Dispatcher> context={store.dispatcher()}>
            <ContextProvider<IsWorking> context={IsWorking(store.is_working())}>
                <ContextProvider<Store> context={store}>
                    <Header {engine} />
                    <Page {is_slow} />
                    <FormulaDialog />
                    <Glossary />
                </ContextProvider<Store>>
            </ContextProvider<IsWorking>>
        </ContextProvider<Dispatcher>>
    }
}

fn connect(spawn_worker: &Function, store: &Store) -> Engine {
    let dispatcher = store.dispatcher();
    let respond = Callback::from(move |response| match response {
        Response::Saved { what, contents } => {
            let dispatcher = dispatcher.clone();
            dispatcher.dispatch(Action::Export(None));
            spawn_local(async move {
                match (contents, &what) {
                    (Err(refusal), _) => {
                        dispatcher.dispatch(Action::Tell(Notice::CannotExport(refusal)))
                    }
                    (Ok(text), Export::Markdown { to_clipboard: true, .. })
                        if address::copy(&text).await =>
                    {
                        dispatcher.dispatch(Action::Tell(Notice::Copied))
                    }
                    (Ok(text), _) => files::download(what.file_name(), &text),
                }
            });
        }
        response => dispatcher.dispatch(Action::Worker(response)),
    });
    Engine::new(spawn_worker.clone(), respond)
}

/// Whether there is anything to open.
fn open(engine: &Engine, fragment: Option<String>) -> bool {
    let link = fragment.and_then(|fragment| files::blob(&fragment));
    link.map(|saved| engine.send(Request::Open { saved, own: storage::get(storage::SCENARIO) }))
        .is_some()
}

/// A lesson's scenario is not the user's own, and neither is the example until they ask for it.
fn keep_for_the_next_visit(store: &Store, fragment: Option<&str>) {
    let is_example = store.form.has_inputs_of(&Form::default());
    if store.form.lesson.is_none()
        && store.form.view != View::Lessons
        && (!is_example || store.history.can_undo() || store.history.can_redo())
    {
        storage::set(storage::SCENARIO, fragment.filter(|_| !is_example));
    }
}
