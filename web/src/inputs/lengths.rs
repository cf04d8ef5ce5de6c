//! The sequence lengths, and how they were read.

use std::rc::Rc;

use flopsheet_charts::HistogramChart;
use flopsheet_core::display::{compact, counted, grouped};
use flopsheet_core::{Field, LengthsPreset};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::paste_box::PasteBox;
use crate::browser::files;
use crate::form::{BOX_BYTES, LengthsInput};
use crate::messages::LengthsView;
use crate::state::{Action, editing, use_store};
use crate::widgets::{ChartView, Select, figure, use_chart};

const PLACEHOLDER: &str = "Paste or drop one length a line, a JSON list,\na length,count histogram, or a description:\nlognormal median=1000 sigma=1 cap=8k";

#[component]
pub(super) fn LengthsSection() -> Html {
    let store = use_store();
    let set = editing(&store, |form, lengths| form.set_lengths(lengths));
    let onfile = {
        let (set, dispatcher) = (set.clone(), store.dispatcher());
        move |file: File| {
            if file.size() > BOX_BYTES as f64 {
                return set.emit(LengthsInput::held(&file.name(), file.into()));
            }
            let (set, dispatcher) = (set.clone(), dispatcher.clone());
            spawn_local(async move {
                match files::text(&file, Field::Lengths).await {
                    Ok(text) => set.emit(LengthsInput::Text(text.into())),
                    Err(error) => dispatcher.dispatch(Action::Refuse(error)),
                }
            });
        }
    };
    let onflood = set.reform(|text: String| LengthsInput::of_text("Pasted lengths", &text));
    let (text, placeholder) = match &store.form.lengths {
        LengthsInput::Text(text) => (AttrValue::from(text.clone()), PLACEHOLDER.to_owned()),
        LengthsInput::Held(held) => {
            let size = format!("{:.1} MB", held.blob.size() / 1e6);
            (
                AttrValue::default(),
                format!(
                    "{} ({size})\nToo large to show here, but all of it is used.\nPaste, type or drop to replace it.",
                    held.name
                ),
            )
        }
    };
    let preset = store.lengths.as_ref().and_then(|lengths| lengths.report.preset.clone());
    let picker = html! {
        <Select
            id="lengths-preset"
            name="Lengths preset"
            options={LengthsPreset::all().iter().map(|one| (one.id, one.name)).collect::<Vec<_>>()}
            value={preset.filter(|_| !store.is_stale(Field::Lengths)).unwrap_or_default()}
            otherwise="Your own"
            onchange={editing(&store, |form, id: String| LengthsPreset::find(&id).into_iter().for_each(|one| form.pick_lengths(one)))}
        />
    };
    html! {
        <div class="group">
            <PasteBox
                field={Field::Lengths}
                label="Sequence lengths"
                file_button="Open a file of lengths"
                ontext={set.reform(|text: String| LengthsInput::Text(text.into()))}
                {placeholder} {text} {picker} {onfile} {onflood}
            />
            if store.form.own_lengths.is_some() {
                <button class="restore" onclick={editing(&store, |form, _| form.own_lengths.take().into_iter().for_each(|own| form.set_lengths(own)))}>
                    {"Bring back the lengths you had"}
                </button>
            }
            if let Some(lengths) = &store.lengths {
                <Reading lengths={lengths.clone()} />
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct ReadingProps {
    lengths: Rc<LengthsView>,
}

#[component]
fn Reading(ReadingProps { lengths }: &ReadingProps) -> Html {
    let (store, report) = (use_store(), &lengths.report);
    let histogram = use_chart(HistogramChart::new(report));
    let tokens =
        figure(&store, "tokens", report.tokens, compact(report.tokens.to_f64()), &lengths.formulas);
    let credit = report.preset.as_deref().and_then(LengthsPreset::find).map(|preset| preset.credit);
    html! {
        <div id="Lengths-reading" class={classes!("reading", store.is_stale(Field::Lengths).then_some("stale"))}>
            <p class="facts">
                <span>{counted(report.sequences, "sequence")}</span>
                <span>{tokens}{" tokens"}</span>
            </p>
            <p class="facts">
                {for [("p50", report.p50), ("p99", report.p99), ("max", report.max)].map(|(name, length)| html! {
                    <span>{name}{" "}{figure(&store, name, length, grouped(length), &lengths.formulas)}</span>
                })}
            </p>
            <ChartView chart={histogram} />
            <p class="note">
                {format!("Read as {}. ", report.read_as)}
                if report.empty_rows > 0 {
                    {format!("Left out: {} of length 0. ", counted(report.empty_rows, "empty row"))}
                }
                {credit}
            </p>
        </div>
    }
}
