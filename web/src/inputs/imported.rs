//! What the last import took, ignored and lacks.

use std::rc::Rc;

use flopsheet_views::import::account;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{importing, model};
use crate::browser::hub::{self, HubModel};
use crate::document::Renderer;
use crate::state::{editing, use_store};

/// It is always on the page, since it also listens for imports.
#[component]
pub(crate) fn Imported() -> Html {
    let store = use_store();
    use_effect_with(store.dispatcher(), |dispatcher| {
        let listeners = importing::listen(dispatcher);
        move || drop(listeners)
    });
    let imported = store.form.imported.as_ref();
    let seen = imported.map(|imported| (Rc::as_ptr(&imported.job), store.form.own_inputs()));
    let account = use_memo(seen, |_| Some(account(&imported?.job, seen?.1, &imported?.names())));
    let (Some(imported), Some((_, own)), Some(account)) = (imported, seen, &*account) else {
        return Html::default();
    };

    let fetch = |id: HubModel| {
        let (store, label) = (store.clone(), "Fetch the model from huggingface.co");
        let onclick = move |_| {
            let (store, id, before) = (store.clone(), id.clone(), store.form.model.clone());
            spawn_local(async move { model::arrive(&store, &before, hub::config(&id).await) });
        };
        html! { <button {onclick}>{label}</button> }
    };
    let hub_model = imported
        .job
        .model_name()
        .and_then(HubModel::read)
        .filter(|_| !own.model && imported.job.config().is_none());
    let (renderer, before) = (Renderer(store.dispatcher()), imported.before.clone());
    let undo = editing(&store, move |form, _| {
        let kept_as = form.kept_as;
        *form = (*before).clone();
        form.kept_as = kept_as;
    });
    html! {
        <section class="imported" aria-label="Imported job">
            <div class="imported-head">
                <p role="status">{&account.finding}</p>
                {hub_model.map(fetch)}
                <button onclick={undo}>{"Take it back"}</button>
                <button class="quiet" onclick={editing(&store, |form, _| form.imported = None)}>{"Dismiss"}</button>
            </div>
            <>{renderer.blocks(&account.warnings)}</>
            <details>
                <summary>{"What was taken from which line"}</summary>
                {renderer.blocks(&account.details)}
            </details>
        </section>
    }
}
