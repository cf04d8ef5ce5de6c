//! The Utilization view: a measured run's MFU, and why a dashboard may say otherwise.

mod cards;
mod fields;
mod lead;

pub(crate) use self::cards::Cards;
pub(crate) use self::fields::{fields, published_run};
pub(crate) use self::lead::lead;
use crate::messages::RunView;
use crate::state::Store;

fn shown(store: &Store) -> Option<&RunView> {
    store.run.as_ref()?.open()
}
