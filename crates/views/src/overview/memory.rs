//! Whether the job fits: its tile, and where the memory of its fullest GPU goes.

use flopsheet_charts::{CapacityChart, MemoryChart};
use flopsheet_core::display::{binary, counted, grouped};
use flopsheet_core::evaluator::{AllSteps, Partial};
use flopsheet_core::markup::text;
use flopsheet_core::{Choice, Count, JobMemory, MemoryFit, MemoryFix, Result, StepMemory};

use super::{Shown, fixes};
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Foot, Medium, Panel, Progress, Row, Style,
    Table, Text, Tile, Value,
};
use crate::{Appendix, memory};

/// The job's memory, as far as it is known.
pub(super) struct Known {
    pub(super) job: JobMemory,
    /// Whether every planned step has been looked at. Until then it is that of the step on show.
    pub(super) is_final: bool,
    /// None for a job that needs none, and until the figure is final.
    pub(super) fixes: Option<Partial<Vec<MemoryFix>>>,
}

impl Known {
    /// None without a device or a config.
    pub(super) fn new(
        Shown { job, step, .. }: &Shown,
        all: Option<&AllSteps>,
    ) -> Result<Option<Self>> {
        let memory =
            all.map_or_else(|| job.scenario.memory([&step.figures]), |all| all.memory.clone());
        let Some(memory) = memory else { return Ok(None) };
        let needs_room = all.is_some() && memory.fullest.fit() > Some(MemoryFit::Fits);
        let fixes =
            needs_room.then(|| job.evaluator.memory_fixes(job.scenario, &memory)).transpose()?;
        Ok(Some(Self { job: memory, is_final: all.is_some(), fixes }))
    }

    /// Why it does not fit or is tight. None if it fits.
    pub(super) fn cause(&self) -> Option<Text> {
        let (gpu, largest) = (&self.job.fullest, self.job.fullest.breakdown.largest());
        let (needed, total) = (memory::needed(gpu), Value::memory(gpu.total_bytes?));
        match gpu.fit()? {
            MemoryFit::DoesNotFit => Some(text!(
                "A GPU needs about {} and has {}. The largest part is {}, at {}.",
                needed,
                total,
                largest.label.to_lowercase(),
                Value::memory(largest.bytes)
            )),
            MemoryFit::Tight if self.is_final => Some(text!(
                "Memory is tight: a GPU needs about {} of its {}, which leaves less than the estimate's error.",
                needed,
                total
            )),
            _ => None,
        }
    }

    pub(super) fn tile(&self) -> Tile {
        let (gpu, needed) = (&self.job.fullest, memory::needed(&self.job.fullest));
        let note = match gpu.fit() {
            // One step can show that the job does not fit, but not that it does.
            _ if !self.is_final && !gpu.overflows() => "in this step, so far".into(),
            Some(fit) => text!("of tensors: {}", Text::strong(fit.label())),
            None => "give the GPU's memory".into(),
        };
        Tile {
            range: Some(match gpu.total_bytes.map(Value::memory) {
                Some(total) => format!("needs {} of {total}", needed.digits_and_unit().0),
                None => format!("needs {needed}"),
            }),
            is_fault: gpu.overflows(),
            ..Tile::new(
                "Peak memory",
                memory::peak(gpu).explained("peak_bytes", &gpu.formulas()),
                note,
            )
        }
    }

    /// If the planned steps fit, and one that was not planned may not.
    pub(super) fn full_bin_warning(&self) -> Option<Block> {
        let JobMemory { fullest, full_bin, largest_capacity, .. } = &self.job;
        let advice = largest_capacity
            .map(|most| format!(" Full bins fit up to a capacity of {}.", binary(most.into())));
        let text = text!(
            "No bin of these steps is full. A full one would need {}, and would not fit.{}",
            memory::needed(full_bin),
            advice
        );
        (self.is_final && !fullest.overflows() && full_bin.overflows())
            .then_some(Block::Paragraph(Style::Alarm, text))
    }

