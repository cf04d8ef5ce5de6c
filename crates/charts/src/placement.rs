//! A step's bins while they fill, for a strategy that places the longest sequence first.

use std::rc::Rc;

use flopsheet_core::display::{compact, grouped, ratio};
use flopsheet_core::order::sort;
use flopsheet_core::{ScoreBy, Step};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Units};
use crate::table::fact;
use crate::{Chart, Detail, Measure, Table, Value};

/// No one would watch more.
const MOST_SEQUENCES: u64 = 64;
const MOST_BINS: u64 = 12;

/// Sequences in the order that they are placed in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placements {
    sequences: Vec<Placement>,
    bins: usize,
    capacity: u32,
    scored_by: ScoreBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Placement {
    /// Bins are numbered as they are opened.
    bin: usize,
    tokens: u32,
    cost: f64,
}

impl Placements {
    /// A bin is full if it has this share of the fullest one's tokens.
    pub const FULL: f64 = 0.95;

    /// None if `step` has nothing to watch, or too much.
    pub fn new(step: &Step, capacity: u32) -> Option<Self> {
        let figures = &step.figures;
        if !(1..=MOST_SEQUENCES).contains(&figures.sequences) || figures.bins > MOST_BINS {
            return None;
        }
        let bins = step.ranks.iter().flatten().enumerate();
        let mut placed: Vec<_> =
            bins.flat_map(|(bin, all)| all.sequences.iter().map(move |&one| (bin, one))).collect();
        sort(&mut placed, |(_, one), (_, other)| {
            (other.tokens, one.index).cmp(&(one.tokens, other.index))
        });
        let (mut opened, mut sequences) = (Vec::new(), Vec::new());
        for (bin, one) in placed {
            let number = opened.iter().position(|&known| known == bin).unwrap_or(opened.len());
            opened.extend((number == opened.len()).then_some(bin));
            sequences.push(Placement { bin: number, tokens: one.tokens, cost: one.cost.to_f64() });
        }
        Some(Self { sequences, bins: opened.len(), capacity, scored_by: figures.scored_by })
    }

    /// How many sequences there are to place.
    pub fn count(&self) -> usize {
        self.sequences.len()
    }

    /// The totals that a title compares, and whose they are. A last bin of what was left over would hide
    /// how the full ones differ.
    fn compared(&self, measure: Measure, placed: usize) -> (Vec<f64>, &'static str) {
        let (totals, tokens) = (self.totals(measure, placed), self.totals(Measure::Tokens, placed));
        let fullest = tokens.iter().copied().fold(0.0, f64::max);
        let full =
            totals.iter().zip(&tokens).filter(|&(_, &tokens)| tokens >= Self::FULL * fullest);
        let full: Vec<f64> = full.map(|(&total, _)| total).collect();
        let has_leftovers = tokens.last().is_some_and(|&last| last < Self::FULL * fullest)
            && full.len() + 1 == totals.len();
        if placed >= self.count() && has_leftovers && full.len() > 1 {
            (full, "The full bins'")
        } else {
            (totals, "Their")
        }
    }

    /// For each bin, after `placed` sequences.
    fn totals(&self, measure: Measure, placed: usize) -> Vec<f64> {
        let mut totals = vec![0.0; self.bins];
        self.sequences.iter().take(placed).for_each(|one| totals[one.bin] += one.size(measure));
        totals
    }
}

impl Placement {
    fn size(&self, measure: Measure) -> f64 {
        if measure == Measure::Tokens { self.tokens.into() } else { self.cost }
    }
}

/// The bins by one measure, after so many sequences.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacementChart {
    placements: Rc<Placements>,
    measure: Measure,
    placed: usize,
}

impl PlacementChart {
    /// Draws the first `placed` of `placements`, each as wide as its `measure`.
    pub fn new(placements: Rc<Placements>, measure: Measure, placed: usize) -> Self {
        Self { placements, measure, placed }
    }
}

impl Chart for PlacementChart {
    fn name(&self) -> String {
        format!("placing-by-{}", self.measure.noun())
    }

    fn topic(&self) -> String {
        format!("The bins, by {}", self.measure.noun())
    }

    fn title(&self) -> String {
        let Self { placements: all, measure, placed } = self;
        let (totals, whose) = all.compared(*measure, *placed);
        let (least, most) = totals
            .iter()
            .fold((f64::MAX, 0.0f64), |(least, most), &one| (least.min(one), most.max(one)));
        match (measure, placed.checked_sub(1).and_then(|last| all.sequences.get(last))) {
            (Measure::Tokens, None) => "The bins are empty".into(),
            (Measure::Tokens, Some(one)) if *placed < all.count() => {
                format!("{} tokens go into bin {}", grouped(one.tokens), one.bin + 1)
            }
            (Measure::Tokens, _) => {
                format!("{whose} tokens differ by up to {}", ratio(most / least))
            }
            (Measure::Cost, _) if *placed < all.count() => {
                format!("The most expensive has {} so far", all.scored_by.show(most))
            }
            (Measure::Cost, _) => format!("{whose} costs differ by up to {}", ratio(most / least)),
        }
    }

    fn draw(&self, width: f64) -> String {
        let &Self { placements: ref all, measure, placed } = self;
        let rows = all.bins as f64;
        let frame = Frame {
            width,
            height: rows * 24.0,
            top: 20.0,
            bottom: AXIS_HEIGHT,
            left: 40.0,
            right: 1.0,
        };
        let least_end = if measure == Measure::Tokens { all.capacity.into() } else { 1.0 };
        let end = all.totals(measure, all.count()).into_iter().fold(least_end, f64::max);
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        let band = |bin: usize| bin as f64..bin as f64 + 0.84;
        for bin in 0..all.bins {
            plot.rect(0.0..end, band(bin), Ink::Track);
            plot.label(
                &format!("bin {}", bin + 1),
                (0.0, bin as f64 + 0.42),
                (-frame.left, 0.0),
                HPos::Left,
                Ink::Muted,
            );
        }
        let mut filled = vec![0.0; all.bins];
        for (number, one) in all.sequences.iter().enumerate().take(placed) {
            let (start, size, is) = (filled[one.bin], one.size(measure), format!("placed{number}"));
            let is_newest = number + 1 == placed && placed < all.count();
            let mark = Mark { number, row: one.bin, lights: is.clone(), is };
            plot.mark(
                plot.parted(start..start + size),
                band(one.bin),
                if is_newest { Ink::Accent } else { Ink::AccentSoft },
                mark,
            );
            let name = compact(one.tokens.into()).replace(".00", "").replace(".0k", "k");
            if !is_newest && text_width(&name) + 4.0 < plot.across(size) {
                plot.label(
                    &name,
                    (start + size / 2.0, one.bin as f64 + 0.42),
                    (0.0, 0.0),
                    HPos::Center,
                    Ink::Text,
                );
            }
            filled[one.bin] += size;
        }
        if measure == Measure::Tokens {
            plot.marker(all.capacity.into(), &format!("capacity {}", grouped(all.capacity)));
            plot.linear_axis(Units::Tokens, "");
        } else {
            plot.linear_axis(all.scored_by.into(), all.scored_by.noun());
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let one = self.placements.sequences.get(mark)?;
        let facts = vec![
            fact("Tokens", Value::count(one.tokens)),
            fact("Cost", crate::value::cost(self.placements.scored_by, one.cost)),
            fact("Bin", Value::count(one.bin as u64 + 1)),
        ];
        Some(Detail { heading: format!("Move {}", mark + 1), facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Move", (0..self.placed).filter_map(|mark| self.detail(mark)))
    }
}
