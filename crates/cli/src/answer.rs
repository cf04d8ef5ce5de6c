//! What a subcommand answers, and the forms that it can take.

use flopsheet_core::{Result, Saved};
use flopsheet_views::document::{Block, Style};
use flopsheet_views::render::terminal;
use flopsheet_views::requests::Request;
use flopsheet_views::{Document, review};

/// A [`Request`] of any kind. Each form is worked out when it is asked for, and may then be refused.
#[allow(missing_docs, reason = "the first three are those of a request")]
pub trait Answer: Send + Sync {
    fn json(&self) -> Result<String>;

    fn document(&self) -> Result<Document>;

    fn saved(&self) -> Result<Saved>;

    /// For a terminal. With `explains`, each figure's formula follows.
    fn text(&self, explains: bool) -> Result<String> {
        Ok(terminal::render(&self.document()?, explains))
    }
}

impl<R: Request + Send + Sync> Answer for R {
    fn json(&self) -> Result<String> {
        Request::json(self)
    }

    fn document(&self) -> Result<Document> {
        Request::document(self)
    }

    fn saved(&self) -> Result<Saved> {
        Request::saved(self)
    }
}

/// A subcommand whose inputs have been read, and whose files have been written.
pub struct Answered {
    /// What it prints.
    pub answer: Box<dyn Answer>,
    /// What to add, unless the answer is refused.
    pub notes: Vec<String>,
    /// Why a check that was asked for fails. The answer still stands.
    pub failed_check: Option<String>,
}

impl Answered {
    pub(crate) fn by(answer: impl Answer + 'static) -> Self {
        Self { answer: Box::new(answer), notes: Vec::new(), failed_check: None }
    }
}

/// Text for programs, which has no other form.
pub(crate) struct Verbatim(pub(crate) String);

impl Request for Verbatim {
    type Figures = String;

    fn figures(&self) -> Result<String> {
        Ok(self.0.clone())
    }

    fn json(&self) -> Result<String> {
        self.figures()
    }

    fn document(&self) -> Result<Document> {
        Ok(Document::of(vec![Block::Paragraph(Style::Plain, self.0.clone().into())]))
    }
}

/// A form of an answer. A link opens on the `page` at that address.
#[allow(missing_docs, reason = "each is named for its flag")]
pub enum Output {
    Json,
    Text { explains: bool },
    Link { page: String },
    Markdown { page: String },
}

impl Output {
    /// # Errors
    /// When the answer is refused, or has no such form.
    pub fn of(&self, answer: &dyn Answer) -> Result<String> {
        match self {
            Self::Json => answer.json(),
            &Self::Text { explains } => answer.text(explains),
            Self::Link { page } => answer.saved()?.to_link(page),
            Self::Markdown { page } => Ok(review::comment(&answer.saved()?, page)?.text),
        }
    }
}
