//! What a model and some samples cost, in FLOPs. Knows nothing of plans.
//!
//! Only matrix products count, at 2 FLOPs per multiply-add, and only for the query-key pairs that
//! the mask lets through.

mod choices;
mod counter;
mod flops;
mod function;
mod hyper_parallel;
mod model_report;
mod prime_rl;
mod rates;
mod training;
mod work;

pub use self::choices::{BalanceBy, CustomCost, ScoreBy};
pub(crate) use self::counter::{FlopCounter, Pass};
pub use self::flops::Flops;
pub(crate) use self::flops::Workload;
pub(crate) use self::function::{CostFunction, femtoseconds};
pub(crate) use self::hyper_parallel::doubled_hyper_parallel_estimate;
pub use self::model_report::{LayerKind, ModelReport};
pub(crate) use self::prime_rl::prime_rl_estimate;
use self::rates::Rate;
pub(crate) use self::rates::{Polynomial, Rates, ScoresAndRest};
pub use self::training::{AttentionSpan, Mode, Recompute, Training};
pub(crate) use self::work::{Document, RowRule, Work, WorkUnit};
