//! The fullest GPU, as a stacked bar against its device's memory, and each part of that bar on a row of its own.

use flopsheet_core::display::{memory, percent};
use flopsheet_core::memory::MemoryPart;
use flopsheet_core::{Count, StepMemory};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::plot::{Frame, HPos, Mark, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value};

/// The rows that the stacked bar takes.
const STACK_ROWS: f64 = 1.6;

/// Its parts in turn, up to the margin for error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryChart {
    title: String,
    parts: Vec<Part>,
    needed: Count,
    total: Option<Count>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    label: String,
    meaning: String,
    bytes: Count,
    ink: Ink,
}

impl MemoryChart {
    /// Parts that take no room are left out.
    pub fn new(gpu: &StepMemory) -> Self {
        let largest = gpu.breakdown.largest();
        let part = |MemoryPart { label, meaning, bytes, .. }, ink| Part {
            label: label.into(),
            meaning: meaning.into(),
            bytes,
            ink,
        };
        let tensors = gpu
            .breakdown
            .parts()
            .map(|one| part(one, if one == largest { Ink::Accent } else { Ink::AccentSoft }));
        let margin = Part {
            label: "Margin for error".into(),
            meaning: "What it would add to reserve as much as the worst published run did.".into(),
            bytes: gpu.most_bytes().excess_over(gpu.needed_bytes()),
            ink: Ink::Hatch,
        };
        let parts = tensors
            .into_iter()
            .chain(gpu.overheads().map(|one| part(one, Ink::Neutral)))
            .chain([margin]);
        Self {
            title: format!(
                "The largest part of the peak is {}, at {}",
                largest.label.to_lowercase(),
                percent(largest.bytes.share_of(gpu.peak_bytes))
            ),
            parts: parts.filter(|part| part.bytes > Count::ZERO).collect(),
            needed: gpu.needed_bytes(),
            total: gpu.total_bytes,
        }
    }
}

impl Chart for MemoryChart {
    fn name(&self) -> String {
        "memory".into()
    }

    fn topic(&self) -> String {
        "Where the memory goes".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        vec![
            Ink::AccentSoft.meaning("tensors"),
            Ink::Neutral.meaning("overhead"),
            Ink::Hatch.meaning("margin"),
        ]
    }

    fn draw(&self, width: f64) -> String {
        let rows = STACK_ROWS + self.parts.len() as f64;
        let longest = |text: &dyn Fn(&Part) -> f64| self.parts.iter().map(text).fold(0.0, f64::max);
        let left = longest(&|part| text_width(&part.label)) - 4.0;
        let right = longest(&|part| text_width(&memory(part.bytes.to_f64())))
            .max(text_width(&memory(self.needed.to_f64())))
            + 4.0;
        let frame = Frame { width, height: rows * 19.0, top: 20.0, left, right, bottom: 0.0 };
        let all: Count = self.parts.iter().map(|part| part.bytes).sum();
        let end = all.max(self.total.unwrap_or_default()).to_f64();
        let plot = Plot::new(frame, 0.0..end, rows..0.0);
        let name_row = |middle: f64, label: &str, bytes: Count, ink| {
            plot.label(label, (0.0, middle), (-left, 0.0), HPos::Left, Ink::Text);
            plot.label(&memory(bytes.to_f64()), (end, middle), (right, 0.0), HPos::Right, ink);
        };
        let stack = 0.1..STACK_ROWS - 0.35;
        plot.rect(0.0..self.total.map_or(end, Count::to_f64), stack.clone(), Ink::Track);
        name_row(stack.start.midpoint(stack.end), "Needed", self.needed, Ink::Text);
        let mut start = 0.0;
        for (row, part) in self.parts.iter().enumerate() {
            let (top, stop) = (STACK_ROWS + row as f64, start + part.bytes.to_f64());
            plot.rect(plot.parted(start..stop), stack.clone(), part.ink);
            plot.rect(start..stop.max(start + plot.extent_of(1.0)), top + 0.2..top + 0.8, part.ink);
            name_row(
                top + 0.5,
                &part.label,
                part.bytes,
                if part.ink == Ink::Accent { Ink::Emphasis } else { Ink::Muted },
            );
            plot.mark(
                0.0..end,
                top..top + 1.0,
                Ink::Clear,
                Mark { number: row, row, ..Mark::default() },
            );
            start = stop;
        }
        if let Some(total) = self.total.map(Count::to_f64) {
            plot.marker(total, &format!("device: {}", memory(total)));
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let Part { label, meaning, bytes, .. } = self.parts.get(mark)?;
        let facts =
            vec![fact("Memory", Value::memory(*bytes)), fact("What", meaning.clone().into())];
        Some(Detail { heading: label.clone(), facts })
    }

    fn table(&self) -> Table {
        Table::of_details("Part", (0..).map_while(|mark| self.detail(mark)))
    }
}
