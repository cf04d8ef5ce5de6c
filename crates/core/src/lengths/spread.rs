//! Lengths for sequences of which only a range is known. Links store the ranges, so this rule
//! should not change.
//!
//! Within a range the density is a power of the length, sloped like the neighbouring ranges. If a
//! mean is stated, all slopes then tilt together, the widest range's most, until it is met.

use std::collections::BTreeMap;

use super::Table;
use super::ranges::{Ends, Ranges, Span};

/// So many sequences of one length, which may move within a span.
#[derive(Clone, Copy)]
struct Point {
    length: u64,
    span: Span,
}

pub(super) fn likeliest(ranges: &Ranges) -> Table {
    let Some(wanted) = ranges.tokens() else { return table(points(ranges, 0.0)) };
    let (mut low, mut high) = (-1000.0f64, 1000.0);
    for _ in 0..28 {
        let middle = low.midpoint(high);
        *(if tokens(&points(ranges, middle)) <= wanted { &mut low } else { &mut high }) = middle;
    }
    table(raised(points(ranges, low), wanted))
}

/// The cheapest lengths that fit and the most expensive, for any cost that grows faster than
/// length.
pub(super) fn extremes(ranges: &Ranges) -> Ends<Table> {
    let level = |length: u64| -> Vec<Point> {
        ranges
            .spans
            .iter()
            .map(|&span| Point { length: length.clamp(span.from, span.to), span })
            .collect()
    };
    let Some(wanted) = ranges.tokens() else {
        return Ends { least: table(level(0)), most: table(level(u64::MAX)) };
    };
    // A fixed total costs least when lengths are most alike, and most when the longest take it all.
    let (mut low, mut high) = (0, u64::from(u32::MAX));
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if tokens(&level(middle)) <= wanted { &mut low } else { &mut high }) = middle;
    }
    let mut even = level(low);
    crate::order::sort(&mut even, |one, other| (one.length == low).cmp(&(other.length == low)));
    let spare = wanted - tokens(&even);
    Ends {
        least: table(raised_by(even, spare, 1)),
        most: table(raised_by(level(0), wanted - ranges.token_bounds().least, u64::MAX)),
    }
}

fn points(ranges: &Ranges, tilt: f64) -> Vec<Point> {
    let wide: Vec<&Span> = ranges.spans.iter().filter(|span| span.from < span.to).collect();
    let width = |span: &Span| (span.to - span.from + 1) as f64;
    let widest = wide.iter().map(|span| width(span)).fold(1.0, f64::max);
    let each = (8192 / wide.len().max(1) as u64).min(1024);
    let fixed = ranges.spans.iter().filter(|span| span.from == span.to);
    let mut points: Vec<Point> = fixed.map(|&span| Point { length: span.from, span }).collect();
    for (place, &&span) in wide.iter().enumerate() {
        let (before, after) =
            (wide[place.saturating_sub(1)], wide[(place + 1).min(wide.len() - 1)]);
        let rise =
            libm::log((after.count as f64 / width(after)) / (before.count as f64 / width(before)));
        let run = libm::log((after.from + after.to) as f64 / (before.from + before.to) as f64);
        // The shortest range has nothing below it to say that lengths thin out towards 0.
        let slope = if place == 0 || run <= 0.0 { 0.0 } else { (rise / run).clamp(-3.0, 1.0) };
        let (low, high) = (span.from as f64 - 0.5, span.to as f64 + 0.5);
        let extent = libm::log(high / low);
        let power = ((1.0 + slope + tilt * width(&span) / widest) * extent).clamp(-600.0, 600.0);
        let number = span.count.min(each);
        points.extend((0..number).map(|point| {
            let share = (point as f64 + 0.5) / number as f64;
            let along = if power.abs() < 1e-9 {
                share
            } else {
                libm::log1p(share * libm::expm1(power)) / power
            };
            let length =
                (libm::round(low * libm::exp(along * extent)) as u64).clamp(span.from, span.to);
            let count = span.count * (point + 1) / number - span.count * point / number;
            Point { length, span: Span { count, ..span } }
        }));
    }
    points
}

/// With exactly `wanted` tokens. Tilting gets within a token or so per sequence, unless the mean is
/// at the very edge of what the ranges allow.
fn raised(mut points: Vec<Point>, wanted: u128) -> Vec<Point> {
    if tokens(&points) > wanted {
        points.iter_mut().for_each(|point| point.length = point.span.from);
    }
    for most in [1, u64::MAX] {
        let spare = wanted - tokens(&points);
        points = raised_by(points, spare, most);
    }
    points
}

/// Spends `spare` tokens on the last points first, at most `most` on any one sequence.
fn raised_by(points: Vec<Point>, mut spare: u128, most: u64) -> Vec<Point> {
    let raise = |Point { length, span }: Point| {
        let room = (span.to - length).min(most);
        let spent = spare.min(u128::from(room) * u128::from(span.count));
        spare -= spent;
        let (full, rest) =
            ((spent / u128::from(room.max(1))) as u64, (spent % u128::from(room.max(1))) as u64);
        let partly = u64::from(rest > 0);
        [(room, full), (rest, partly), (0, span.count - full - partly)]
            .map(|(more, count)| Point { length: length + more, span: Span { count, ..span } })
    };
    points.into_iter().rev().flat_map(raise).filter(|point| point.span.count > 0).collect()
}

fn tokens(points: &[Point]) -> u128 {
    points.iter().map(|point| u128::from(point.length) * u128::from(point.span.count)).sum()
}

fn table(points: Vec<Point>) -> Table {
    let mut counts = BTreeMap::new();
    for point in points {
        *counts.entry(point.length as u32).or_default() += point.span.count;
    }
    Table::histogram(counts)
}
