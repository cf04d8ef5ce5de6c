//! The mistakes that fit a reported figure, the run under each convention, and the rest of the peak.

use flopsheet_core::display::ratio;
use flopsheet_core::utilization::{ByConvention, Explanation, Utilization};
use flopsheet_core::{Choice, Convention, order};
use yew::prelude::*;

use super::{percent, shown};
use crate::messages::RunView;
use crate::state::Store;
use crate::widgets::bar;

#[inline(never)]
pub(crate) fn cards(store: &Store) -> Html {
    let Some(RunView { measurement, figures }) = shown(store) else { return Html::default() };
    html! {
        <div class="charts">
            {explanations(figures)}
            {conventions(figures)}
            {gap(figures, figures.forecast.describe(measurement.assumed_percent))}
            <p class="small-print">
                {"Only matrix products count, at the dense peak. Each tool is reproduced as one version of its code has it, \
                  mistakes included. Click any underlined figure for its formula."}
            </p>
        </div>
    }
}

fn card(id: &'static str, topic: &'static str, finding: String, body: Html) -> Html {
    html! {
        <section class="card study" data-chart={id} aria-label={topic}>
            <div class="panel-head"><div><p class="topic">{topic}</p><h3 class="findings">{finding}</h3></div></div>
            <div class="findings">{body}</div>
        </section>
    }
}

fn explanations(figures: &Utilization) -> Html {
    let item = |one: &Explanation| {
        let others: Vec<&str> =
            one.also_names.iter().filter_map(|name| name.rsplit(": ").next()).collect();
        let others =
            (!others.is_empty()).then(|| format!("With the same effect: {}.", others.join("; ")));
        html! {
            <li data-id={one.causes.join("+")} class={one.solved.then_some("solved")}>
                <span class="factor">{ratio(one.factor)}<span class="note">{"gives "}{percent(one.mfu_percent)}</span></span>
                <div>
                    <strong>{one.names.join(" + ")}</strong>
                    <p class="note">{one.checks.join(" ")}{" "}{others}</p>
                </div>
            </li>
        }
    };
    let those = |solved| figures.explanations.iter().filter(move |one| one.solved == solved);
    let body = html! {
        <>
            <ul class="causes">{for those(false).map(item)}</ul>
            if those(true).next().is_some() {
                <p class="note">{"These were sized to fit, so they fit almost any figure:"}</p>
                <ul class="causes">{for those(true).map(item)}</ul>
            }
        </>
    };
    let finding = figures.explanations_headline().unwrap_or_else(|| {
        "Type what your dashboard says to see the mistakes that would give it".into()
    });
    card("explanations", "The reported figure", finding, body)
}

fn conventions(figures: &Utilization) -> Html {
    let mut all: Vec<&ByConvention> = figures.conventions.iter().collect();
    order::sort(&mut all, |one, other| one.mfu_percent.total_cmp(&other.mfu_percent));
    let [least, most] = [all.first(), all.last()].map(|end| end.map_or(0.0, |end| end.mfu_percent));
    let finding = match all.len() {
        ..=1 => "The other conventions need a model with attention layers".into(),
        _ => format!(
            "The same run reads from {} to {}, depending on who counts",
            percent(least),
            percent(most)
        ),
    };
    let row = |&&ByConvention { convention, mfu_percent }: &&ByConvention| {
        let note = html! { <span title={convention.source()}>{convention.meaning()}</span> };
        barred(
            convention.id(),
            convention.label(),
            (mfu_percent, most),
            convention == Convention::EXACT,
            note,
        )
    };
    card(
        "conventions",
        "MFU under each convention",
        finding,
        html! { <ul class="bars">{for all.iter().map(row)}</ul> },
    )
}

fn gap(figures: &Utilization, forecast: String) -> Html {
    let (gap, mfu) = (&figures.gap, figures.mfu_percent);
    let parts = [
        ("mfu", "Useful work", mfu, "The MFU."),
        ("recomputation", "Recomputation", gap.recomputation, "Forward passes that run again."),
        ("padding", "Padding", gap.padding, "At the cost of an average token."),
        ("idle", "Idle ranks", gap.idle_ranks, "As the Overview plans its first step."),
        (
            "rest",
            "All else",
            gap.rest,
            "Kernels below their peak, communication, bubbles and the optimizer.",
        ),
    ];
    let all: f64 = parts.iter().map(|part| part.2).sum();
    let rows = parts.iter().filter(|part| part.2 > 0.0);
    let body = html! {
        <>
            <ul class="bars">{for rows.map(|&(id, name, share, note)| barred(id, name, (share, all), id == "mfu", note.into()))}</ul>
            <p class="note">{forecast}</p>
            if all > 100.01 {
                <p class="note fault">{"These come to more than the peak, so the inputs cannot all be right."}</p>
            }
        </>
    };
    card("gap", "Where the peak goes", format!("{} of it is useful work", percent(mfu)), body)
}

/// A percentage, as a bar on a track of `most`.
fn barred(
    id: &'static str,
    name: &'static str,
    (value, most): (f64, f64),
    is_ours: bool,
    note: Html,
) -> Html {
    html! {
        <li data-id={id} data-value={value.to_string()} class={is_ours.then_some("ours")}>
            <span>{name}</span>{bar(value / most, is_ours)}<span class="share">{percent(value)}</span><span class="note">{note}</span>
        </li>
    }
}
