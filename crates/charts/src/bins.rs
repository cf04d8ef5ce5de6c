//! A step's bins, twice: as wide as their tokens, and as wide as their cost.

use std::rc::Rc;

use flopsheet_core::display::{compact, counted, grouped, percent, ratio};
use flopsheet_core::order::sort;
use flopsheet_core::{Count, LengthsReport, MicroBatch, Placed, ScoreBy, Step};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::histogram::HistogramChart;
use crate::plot::{AXIS_HEIGHT, Frame, Mark, Plot, Units};
use crate::table::fact;
use crate::{Chart, Detail, Key, KeyEntry, Table, Value};

const ROWS: usize = 64;
/// A row's marks are its segments and then the row itself.
const MARKS_PER_ROW: usize = 64;
/// Sequences below this share of the capacity are drawn as one.
const THINNEST: f64 = 1.0 / 160.0;

/// The bins of one step, most expensive first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bins {
    rows: Vec<Row>,
    bins: u64,
    capacity: u32,
    longest: u32,
    multimodal: bool,
    fill: f64,
    cheapest: f64,
    scored_by: ScoreBy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    rank: usize,
    slot: usize,
    cost: f64,
    /// Its tokens and their padding.
    room: u64,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Segment {
    /// Of its first sequence, which is the longest.
    index: u32,
    bucket: String,
    sequences: u32,
    tokens: u64,
    diffusion: u64,
    cost: f64,
}

/// Where a bin is in a step.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) rank: usize,
    pub(crate) slot: usize,
}

/// How many of so many bins share a row.
pub(crate) fn bins_per_row(bins: usize) -> usize {
    bins.div_ceil(ROWS).max(1)
}

/// The bins that hold anything, most expensive first.
pub(crate) fn by_cost(step: &Step) -> Vec<Position> {
    let places = step
        .ranks
        .iter()
        .enumerate()
        .flat_map(|(rank, slots)| (0..slots.len()).map(move |slot| Position { rank, slot }));
    let mut bins: Vec<_> = places
        .filter(|&Position { rank, slot }| !step.ranks[rank][slot].sequences.is_empty())
        .collect();
    let cost = |&Position { rank, slot }: &Position| step.ranks[rank][slot].cost;
    sort(&mut bins, |one, other| cost(other).cmp(&cost(one)));
    bins
}

pub(crate) fn room(bin: &MicroBatch) -> u64 {
    bin.sequences.iter().map(|one| u64::from(one.tokens + one.padding)).sum()
}

impl Bins {
    /// Those of `step`, which was drawn from `lengths`.
    pub fn new(step: &Step, capacity: u32, lengths: &LengthsReport) -> Self {
        let order = by_cost(step);
        let row = |&Position { rank, slot }: &Position| {
            let bin = &step.ranks[rank][slot];
            Row {
                rank,
                slot,
                cost: bin.cost.to_f64(),
                room: room(bin),
                segments: segments(bin, capacity, lengths),
            }
        };
        Self {
            rows: order.iter().step_by(bins_per_row(order.len())).map(row).collect(),
            bins: step.figures.bins,
            capacity,
            longest: step.figures.longest,
            multimodal: lengths.multimodal,
            fill: step.figures.fill,
            scored_by: step.figures.scored_by,
            cheapest: order
                .last()
                .map_or(0.0, |&Position { rank, slot }| step.ranks[rank][slot].cost.to_f64()),
        }
    }

    /// How the rows stand for the bins, if not one for one.
    pub fn aggregation(&self) -> Option<String> {
        let sharing = self.bins.div_ceil(ROWS as u64);
        (sharing > 1).then(|| {
            format!(
                "Each row stands for {sharing} bins of like cost, and shows the most expensive."
            )
        })
    }

    fn tone(&self, segment: &Segment) -> Ink {
        if self.multimodal {
            return match segment.diffusion as f64 / segment.tokens as f64 {
                0.75.. => Ink::Accent,
                0.4.. => Ink::AccentMid,
                0.0 => Ink::NeutralSoft,
                _ => Ink::AccentSoft,
            };
        }
        match (segment.tokens / u64::from(segment.sequences)) as f64 / f64::from(self.longest) {
            0.5.. => Ink::Accent,
            0.2.. => Ink::AccentMid,
            0.08.. => Ink::AccentSoft,
            _ => Ink::NeutralSoft,
        }
    }

