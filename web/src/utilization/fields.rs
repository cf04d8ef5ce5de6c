//! The run: its hardware, its speed, its layout, and what was reported of it.

use flopsheet_core::utilization::{Accelerator, Device, Precision, PublishedRun, RateUnit};
use flopsheet_core::{Choice, Convention, Field};
use yew::prelude::*;

use crate::form::Form;
use crate::inputs::fold;
use crate::state::{Store, editing};
use crate::widgets::{Message, NumberField, Select};

type Options = Vec<(AttrValue, AttrValue)>;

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
    let devices = Device::all().iter().map(|device| (device.id.into(), device.name.into()));
    let devices =
        devices.chain([(Accelerator::CUSTOM.into(), "Another, by its peak".into())]);
    let peak = Device::find(form.text(Field::Device))
        .ok()
        .and_then(|device| device.peak(form.precision()));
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
                    {pair(menu(store, Field::Device, "Device", devices.collect()), menu(store, Field::Precision, "Precision", options(Precision::ALL)))}
                    {pair(
                        number(Field::Gpus, "GPUs", "in all", "All the job's GPUs.", None),
                        number(Field::DevicePeak, "Dense peak", "TFLOP/s", "Of one GPU. Leave it empty for the device's.", peak.map(|peak| peak.to_string())),
                    )}
                    {pair(menu(store, Field::RateUnit, "Speed given as", options(RateUnit::ALL)), number(Field::Rate, "Speed", unit, form.rate_unit().meaning(), None))}
                    {pair(
                        number(Field::SeqLen, "Sequence length", "tokens", "One document a row. Leave it empty to paste the lengths of packed documents.", Some("pasted".into())),
                        number(Field::RealPercent, "Not padding", "% of tokens", "How many of the tokens that are run are real.", None),
                    )}
                    {pair(
                        number(Field::Reported, "The dashboard says", "% MFU", "A figure to explain. It may be empty.", None),
                        menu(store, Field::Tool, "Logged by", [vec![("".into(), "Any tool".into())], options(tools)].concat()),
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

/// Two fields in a row, over their messages.
fn pair(left: (Field, Html), right: (Field, Html)) -> Html {
    html! { <>{left.1}{right.1}<Message field={left.0} /><Message field={right.0} /></> }
}

fn number(
    field: Field,
    label: &'static str,
    unit: &'static str,
    hint: &'static str,
    placeholder: Option<String>,
) -> (Field, Html) {
    (
        field,
        html! { <NumberField {field} {label} {unit} {hint} placeholder={placeholder.map(AttrValue::from)} /> },
    )
}

fn menu(store: &Store, field: Field, label: &'static str, options: Options) -> (Field, Html) {
    let onchange = editing(store, move |form: &mut Form, id: String| {
        // A typed peak was that of the device before.
        if field == Field::Device && id != Accelerator::CUSTOM {
            form.type_in(Field::DevicePeak, String::new());
        }
        form.type_in(field, id);
    });
    let (id, value) = (format!("{field:?}"), store.form.text(field).to_owned());
    (
        field,
        html! { <div class="field"><label for={id.clone()}>{label}</label><Select {id} {options} {value} {onchange} /></div> },
    )
}

fn options<'a, C: Choice>(choices: impl IntoIterator<Item = &'a C>) -> Options {
    choices.into_iter().map(|one| (one.id().into(), one.label().into())).collect()
}
