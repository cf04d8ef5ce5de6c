//! The most that a GPU can do at each number of FLOPs per byte, and where generation stands.

use std::ops::Range;

use flopsheet_core::display::{amount, compact};
use flopsheet_core::rl::{CallFigures, RlFigures};
use libm::{log10, pow};
use serde::{Deserialize, Serialize};

use crate::backend::{Ink, text_width};
use crate::engines::name_of;
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Point};
use crate::table::fact;
use crate::{Chart, Detail, Key, Table, Value};

/// Two logarithmic axes, the roof, and a dot for each phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RooflineChart {
    peak: f64,
    ridge: f64,
    dots: Vec<Dot>,
    title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Dot {
    name: String,
    intensity: f64,
    tflops: f64,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Place {
    /// One stretch of the slowest engine, on the roof.
    Stretch,
    /// Prefill or decoding in all, on the roof.
    Phase,
    /// The whole call, at the speed that it runs at.
    Reached,
}

impl RooflineChart {
    /// None unless `call` generates.
    pub fn new(step: &RlFigures, call: &CallFigures) -> Option<Self> {
        let (all, peak, ridge) = (call.generation.as_ref()?, step.peak_tflops, step.ridge());
        let on_the_roof = |name: String, intensity: f64, place| Dot {
            name,
            intensity,
            tflops: step.roof_tflops(intensity),
            place,
        };
        let stretches = all.slowest().stretches[1..].iter().map(|one| {
            on_the_roof(
                format!("Engine {}, {}", all.slowest_engine, name_of(one)),
                one.intensity,
                Place::Stretch,
            )
        });
        let phases = [("Prefill", all.prefill), ("Decoding", all.decode)]
            .into_iter()
            .filter(|(_, load)| load.intensity() > 0.0);
        let phases: Vec<Dot> = phases
            .map(|(name, load)| on_the_roof(name.into(), load.intensity(), Place::Phase))
            .collect();
        let last = phases.last()?;
        let limit = if last.intensity < ridge { "Bandwidth" } else { "The peak" };
        let title = format!(
            "{limit} binds {}, at {} FLOPs per byte",
            last.name.to_lowercase(),
            amount(last.intensity)
        );
        let reached = Dot {
            name: if call.measured { "Measured" } else { "Estimated" }.into(),
            intensity: all.load().intensity(),
            tflops: peak * call.mfu_percent / 100.0,
            place: Place::Reached,
        };
        Some(Self { peak, ridge, dots: stretches.chain(phases).chain([reached]).collect(), title })
    }
}

/// Whole powers of ten that have all of `values` well within them.
fn decades(values: impl Iterator<Item = f64>, above: f64) -> Range<f64> {
    let (low, high) = values
        .map(log10)
        .fold((f64::MAX, f64::MIN), |(low, high), one| (low.min(one), high.max(one)));
    (low - 0.1).floor()..high + above
}

/// About `room` of the powers of ten in a range.
fn ticks(
    Range { start: low, end: high }: Range<f64>,
    room: f64,
) -> impl Iterator<Item = (f64, String)> {
    let name = |power: i32| match power {
        0..=12 => compact(pow(10.0, power.into())).replace(".00", "").replace(".0", ""),
        -3..0 => format!("{:.*}", -power as usize, pow(10.0, power.into())),
        _ => format!("1e{power}"),
    };
    (low as i32..=high.floor() as i32)
        .step_by(((high - low) / room).ceil() as usize)
        .map(move |power| (power.into(), name(power)))
}

impl Chart for RooflineChart {
    fn name(&self) -> String {
        "roofline".into()
    }

    fn topic(&self) -> String {
        "Roofline of generation".into()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        vec![Ink::Faint.meaning("the slowest engine over time")]
    }

    fn draw(&self, width: f64) -> String {
        let x = decades(self.dots.iter().map(|dot| dot.intensity).chain([self.ridge]), 0.5);
        let y = decades(self.dots.iter().map(|dot| dot.tflops).chain([self.peak]), 0.35);
        let frame =
            Frame { width, height: 170.0, top: 22.0, bottom: AXIS_HEIGHT, left: 40.0, right: 8.0 };
        let plot = Plot::new(frame, x.clone(), y.clone());
        plot.y_grid(ticks(y.clone(), 6.0), "TFLOP/s per GPU");
        plot.x_axis(ticks(x.clone(), width / 60.0), "FLOPs per byte");
        let (ridge, peak) = (log10(self.ridge), log10(self.peak));
        let start = x.start.max(ridge - (peak - y.start));
        plot.line([(start, peak - (ridge - start)), (ridge, peak), (x.end, peak)], Ink::QuietCurve);
        plot.line([(ridge, y.start), (ridge, peak)], Ink::Axis);
        plot.label("bandwidth", (ridge, y.start), (-5.0, -9.0), HPos::Right, Ink::Muted);
        plot.label("peak", (ridge, y.start), (5.0, -9.0), HPos::Left, Ink::Muted);
        let mut labelled: Vec<Point> = Vec::new();
        for (number, dot) in self.dots.iter().enumerate() {
            let (at, mark) =
                ((log10(dot.intensity), log10(dot.tflops)), Mark { number, ..Mark::default() });
            if dot.place == Place::Stretch {
                plot.dot_mark(at, 2.6, Ink::Faint, mark);
                continue;
            }
            let is_reached = dot.place == Place::Reached;
            plot.dot_mark(at, 4.5, if is_reached { Ink::Accent } else { Ink::Text }, mark);
            // A label moves down until it covers no other.
            let name = dot.name.to_lowercase();
            // Beside the slope, it stands clear of it.
            let aside = |down: f64| {
                if at.0 < ridge {
                    plot.extent_of(text_width(&name) / 2.0 - 4.0).copysign(down)
                } else {
                    0.0
                }
            };
            let in_pixels = |down: f64| {
                (
                    plot.across(at.0 + aside(down)),
                    (y.end - at.1) / (y.end - y.start) * frame.height + down,
                )
            };
            let covers = |one: Point, other: &Point| {
                (one.0 - other.0).abs() < text_width("estimated") && (one.1 - other.1).abs() < 13.0
            };
            let is_free =
                |down: &f64| !labelled.iter().any(|other| covers(in_pixels(*down), other));
            let down = [-13.0, 13.0, 27.0]
                .into_iter()
                .skip(is_reached.into())
                .find(is_free)
                .unwrap_or(41.0);
            labelled.push(in_pixels(down));
            plot.centred_label(
                &name,
                (at.0 + aside(down), at.1),
                down,
                if is_reached { Ink::Emphasis } else { Ink::Text },
            );
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let dot = self.dots.get(mark)?;
        let speed = format!(
            "{}{}",
            if dot.place == Place::Reached { "" } else { "at most " },
            amount(dot.tflops)
        );
        let limit = if dot.intensity < self.ridge { "bandwidth" } else { "peak" };
        Some(Detail {
            heading: dot.name.clone(),
            facts: vec![
                fact("FLOPs per byte", Value::amount(dot.intensity)),
                fact("TFLOP/s per GPU", Value::amount(dot.tflops).shown_as(speed)),
                fact("Limit", limit.into()),
            ],
        })
    }

    fn table(&self) -> Table {
        Table::of_details("Phase", (0..self.dots.len()).rev().filter_map(|mark| self.detail(mark)))
    }
}
