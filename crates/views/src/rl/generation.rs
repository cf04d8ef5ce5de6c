//! The first call that generates: its engines, its roofline, and its work and bytes.

use flopsheet_charts::{EnginesChart, RooflineChart};
use flopsheet_core::display::{bytes, flops, percent};
use flopsheet_core::rl::{Generation, Load, RlFigures};

use crate::document::{Block, Card, Column, Foot, Panel, Row, Table, Value};

pub(super) fn cards(step: &RlFigures) -> Option<[Card; 2]> {
    let call = step.actor()?;
    let (engines, roofline) = (EnginesChart::new(call)?, RooflineChart::new(step, call)?);
    let foot = Foot { has_key: true, text: engines.aggregation().into(), buttons: Vec::new() };
    let columns = vec![Panel::keyed(roofline).into(), phases(call.generation.as_ref()?)];
    Some([
        Card::new(
            "engines",
            "Engines over one step",
            vec![Panel::new(engines).into(), Block::Foot(foot)],
        ),
        Card::new("roofline", "Roofline", vec![Block::Columns(columns), Block::foot("")]),
    ])
}

fn phases(all: &Generation) -> Block {
    let row = |name, load: Load| {
        let [weights, cache] = [load.weight_bytes, load.cache_bytes].map(Value::bytes);
        Row::new(
            name,
            name,
            [Value::flops(load.flops), weights, cache, Value::amount(load.intensity())],
        )
    };
    let columns = [
        "Phase".into(),
        "FLOPs".into(),
        Column::meaning("Weights", "Bytes read."),
        Column::meaning("Cache", "Bytes read and written."),
        "FLOPs per byte".into(),
    ];
    let load = all.load();
    let (most, share) = if load.weight_bytes < load.cache_bytes {
        ("The cache is", load.cache_bytes)
    } else {
        ("Weights are", load.weight_bytes)
    };
    let (work, traffic) =
        (flops(load.flops.share_of(all.tokens)), bytes(load.bytes().share_of(all.tokens)));
    Block::Stack(vec![
        Block::heading(
            "What generation does",
            format!("{most} {} of its bytes", percent(share.share_of(load.bytes()))),
        ),
        Table::new::<Column>(
            "phases",
            columns,
            [row("Prefill", all.prefill), row("Decoding", all.decode), row("Both", load)],
        )
        .named("Generation")
        .into(),
        Block::note(format!(
            "A generated token takes {work} and {traffic} on average, its share of prefill included."
        )),
    ])
}
