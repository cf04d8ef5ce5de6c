//! Lengths as text that reads back the same.

use std::fmt::Write;

use super::distribution::{Distribution, Shape};
use super::{Lengths, Origin, Ranges, Table};

/// Starts the comment that marks lengths as binned, so that they stay marked as text.
pub(super) const BINNED: &str = "# binned to within ";

impl Lengths {
    /// The text of the distribution that they stand for, if they were described and not listed.
    #[doc(hidden)]
    pub fn description(&self) -> Option<String> {
        matches!(self.origin, Origin::Described(_)).then(|| self.to_text())
    }

    /// Text that [`Self::read`] turns into these lengths again.
    pub fn to_text(&self) -> String {
        match &self.origin {
            Origin::Given => rows(&self.table),
            Origin::Binned(percent) => format!("{BINNED}{percent}%\n{}", rows(&self.table)),
            Origin::Described(distribution) => description(distribution),
            Origin::Ranged(ranges) => buckets(ranges),
        }
    }
}

fn rows(table: &Table) -> String {
    let multimodal = table.is_multimodal();
    let mut text = String::from(match (multimodal, table.prompt.is_empty()) {
        (true, _) => "P,D",
        (false, true) => "length",
        (false, false) => "prompt_tokens,response_tokens",
    });
    text += if table.image_runs.is_empty() { "" } else { ",runs" };
    text += if table.cost.is_empty() { "" } else { ",cost" };
    text += if table.has_counts() { ",count\n" } else { "\n" };
    for row in 0..table.length.len() {
        let sample = table.sample(row);
        let _ = match table.prompt.get(row) {
            _ if multimodal => {
                write!(text, "{},{}", sample.tokens - sample.diffusion, sample.diffusion)
            }
            Some(prompt) => write!(text, "{prompt},{}", sample.tokens - prompt),
            None => write!(text, "{}", sample.tokens),
        };
        if let Some(runs) = table.image_runs.get(row) {
            let runs: Vec<_> = runs.iter().map(u32::to_string).collect();
            let _ = write!(text, ",{}", runs.join(" "));
        }
        if let Some(cost) = table.cost.get(row) {
            let _ = write!(text, ",{cost}");
        }
        if let Some(count) = table.count.get(row) {
            let _ = write!(text, ",{count}");
        }
        text.push('\n');
    }
    text
}

fn description(distribution: &Distribution) -> String {
    let mut text = String::new();
    for part in &distribution.parts {
        if part.percent != 100.0 {
            let _ = write!(text, "{}% ", part.percent);
        }
        let _ = match part.shape {
            Shape::Fixed { length } => writeln!(text, "fixed length={length}"),
            Shape::Uniform { min, max } => writeln!(text, "uniform min={min} max={max}"),
            Shape::Lognormal { median, sigma } => {
                writeln!(text, "lognormal median={median} sigma={sigma}")
            }
        };
    }
    if let Some(cap) = distribution.cap {
        let _ = write!(text, "cap={cap} ");
    }
    let _ = writeln!(text, "sequences={}", distribution.sequences);
    text
}

fn buckets(ranges: &Ranges) -> String {
    let spans =
        ranges.spans.iter().map(|span| format!("[{}, {}] {}\n", span.from, span.to, span.count));
    spans.chain(ranges.mean.map(|mean| format!("mean {mean}\n"))).collect()
}
