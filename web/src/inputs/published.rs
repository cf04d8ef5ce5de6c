//! The menu of runs from papers.

use flopsheet_core::Model;
use flopsheet_core::utilization::PublishedRun;
use yew::prelude::*;

use crate::state::{Store, editing};
use crate::widgets::{MenuItem, Select};

pub(super) fn picker(store: &Store) -> Html {
    let (runs, form) = (PublishedRun::all(), &store.form);
    // By value, since a link rewrites the config.
    let is_its_model = |run: &&PublishedRun| {
        Model::read_as(&*form.model, &form.model_key)
            .is_ok_and(|model| PublishedRun::of(&model) == Some(run))
    };
    let shown =
        runs.iter().filter(|run| store.layout.run == Some(run.measurement())).find(is_its_model);
    let onchange = editing(store, move |form, name: String| {
        if let Some(run) = runs.iter().find(|run| run.name == name) {
            form.show_run(run);
        }
    });
    let options: Vec<_> = runs.iter().map(|run| MenuItem::new(run.name, run.name)).collect();
    html! {
        <div class="field">
            <label for="published">{"A published run"}</label>
            <Select id="published" {options} value={shown.map_or("", |run| run.name)} otherwise="None" {onchange} />
            if let Some(run) = shown {
                <p class="note">{run.source}{"."}</p>
            }
        </div>
    }
}
