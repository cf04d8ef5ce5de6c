//! Exact FLOP counts, sequence packing and rank balancing for language-model training.
//!
//! Read a [`Model`] and some [`Lengths`], join them with [`Settings`] in a [`Scenario`], and ask it
//! for a [`Step`] or a whole [`Report`]. [`Saved`] turns a scenario into a link and back.
//!
//! This crate knows nothing of browsers, files or colours.

mod choice;
mod conventions;
mod cost;
mod count;
pub mod display;
mod error;
mod evaluation;
mod formula;
mod generation;
mod job;
mod lengths;
mod limits;
mod literal;
#[doc(hidden)]
pub mod markup;
mod model;
mod number;
#[doc(hidden)]
pub mod order;
mod plan;
#[doc(hidden)]
pub mod review;
#[doc(hidden)]
pub mod rl;
mod saved;
mod text;
mod timings;
#[doc(hidden)]
pub mod utilization;

pub use choice::Choice;
pub use conventions::{Convention, Figures};
pub use cost::{
    AttentionSpan, BalanceBy, CustomCost, Flops, LayerKind, Mode, ModelReport, Recompute, ScoreBy,
    Training,
};
pub use count::Count;
pub use error::{Alternative, Error, Field, Result};
pub use evaluation::compare::{
    Axis, BinCosts, Comparison, Contender, Evidence, FineTuning, Judgement, Misranked, Offer, Part,
    Penalty, Proxy, Questions, Setup, SetupFigures, Standings, Study, Sweep, SweepPoint, Verdict,
};
pub use evaluation::{
    Extremes, Faults, Finding, MicroBatch, Packed, Placed, Report, Spread, Step, StepFigures,
    Steps, Summary, Waiting, attention_share, count_bins, count_flops, pack,
};
pub use formula::{Formula, FormulaLine};
pub use job::{Hardware, Packing, Scenario, Settings};
pub use lengths::{Bucket, Lengths, LengthsPreset, LengthsReport};
pub use model::{Component, ConfigKey, KeyKind, LoraTarget, Model, ModelPreset, edit_config};
pub use number::read_number;
pub use plan::{BySync, Overlong, OverlongReport, Packer, Strategy, SyncModel};
pub use saved::{LessonPlace, Saved, Subject, View};
pub use timings::{Calibration, Measured, TimeFit, Timings};
