//! The memory that full bins need, against their capacity.

use flopsheet_core::display::{binary, memory};
use flopsheet_core::{Choice, Count, JobMemory, MemoryFit, StepMemory};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Units};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value};

/// A line for the estimate, and one for the estimate with its margin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapacityChart {
    title: String,
    /// By ascending capacity.
    points: Vec<(u32, StepMemory)>,
    own: u32,
    largest: Option<u32>,
    total: Option<Count>,
}

impl CapacityChart {
    /// For a job of `capacity`.
    pub fn new(job: &JobMemory, capacity: u32) -> Self {
        let tokens = |capacity: u32| binary(capacity.into());
        let title = match (job.largest_capacity, job.largest_tight_capacity) {
            _ if job.full_bin.total_bytes.is_none() => {
                format!("A full bin needs {}", memory(job.full_bin.needed_bytes().to_f64()))
            }
            (Some(most), _) => format!("Full bins fit up to a capacity of {}", tokens(most)),
            (None, Some(most)) => {
                format!("Full bins are tight at any capacity up to {}", tokens(most))
            }
            (None, None) => "With these settings, no capacity fits".into(),
        };
        Self {
            title,
            points: job.by_capacity(),
            own: capacity,
            largest: job.largest_capacity,
            total: job.full_bin.total_bytes,
        }
    }

    /// That of each mark.
    pub fn capacities(&self) -> impl Iterator<Item = u32> {
        self.points.iter().map(|&(capacity, _)| capacity)
    }
}

impl Chart for CapacityChart {
    fn name(&self) -> String {
        "memory-by-capacity".into()
    }

    fn topic(&self) -> String {
        "Memory against capacity".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        vec![Ink::Accent.meaning("needed"), Ink::Neutral.meaning("with the margin")]
    }

    fn draw(&self, width: f64) -> String {
        let (last, total) =
            (self.capacities().last().unwrap_or(1), self.total.unwrap_or_default().to_f64());
        let line = |bytes: fn(&StepMemory) -> Count| {
            self.points
                .iter()
                .map(move |(capacity, gpu)| (f64::from(*capacity), bytes(gpu).to_f64()))
        };
        let (end, top) = (
            f64::from(last),
            line(StepMemory::most_bytes).map(|(_, bytes)| bytes).fold(1.15 * total, f64::max),
        );
        let frame =
            Frame { width, height: 170.0, top: 22.0, bottom: AXIS_HEIGHT, left: 38.0, right: 8.0 };
        let plot = Plot::new(frame, 0.0..end, 0.0..top);
        if let Some(largest) = self.largest.map(|largest| f64::from(largest).min(end)) {
            plot.rect(0.0..largest, 0.0..total, Ink::Wash);
            if plot.across(largest) > 40.0 {
                plot.label("fits", (largest, 0.0), (-5.0, -9.0), HPos::Right, Ink::Muted);
            }
        }
        plot.y_axis(Units::Memory, "full bins");
        let tick = last.div_ceil((plot.across(end) / 56.0).max(2.0) as u32).next_power_of_two();
        plot.x_axis(
            (0..=last).step_by(tick as usize).map(|tokens| (tokens.into(), binary(tokens.into()))),
            "bin capacity, tokens",
        );
        if self.total.is_some() {
            plot.line([(0.0, total), (end, total)], Ink::Rule);
            plot.label("device", (0.0, total), (4.0, -8.0), HPos::Left, Ink::Text);
        }
        plot.line(line(StepMemory::most_bytes), Ink::QuietCurve);
        plot.line(line(StepMemory::needed_bytes), Ink::Curve);
        let across: Vec<f64> = self.capacities().map(f64::from).collect();
        for (number, at) in line(StepMemory::needed_bytes).enumerate() {
            if at.0 == f64::from(self.own) {
                plot.dot(at, Ink::Accent);
                let has_room = plot.across(end) - plot.across(at.0) > 32.0;
                let (offset, side) =
                    if has_room { ((5.0, 10.0), HPos::Left) } else { ((-9.0, -2.0), HPos::Right) };
                plot.label("now", at, offset, side, Ink::Emphasis);
            }
            let from = number.checked_sub(1).map_or(0.0, |before| across[before].midpoint(at.0));
            let to = across.get(number + 1).map_or(end, |next| next.midpoint(at.0));
            plot.mark(from..to, 0.0..top, Ink::Clear, Mark { number, ..Mark::default() });
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let (capacity, gpu) = self.points.get(mark)?;
        let facts = vec![
            fact("Peak", Value::memory(gpu.peak_bytes)),
            fact("Needed", Value::memory(gpu.needed_bytes())),
            fact("With the margin", Value::memory(gpu.most_bytes())),
            fact("Verdict", gpu.fit().map_or("–", MemoryFit::label).into()),
        ];
        Some(Detail { heading: format!("{} tokens", binary((*capacity).into())), facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Capacity", (0..).map_while(|mark| self.detail(mark)))
    }
}
