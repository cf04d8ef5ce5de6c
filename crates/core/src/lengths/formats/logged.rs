//! Histograms and statistics that other tools keep as JSON.

use crate::error::{Alternative, Result, quoted};
use crate::lengths::Lengths;
use crate::lengths::asked::Asked;
use crate::lengths::columns::Meaning;
use crate::lengths::ranges::{self, Span, Statistics};
use crate::lengths::table::refuse;
use crate::literal::Literal;

/// None if `map` is no such thing.
pub(super) fn read(map: &Literal, asked: &Asked) -> Option<Result<Lengths>> {
    if let Some(Literal::List(columns)) = map.get("statistics") {
        return Some(dataset_statistics(map, columns, asked));
    }
    let map = map.get("column_statistics").unwrap_or(map);
    let spans = spans(
        map.get("histogram").filter(|inner| matches!(inner, Literal::Map(_))).unwrap_or(map),
    )?;
    Some(
        spans.and_then(|spans| {
            ranges::fit(spans, statistics(map), "from a logged histogram".into())
        }),
    )
}

/// Counts with edges, under the names of Weights & Biases, NumPy or the Hugging Face dataset viewer.
fn spans(map: &Literal) -> Option<Result<Vec<Span>>> {
    let first = |names: &[&str]| names.iter().find_map(|name| map.get(name)?.numbers());
    let counts = first(&["values", "hist", "counts", "histogram"])?;
    if let Some(packed) = map.get("packedBins") {
        let (min, size) = (packed.get("min")?.number()?, packed.get("size")?.number()?);
        let edges: Vec<f64> = (0..=counts.len()).map(|edge| min + edge as f64 * size).collect();
        return Some(ranges::between_edges(&edges, counts));
    }
    let edges =
        first(&["bins", "bin_edges", "edges"]).filter(|edges| edges.len() != counts.len())?;
    Some(ranges::between_edges(edges, counts))
}

fn statistics(map: &Literal) -> Statistics {
    let number = |name| map.get(name).and_then(Literal::number);
    let quantiles = [(0.0, "min"), (0.5, "median"), (1.0, "max")];
    let quantiles =
        quantiles.into_iter().filter_map(|(share, name)| Some((share, number(name)?))).collect();
    Statistics { count: None, mean: number("mean"), quantiles }
}

/// The dataset viewer describes a list column by the lengths of its lists, and text by its characters.
fn dataset_statistics(whole: &Literal, columns: &[Literal], asked: &Asked) -> Result<Lengths> {
    let text = |column: &Literal, key| {
        if let Some(Literal::Text(text)) = column.get(key) { text.clone() } else { String::new() }
    };
    let usable: Vec<(usize, String)> = (0..columns.len().min(256))
        .filter(|&place| ["list", "int"].contains(&text(&columns[place], "column_type").as_str()))
        .map(|place| (place, text(&columns[place], "column_name")))
        .filter(|(_, name)| {
            !matches!(Meaning::of(name), Meaning::Label | Meaning::Step | Meaning::OtherUnit)
        })
        .collect();
    let offer = |(place, name): &(usize, String)| {
        Alternative::new(format!("length={}", place + 1), format!("lengths in {}", quoted(name)))
    };
    let with = |meaning| {
        usable.iter().filter(|(_, name)| Meaning::of(name) == meaning).collect::<Vec<_>>()
    };
    let found = match asked.column("length") {
        Some(wanted) => usable
            .iter()
            .filter(|(place, name)| name == wanted || (place + 1).to_string() == wanted)
            .collect(),
        None => [Meaning::Total, Meaning::Length, Meaning::Ids, Meaning::Mask]
            .map(with)
            .into_iter()
            .find(|found| !found.is_empty())
            .unwrap_or_default(),
    };
    let &[chosen] = &found[..] else {
        let advice = "Text is measured in characters there: use the statistics of a tokenized dataset, which has input_ids.";
        return Err(refuse(
            "No one column of these dataset statistics is named as tokens.",
            advice,
        )
        .offering(usable.iter().map(offer)));
    };
    let figures = columns[chosen.0].get("column_statistics").unwrap_or(&Literal::Null);
    let spans = figures.get("histogram").and_then(spans).transpose()?.unwrap_or_default();
    let count = whole.get("num_examples").and_then(Literal::number);
    let part = if whole.get("partial") == Some(&Literal::Bool(true)) {
        ", which cover only part of the dataset"
    } else {
        ""
    };
    let format = format!("from the dataset statistics of {}{part}", quoted(&chosen.1));
    let mut lengths = ranges::fit(spans, Statistics { count, ..statistics(figures) }, format)?;
    if usable.len() > 1 {
        lengths.alternatives = [chosen]
            .into_iter()
            .chain(usable.iter().filter(|other| *other != chosen))
            .map(offer)
            .collect();
    }
    Ok(lengths)
}
