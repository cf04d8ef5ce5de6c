//! Each rank's micro-batches over one step, with its idle time hatched.

use flopsheet_core::display::{grouped, percent};
use flopsheet_core::{MicroBatch, ScoreBy, Step};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::bins::{Position, bins_per_row, by_cost, room};
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot};
use crate::spans::Spans;
use crate::table::fact;
use crate::{Chart, Detail, Key, Opened, Table, Value};

const ROWS: usize = 64;
/// A row's marks are its blocks and then the row itself.
const MARKS_PER_ROW: usize = 65;

/// A timeline for each rank.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RanksChart {
    rows: Vec<Row>,
    ranks_per_row: usize,
    slots_per_block: usize,
    scored_by: ScoreBy,
    step_cost: f64,
    /// None for a plan that breaks the rules under which it holds, and for an estimated time.
    lower_bound: Option<f64>,
    /// For an estimated time: when the last pass ends, and the update of the weights begins.
    passes_end: Option<f64>,
    slowest: usize,
    title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    rank: usize,
    /// Fillers aside.
    work: f64,
    idle: f64,
    blocks: Vec<Block>,
}

/// One micro-batch, or several in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Block {
    /// Counted from 1.
    first_slot: usize,
    last_slot: usize,
    start: f64,
    cost: f64,
    sequences: u64,
    tokens: u64,
    /// Whether the other ranks wait for it.
    critical: bool,
    overflows: bool,
    /// Its row in the chart of bins.
    bin: Option<usize>,
}

impl RanksChart {
    /// Charts `step`, whose bins should hold `capacity` tokens. It is in seconds if the step has an estimate.
    pub fn new(step: &Step, capacity: u32) -> Self {
        let (figures, slots, spans) =
            (&step.figures, step.figures.micro_batches as usize, Spans::of(step));
        let (ranks_per_row, slots_per_block) =
            (step.ranks.len().div_ceil(ROWS), slots.div_ceil(MARKS_PER_ROW - 1).max(1));
        let order = by_cost(step);
        let mut bin_rows = vec![None; step.ranks.len() * slots];
        for (place, &Position { rank, slot }) in order.iter().enumerate() {
            bin_rows[rank * slots + slot] = Some(place / bins_per_row(order.len()));
        }
        let most_expensive: Vec<f64> = (0..slots)
            .map(|slot| spans.ranks.iter().map(|rank| rank[slot][1]).fold(0.0, f64::max))
            .collect();
        let (slowest, is_level) = (spans.slowest, is_level(step));
        let cost = |rank: usize, slot: usize| spans.ranks[rank][slot][1];

        let block = |rank: usize, first: usize, run: &[MicroBatch]| Block {
            first_slot: first + 1,
            last_slot: first + run.len(),
            start: spans.ranks[rank][first][0],
            cost: (first..first + run.len()).map(|slot| cost(rank, slot)).sum(),
            sequences: run.iter().map(|one| one.sequences.len() as u64).sum(),
            tokens: run
                .iter()
                .flat_map(|one| &one.sequences)
                .map(|placed| u64::from(placed.tokens))
                .sum(),
            critical: match spans.passes_end {
                _ if is_level => false,
                _ if spans.in_step => {
                    (first..first + run.len()).all(|slot| cost(rank, slot) == most_expensive[slot])
                }
                Some(_) => rank == slowest,
                None => step.rank_costs[rank] == figures.step_cost,
            },
            overflows: run.iter().any(|one| room(one) > capacity.into()),
            bin: bin_rows[rank * slots + first].filter(|_| run.len() == 1),
        };
        let trained = |rank: usize| -> f64 {
            let slots = (0..slots).filter(|&slot| !step.ranks[rank][slot].sequences.is_empty());
            slots.fold(0.0, |sum, slot| sum + cost(rank, slot))
        };
        let row = |first: usize| {
            let group = first..step.ranks.len().min(first + ranks_per_row);
            let busiest =
                || group.clone().min_by(|&one, &other| trained(other).total_cmp(&trained(one)));
            let rank = if group.contains(&slowest) { slowest } else { busiest().unwrap_or(first) };
            let own = &step.ranks[rank];
            let runs = own.chunks(slots_per_block).zip((0..).step_by(slots_per_block));
            Row {
                rank,
                work: trained(rank),
                idle: spans.idle[rank],
                blocks: runs.map(|(run, first)| block(rank, first, run)).collect(),
            }
        };
        Self {
            rows: (0..step.ranks.len()).step_by(ranks_per_row).map(row).collect(),
            ranks_per_row,
            slots_per_block,
            step_cost: spans.end,
            scored_by: if spans.passes_end.is_some() { ScoreBy::Time } else { figures.scored_by },
            lower_bound: (figures.faults.is_empty() && spans.passes_end.is_none())
                .then(|| figures.lower_bound.to_f64()),
            passes_end: spans.passes_end,
            slowest,
            title: title(step, &spans),
        }
    }