    fn describe(&self, row: &Row) -> Detail {
        let tokens: u64 = row.segments.iter().map(|segment| segment.tokens).sum();
        let sequences: u32 = row.segments.iter().map(|segment| segment.sequences).sum();
        let facts = vec![
            fact("Sequences", Value::count(sequences)),
            fact("Tokens", Value::count(tokens)),
            fact("Full", Value::share(tokens as f64 / f64::from(self.capacity))),
            fact("Cost", crate::value::cost(self.scored_by, row.cost)),
        ];
        Detail { heading: row.name(), facts }
    }
}

impl Row {
    fn name(&self) -> String {
        format!("Rank {}, micro-batch {}", self.rank, self.slot + 1)
    }

    /// Padding, and attention between its sequences.
    fn waste(&self) -> f64 {
        let waste = self.cost - self.segments.iter().map(|segment| segment.cost).sum::<f64>();
        if waste > self.cost * 1e-9 { waste } else { 0.0 }
    }
}

fn segments(bin: &MicroBatch, capacity: u32, lengths: &LengthsReport) -> Vec<Segment> {
    let mut sequences = bin.sequences.clone();
    sort(&mut sequences, |one, other| other.tokens.cmp(&one.tokens));
    let wide =
        sequences.iter().take_while(|one| f64::from(one.tokens) >= THINNEST * f64::from(capacity));
    let (wide, thin) = sequences.split_at(wide.count().min(MARKS_PER_ROW - 2));
    let segment = |run: &[Placed]| Segment {
        index: run[0].index,
        bucket: HistogramChart::name_for(&lengths.buckets, run[0].tokens),
        sequences: run.len() as u32,
        tokens: run.iter().map(|one| u64::from(one.tokens)).sum(),
        diffusion: run.iter().map(|one| u64::from(one.diffusion)).sum(),
        cost: run.iter().map(|one| one.cost).sum::<Count>().to_f64(),
    };
    wide.chunks(1).chain(Some(thin).filter(|thin| !thin.is_empty())).map(segment).collect()
}

/// What makes a bin wide.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// Its tokens.
    Tokens,
    /// Its exact forward FLOPs.
    Cost,
}

impl Measure {
    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Tokens { "tokens" } else { "cost" }
    }
}

/// One of the two drawings of [`Bins`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BinsChart {
    bins: Rc<Bins>,
    measure: Measure,
}

impl BinsChart {
    /// Draws each of `bins` as wide as its `measure`.
    pub fn new(bins: Rc<Bins>, measure: Measure) -> Self {
        Self { bins, measure }
    }
}

impl Chart for BinsChart {
    fn name(&self) -> String {
        format!("bins-by-{}", self.measure.noun())
    }

    fn key(&self) -> Key {
        let Self { bins, measure } = self;
        if *measure == Measure::Tokens {
            let tones =
                [Ink::NeutralSoft, Ink::AccentSoft, Ink::AccentMid, Ink::Accent].map(Ink::class);
            return vec![KeyEntry {
                classes: tones.into(),
                meaning: if bins.multimodal { "text to diffusion" } else { "short to long" }.into(),
            }];
        }
        let waste = if bins.scored_by == ScoreBy::Time { "fixed time or waste" } else { "wasted" };
        bins.rows
            .iter()
            .any(|row| row.waste() > 0.0)
            .then(|| Ink::Hatch.meaning(waste))
            .into_iter()
            .collect()
    }

    fn topic(&self) -> String {
        if self.measure == Measure::Tokens {
            "Packed bins, by tokens"
        } else {
            "Packed bins, by cost"
        }
        .into()
    }

    fn title(&self) -> String {
        let Self { bins, measure } = self;
        let spread = bins.rows.first().map_or(1.0, |first| first.cost / bins.cheapest);
        match (measure, bins.bins) {
            (_, 0) => "There are no bins".into(),
            (Measure::Tokens, 1) => format!("The one bin is {} full", percent(bins.fill)),
            (Measure::Tokens, count) => {
                format!("{} are {} full", counted(count, "bin"), percent(bins.fill))
            }
            (Measure::Cost, 1) => format!("It costs {}", bins.scored_by.show(bins.cheapest)),
            (Measure::Cost, _) if spread == 1.0 => "They all cost the same".into(),
            (Measure::Cost, _) if spread < 1.005 => {
                "Their costs are within 0.5% of each other".into()
            }
            (Measure::Cost, _) => format!("Their costs differ by up to {}", ratio(spread)),
        }
    }

