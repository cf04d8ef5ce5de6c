//! Dots on two linear axes, each with its own detail.

use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{AXIS_HEIGHT, Frame, HPos, Mark, Plot, Point, Units};
use crate::{Chart, Detail, Table};

/// A dot for each bin or micro-batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    pub(crate) name: String,
    pub(crate) topic: String,
    pub(crate) title: String,
    pub(crate) dots: Vec<Dot>,
    /// Each axis' name and units.
    pub(crate) axes: [(String, Units); 2],
    /// The corners of the plot: the least of each axis, and the most.
    pub(crate) corners: [Point; 2],
    /// The slope of a line through the origin, on which the dots would ideally lie.
    pub(crate) ideal: f64,
    pub(crate) height: f64,
    /// What a dot is, as the first heading of the table.
    pub(crate) noun: String,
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

    fn draw(&self, width: f64) -> String {
        let frame = Frame {
            width,
            height: self.height,
            top: 22.0,
            bottom: AXIS_HEIGHT,
            left: 38.0,
            right: 16.0,
        };
        let ([(left, bottom), (right, top)], [(x_name, x_units), (y_name, y_units)]) =
            (self.corners, &self.axes);
        let plot = Plot::new(frame, left..right, bottom..top);
        plot.y_axis(*y_units, y_name);
        plot.linear_axis(*x_units, x_name);
        let end = right.min(top / self.ideal);
        plot.line([(0.0, 0.0), (end, end * self.ideal)], Ink::Rule);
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