    fn cost(&self, cost: f64) -> crate::Fact {
        let (value, is_estimated) =
            (crate::value::cost(self.scored_by, cost), self.passes_end.is_some());
        fact(if is_estimated { "Time" } else { "Cost" }, value.approximate(is_estimated))
    }

    /// How the rows and blocks stand for ranks and micro-batches, if not one for one.
    pub fn aggregation(&self) -> Option<String> {
        let notes = [
            (self.ranks_per_row > 1).then(|| {
                format!("Each row stands for {} ranks, and shows the busiest.", self.ranks_per_row)
            }),
            (self.slots_per_block > 1).then(|| {
                format!("Each block joins {} micro-batches.", grouped(self.slots_per_block as u64))
            }),
        ];
        Some(notes.into_iter().flatten().collect::<Vec<_>>().join(" "))
            .filter(|note| !note.is_empty())
    }

    fn describe(&self, row: &Row) -> Detail {
        let sum = |of: fn(&Block) -> u64| Value::count(row.blocks.iter().map(of).sum::<u64>());
        let facts = vec![
            fact("Sequences", sum(|block| block.sequences)),
            fact("Tokens", sum(|block| block.tokens)),
            self.cost(row.work),
            fact("Idle", Value::share(row.idle)),
        ];
        Detail { heading: format!("Rank {}", row.rank), facts }
    }

    /// Every row's name fits when rows are tall. Otherwise some do, and always the slowest's.
    fn is_named(&self, place: usize, row_height: f64) -> bool {
        let (every, slowest) =
            ((13.0 / row_height).ceil() as usize, self.slowest / self.ranks_per_row);
        place == slowest
            || (place.is_multiple_of(every.next_power_of_two()) && place.abs_diff(slowest) >= every)
    }
}

/// Whether no rank waits for another.
fn is_level(step: &Step) -> bool {
    step.figures.estimate().map_or(step.figures.idle_share, |time| time.breakdown.waiting_for_rank)
        == 0.0
}

fn title(step: &Step, spans: &Spans) -> String {
    let (figures, rank) = (&step.figures, spans.slowest);
    match spans.in_step {
        _ if step.refused.is_some() => "There is no plan to draw".into(),
        _ if figures.bins == 0 => "No rank has any work".into(),
        _ if step.ranks.len() == 1 => "The one rank runs its micro-batches in turn".into(),
        _ if is_level(step) => "All ranks finish together".into(),
        true if figures.micro_batches > 1 => {
            format!(
                "Each micro-batch waits for its most expensive bin, and longest for rank {rank}"
            )
        }
        _ => format!("The others wait for rank {rank}"),
    }
}

impl Chart for RanksChart {
    fn name(&self) -> String {
        "ranks".into()
    }

    fn key(&self) -> Key {
        let has = |is: fn(&Block) -> bool| self.rows.iter().flat_map(|row| &row.blocks).any(is);
        let mut key = vec![
            Ink::Accent.meaning("waited for"),
            Ink::Neutral.meaning("other bins"),
            Ink::Hatch.meaning("idle"),
        ];
        key.extend(self.passes_end.map(|_| Ink::AccentSoft.meaning("reduce and update")));
        key.extend(has(|block| block.sequences == 0).then(|| Ink::Filler.meaning("filler")));
        key.extend(has(|block| block.overflows).then(|| Ink::Fault.meaning("above capacity")));
        key
    }

