//! The sequence lengths, and how they were read.

use std::rc::Rc;

use flopsheet_charts::HistogramChart;
use flopsheet_core::display::{compact, counted, grouped, percent};
use flopsheet_core::{Field, LengthsPreset};
use yew::prelude::*;

use super::lengths_box;
use crate::messages::LengthsView;
use crate::state::{Phase, editing, use_store};
use crate::widgets::{ChartView, Select, figure, use_chart};

const PLACEHOLDER: &str = "Paste or drop a list, a table, buckets, describe()\nor a .npy file; or describe a distribution:\nlognormal median=1000 sigma=1 cap=8k";

const SNIPPET: &str = "\
from collections import Counter

ids = dataset.map(
    lambda rows: tokenizer(rows[\"text\"]),
    batched=True,
)[\"input_ids\"]
print(Counter(map(len, ids)))";

#[component]
pub(super) fn LengthsSection() -> Html {
    let store = use_store();
    let preset = store.lengths.as_ref().and_then(|lengths| lengths.report.preset.clone());
    let picker = html! {
        <Select
            id="lengths-preset"
            name="Lengths preset"
            options={LengthsPreset::all().iter().map(|one| (one.id.into(), one.name.into())).collect::<Vec<_>>()}
            value={preset.filter(|_| !store.is_stale(Field::Lengths)).unwrap_or_default()}
            otherwise="Your own"
            onchange={editing(&store, |form, id: String| LengthsPreset::find(&id).into_iter().for_each(|one| form.pick_lengths(one)))}
        />
    };
    html! {
        <div class="group">
            {lengths_box(&store, Field::Lengths, ["Sequence lengths", "Open a file of lengths", PLACEHOLDER], picker)}
            if let Phase::Reading(share) = store.phase {
                <progress aria-label="Lengths read" value={share.to_string()} />
            }
            if store.form.own_lengths.is_some() {
                <button class="restore" onclick={editing(&store, |form, _| form.own_lengths.take().into_iter().for_each(|own| form.set_lengths(Field::Lengths, own)))}>
                    {"Bring back the lengths you had"}
                </button>
            }
            if let Some(lengths) = &store.lengths {
                <Reading lengths={lengths.clone()} />
            }
            <details class="snippet">
                <summary>{"Get lengths from a datasets dataset"}</summary>
                <pre>{SNIPPET}</pre>
            </details>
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
    let allowed = report
        .tokens_range
        .filter(|[least, most]| least != most)
        .map(|ends| format!(" ({})", ends.map(|end| compact(end.to_f64())).join(" to ")));
    let alternatives: Vec<(AttrValue, AttrValue)> = report
        .alternatives
        .iter()
        .map(|one| (one.id.clone().into(), one.label.clone().into()))
        .collect();
    let credit = report.preset.as_deref().and_then(LengthsPreset::find).map(|preset| preset.credit);
    html! {
        <div id="Lengths-reading" class={classes!("reading", store.is_stale(Field::Lengths).then_some("stale"))}>
            <p class="facts">
                <span>{counted(report.sequences, "sequence")}</span>
                <span>{tokens}{" tokens"}{allowed}</span>
                if let Some(prompts) = report.prompt_tokens {
                    <span>{format!("{} in prompts", percent(prompts.share_of(report.tokens)))}</span>
                }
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
            if let Some((taken, _)) = alternatives.first().cloned() {
                <Select
                    id="lengths-columns"
                    name="Columns used"
                    value={taken}
                    options={alternatives}
                    onchange={editing(&store, |form, id| form.settle(Field::Lengths, id))}
                />
            }
        </div>
    }
}
