//! Dots on two axes, each with its own detail.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Point, Units};
use crate::{Chart, Detail, Key, Table};

/// A dot for each bin or micro-batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    pub(crate) name: String,
    pub(crate) topic: String,
    pub(crate) title: String,
    pub(crate) dots: Vec<Dot>,
    /// Across, then up.
    pub(crate) axes: [Axis; 2],
    /// The slope of a line through the origin, on which the dots would ideally lie.
    pub(crate) ideal: f64,
    pub(crate) height: f64,
    /// What a dot is, as the first heading of the table.
    pub(crate) noun: String,
    /// What its inks stand for, where they differ in kind.
    pub(crate) inks: Vec<(Ink, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub(crate) name: String,
    pub(crate) units: Units,
    pub(crate) range: Range<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dot {
    pub(crate) at: Point,
    pub(crate) ink: Ink,
    pub(crate) label: Option<String>,
    /// Dots of one name light up together, in any chart.
    pub(crate) name: String,
    pub(crate) detail: Detail,
}

impl Chart for Scatter {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn topic(&self) -> String {
        self.topic.clone()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn key(&self) -> Key {
        self.inks.iter().map(|(ink, meaning)| ink.meaning(meaning)).collect()
    }

    fn draw(&self, width: f64) -> String {
        let frame = Frame {
            width,
            height: self.height,
            top: 22.0,
            bottom: AXIS_HEIGHT,
            left: 38.0,
            right: 16.0,
        };
        let [x, y] = &self.axes;
        let plot = Plot::new(frame, x.range.clone(), y.range.clone());
        plot.y_axis(y.units, &y.name);
        plot.linear_axis(x.units, &x.name);
        let end = x.range.end.min(y.range.end / self.ideal);
        plot.line([x.range.start, end].map(|x| (x, x * self.ideal)), Ink::Rule);
        for (number, dot) in self.dots.iter().enumerate() {
            let mark =
                Mark { number, is: dot.name.clone(), lights: dot.name.clone(), ..Mark::default() };
            plot.dot_mark(dot.at, if dot.label.is_some() { 4.5 } else { 2.8 }, dot.ink, mark);
            if let Some(label) = &dot.label {
                // Two such dots may be close, so one name stands beside its dot and the other above.
                let is_first = self.dots[..number].iter().all(|other| other.label.is_none());
                plot.label(
                    label,
                    dot.at,
                    if is_first { (11.0, 0.0) } else { (0.0, -12.0) },
                    HPos::Center,
                    Ink::Emphasis,
                );
            }
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        Some(self.dots.get(mark)?.detail.clone())
    }

    fn table(&self) -> Table {
        Table::of_details(&self.noun, self.dots.iter().map(|dot| dot.detail.clone()))
    }
}
