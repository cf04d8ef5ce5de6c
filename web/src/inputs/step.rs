//! How steps are made and dealt.

use flopsheet_core::Field;
use yew::prelude::*;

use super::fold;
use crate::state::use_store;
use crate::widgets::{Message, NumberField, choice_field};

#[component]
pub(super) fn StepFields() -> Html {
    let store = use_store();
    let chosen = &store.form.chosen;
    html! {
        <div class="group">
            <h2>{"Step"}</h2>
            <div class="fields">
                <NumberField field={Field::Capacity} label="Bin capacity" unit="tokens" hint="The most tokens in one micro-batch of one rank." />
                <NumberField field={Field::Batch} label="Sequences a step" placeholder="all" hint="Over all ranks. Leave it empty to make all the lengths one step." />
                <Message field={Field::Capacity} />
                <Message field={Field::Batch} />
                <NumberField field={Field::Ranks} label="Ranks" unit="replicas" hint="Data-parallel replicas, not GPUs: 64 GPUs with tensor parallel 8 are 8 ranks." />
                <NumberField field={Field::GpusPerRank} label="GPUs a rank" unit="TP×CP×PP" hint="Tensor × context × pipeline parallel. It changes the step time and nothing else." />
                <Message field={Field::Ranks} />
                <Message field={Field::GpusPerRank} />
            </div>
            <div class="fields three">
                {choice_field(&store, "Strategy", chosen.strategy, |form, one| form.chosen.strategy = one)}
                {choice_field(&store, "Balance by", chosen.balance_by, |form, one| form.chosen.balance_by = one)}
                {choice_field(&store, "Above capacity", chosen.overlong, |form, one| form.chosen.overlong = one)}
            </div>
            {choice_field(&store, "When ranks wait", chosen.sync, |form, one| form.chosen.sync = one)}
        </div>
    }
}

#[component]
pub(super) fn SamplingFields() -> Html {
    let store = use_store();
    let (settings, _) = store.form.settings();
    let steps = settings.steps.map_or("all steps".into(), |steps| format!("up to {steps} steps"));
    let contents = html! {
        <div class="fields">
            <NumberField field={Field::Steps} label="Steps to plan" placeholder="all" hint="The most steps to plan. Leave it empty for a whole epoch." />
            <NumberField field={Field::Seed} label="Seed" hint="Shuffles a histogram or a distribution. A list keeps its order." />
            <Message field={Field::Steps} />
            <Message field={Field::Seed} />
        </div>
    };
    fold(
        &store,
        "Sampling",
        format!("{steps} · seed {}", settings.seed),
        &[Field::Steps, Field::Seed],
        contents,
    )
}
