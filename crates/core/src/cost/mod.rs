//! What a model and some samples cost, in FLOPs. Knows nothing of plans.
//!
//! Only matrix products count, at 2 FLOPs a multiply-add, and only for the query-key pairs that
//! the mask lets through.

mod estimate;
mod flops;
mod meter;
mod model_report;
mod pricing;
mod prime_rl;
mod training;
mod work;

pub(crate) use self::estimate::Estimate;
pub use self::estimate::{BalanceBy, CustomCost, ScoreBy};
pub use self::flops::Flops;
pub(crate) use self::flops::Tally;
pub(crate) use self::meter::Meter;
pub use self::model_report::{LayerKind, ModelReport};
pub(crate) use self::pricing::{Pass, Pricing, Rates};
pub(crate) use self::prime_rl::prime_rl_estimate;
pub use self::training::{AttentionSpan, Mode, Recompute, Training};
pub(crate) use self::work::{RowRule, Unit, Work};
