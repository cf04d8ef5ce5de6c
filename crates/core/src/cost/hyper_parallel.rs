//! hyper-parallel's estimate of a sequence's forward FLOPs: no LM head, and n²/2 pairs in every layer.
//!
//! It knows only latent attention. Taking other models the same way is this project's extension.

use super::{FlopCounter, Polynomial, WorkUnit};
use crate::model::Component;

/// Twice the estimate, to keep it whole.
pub(crate) fn doubled_hyper_parallel_estimate(counter: &FlopCounter) -> Polynomial {
    let mut estimate = Polynomial::default();
    for operation in &counter.operations {
        match (operation.unit, operation.component) {
            (_, Component::LmHead | Component::Adapters) => {}
            (WorkUnit::Token, _) => estimate.linear += operation.rate.value() * 2u8,
            (WorkUnit::Pair(_), _) => estimate.quadratic += operation.rate.value(),
        }
    }
    estimate
}
