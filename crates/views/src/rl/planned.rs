//! The calls that score or train, planned and timed as a step of the Overview is.

use flopsheet_core::rl::{CallFigures, RlFigures};

use crate::document::{Block, Card, Cell, Column, Row, Table, Value};
use crate::{Appendix, estimate, memory};

/// None if no call has an estimate.
pub(super) fn card(step: &RlFigures) -> Option<Card> {
    let row = |call: &CallFigures| {
        let time = call.time.as_ref()?;
        let cells = [
            estimate::value(time.seconds).into(),
            Cell::quiet(estimate::band(time.estimated())),
            Value::share(time.idle_share).into(),
            Value::points(time.mfu_percent).into(),
            memory::cell(call.memory.as_ref()),
            Cell {
                note: call.measured.then(|| "measured".into()),
                ..Cell::quiet(Value::seconds(call.seconds))
            },
        ];
        Some(Row::new(&call.name, &call.name, cells))
    };
    let rows: Vec<Row> = step.calls.iter().filter_map(row).collect();
    if rows.is_empty() {
        return None;
    }
    let columns = [
        "Call".into(),
        "estimate".into(),
        "band".into(),
        "GPUs idle".into(),
        "MFU".into(),
        memory::column(),
        Column::meaning(
            "flat or measured",
            "The time that the figures above use: measured, or at a flat share of the peak.",
        ),
    ];
    let finding = match step.time {
        Some(time) => format!(
            "With these, the step takes {} ({})",
            estimate::value(time.seconds),
            estimate::band(time)
        ),
        None => "Each call that has an estimate was also measured".into(),
    };
    let blocks = vec![
        Table::new("planned", columns, rows).named("Planned calls").into(),
        Block::note(
            "Each is packed, dealt to its GPUs and timed from its operations, as in the Overview. It takes the job's layout \
             where that fits its GPUs, and otherwise one GPU per rank. Memory is for each call alone on its GPUs. \
             Generation keeps its flat share of the peak, and adds nothing to the band.",
        ),
        Block::Appendix(Appendix::PublishedRuns),
    ];
    let topic = "Scoring and training, as planned steps";
    Some(Card { finding: Some(finding), ..Card::new("planned", topic, blocks) })
}
