//! The root: one state, wired to the worker and to what the browser keeps.

use flopsheet_core::Error;
use js_sys::Function;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{clipboard, files, focus};
use crate::document::OpenDialog;
use crate::engine::Engine;
use crate::header::Header;
use crate::keeping::use_keeping;
use crate::messages::{Export, Exported, Request, Response};
use crate::page::Page;
use crate::reader::use_reader;
use crate::state::{Action, Dispatcher, IsWorking, Notice, State, Store, use_is_slow};
use crate::widgets::Glossary;

#[derive(PartialEq, Properties)]
pub(crate) struct AppProps {
    pub(crate) spawn_worker: Function,
    pub(crate) spawn_reader: Function,
}

#[component]
pub(crate) fn App(props: &AppProps) -> Html {
    let store = use_reducer(|| State::new(js_sys::Date::now()));
    let engine = (*use_memo((), |()| connect(&props.spawn_worker, &store))).clone();

    use_effect_with((), |()| {
        let listener = focus::catch_when_lost();
        move || drop(listener)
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
    use_reader(&store, &props.spawn_reader);
    let is_slow = use_is_slow(store.is_working() || store.dataset_being_read().is_some());
    // Changing the address takes the browser about as long as drawing a chart.
    use_keeping(&store, &engine, store.is_working() && !is_slow);
    html! {
        <ContextProvider<Dispatcher> context={store.dispatcher()}>
            <ContextProvider<IsWorking> context={IsWorking(store.is_working())}>
                <ContextProvider<Store> context={store}>
                    <Header {engine} />
                    <Page {is_slow} />
                    <OpenDialog />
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
            dispatcher.dispatch(Action::Export(None));
            spawn_local(deliver(what, contents, dispatcher.clone()));
        }
        response => dispatcher.dispatch(Action::Worker(response)),
    });
    Engine::new(spawn_worker.clone(), respond)
}

/// To the clipboard where that was asked for and is allowed, and otherwise as a file.
async fn deliver(what: Export, contents: Result<Exported, Error>, dispatcher: Dispatcher) {
    let is_copied = matches!(what, Export::Markdown { to_clipboard: true, .. });
    match contents {
        Err(refusal) => {
            clipboard::withdraw();
            dispatcher.dispatch(Action::Tell(Notice::CannotExport(refusal)));
        }
        Ok(Exported { text, has_link }) if is_copied && clipboard::copy(&text).await => {
            dispatcher.dispatch(Action::Tell(Notice::Copied { has_link }));
        }
        Ok(Exported { text, .. }) => files::download(what.file_name(), &text),
    }
}
