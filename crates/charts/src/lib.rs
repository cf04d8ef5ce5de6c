//! Reports as plotters drawings. Internal to Flopsheet: nothing here is a stable API.
//!
//! A chart is made in two stages. `new` boils a report down to a few thousand marks at most, which
//! can be done in a worker, and [`Chart::draw`] turns those into SVG at any width. Colours are CSS
//! classes, so this crate knows no theme.

mod attention;
mod backend;
mod bins;
mod fit;
mod flops;
mod histogram;
mod layers;
mod plot;
mod proxy;
mod ranks;
mod scatter;
mod steps;
mod sweep;

pub use attention::AttentionChart;
pub use bins::{Bins, BinsChart, Measure};
pub use flops::FlopsChart;
pub use histogram::HistogramChart;
pub use layers::LayersChart;
pub use ranks::RanksChart;
pub use scatter::Scatter;
pub use steps::StepsChart;
pub use sweep::SweepChart;

/// A drawing, and the same data in words.
pub trait Chart {
    /// Its finding.
    fn title(&self) -> String;

    /// An `<svg>` of `width` pixels. Each mark carries these attributes:
    ///
    /// - `data-mark`: its number, for [`Self::detail`];
    /// - `data-row`: its row, for moving up and down by keyboard;
    /// - `data-is` and `data-lights`: names for the things that it shows, and for those that
    ///   should light up in any chart while it is pointed at.
    fn draw(&self, width: f64) -> String;

    /// What to say of a mark that is pointed at.
    fn detail(&self, mark: usize) -> Option<Detail>;

    /// Its data.
    fn table(&self) -> Table;
}

/// A heading and some named values.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    /// What the mark is.
    pub heading: String,
    /// Names and values.
    pub facts: Vec<(&'static str, String)>,
}

/// Rows of text. The first cell of each names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The heading of each column.
    pub columns: Vec<&'static str>,
    /// The cells.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A row for each of `details`, which all have the same facts.
    fn of_details(first: &'static str, details: impl Iterator<Item = Detail>) -> Self {
        let mut table = Self { columns: vec![first], rows: Vec::new() };
        for Detail { heading, facts } in details {
            let (names, values): (Vec<_>, Vec<_>) = facts.into_iter().unzip();
            table.columns = [vec![first], names].concat();
            table.rows.push([vec![heading], values].concat());
        }
        table
    }
}
