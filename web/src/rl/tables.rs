//! Generation's work and bytes, and each call beside what other tools would log.

use flopsheet_charts::Value;
use flopsheet_core::display::{bytes, flops, percent, points};
use flopsheet_core::rl::{CallFigures, Load, RlFigures};
use yew::prelude::*;

use crate::widgets::table::{cell, row, table};
use crate::widgets::{heading, terms};

pub(super) fn phases(step: &RlFigures) -> Html {
    let Some(all) = step.actor().and_then(|call| call.generation.as_ref()) else {
        return Html::default();
    };
    let phase = |(name, load): (&'static str, Load)| {
        let values = [
            Value::flops(load.flops),
            Value::bytes(load.weight_bytes),
            Value::bytes(load.cache_bytes),
            Value::amount(load.intensity()),
        ];
        row(
            name,
            false,
            cell("", name).showing(terms(name)),
            values.map(|value| cell("", value)).into(),
            None,
        )
    };
    let head = [
        ("Phase", ""),
        ("FLOPs", ""),
        ("Weights", "Bytes read."),
        ("Cache", "Bytes read and written."),
        ("FLOPs a byte", ""),
    ];
    let load = all.load();
    let rows =
        [("Prefill", all.prefill), ("Decoding", all.decode), ("Both", load)].map(phase).into();
    let (most, share) = if load.weight_bytes < load.cache_bytes {
        ("The cache is", load.cache_bytes)
    } else {
        ("Weights are", load.weight_bytes)
    };
    let [work, traffic] = [load.flops, load.bytes()].map(|total| total.share_of(all.tokens));
    html! {
        <div class="panel">
            {heading("What generation does", &format!("{most} {} of its bytes", percent(share.share_of(load.bytes()))), Html::default())}
            {table("Generation", "phases", &[], &head, rows)}
            <p class="note">{format!("A generated token takes {} and {} on average, its share of prefill included.", flops(work), bytes(traffic))}</p>
        </div>
    }
}

pub(super) fn logged(step: &RlFigures) -> Html {
    let none = || cell("quiet", "–");
    let share = |value: Option<f64>| {
        value.map_or_else(none, |value| {
            cell(if value > 100.0 { "fault" } else { "" }, Value::points(value))
        })
    };
    let one = |call: &CallFigures| {
        let logged = call.logged.as_ref();
        let open = logged.and_then(|logged| logged.open_instruct.as_ref());
        let work = [
            Some(call.flops),
            open.map(|open| open.flops),
            logged.map(|logged| logged.areal_flops),
        ];
        let mut cells = Vec::from(
            [
                call.mbu_percent,
                open.and_then(|open| open.mbu_percent),
                Some(call.mfu_percent),
                open.map(|open| open.mfu_percent),
            ]
            .map(share),
        );
        cells.extend(work.map(|work| work.map_or_else(none, |work| cell("", Value::flops(work)))));
        cells.push(cell(
            if call.is_impossible() { "fault" } else { "" },
            Value::seconds(call.seconds),
        ));
        cells.push(cell("quiet", if call.measured { "measured" } else { "estimate" }));
        cells.push(cell("", Value::seconds(call.least_seconds)));
        row(&call.name, false, cell("", call.name.as_str()), cells, None)
    };
    let groups = [("MBU", 2), ("MFU", 2), ("FLOPs", 3), ("Time", 3)]
        .map(|(name, span)| (name.to_owned(), span));
    let both = [("ours", ""), ("open-instruct", "")];
    let last =
        [("AReaL", ""), ("taken", ""), ("source", ""), ("least", "With the GPUs at their limits.")];
    let head = [&[("Call", "")][..], &both, &both, &both, &last].concat();
    let actor =
        step.actor().and_then(|call| Some((call, call.logged.as_ref()?.open_instruct.as_ref()?)));
    let finding = actor.and_then(|(call, open)| {
        Some(format!(
            "open-instruct would log an MBU of {}, against our {}",
            points(open.mbu_percent?),
            points(call.mbu_percent?)
        ))
    });
    let details = actor.and_then(|(_, open)| {
        let (work, traffic) = (flops(open.decode_flops?.to_f64()), bytes(open.bytes_per_token?));
        Some(format!(" It counts {work} for decoding, and the formula in its tests gives {traffic} for one token."))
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
