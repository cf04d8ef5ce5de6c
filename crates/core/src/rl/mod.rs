//! One step of reinforcement learning: generation, scoring and training, side by side.
//!
//! For the page and the command. It is not a stable API.

mod assumptions;
mod cache;
mod engines;
mod estimate;
mod figures;
mod formulas;
mod logged;
mod presets;
mod sampling;
mod step;

pub use self::cache::KvCache;
pub use self::engines::{Engine, Generation, Stretch};
pub use self::figures::{CallFigures, RlFigures};
pub use self::logged::{Logged, OpenInstruct};
pub use self::presets::Algorithm;
pub(crate) use self::sampling::Sizes;
pub use self::step::{Call, CallKind, RlStep};
use crate::count::Count;
use crate::error::Result;
pub use crate::generation::Load;
use crate::generation::Serving;
use crate::model::Model;

/// What one more token adds to the cache of `model`, at 16 bits a value.
///
/// # Errors
/// When the model cannot generate.
pub fn cache_bytes_per_token(model: &Model) -> Result<Count> {
    Ok(Serving::new(model, Serving::SIXTEEN_BITS)?.cache_bytes_per_token())
}
