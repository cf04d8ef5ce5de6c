//! How many sequences there are of each length, on a logarithmic axis.

use std::ops::Range;

use flopsheet_core::display::{compact, counted, grouped};
use flopsheet_core::{Bucket, LengthsReport};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{Frame, HPos, Mark, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Table, Value};

/// The lengths of a whole input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramChart {
    pub(crate) buckets: Vec<Bucket>,
    sequences: u64,
}

impl HistogramChart {
    /// Charts `lengths`.
    pub fn new(lengths: &LengthsReport) -> Self {
        Self { buckets: lengths.buckets.clone(), sequences: lengths.sequences }
    }

    /// The name under which the bucket of `tokens` lights up.
    pub(crate) fn name_for(buckets: &[Bucket], tokens: u32) -> String {
        format!("length{}", buckets.partition_point(|bucket| bucket.to < tokens))
    }

    fn shortest(&self) -> u32 {
        self.buckets.first().map_or(1, |first| first.from)
    }

    fn longest(&self) -> u32 {
        self.buckets.last().map_or(1, |last| last.to)
    }

    /// Draws the bars up to `tallest`, each under a mark as tall as the plot, whose `y` is 0 to 1.
    pub(crate) fn draw_bars(&self, plot: &Plot, tallest: f64, ink: Ink) {
        let most = self.buckets.iter().map(|bucket| bucket.sequences).max().unwrap_or(1) as f64;
        for (number, bucket) in self.buckets.iter().enumerate().filter(|(_, one)| one.sequences > 0)
        {
            let Range { start, mut end } = span(bucket);
            end = end.max(start + plot.extent_of(3.0));
            let height = (bucket.sequences as f64 / most).max(0.03) * tallest;
            let name = format!("length{number}");
            plot.rect(plot.parted(start..end), 0.0..height, ink);
            plot.mark(
                start..end,
                0.0..1.0,
                Ink::Clear,
                Mark { number, is: name.clone(), lights: name, row: 0 },
            );
        }
    }
}

/// Where a length stands on the axis.
pub(crate) fn position(tokens: u32) -> f64 {
    libm::log10(tokens.into())
}

fn span(bucket: &Bucket) -> Range<f64> {
    position(bucket.from)..position(bucket.to + 1)
}

impl Chart for HistogramChart {
    fn name(&self) -> String {
        "lengths".into()
    }

    fn topic(&self) -> String {
        "Sequence lengths".into()
    }

    fn title(&self) -> String {
        let (min, max) = (self.shortest(), self.longest());
        format!("Lengths run from {} to {} tokens", grouped(min), grouped(max))
    }

    fn draw(&self, width: f64) -> String {
        let (min, max) = (self.shortest(), self.longest());
        // A narrow range would blow a bar or two up to the whole width.
        let slack = (0.5 - (position(max + 1) - position(min))).max(0.0) / 2.0;
        let x = position(min) - slack..position(max + 1) + slack;
        let plot = Plot::new(
            Frame { width, height: 30.0, bottom: 17.0, ..Frame::default() },
            x.clone(),
            0.0..1.0,
        );
        self.draw_bars(&plot, 1.0, Ink::Neutral);
        plot.line([(x.start, 0.0), (x.end, 0.0)], Ink::Axis);
        if slack > 0.0 {
            let range = if min == max {
                grouped(min)
            } else {
                format!("{} to {}", grouped(min), grouped(max))
            };
            plot.centred_label(
                &format!("{range} tokens"),
                (x.start.midpoint(x.end), 0.0),
                10.0,
                Ink::Muted,
            );
        } else {
            plot.label(&compact(min.into()), (x.start, 0.0), (0.0, 10.0), HPos::Left, Ink::Muted);
            plot.centred_label(
                "tokens, log scale",
                (x.start.midpoint(x.end), 0.0),
                10.0,
                Ink::Muted,
            );
            plot.label(&compact(max.into()), (x.end, 0.0), (0.0, 10.0), HPos::Right, Ink::Muted);
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let Bucket { from, to, sequences, .. } = *self.buckets.get(mark)?;
        let heading = if from == to {
            counted(to, "token")
        } else {
            format!("{} to {} tokens", grouped(from), grouped(to))
        };
        let share = Value::share(sequences as f64 / self.sequences as f64);
        Some(Detail {
            heading,
            facts: vec![fact("Sequences", Value::count(sequences)), fact("Of all", share)],
        })
    }

    fn table(&self) -> Table {
        Table::of_details("Length", (0..).map_while(|mark| self.detail(mark)))
    }
}
