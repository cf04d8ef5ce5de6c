//! An RL step as text for a terminal.

use flopsheet_core::display::{bytes, duration, flops, grouped, percent, points};
use flopsheet_core::rl::{CallFigures, Load, RlFigures};

use crate::readable::{formulas, row, table};

pub(crate) fn step(figures: &RlFigures, explain: bool) -> String {
    let finding = figures.finding();
    let share = |value: Option<f64>| value.map_or("-".into(), points);
    let ours = |call: &CallFigures| {
        let time = format!("{}{}", if call.measured { "" } else { "≈ " }, duration(call.seconds));
        let work = flops(call.flops.to_f64());
        vec![
            call.name.clone(),
            grouped(call.gpus),
            work,
            time,
            duration(call.least_seconds),
            share(Some(call.mfu_percent)),
            share(call.mbu_percent),
        ]
    };
    let theirs = |call: &CallFigures| {
        let logged = call.logged.as_ref()?;
        let open = logged.open_instruct.as_ref();
        let [mfu, mbu] =
            [open.map(|one| one.mfu_percent), open.and_then(|one| one.mbu_percent)].map(share);
        Some(vec![call.name.clone(), mfu, mbu, flops(logged.areal_flops.to_f64())])
    };
    let generation = figures.actor().and_then(|call| call.generation.as_ref()).map(|all| {
        let phase = |name, load: Load| {
            let [weights, cache] =
                [load.weight_bytes, load.cache_bytes].map(|count| bytes(count.to_f64()));
            row(
                name,
                &format!("{}, {weights} of weights, {cache} of cache", flops(load.flops.to_f64())),
            )
        };
        phase("Prefill", all.prefill)
            + &phase("Decoding", all.decode)
            + &row("Engines idle", &percent(all.idle_share))
    });
    let sections = [
        format!("{}\n{}\n", finding.headline, finding.detail),
        table(
            &["Call", "GPUs", "FLOPs", "time", "least time", "MFU", "MBU"],
            figures.calls.iter().map(ours),
        ),
        table(
            &["As logged", "open-instruct's MFU", "its MBU", "AReaL's FLOPs"],
            figures.calls.iter().filter_map(theirs),
        ),
        generation.unwrap_or_default()
            + &figures.assumptions.iter().map(|one| row("Assumes", one)).collect::<String>(),
    ];
    sections.join("\n") + &formulas(&if explain { figures.formulas() } else { Vec::new() })
}
