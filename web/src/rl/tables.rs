//! Generation's work and bytes, and each call beside what other tools would log.

use flopsheet_core::Count;
use flopsheet_core::display::{amount, bytes, duration, flops, percent, points, ratio};
use flopsheet_core::rl::{CallFigures, Load, RlFigures};
use yew::prelude::*;

use crate::widgets::table::{cell, exact, row, table};
use crate::widgets::{heading, terms};

fn count(count: Count, show: fn(f64) -> String) -> Html {
    exact("", count, &show(count.to_f64()))
}

pub(super) fn phases(step: &RlFigures) -> Html {
    let Some(all) = step.actor().and_then(|call| call.generation.as_ref()) else {
        return Html::default();
    };
    let phase = |(name, load): (&'static str, Load)| {
        let cells = vec![
            count(load.flops, flops),
            count(load.weight_bytes, bytes),
            count(load.cache_bytes, bytes),
            exact("", load.intensity(), &amount(load.intensity())),
        ];
        row(name, false, terms(name), cells, None)
    };
    let head = [
        ("Phase", ""),
        ("FLOPs", ""),
        ("Weights", "Bytes read."),
        ("Cache", "Bytes read and written."),
        ("FLOPs a byte", ""),
    ];
    let rows = [("Prefill", all.prefill), ("Decoding", all.decode), ("Both", all.load())]
        .map(phase)
        .into();
    let (load, [weights, cache]) = (all.load(), ["Weights are", "The cache is"]);
    let (most, share) = if load.weight_bytes < load.cache_bytes {
        (cache, load.cache_bytes)
    } else {
        (weights, load.weight_bytes)
    };
    let [work, traffic] =
        [load.flops, load.bytes()].map(|all_tokens| all_tokens.share_of(all.tokens));
    html! {
        <div class="panel">
            {heading("What generation does", &format!("{most} {} of its bytes", percent(share.share_of(load.bytes()))), Html::default())}
            {table("Generation", "", &[], &head, rows)}
            <p class="note">{format!("A generated token takes {} and {} on average, its share of prefill included.", flops(work), bytes(traffic))}</p>
        </div>
    }
}

pub(super) fn logged(step: &RlFigures) -> Html {
    let none = || cell("quiet", "–");
    let share = |value: Option<f64>| {
        value.map_or_else(none, |value| {
            exact(if value > 100.0 { "fault" } else { "" }, value, &points(value))
        })
    };
    let one = |call: &CallFigures| {
        let open = call.logged.as_ref().and_then(|logged| logged.open_instruct.as_ref());
        let areal = call.logged.as_ref().map(|logged| logged.areal_flops);
        let time = format!("{}{}", if call.measured { "" } else { "≈ " }, duration(call.seconds));
        let cells = vec![
            exact(if call.is_impossible() { "fault" } else { "" }, call.seconds, &time),
            exact("", call.least_seconds, &duration(call.least_seconds)),
            count(call.flops, flops),
            share(Some(call.mfu_percent)),
            share(call.mbu_percent),
            open.map_or_else(none, |open| count(open.flops, flops)),
            share(open.map(|open| open.mfu_percent)),
            share(open.and_then(|open| open.mbu_percent)),
            areal.map_or_else(none, |theirs| count(theirs, flops)),
            areal.map_or_else(none, |theirs| {
                exact("", theirs.share_of(call.flops), &ratio(theirs.share_of(call.flops)))
            }),
        ];
        row(&call.name, false, call.name.clone().into(), cells, None)
    };
    let groups = [("Time", 2), ("Flopsheet", 3), ("open-instruct", 3), ("AReaL", 2)]
        .map(|(name, span)| (name.to_owned(), span));
    let counts = [("FLOPs", ""), ("MFU", ""), ("MBU", "")];
    let times = [
        ("Call", ""),
        ("taken", "Measured, or estimated."),
        ("least", "With the GPUs at their limits."),
    ];
    let head = [&times[..], &counts, &counts, &[("FLOPs", ""), ("× ours", "")]].concat();
    let actor =
        step.actor().and_then(|call| Some((call, call.logged.as_ref()?.open_instruct.as_ref()?)));
    let finding = actor.and_then(|(call, open)| {
        Some(format!(
            "open-instruct would log an MBU of {}, where it is {}",
            points(open.mbu_percent?),
            points(call.mbu_percent?)
        ))
    });
    let details = actor.and_then(|(_, open)| {
        Some(format!(
            " It charges decoding {}, and its own test puts a token at {}.",
            flops(open.decode_flops?.to_f64()),
            bytes(open.bytes_per_token?)
        ))
    });
    html! {
        <section class="card" data-chart="logged" aria-label="What other tools would log">
            <div class="panel">
                {heading("What other tools would log", &finding.unwrap_or("Each call, as others count it".into()), Html::default())}
                {table("Calls", "", &groups, &head, step.calls.iter().map(one).collect())}
                <p class="note">
                    {"Both get the same times and peaks. open-instruct reads the weights once for each prompt, not once for the batch, \
                      and divides by the engines twice."}
                    {details}
                    {" AReaL always counts recomputation, has no causal mask, and takes every response to be as short as the shortest."}
                </p>
            </div>
        </section>
    }
}