    pub(super) fn card(&self, shown: &Shown) -> Card {
        let (gpu, capacity) = (&self.job.fullest, shown.job.scenario.settings.capacity);
        let parts = Block::Stack(vec![
            Panel::keyed(MemoryChart::new(gpu)).into(),
            as_text(gpu).only(Medium::Text),
        ]);
        let chart = CapacityChart::new(&self.job, capacity);
        let picks = chart.capacities().map(|capacity| Action::set("capacity", capacity)).collect();
        let step = grouped(self.job.step + 1);
        let show = (self.job.step != shown.step.figures.index).then(|| {
            Button::new(
                ButtonStyle::Link,
                &format!("Show step {step}"),
                vec![Action::ShowStep(self.job.step)],
            )
        });
        let foot = Foot {
            text: "Click a capacity to use it.".into(),
            buttons: Vec::from_iter(show),
            ..Foot::default()
        };
        let blocks = [
            Some(Block::Columns(vec![parts, Panel { picks, ..Panel::keyed(chart) }.into()])),
            Some(Block::plain(text!("{} {}", self.place(shown), self.verdicts()))),
            self.fixes.as_ref().map(|found| fixes::table(found, gpu, shown.job)),
            Some(Block::Foot(foot)),
            Some(Block::Appendix(Appendix::PublishedReadings)),
        ];
        let is_done = self.is_final && self.fixes.as_ref().is_none_or(Partial::is_done);
        Card {
            progress: if is_done { Progress::Done } else { Progress::Partly(0.0) },
            is_folded: gpu.fit() <= Some(MemoryFit::Fits),
            ..Card::new("memory", "Where the memory goes", blocks.into_iter().flatten().collect())
        }
    }

    fn place(&self, Shown { job, .. }: &Shown) -> Text {
        let (gpu, settings) = (&self.job.fullest, &job.scenario.settings);
        let layout = &settings.parallelism;
        let stage = (layout.pp > 1).then(|| format!(", stage {}", gpu.stage));
        let shard = if layout.cp > 1 { " on its shard" } else { "" };
        let is_above = gpu.tokens > settings.capacity.div_ceil(layout.cp).into();
        let others = (gpu.in_flight > 1)
            .then(|| format!(", with {} in flight", counted(gpu.in_flight, "forward pass")));
        text!(
            "The fullest GPU is in step {}, on rank {}{}, {} of micro-batch {}. That has {}{}{}{}.",
            grouped(self.job.step + 1),
            gpu.rank.to_string(),
            stage,
            gpu.peak_at.label(),
            gpu.micro_batch.to_string(),
            Value::counted(gpu.tokens, "token"),
            shard,
            if is_above { ", more than the capacity allows" } else { "" },
            others
        )
    }

    fn verdicts(&self) -> Text {
        let JobMemory { fullest, full_bin, .. } = &self.job;
        let needed = memory::needed(fullest).explained("needed_bytes", &fullest.formulas());
        let verdict = full_bin.fit().map(|fit| {
            if fit == MemoryFit::Tight {
                ", which is tight".into()
            } else {
                format!(", which {}", fit.label())
            }
        });
        text!(
            "With overhead the GPU needs {}. A full bin peaks at {} and needs {}{}.",
            needed.approximate(true),
            memory::peak(full_bin)
                .explained("peak_bytes", &full_bin.formulas())
                .named("full_bin_peak_bytes"),
            memory::needed(full_bin),
            verdict
        )
    }
}

fn as_text(gpu: &StepMemory) -> Block {
    let parts = gpu
        .breakdown
        .parts()
        .into_iter()
        .chain(gpu.overheads())
        .filter(|part| part.bytes > Count::ZERO);
    let rows = parts.map(|part| {
        let share = part.bytes.share_of(gpu.needed_bytes());
        Row::new(part.id, part.label, [Cell::barred(Value::memory(part.bytes), share, false)])
    });
    Table::new("", ["Part", "memory"], rows).into()
}
