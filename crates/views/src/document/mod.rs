//! Marked-up content. Its figures are values, so that no renderer looks inside a sentence.

mod action;
mod block;
mod table;

use std::rc::Rc;

use flopsheet_charts::AnyChart;
use flopsheet_core::evaluator::Partial;
use flopsheet_core::input::Texts;
pub use flopsheet_core::markup::{MarkedFinding, Span, Text, Value};
use flopsheet_core::{Error, statistics};
use serde::{Deserialize, Serialize};

pub use self::action::{Action, Button, ButtonStyle, Snippet};
pub use self::block::{
    Answer, Block, Fact, Foot, Item, Medium, Panel, Stepper, Style, Tile, Toggle,
};
pub use self::table::{Bar, Cell, Column, ColumnGroup, Row, Table, Tone};

/// One view of one scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The job, in a few facts.
    pub context: Vec<String>,
    /// What every figure should be read with.
    pub caveats: Vec<Caveat>,
    /// How it differs from a pinned scenario: one block of inputs, and one of figures.
    pub changes: Option<Rc<Card>>,
    /// The answer to the view's question.
    pub lead: Rc<Lead>,
    /// The evidence.
    pub cards: Vec<Rc<Card>>,
    /// What the page says under the last card.
    pub small_print: String,
    /// The figures that two scenarios are compared by.
    pub key_figures: Vec<KeyFigure>,
    /// Whether more of those come once the queued work is done.
    pub awaits_key_figures: bool,
    /// What those rest on.
    pub assumptions: Vec<String>,
    /// The inputs that a reader needs, each by its name.
    pub inputs: Vec<Fact>,
    /// By an input's id: what it came to, having been left empty.
    pub placeholders: Texts,
    /// Inputs that one card cannot use, while the rest stands.
    pub refusals: Vec<Error>,
}

/// A warning in two words, and in a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the struct's comment names both")]
pub struct Caveat {
    pub name: String,
    pub meaning: String,
}

/// A view's finding, and its main figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    /// Empty in an answer that is only figures.
    pub finding: MarkedFinding,
    /// Whether it says that the inputs cannot be right, or that the job cannot run.
    pub is_fault: bool,
    /// That of the finding.
    pub progress: Progress,
    /// What follows the finding.
    pub blocks: Vec<Block>,
}

/// One piece of evidence.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// Its name for scripts.
    pub id: String,
    /// Its name for people.
    pub topic: String,
    /// A sentence above it, in a card whose charts and tables do not speak for themselves.
    pub finding: Option<String>,
    /// What a review adds to the view's finding on its account.
    pub in_review: Option<String>,
    /// Whether the page shows only its summary at first.
    pub is_folded: bool,
    /// That of its finding and its blocks.
    pub progress: Progress,
    /// Its own inputs, which stay in use while the rest is being worked out.
    pub controls: Vec<Block>,
    /// Its contents.
    pub blocks: Vec<Block>,
}

/// How far the work behind some content has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    /// Nothing is known yet, after this share of the work.
    Waiting(f64),
    /// It holds what this share of the work has found.
    Partly(f64),
    /// It is final.
    #[default]
    Done,
}

/// A figure that an A/B comparison and a review list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyFigure {
    /// Its name for programs.
    pub key: String,
    /// Its name for people.
    pub name: String,
    /// Figures whose values have different units have no change.
    pub value: Value,
    /// Whether it is from 0 to 1, and so changes by points.
    pub is_share: bool,
    /// If it is a mean over steps, its value in each.
    #[serde(skip)]
    pub steps: Rc<Vec<f64>>,
}

impl Document {
    /// Of some blocks alone.
    pub fn of(blocks: Vec<Block>) -> Self {
        Self { lead: Rc::new(Lead { blocks, ..Lead::default() }), ..Self::default() }
    }

    /// Whether its finding and its key figures are final.
    pub(crate) fn is_answered(&self) -> bool {
        self.lead.progress == Progress::Done && !self.awaits_key_figures
    }

    /// The blocks of its cards at any depth, in reading order.
    pub fn blocks(&self) -> Vec<&Block> {
        self.cards.iter().flat_map(|card| Block::flattened(&card.blocks)).collect()
    }

    /// Every chart of its cards.
    pub fn charts(&self) -> Vec<Rc<AnyChart>> {
        self.cards.iter().flat_map(|card| Block::charts(&card.blocks)).collect()
    }
}

impl Card {
    pub(crate) fn new(id: &str, topic: &str, blocks: Vec<Block>) -> Self {
        Self { id: id.into(), topic: topic.into(), blocks, ..Self::default() }
    }

    pub(crate) fn folded(self, is_folded: bool) -> Self {
        Self { is_folded, ..self }
    }

    /// Whether it has the field of the input with this id.
    pub fn holds_input(&self, id: &str) -> bool {
        [&self.controls, &self.blocks].into_iter().flat_map(|blocks| Block::flattened(blocks)).any(
            |block| match block {
                Block::Inputs(ids) => ids.iter().any(|own| own == id),
                Block::TimingsBox => id == "timings",
                _ => false,
            },
        )
    }

    /// What it shows, in a line: its finding, or else that of its first part.
    pub fn summary(&self) -> Option<String> {
        let of_part = |block: &Block| match block {
            Block::Chart(panel) => Some(panel.chart.title()),
            Block::Heading { finding, .. } => Some(finding.clone()),
            _ => None,
        };
        self.finding
            .clone()
            .or_else(|| Block::flattened(&self.blocks).into_iter().find_map(of_part))
    }
}

impl Progress {
    /// How much of the work is done, from 0 to 1.
    pub fn share(self) -> f64 {
        if let Self::Waiting(share) | Self::Partly(share) = self { share } else { 1.0 }
    }

    pub(crate) fn of<T>(partial: &Partial<T>) -> Self {
        match partial.value {
            _ if partial.is_done() => Self::Done,
            Some(_) => Self::Partly(partial.progress),
            None => Self::Waiting(partial.progress),
        }
    }
}

impl KeyFigure {
    pub(crate) fn new(key: &str, name: &str, value: Value) -> Self {
        Self { key: key.into(), name: name.into(), value, is_share: false, steps: Rc::default() }
    }

    pub(crate) fn share(key: &str, name: &str, value: Value) -> Self {
        Self { is_share: true, ..Self::new(key, name, value) }
    }

    /// `make` turns the mean of `steps` into a figure.
    pub(crate) fn mean(steps: Vec<f64>, make: impl FnOnce(f64) -> Self) -> Self {
        let figure = make(statistics::mean(&steps));
        Self { steps: Rc::new(steps), ..figure }
    }
}