    fn topic(&self) -> String {
        "Ranks over one step".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn draw(&self, width: f64) -> String {
        if self.rows.iter().all(|row| row.blocks.is_empty()) {
            return Plot::new(Frame { width, height: 1.0, ..Frame::default() }, 0.0..1.0, 0.0..1.0)
                .finish();
        }
        let rows = self.rows.len() as f64;
        let row_height = (272.0 / rows).floor().clamp(5.0, 26.0);
        let widest = self.rows.last().map_or(0.0, |last| text_width(&last.rank.to_string()));
        let left = widest.max(26.0) + 8.0;
        let frame = Frame {
            width,
            height: rows * row_height,
            top: 22.0,
            bottom: AXIS_HEIGHT,
            left,
            right: 50.0,
        };
        let end = self.step_cost.max(1.0);
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        for (place, row) in self.rows.iter().enumerate() {
            let band =
                place as f64..place as f64 + 1.0 - (row_height / 5.0).floor().min(4.0) / row_height;
            let first = place * MARKS_PER_ROW;
            let whole = Mark { number: first + MARKS_PER_ROW - 1, row: place, ..Mark::default() };
            plot.mark(0.0..end, band.clone(), Ink::Hatch, whole);
            if let Some(from) = self.passes_end {
                plot.rect(from..end, band.clone(), Ink::AccentSoft);
            }
            for (block, number) in row.blocks.iter().zip(first..) {
                let ink = match block {
                    Block { sequences: 0, .. } => Ink::Filler,
                    Block { overflows: true, .. } => Ink::Fault,
                    Block { critical: true, .. } => Ink::Accent,
                    _ => Ink::Neutral,
                };
                let bin = block.bin.map_or(String::new(), |bin| format!("bin{bin}"));
                let mark = Mark { number, row: place, is: bin.clone(), lights: bin };
                plot.mark(
                    plot.parted(block.start..block.start + block.cost),
                    band.clone(),
                    ink,
                    mark,
                );
            }
            if self.is_named(place, row_height) {
                let (middle, slowest) = (band.start.midpoint(band.end), row.rank == self.slowest);
                let ink = if slowest { Ink::Emphasis } else { Ink::Muted };
                plot.label(&row.rank.to_string(), (0.0, middle), (-8.0, 0.0), HPos::Right, ink);
                plot.label(&percent(row.idle), (end, middle), (frame.right, 0.0), HPos::Right, ink);
            }
        }
        if let Some(at) = self.lower_bound {
            let bound = format!("lower bound {}", self.scored_by.show(at));
            // Its label keeps clear of the two column names, which share its line.
            let half = plot.extent_of(text_width(&bound) / 2.0);
            plot.marker_named_at(at, at.min(end - half).max(half), &bound);
        }
        plot.label("rank", (0.0, 0.0), (-8.0, -12.0), HPos::Right, Ink::Muted);
        plot.label("idle", (end, 0.0), (frame.right, -12.0), HPos::Right, Ink::Muted);
        let name = match self.scored_by {
            _ if self.passes_end.is_some() => "estimated time",
            ScoreBy::Time => "fitted time",
            _ => "time as forward cost",
        };
        plot.linear_axis(self.scored_by.into(), name);
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let row = self.rows.get(mark / MARKS_PER_ROW)?;
        let Some(block) = row.blocks.get(mark % MARKS_PER_ROW) else {
            return Some(self.describe(row));
        };
        let heading = match (block.first_slot, block.last_slot) {
            (first, last) if first == last => format!("Rank {}, micro-batch {first}", row.rank),
            (first, last) => format!("Rank {}, micro-batches {first} to {last}", row.rank),
        };
        let mut facts = match block.sequences {
            0 => vec![fact("Filler", "trains nothing".into())],
            sequences => {
                vec![
                    fact("Sequences", Value::count(sequences)),
                    fact("Tokens", Value::count(block.tokens)),
                ]
            }
        };
        facts.push(self.cost(block.cost));
        facts.push(fact("Of the step", Value::share(block.cost / self.step_cost)));
        Some(Detail { heading, facts })
    }

    fn opens(&self, mark: usize) -> Option<Opened> {
        let row = self.rows.get(mark / MARKS_PER_ROW)?;
        let micro_batch = row.blocks.get(mark % MARKS_PER_ROW).map(|block| block.first_slot - 1);
        Some(Opened { rank: row.rank, micro_batch })
    }

    fn table(&self) -> Table {
        Table::of_details("Rank", self.rows.iter().map(|row| self.describe(row)))
    }
}
