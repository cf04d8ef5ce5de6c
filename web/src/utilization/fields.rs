//! The run: its hardware, its speed, its layout, and what was reported of it.

use flopsheet_core::utilization::{PublishedRun, RateUnit};
use flopsheet_core::{Choice, Convention, Field, Model};
use yew::prelude::*;

use crate::form::Form;
use crate::inputs::fold;
use crate::state::{Store, editing};
use crate::widgets::rows::{Options, menu, number, options, pair};
use crate::widgets::{Select, accelerator_fields};

const LAYOUT: [(Field, &str, &str, &str); 5] = [
    (Field::TensorParallel, "Tensor parallel", "ways", "A token counts once, however it is split."),
    (
        Field::PipelineParallel,
        "Pipeline parallel",
        "stages",
        "A token counts once, however it is split.",
    ),
    (
        Field::ContextParallel,
        "Context parallel",
        "ways",
        "A token counts once, however it is split.",
    ),
    (Field::MicroBatch, "Micro-batch", "sequences", "In one pass of one replica."),
    (
        Field::Accumulation,
        "Accumulation",
        "passes",
        "The micro-batches of one replica in one step.",
    ),
];

pub(crate) fn fields(store: &Store) -> Html {
    let form = &store.form;
    let gpus = number(Field::Gpus, "GPUs", "in all", "All the job's GPUs.", None);
    let tools =
        Convention::ALL.iter().filter(|one| one.counts_training() && **one != Convention::EXACT);
    let unit = match form.rate_unit() {
        RateUnit::StepSeconds => "seconds",
        RateUnit::Timers => "ms",
        _ => "tokens/s",
    };
    html! {
        <>
            <div class="group">
                <h2>{"Run"}</h2>
                <div class="fields">
                    {published(store)}
                    {accelerator_fields(store, [Field::Device, Field::Precision, Field::DevicePeak], gpus, &[])}
                    {pair(menu(store, Field::RateUnit, "Speed given as", options(RateUnit::ALL), Some(editing(store, Form::pick_rate_unit))), number(Field::Rate, "Speed", unit, form.rate_unit().meaning(), None))}
                    {pair(
                        number(Field::SeqLen, "Sequence length", "tokens", "One document a row. Leave it empty to paste the lengths of packed documents.", Some("pasted".into())),
                        number(Field::RealPercent, "Real tokens", "%, not padding", "How many of the tokens that are run are not padding.", None),
                    )}
                    {pair(
                        number(Field::Reported, "The dashboard says", "% MFU", "A figure to explain. It may be empty.", None),
                        menu(store, Field::Tool, "Logged by", [vec![("".into(), "Any tool".into())], options(tools)].concat(), None),
                    )}
                </div>
            </div>
            {layout(store)}
        </>
    }
}

fn layout(store: &Store) -> Html {
    let all = LAYOUT.map(|(field, label, unit, hint)| number(field, label, unit, hint, None));
    let [tensor, pipeline, context, micro_batch, passes] = all;
    let assumed = number(
        Field::AssumedPercent,
        "Forecast at",
        "% MFU",
        "An assumed MFU, to find a step time and GPU-hours from.",
        None,
    );
    let fields = [tensor.0, pipeline.0, context.0, micro_batch.0, passes.0, assumed.0];
    let contents = html! { <div class="fields">{pair(tensor, pipeline)}{pair(context, assumed)}{pair(micro_batch, passes)}</div> };
    // A lesson is about these, so it does not fold them away.
    if store.form.lesson.is_some() {
        return html! { <div class="group"><h2>{"Layout"}</h2>{contents}</div> };
    }
    let [tp, pp, cp, sequences, times, _] = fields.map(|field| store.form.text(field));
    fold(
        store,
        "Layout",
        format!("TP {tp} · PP {pp} · CP {cp} · batch {sequences} × {times}"),
        &fields,
        contents,
    )
}

/// The one that the form holds, even by way of a link, which rewrites its config.
pub(crate) fn published_run(store: &Store) -> Option<&'static PublishedRun> {
    let (form, measurement) = (&store.form, store.form.measurement().ok()?);
    PublishedRun::all().iter().find(|run| {
        run.measurement() == measurement
            && Model::read(run.config) == Model::read_as(&*form.model, &form.model_key)
    })
}

fn published(store: &Store) -> Html {
    let runs = PublishedRun::all();
    let shown = published_run(store);
    let onchange = editing(store, move |form, name: String| {
        if let Some(run) = runs.iter().find(|run| run.name == name) {
            form.replace_model(run.config.into());
            form.set_measurement(&run.measurement());
        }
    });
    let options: Options = runs.iter().map(|run| (run.name.into(), run.name.into())).collect();
    html! {
        <div class="field wide">
            <label for="published">{"A published run"}</label>
            <Select id="published" {options} value={shown.map_or("", |run| run.name)} otherwise="None" {onchange} />
            {shown.map(|run| html! { <p class="note">{run.source}{"."}</p> })}
        </div>
    }
}