    fn draw(&self, width: f64) -> String {
        let Self { bins, measure } = self;
        let rows = bins.rows.len().max(1) as f64;
        let row_height = (240.0 / rows).floor().clamp(4.0, 22.0);
        let frame = Frame {
            width,
            height: rows * row_height,
            top: 20.0,
            bottom: AXIS_HEIGHT,
            left: 0.0,
            right: 1.0,
        };
        let end = match measure {
            Measure::Tokens => {
                bins.rows.iter().map(|row| row.room).fold(bins.capacity.into(), u64::max) as f64
            }
            Measure::Cost => bins.rows.first().map_or(1.0, |first| first.cost),
        };
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        for (place, row) in bins.rows.iter().enumerate() {
            let band =
                place as f64..place as f64 + 1.0 - (row_height / 6.0).floor().max(1.0) / row_height;
            let (first, bin) = (place * MARKS_PER_ROW, format!("bin{place}"));
            let whole = Mark {
                number: first + MARKS_PER_ROW - 1,
                row: place,
                is: bin.clone(),
                lights: bin.clone(),
            };
            plot.mark(
                0.0..end,
                band.clone(),
                if *measure == Measure::Tokens { Ink::Track } else { Ink::Clear },
                whole,
            );
            let mut start = 0.0;
            for (segment, number) in row.segments.iter().zip(first..) {
                let extent =
                    if *measure == Measure::Tokens { segment.tokens as f64 } else { segment.cost };
                let is = format!("sequence{number}");
                let mark = Mark {
                    number,
                    row: place,
                    lights: format!("{is} {bin} {}", segment.bucket),
                    is,
                };
                plot.mark(
                    plot.parted(start..start + extent),
                    band.clone(),
                    bins.tone(segment),
                    mark,
                );
                start += extent;
            }
            match measure {
                Measure::Cost if row.waste() > 0.0 => plot.rect(start..row.cost, band, Ink::Hatch),
                Measure::Tokens if row.room > bins.capacity.into() => {
                    plot.rect(bins.capacity.into()..row.room as f64, band, Ink::Fault)
                }
                Measure::Tokens if row.room as f64 > start => {
                    plot.rect(start..row.room as f64, band, Ink::Hatch)
                }
                _ => {}
            }
        }
        match measure {
            Measure::Tokens => {
                plot.marker(bins.capacity.into(), &format!("capacity {}", grouped(bins.capacity)));
                plot.linear_axis(Units::Tokens, "");
            }
            Measure::Cost => {
                if bins.cheapest < end {
                    plot.marker(
                        bins.cheapest,
                        &format!("cheapest {}", bins.scored_by.show(bins.cheapest)),
                    );
                }
                plot.linear_axis(bins.scored_by.into(), bins.scored_by.noun());
            }
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let row = self.bins.rows.get(mark / MARKS_PER_ROW)?;
        let Some(segment) = row.segments.get(mark % MARKS_PER_ROW) else {
            return Some(self.bins.describe(row));
        };
        let mut facts = vec![fact("Tokens", Value::count(segment.tokens))];
        if segment.diffusion > 0 {
            facts.push(fact("Diffusion tokens", Value::count(segment.diffusion)));
        }
        facts.push(fact("Cost", crate::value::cost(self.bins.scored_by, segment.cost)));
        facts.push(fact(
            "Cost per token",
            crate::value::cost(self.bins.scored_by, segment.cost / segment.tokens as f64),
        ));
        facts.push(fact("Bin", row.name().into()));
        let heading = match segment.sequences {
            1 => format!("Sequence {}", grouped(segment.index)),
            many => format!(
                "{} sequences, {} tokens on average",
                grouped(many),
                compact((segment.tokens / u64::from(many)) as f64)
            ),
        };
        Some(Detail { heading, facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Bin", self.bins.rows.iter().map(|row| self.bins.describe(row)))
    }
}
