//! The pieces that a document is made of.

use std::rc::Rc;

use flopsheet_charts::AnyChart;
use flopsheet_core::import::Launch;
use serde::{Deserialize, Serialize};

use super::{Action, Button, Table, Text, Value};
use crate::Appendix;

/// One piece of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum Block {
    Paragraph(Style, Text),
    /// A topic, a finding under it, and perhaps buttons that move through the steps.
    Heading {
        topic: String,
        finding: String,
        stepper: Option<Stepper>,
    },
    Tiles(Vec<Tile>),
    /// Other cards' findings, in brief.
    Answers(Vec<Answer>),
    /// Named lines.
    Facts(Vec<Fact>),
    List(Vec<Item>),
    Table(Table),
    Chart(Panel),
    /// The line under some charts. It offers them as tables and files.
    Foot(Foot),
    /// A sentence with buttons. It stands out if it `is_urgent`.
    Notice {
        text: Text,
        buttons: Vec<Button>,
        is_urgent: bool,
    },
    /// Blocks side by side, where there is room.
    Columns(Vec<Block>),
    /// Blocks one under another.
    Stack(Vec<Block>),
    /// Blocks set apart from the rest.
    Aside(Vec<Block>),
    /// Detail, under a line that says what it shows.
    Fold {
        title: String,
        is_open: bool,
        blocks: Vec<Block>,
    },
    /// Folded away, and worked out only for a reader who opens it.
    Appendix(Appendix),
    /// The fields of the inputs with these ids.
    Inputs(Vec<String>),
    /// The box for measured times.
    TimingsBox,
    Toggle(Toggle),
    /// A trainer's settings, to be copied. The page shows them as a diff of the script that it has imported.
    Launch(Launch),
    /// A block that only one medium shows.
    Only(Medium, Box<Block>),
    /// A block that scripts find by the `name` and `value` of an attribute.
    Tagged {
        name: String,
        value: String,
        block: Box<Block>,
    },
}

/// The voice of a paragraph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Style {
    /// Part of the answer.
    Plain,
    /// How to read the answer.
    Note,
    /// A doubt about it.
    Warning,
    /// Something lost or broken, which must not be missed.
    Alarm,
}

/// Where a document is shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Medium {
    /// With charts, and a pointer.
    Page,
    /// A terminal, or Markdown.
    Text,
}

/// A main figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    /// What it is.
    pub name: String,
    /// The figure.
    pub value: Value,
    /// What to read it with.
    pub note: Text,
    /// How far it can move.
    pub range: Option<String>,
    /// Whether it cannot be right.
    pub is_fault: bool,
}

/// A tile that leads to a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The card's id.
    pub card: String,
    /// What it says of that card.
    pub tile: Tile,
}

/// A line with a name before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// Empty for a line that goes on from the one before.
    pub name: String,
    /// The line.
    pub text: Text,
}

/// An entry of a list: a figure, and what it belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its name for scripts.
    pub id: String,
    /// The figure.
    pub value: Value,
    /// A few words under the figure.
    pub value_note: Text,
    /// What it belongs to.
    pub title: Text,
    /// More on that.
    pub detail: Text,
    /// Whether it counts for less than the others.
    pub is_quiet: bool,
}

/// A chart, and what stands above it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The chart.
    pub chart: Rc<AnyChart>,
    /// Above its title. None shows neither.
    pub topic: Option<String>,
    /// Whether its key stands beside the topic.
    pub has_key: bool,
    /// For a chart of one step.
    pub stepper: Option<Stepper>,
    /// What a click on each mark does.
    pub picks: Vec<Action>,
    /// Whether a click opens the part of the step that a mark stands for.
    pub opens: bool,
}

/// Which step is on show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stepper {
    /// From 0.
    pub shown: u64,
    /// How many there are.
    pub steps: u64,
    /// Whether to offer a jump to the worst.
    pub offers_worst: bool,
    /// Which that is, once it is known.
    pub worst: Option<u64>,
}

