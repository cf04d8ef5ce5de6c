//! The model: a config that is pasted, dropped, picked or fetched.

use std::rc::Rc;

use flopsheet_core::{Error, Field, ModelPreset, Result};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::architecture::Architecture;
use super::dimensions::Dimensions;
use super::model_picker::ModelPicker;
use super::paste_box::PasteBox;
use crate::browser::files;
use crate::browser::hub::{self, HubModel};
use crate::state::{Action, Store, editing, use_store};

#[component]
pub(super) fn ModelInput() -> Html {
    let (store, fetching) = (use_store(), use_state(|| None::<HubModel>));
    let onfile = {
        let store = store.clone();
        move |file: File| {
            let (store, before) = (store.clone(), store.form.model.clone());
            spawn_local(async move { arrive(&store, &before, read(&file).await) });
        }
    };
    let requests = use_mut_ref(|| 0u32);
    let onfetch = Callback::from({
        let (store, fetching) = (store.clone(), fetching.setter());
        move |id: HubModel| {
            let (store, fetching, requests) = (store.clone(), fetching.clone(), requests.clone());
            let (before, earlier) =
                (store.form.model.clone(), requests.replace_with(|made| *made + 1));
            fetching.set(Some(id.clone()));
            spawn_local(async move {
                let config = hub::config(&id).await;
                if *requests.borrow() == earlier + 1 {
                    arrive(&store, &before, config);
                    fetching.set(None);
                }
            });
        }
    });
    let onpreset = editing(&store, |form, preset: &ModelPreset| form.replace_model(preset.text()));
    let restore = editing(&store, |form, _| {
        form.own_model.take().into_iter().for_each(|own| form.set_model(own))
    });
    let ontext = editing(&store, |form, text: String| form.set_model(text.into()));
    html! {
        <div class="group">
            <PasteBox
                field={Field::Model}
                label="Model config"
                placeholder="Paste or drop a config.json, a printed config, YAML, a launch script or a training log"
                text={store.form.model.clone()}
                picker={html! { <ModelPicker {onpreset} onfetch={onfetch.clone()} /> }}
                file_button="Open a config file"
                {ontext}
                {onfile}
            />
            if let Some(id) = &*fetching {
                <p class="note" role="status">{format!("Fetching {id} from huggingface.co…")}</p>
            } else if let Some(id) = HubModel::read(&store.form.model) {
                <button onclick={onfetch.reform(move |_| id.clone())}>{"Fetch this model from huggingface.co"}</button>
            }
            if store.form.imported.is_none() {
                <p class="note">{"Or paste a launch script or a log, anywhere."}</p>
            }
            if store.form.own_model.is_some() {
                <button class="restore" onclick={restore}>{"Bring back the config you had"}</button>
            }
            if let Some(model) = &store.readings.model {
                <Architecture model={model.clone()} is_stale={store.is_stale("model")} />
                <Dimensions keys={model.figures.keys.clone()} />
            }
        </div>
    }
}

async fn read(file: &File) -> Result<String> {
    if file.size() > f64::from(8 << 20) {
        let problem = "The file is larger than the limit of 8 MB for a config.";
        return Err(Error::new(Field::Model, problem, "Open the config.json, not the weights."));
    }
    files::text(file, Field::Model).await
}

/// Neither a refusal nor a late answer takes the place of what the user has typed since.
pub(super) fn arrive(store: &Store, asked_over: &Rc<str>, config: Result<String>) {
    let asked_over = asked_over.clone();
    store.dispatch(match config {
        Ok(text) => Action::Edit {
            change: Box::new(move |form| {
                if form.model == asked_over {
                    form.replace_model(text);
                }
            }),
            typing: None,
        },
        Err(error) => Action::Refuse(error),
    });
}
