//! The run: its hardware, its speed, its layout, and what was reported of it.

use flopsheet_core::utilization::{PublishedRun, RateUnit};
use flopsheet_core::{Choice, Convention, Field};
use yew::prelude::*;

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

#[inline(never)]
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
                    {pair(menu(store, Field::RateUnit, "Speed given as", options(RateUnit::ALL), None), number(Field::Rate, "Speed", unit, form.rate_unit().meaning(), None))}
                    {pair(
                        number(Field::SeqLen, "Sequence length", "tokens", "One document a row. Leave it empty to paste the lengths of packed documents.", Some("pasted".into())),
                        number(Field::RealPercent, "Not padding", "% of tokens", "How many of the tokens that are run are real.", None),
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
    let [tp, pp, cp, sequences, times, _] = fields.map(|field| store.form.text(field));
    fold(
        store,
        "Layout",
        format!("TP {tp} · PP {pp} · CP {cp} · batch {sequences} × {times}"),
        &fields,
        contents,
    )
}

fn published(store: &Store) -> Html {
    let runs = PublishedRun::all();
    let is_shown = |run: &&PublishedRun| {
        *run.config == *store.form.model && store.form.measurement().ok() == Some(run.measurement())
    };
    let shown = runs.iter().find(is_shown);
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
