//! The root: one state, wired to the worker and to the address bar.

use flopsheet_core::{Choice, View};
use gloo_events::EventListener;
use js_sys::{Function, Promise};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use crate::browser::{self, address, files};
use crate::engine::Engine;
use crate::header::{Header, Notices};
use crate::inputs::Inputs;
use crate::messages::{Request, Response};
use crate::results::{Charts, FormulaDialog, Headline};
use crate::state::{Action, Notice, Phase, State, Store};
use crate::{compare, utilization};

#[derive(PartialEq, Properties)]
pub(crate) struct AppProps {
    pub(crate) spawn_worker: Function,
    pub(crate) fetch_later: Function,
}

#[component]
pub(crate) fn App(props: &AppProps) -> Html {
    let store = use_reducer(State::new);
    let engine = (*use_memo((), |()| connect(&props.spawn_worker, &store))).clone();

    use_effect_with((), {
        let (engine, dispatcher) = (engine.clone(), store.dispatcher());
        move |()| {
            if !open_address(&engine) {
                dispatcher.dispatch(Action::Refresh);
            }
            let listener = EventListener::new(&browser::window(), "hashchange", move |_| {
                open_address(&engine);
            });
            move || drop(listener)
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
    use_effect_with((store.awaits_code(), store.revision), {
        let (fetch, dispatcher) = (props.fetch_later.clone(), store.dispatcher());
        move |&(is_awaited, _)| {
            if let Some(Ok(promise)) = is_awaited.then(|| fetch.call0(&JsValue::NULL)) {
                spawn_local(async move {
                    dispatcher.dispatch(Action::Fetched(
                        JsFuture::from(Promise::from(promise)).await.is_ok(),
                    ))
                });
            }
        }
    });
    use_effect_with(store.export.clone(), {
        let engine = engine.clone();
        move |export| export.iter().for_each(|(what, _)| engine.send(Request::Save(what.clone())))
    });
    // A link that would not open stays in the address bar, for its sender to look at.
    let keeps_address = matches!(store.notice, Some(Notice::CannotOpen(_)));
    use_effect_with((store.link.clone(), keeps_address), |(link, keeps_address)| {
        if let Some(link) = link.as_ref().filter(|_| !keeps_address) {
            address::show(link.fragment.as_deref());
        }
    });

    let state = match store.phase {
        Phase::Ready if store.awaits_code() => "planning",
        Phase::Ready => "ready",
        Phase::Broken => "stale",
        Phase::Evaluating | Phase::Reading(_) => "evaluating",
        Phase::Linking | Phase::Planning(..) => "planning",
    };
    let view = store.form.view;
    let cards = match view {
        View::Overview => html! { <Charts /> },
        _ if store.awaits_code() => Html::default(),
        View::Utilization => utilization::cards(&store),
        _ => html! { <compare::Cards /> },
    };
    html! {
        <ContextProvider<Store> context={store}>
            <Header {engine} />
            <main data-state={state} data-view={view.id()}>
                <div class="lead">
                    <Notices />
                    <Headline />
                </div>
                <Inputs />
                {cards}
            </main>
            <FormulaDialog />
        </ContextProvider<Store>>
    }
}

fn connect(spawn_worker: &Function, store: &Store) -> Engine {
    let dispatcher = store.dispatcher();
    let respond = Callback::from(move |response| match response {
        Response::Saved(name, contents) => files::download(&name, &contents),
        response => dispatcher.dispatch(Action::Worker(response)),
    });
    Engine::new(spawn_worker.clone(), respond)
}

/// Whether the address holds anything to open.
fn open_address(engine: &Engine) -> bool {
    let link = address::fragment().and_then(|fragment| files::blob(&fragment));
    link.map(|link| engine.send(Request::Open(link))).is_some()
}
