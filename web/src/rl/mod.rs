//! The RL step view: generation, scoring and training, side by side.

mod calls;
mod cards;
mod fields;
mod lead;
mod tables;

use flopsheet_core::rl::RlFigures;

pub(crate) use self::cards::Cards;
pub(crate) use self::fields::fields;
pub(crate) use self::lead::lead;
use crate::state::Store;

fn shown(store: &Store) -> Option<&RlFigures> {
    Some(&store.rl_step.as_ref()?.open()?.figures)
}
