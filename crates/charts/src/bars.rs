//! A few named amounts, as bars.

use flopsheet_core::display::{duration, flops, percent, points};
use flopsheet_core::order::sort;
use flopsheet_core::rl::{CallFigures, RlFigures};
use flopsheet_core::utilization::{ByConvention, Utilization};
use flopsheet_core::{Choice, Convention};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::plot::{Frame, HPos, Mark, Plot};
use crate::table::fact;
use crate::{Chart, Detail, Table, Value};

/// A bar for each, with its name before it and its value after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BarsChart {
    pub(crate) name: String,
    pub(crate) topic: String,
    pub(crate) title: String,
    /// What a bar is, as the first heading of the table.
    pub(crate) noun: String,
    pub(crate) bars: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bar {
    pub(crate) value: f64,
    pub(crate) shown: String,
    pub(crate) ink: Ink,
    /// Bars of one name light up together, in any chart.
    pub(crate) is: String,
    pub(crate) detail: Detail,
}

pub(crate) fn accented(is_accented: bool) -> Ink {
    if is_accented { Ink::Accent } else { Ink::NeutralSoft }
}

impl BarsChart {
    /// One run's MFU under each convention, least first.
    pub fn of_conventions(figures: &Utilization) -> Self {
        let mut all = figures.conventions.clone();
        sort(&mut all, |one, other| one.mfu_percent.total_cmp(&other.mfu_percent));
        let title = match &all[..] {
            [least, .., most] => format!(
                "The same run reads from {} to {}",
                points(least.mfu_percent),
                points(most.mfu_percent)
            ),
            _ => "The other conventions need attention layers".into(),
        };
        let bar = |ByConvention { convention, mfu_percent }| Bar {
            value: mfu_percent,
            shown: points(mfu_percent),
            ink: accented(convention == Convention::EXACT),
            is: String::new(),
            detail: Detail {
                heading: convention.label().into(),
                facts: vec![
                    fact("MFU", Value::points(mfu_percent)),
                    fact("How", convention.meaning().into()),
                    fact("Source", convention.source().into()),
                ],
            },
        };
        Self {
            name: "conventions".into(),
            topic: "MFU under each convention".into(),
            title,
            noun: "Convention".into(),
            bars: all.into_iter().map(bar).collect(),
        }
    }

    /// The peak, shared out.
    pub fn of_gap(figures: &Utilization) -> Self {
        let (gap, mfu) = (&figures.gap, figures.mfu_percent);
        let parts = [
            ("Useful work", mfu, "The MFU."),
            ("Recomputation", gap.recomputation, "Forward passes that run again."),
            ("Padding", gap.padding, "At the cost of an average token."),
            (
                "Idle ranks",
                gap.idle_ranks,
                "As the Overview plans its first step, if the run takes its lengths.",
            ),
            (
                "All else",
                gap.rest,
                "Kernels below their peak, communication, bubbles and the optimizer.",
            ),
        ];
        let bar = |(place, (name, value, meaning)): (usize, (&str, f64, &str))| Bar {
            value,
            shown: points(value),
            ink: accented(place == 0),
            is: String::new(),
            detail: Detail {
                heading: name.into(),
                facts: vec![
                    fact("Of the peak", Value::points(value)),
                    fact("What", meaning.into()),
                ],
            },
        };
        let title = match parts.iter().map(|&(_, value, _)| value).sum() {
            ..=100.01 => format!("{} of it is useful work", points(mfu)),
            _ => "These pass the peak, so an input is wrong".into(),
        };
        Self {
            name: "peak".into(),
            topic: "Where the peak goes".into(),
            title,
            noun: "Part".into(),
            bars: parts.into_iter().enumerate().map(bar).collect(),
        }
    }

