//! Each call beside what other tools would log.

use flopsheet_core::Count;
use flopsheet_core::display::{bytes, flops, points};
use flopsheet_core::rl::{CallFigures, RlFigures};

use crate::document::{Block, Card, Cell, Column, ColumnGroup, Row, Table, Tone, Value};

const TOPIC: &str = "What other tools would log";

pub(super) fn card(step: &RlFigures) -> Card {
    let actor =
        step.actor().and_then(|call| Some((call, call.logged.as_ref()?.open_instruct.as_ref()?)));
    let finding = actor.and_then(|(call, theirs)| {
        Some(format!(
            "open-instruct would log an MBU of {}, against our {}",
            points(theirs.mbu_percent?),
            points(call.mbu_percent?)
        ))
    });
    let details = actor.and_then(|(_, theirs)| {
        let (work, traffic) = (flops(theirs.decode_flops?.to_f64()), bytes(theirs.bytes_per_token?));
        Some(format!(" It counts {work} for decoding, and the formula in its tests gives {traffic} for one token."))
    });
    let note = format!(
        "Both get the same times and peaks. open-instruct reads the weights once for each prompt, not once for the batch, and divides \
         by the engines twice.{} AReaL always counts recomputation, has no causal mask, and takes every response to be as short as the shortest.",
        details.unwrap_or_default()
    );
    let heading = Block::heading(TOPIC, finding.unwrap_or("Each call, as others count it".into()));
    Card::new("logged", TOPIC, vec![heading, table(step).into(), Block::note(note)])
}

fn table(step: &RlFigures) -> Table {
    let both = ["ours", "open-instruct"];
    let names = [&["Call"][..], &both, &both, &both, &["AReaL", "taken", "source"]].concat();
    let columns = names
        .into_iter()
        .map(Column::from)
        .chain([Column::meaning("least", "With the GPUs at their limits.")]);
    let groups = [
        ColumnGroup::new("MBU", 2),
        ColumnGroup::new("MFU", 2),
        ColumnGroup::new("FLOPs", 3),
        ColumnGroup::new("Time", 3),
    ];
    Table::new("logged", columns, step.calls.iter().map(row)).named("Calls").grouped(groups)
}

fn row(call: &CallFigures) -> Row {
    let share = |percent: Option<f64>| {
        percent.map_or_else(Cell::absent, |percent| {
            Cell::fault_if(percent > 100.0, Tone::Plain, Value::points(percent))
        })
    };
    let work =
        |flops: Option<Count>| flops.map_or_else(Cell::absent, |flops| Value::flops(flops).into());
    let logged = call.logged.as_ref();
    let theirs = logged.and_then(|logged| logged.open_instruct.as_ref());
    let cells = [
        share(call.mbu_percent),
        share(theirs.and_then(|theirs| theirs.mbu_percent)),
        share(Some(call.mfu_percent)),
        share(theirs.map(|theirs| theirs.mfu_percent)),
        work(Some(call.flops)),
        work(theirs.map(|theirs| theirs.flops)),
        work(logged.map(|logged| logged.areal_flops)),
        Cell::fault_if(call.is_impossible(), Tone::Plain, Value::seconds(call.seconds)),
        Cell::quiet(if call.measured { "measured" } else { "estimate" }),
        Value::seconds(call.least_seconds).into(),
    ];
    Row::new(&call.name, &call.name, cells)
}
