//! What the published measurements of time and of memory have in common.
//!
//! For the page, the command and the fit. It is not a stable API.

use serde_json::{Map, Value};

use crate::formula::nearest_rank;
use crate::input::{Inputs, Texts};
use crate::job::Settings;
use crate::model::Model;

/// The configs that the tables name.
const MODELS: &str = include_str!("models.json");

/// Where some runs were published.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub(crate) id: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// Where to find its figures.
    pub reference: &'static str,
    /// What had to be inferred of its runs.
    pub inferred: &'static str,
}

/// One line of a table. Its cells are a source, a model, two of the table's own, and then inputs under their ids.
pub(crate) struct Row {
    pub(crate) source: &'static Source,
    pub(crate) model_name: &'static str,
    pub(crate) model: Model,
    pub(crate) own: [&'static str; 2],
    pub(crate) settings: Settings,
}

/// Each line of `table`, or None for one that cannot be read.
pub(crate) fn rows(
    table: &'static str,
    sources: &'static [Source],
) -> impl Iterator<Item = Option<Row>> {
    let models: Map<String, Value> = serde_json::from_str(MODELS).unwrap_or_default();
    let mut lines = table.lines();
    let header = lines.next().unwrap_or_default();
    lines.map(move |line| {
        let cells: Vec<_> = header.split(',').zip(line.split(',')).collect();
        let (&[(_, source), (_, model_name), (_, one), (_, other)], inputs) =
            cells.split_first_chunk()?;
        let blank = Settings::new(1, 1);
        let mut texts: Texts = blank.texts();
        texts.extend(inputs.iter().map(|&(id, text)| (id.into(), text.into())));
        Some(Row {
            source: sources.iter().find(|known| known.id == source)?,
            model_name,
            model: Model::read(models.get(model_name)?.to_string()).ok()?,
            own: [one, other],
            settings: Settings { pack_first: true, ..blank.with(&texts).ok()? },
        })
    })
}

/// How far some estimates are from what was measured, as shares of that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Errors {
    /// How many there are.
    pub runs: usize,
    /// Half of them are within this.
    pub median: f64,
    /// Nine in ten are within this.
    pub ninth: f64,
}

impl Errors {
    /// Of estimated ÷ measured. None if there are none.
    pub fn of(ratios: impl Iterator<Item = f64>) -> Option<Self> {
        let mut sizes: Vec<f64> = ratios.map(|ratio| (ratio - 1.0).abs()).collect();
        crate::order::sort(&mut sizes, f64::total_cmp);
        let at = |percent| {
            sizes.get((nearest_rank(sizes.len() as u64, percent) as usize).checked_sub(1)?)
        };
        Some(Self { runs: sizes.len(), median: *at(50)?, ninth: *at(90)? })
    }
}