/// The line under some charts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Foot {
    /// Whether the first chart's key stands here.
    pub has_key: bool,
    /// How to read them.
    pub text: Text,
    /// What else can be done with them.
    pub buttons: Vec<Button>,
}

/// A switch between two values of an input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Toggle {
    /// What it says.
    pub label: String,
    /// What it means.
    pub help: String,
    /// The input's id.
    pub input: String,
    /// The input's text while it is on.
    pub on: String,
    /// What turning it off types.
    pub off: String,
}

impl Block {
    pub(crate) fn plain(text: impl Into<Text>) -> Self {
        Self::Paragraph(Style::Plain, text.into())
    }

    pub(crate) fn note(text: impl Into<Text>) -> Self {
        Self::Paragraph(Style::Note, text.into())
    }

    pub(crate) fn warning(text: impl Into<Text>) -> Self {
        Self::Paragraph(Style::Warning, text.into())
    }

    pub(crate) fn heading(topic: &str, finding: impl Into<String>) -> Self {
        Self::Heading { topic: topic.into(), finding: finding.into(), stepper: None }
    }

    pub(crate) fn foot(text: impl Into<Text>) -> Self {
        Self::Foot(Foot { text: text.into(), ..Foot::default() })
    }

    pub(crate) fn inputs(ids: &[&str]) -> Self {
        Self::Inputs(ids.iter().map(ToString::to_string).collect())
    }

    /// For the page while it is edited, and not for one who only reads.
    pub(crate) fn for_editing(self) -> Self {
        self.tagged("data-for-editing", "")
    }

    pub(crate) fn only(self, medium: Medium) -> Self {
        Self::Only(medium, Box::new(self))
    }

    pub(crate) fn tagged(self, name: &str, value: impl ToString) -> Self {
        Self::Tagged { name: name.into(), value: value.to_string(), block: Box::new(self) }
    }

    /// Each of `blocks`, followed by those within it. The details of a table's rows are left out.
    pub fn flattened(blocks: &[Self]) -> Vec<&Self> {
        let mut all = Vec::new();
        for block in blocks {
            all.push(block);
            all.extend(Self::flattened(match block {
                Self::Columns(inner)
                | Self::Stack(inner)
                | Self::Aside(inner)
                | Self::Fold { blocks: inner, .. } => inner,
                Self::Only(_, inner) | Self::Tagged { block: inner, .. } => {
                    std::slice::from_ref(inner)
                }
                _ => &[],
            }));
        }
        all
    }

    /// The charts among `blocks`, in reading order.
    pub fn charts(blocks: &[Self]) -> Vec<Rc<AnyChart>> {
        let chart = |block: &Self| {
            if let Self::Chart(panel) = block { Some(panel.chart.clone()) } else { None }
        };
        Self::flattened(blocks).into_iter().filter_map(chart).collect()
    }
}

impl Tile {
    pub(crate) fn new(name: &str, value: impl Into<Value>, note: impl Into<Text>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            note: note.into(),
            range: None,
            is_fault: false,
        }
    }
}

impl Fact {
    pub(crate) fn new(name: &str, text: impl Into<Text>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl Panel {
    /// Under its own topic and title.
    pub(crate) fn new(chart: impl Into<AnyChart>) -> Self {
        let chart: AnyChart = chart.into();
        Self {
            topic: Some(chart.topic()),
            chart: Rc::new(chart),
            has_key: false,
            stepper: None,
            picks: Vec::new(),
            opens: false,
        }
    }

    /// What a click on a mark does.
    pub fn pick(&self, mark: usize) -> Option<Action> {
        let opened = self.chart.opens(mark).filter(|_| self.opens);
        opened
            .map(|opened| Action::OpenTimeline(Some(opened.id())))
            .or_else(|| self.picks.get(mark).cloned())
    }

    pub(crate) fn keyed(chart: impl Into<AnyChart>) -> Self {
        Self { has_key: true, ..Self::new(chart) }
    }
}

impl From<Panel> for Block {
    fn from(panel: Panel) -> Self {
        Self::Chart(panel)
    }
}

impl From<Table> for Block {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}
