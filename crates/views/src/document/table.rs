//! Tables of figures.

use std::iter::{once, repeat, repeat_n};

use serde::{Deserialize, Serialize};

use super::{Action, Block, Button, Value};

/// Rows of cells. The first cell of each names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Its name for styles and scripts.
    pub id: String,
    /// Its name for people. A table that has one can be saved under it.
    pub name: Option<String>,
    /// Headings over runs of the columns after the first.
    pub groups: Vec<ColumnGroup>,
    /// One for each cell of a row.
    pub columns: Vec<Column>,
    /// From the top.
    pub rows: Vec<Row>,
    /// Whether a review shows it, in place of the key figures.
    pub is_key: bool,
}

/// A heading over some columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnGroup {
    /// Empty for columns that belong to none.
    pub name: String,
    /// What its cells are shown in, if they do not say.
    pub unit: String,
    /// How many columns.
    pub span: usize,
}

/// The heading of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// What it shows.
    pub name: String,
    /// What that means, or empty.
    pub meaning: String,
}

/// One row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its name for scripts.
    pub id: String,
    /// The first names it.
    pub cells: Vec<Cell>,
    /// Whether it is the one in use, or the one that the finding is about.
    pub is_chosen: bool,
    /// Whether a rule parts it from the row before.
    pub starts_run: bool,
    /// What a click on it does, if it opens and closes.
    pub toggle: Option<Action>,
    /// What stands under it while it is open.
    pub details: Vec<Block>,
}

/// One cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// A figure, or words.
    pub value: Value,
    /// How it is said.
    pub tone: Tone,
    /// Whether it holds a phrase, which is set to the left and may wrap.
    pub is_phrase: bool,
    /// How many columns after its own it also takes.
    pub extra_columns: u8,
    /// Drawn before the value.
    pub bar: Option<Bar>,
    /// The id of a status, which has a symbol of its own.
    pub status: Option<String>,
    /// Smaller words after the value.
    pub note: Option<String>,
    /// In place of the value, on the page.
    pub button: Option<Button>,
}

/// How a cell is said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tone {
    /// As any other.
    #[default]
    Plain,
    /// It matters less.
    Quiet,
    /// It has changed.
    Changed,
    /// It shows a loss or a broken rule.
    Fault,
}

/// A value as a length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// Of its track, from 0 to 1.
    pub share: f64,
    /// Whether it stands out.
    pub is_accented: bool,
}

impl Table {
    pub(crate) fn new<C: Into<Column>>(
        id: &str,
        columns: impl IntoIterator<Item = C>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self {
            id: id.into(),
            columns: columns.into_iter().map(C::into).collect(),
            rows: rows.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(crate) fn grouped(self, groups: impl IntoIterator<Item = ColumnGroup>) -> Self {
        Self { groups: groups.into_iter().collect(), ..self }
    }

    /// The group above each column, if it has one.
    pub fn group_of_each(&self) -> impl Iterator<Item = Option<&ColumnGroup>> {
        let spanned = self.groups.iter().flat_map(|group| {
            repeat_n(Some(group).filter(|group| !group.name.is_empty()), group.span)
        });
        once(None).chain(spanned).chain(repeat(None)).take(self.columns.len())
    }

    /// Its values, for a file.
    pub fn data(&self) -> flopsheet_charts::Table {
        let heading = |(column, group): (&Column, Option<&ColumnGroup>)| {
            group.map_or(column.name.clone(), |group| format!("{}: {}", group.name, column.name))
        };
        let value = |cell: &Cell| {
            if cell.note.is_some() { cell.words().into() } else { cell.value.clone() }
        };
        flopsheet_charts::Table {
            columns: self.columns.iter().zip(self.group_of_each()).map(heading).collect(),
            rows: self.rows.iter().map(|row| row.cells.iter().map(value).collect()).collect(),
        }
    }
}

impl ColumnGroup {
    pub(crate) fn new(name: &str, span: usize) -> Self {
        Self { name: name.into(), unit: String::new(), span }
    }

    /// Its name and its unit.
    pub fn title(&self) -> String {
        if self.unit.is_empty() {
            self.name.clone()
        } else {
            format!("{}, {}", self.name, self.unit)
        }
    }
}

impl Column {
    pub(crate) fn meaning(name: &str, meaning: &str) -> Self {
        Self { name: name.into(), meaning: meaning.into() }
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::meaning(name, "")
    }
}

impl Row {
    pub(crate) fn new<C: Into<Cell>>(
        id: &str,
        name: &str,
        cells: impl IntoIterator<Item = C>,
    ) -> Self {
        Self {
            id: id.into(),
            cells: once(name.into()).chain(cells.into_iter().map(C::into)).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn chosen(self, is_chosen: bool) -> Self {
        Self { is_chosen, ..self }
    }
}

impl Cell {
    pub(crate) fn toned(tone: Tone, value: impl Into<Value>) -> Self {
        Self { value: value.into(), tone, ..Self::default() }
    }

    pub(crate) fn quiet(value: impl Into<Value>) -> Self {
        Self::toned(Tone::Quiet, value)
    }

    /// A fault if `is_fault`, and otherwise in the `usual` tone.
    pub(crate) fn fault_if(is_fault: bool, usual: Tone, value: impl Into<Value>) -> Self {
        Self::toned(if is_fault { Tone::Fault } else { usual }, value)
    }

    pub(crate) fn absent() -> Self {
        Self::quiet("–")
    }

    pub(crate) fn barred(value: Value, share: f64, is_accented: bool) -> Self {
        Self { bar: Some(Bar { share, is_accented }), ..value.into() }
    }

    pub(crate) fn phrase(self) -> Self {
        Self { is_phrase: true, ..self }
    }

    /// All that it says.
    pub fn words(&self) -> String {
        self.note.as_ref().map_or(self.value.to_string(), |note| format!("{} ({note})", self.value))
    }
}

impl<V: Into<Value>> From<V> for Cell {
    fn from(value: V) -> Self {
        Self::toned(Tone::Plain, value)
    }
}
