//! Format 1, frozen: these types never change, whatever becomes of the working ones. Each has `of`,
//! which comes as near to a working value as the format can, and `open`, which goes back.
//! `docs/links.md` describes the format.

mod ids;
mod lengths;
mod rl;
mod run;
mod settings;
mod timings;
mod view;

pub(super) use self::lengths::Lengths;
pub(super) use self::rl::RlStep;
pub(super) use self::run::Run;
pub(super) use self::settings::Settings;
pub(super) use self::timings::Timing;
pub(super) use self::view::{Headline, View};

/// How lengths and timings say where they were read from.
pub(super) const SOURCE: &str = "from a saved scenario";
