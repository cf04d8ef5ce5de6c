//! A scenario for someone who was not there: beside another, or as a comment in a pull request.

mod changes;
mod comment;
mod figure_change;
mod inputs;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Field, Result, Saved};

pub use self::changes::{Changes, InputChange};
pub use self::comment::{Comment, comment};
pub use self::figure_change::FigureChange;
use self::inputs::Stated;
use crate::context::Job;
use crate::document::{Block, Card, Document, Fact, KeyFigure, Progress};
use crate::{ViewUnit, registry};

/// What two scenarios are compared by.
pub(crate) struct Digest {
    inputs: Vec<Stated>,
    figures: Vec<KeyFigure>,
    is_final: bool,
}

impl Digest {
    pub(crate) fn new(saved: &Saved, document: &Document, evaluator: &Evaluator) -> Result<Self> {
        if let Some(refusal) = document.refusals.first().filter(|_| document.key_figures.is_empty())
        {
            return Err(refusal.clone());
        }
        let inputs = inputs::of(&Job::new(saved, evaluator)?)?;
        Ok(Self { inputs, figures: document.key_figures.clone(), is_final: document.is_answered() })
    }

    fn answered(saved: &Saved, evaluator: &Evaluator) -> Result<Self> {
        Self::new(saved, &registry::answered(saved, evaluator)?, evaluator)
    }
}

/// Those that a reader needs even with nothing to compare them with.
pub(crate) fn notable_inputs(saved: &Saved, evaluator: &Evaluator) -> Result<Vec<Fact>> {
    let notable =
        inputs::of(&Job::new(saved, evaluator)?)?.into_iter().filter(|one| one.is_notable);
    Ok(notable.map(|one| Fact::new(&one.name, one.value)).collect())
}

/// Scenario A, in the view that `saved` opens on. None if nothing is pinned.
pub(crate) fn pinned_in_view(saved: &Saved) -> Option<Result<Saved>> {
    let mut pinned = Saved::clone(saved.pinned.as_ref()?);
    pinned.view = saved.view;
    let has_inputs = ViewUnit::of(&pinned).view == ViewUnit::of(saved).view;
    Some(
        has_inputs.then_some(pinned).ok_or_else(|| {
            Error::new(Field::Link, "It lacks this view's inputs.", "Pin it again.")
        }),
    )
}

pub(crate) fn card(a: &Result<Digest>, b: &Result<Digest>) -> Card {
    let is_final = [a, b].into_iter().flatten().all(|digest| digest.is_final);
    match b {
        Ok(b) if is_final => {
            let changes = Changes::between(a, b);
            Card { finding: changes.finding.clone(), ..with(changes.blocks()) }
        }
        Ok(_) => Card { progress: Progress::Waiting(0.0), ..with(vec![Block::note("Working…")]) },
        Err(refusal) => with(vec![Block::warning(refusal.to_string())]),
    }
}

/// The card of changes, where the pinned scenario could not even be read.
pub fn unreadable(refusal: &Error) -> Card {
    with(Changes::refused(refusal).blocks())
}

fn with(blocks: Vec<Block>) -> Card {
    Card::new("changes", "B beside A", blocks)
}