    /// An RL step's calls: by time, and by FLOPs.
    pub fn of_calls(step: &RlFigures) -> [Self; 2] {
        let chart = |[name, topic, noun]: [&str; 3],
                     of: fn(&CallFigures) -> f64,
                     show: fn(f64) -> String| {
            let most = step
                .calls
                .iter()
                .fold(&step.calls[0], |most, one| if of(one) > of(most) { one } else { most });
            let bar = |(place, call): (usize, &CallFigures)| Bar {
                value: of(call),
                shown: show(of(call)),
                ink: accented(of(call) == of(most)),
                is: format!("call{place}"),
                detail: describe(call),
            };
            let share = percent(of(most) / step.calls.iter().map(of).sum::<f64>());
            Self {
                name: name.into(),
                topic: topic.into(),
                title: format!("{} takes {share} of the {noun}", most.name),
                noun: "Call".into(),
                bars: step.calls.iter().enumerate().map(bar).collect(),
            }
        };
        [
            chart(["calls-by-time", "Calls, by time", "time"], |call| call.seconds, duration),
            chart(
                ["calls-by-flops", "Calls, by FLOPs", "FLOPs"],
                |call| call.flops.to_f64(),
                flops,
            ),
        ]
    }
}

fn describe(call: &CallFigures) -> Detail {
    let or_none = |figure: Option<Value>| figure.unwrap_or("–".into());
    let facts = vec![
        fact("Kind", call.kind.label().into()),
        fact("GPUs", Value::count(call.gpus)),
        fact("FLOPs", Value::flops(call.flops)),
        fact(
            "Bytes",
            or_none(call.generation.as_ref().map(|all| Value::bytes(all.load().bytes()))),
        ),
        fact("Time", Value::seconds(call.seconds)),
        fact("Timed by", if call.measured { "measurement" } else { "estimate" }.into()),
        fact("Least time", Value::seconds(call.least_seconds)),
        fact("MFU", Value::points(call.mfu_percent)),
        fact("MBU", or_none(call.mbu_percent.map(Value::points))),
    ];
    Detail { heading: call.name.clone(), facts }
}

impl Chart for BarsChart {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn topic(&self) -> String {
        self.topic.clone()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn draw(&self, width: f64) -> String {
        let widest = |text: fn(&Bar) -> &String| {
            self.bars.iter().map(|bar| text(bar).chars().count()).max().unwrap_or(0)
        };
        let letter = text_width("m");
        let letters = widest(|bar| &bar.detail.heading).min((width * 0.42 / letter) as usize);
        let (rows, row_height) =
            (self.bars.len() as f64, if self.bars.len() > 8 { 19.0 } else { 26.0 });
        let [left, right] =
            [letters, widest(|bar| &bar.shown)].map(|letters| letters as f64 * letter + 8.0);
        let frame = Frame { width, height: rows * row_height, left, right, ..Frame::default() };
        let end = self.bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max);
        let plot = Plot::new(frame, 0.0..1.0, rows..0.0);
        for (row, bar) in self.bars.iter().enumerate() {
            let (top, length, name) = (row as f64, bar.value / end, &bar.detail.heading);
            let name = match name.chars().count() > letters {
                true => name.chars().take(letters.saturating_sub(1)).chain(['…']).collect(),
                false => name.clone(),
            };
            plot.label(&name, (0.0, top + 0.5), (-left, 0.0), HPos::Left, Ink::Text);
            plot.rect(0.0..length.max(plot.extent_of(1.0)), top + 0.18..top + 0.82, bar.ink);
            plot.label(
                &bar.shown,
                (length, top + 0.5),
                (6.0, 0.0),
                HPos::Left,
                if bar.ink == Ink::Accent { Ink::Emphasis } else { Ink::Muted },
            );
            plot.mark(
                0.0..1.0,
                top..top + 1.0,
                Ink::Clear,
                Mark { number: row, row, is: bar.is.clone(), lights: bar.is.clone() },
            );
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        Some(self.bars.get(mark)?.detail.clone())
    }

    fn table(&self) -> Table {
        Table::of_details(&self.noun, self.bars.iter().map(|bar| bar.detail.clone()))
    }
}
