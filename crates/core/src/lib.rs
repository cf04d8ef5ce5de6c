//! Exact FLOP counts, sequence packing and rank balancing for language-model training.
//!
//! Five types do most of the work. A [`Model`], some [`Lengths`] and [`Settings`] make a
//! [`Scenario`], which plans each [`Step`]:
//!
//! ```
//! use flopsheet_core::{Lengths, Model, Saved, Scenario, Settings, Strategy};
//!
//! let model = Model::preset("llama-3.1-8b")?;
//! let lengths = Lengths::read("[6000, 3000, 2000, 1000, 1000, 1000]".as_bytes())?;
//! // Micro-batches of up to 8,192 tokens, on two data-parallel ranks.
//! let mut settings = Settings::new(8192, 2);
//! settings.strategy = Strategy::BEST;
//! let scenario = Scenario::new(model, lengths, settings);
//!
//! let step = scenario.step(0)?;
//! assert_eq!((step.figures.tokens.get(), step.figures.micro_batches), (14_000, 1));
//! println!("{}", step.figures.finding().headline);
//!
//! // A link that opens this step on the page, and gives the scenario back.
//! let link = Saved::new(scenario.clone(), &step.figures).to_link("https://example.org/")?;
//! assert_eq!(Saved::open(link)?.scenario, scenario);
//! # Ok::<(), flopsheet_core::Error>(())
//! ```
//!
//! | To | Use | And find its types in |
//! | --- | --- | --- |
//! | Read a config or lengths | [`Model::read`], [`Lengths::read`] | [`reading`] |
//! | Say how a job runs | The fields of [`Settings`] | [`settings`] |
//! | Get every figure | [`Scenario::report`] | [`figures`] |
//! | Set strategies side by side | [`Scenario::compare`] | [`comparison`] |
//! | Count or pack with no ranks | [`count_flops`], [`pack`] | [`figures`] |
//!
//! A refusal is an [`Error`] that says where, why and what to try. Counts are exact, and the same
//! scenario gives the same digits on every platform. This crate knows nothing of browsers, files or colours.

mod cells;
mod choice;
mod cluster;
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
mod model;
mod number;
mod plan;
mod saved;
mod text;
mod tidy;
mod timings;

// For Flopsheet's own crates. They are no part of the stable API.
#[doc(hidden)]
pub mod dataset;
#[doc(hidden)]
pub mod evaluator;
#[doc(hidden)]
pub mod evidence;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod markup;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod order;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod rl;
#[doc(hidden)]
pub mod statistics;
#[doc(hidden)]
pub mod time;
#[doc(hidden)]
pub mod tune;
#[doc(hidden)]
pub mod utilization;

pub use choice::Choice;
#[doc(hidden)]
pub use cluster::OwnHardware;
pub use error::{Error, Result};
#[doc(hidden)]
pub use error::{nearest, quoted};
#[doc(hidden)]
pub use evaluation::compare::{Change, FixSearch, MemoryFix};
#[doc(hidden)]
pub use evaluation::{Balancer, OtherLayout, PackedRows, RowChoices};
pub use evaluation::{Report, Step, count_flops, pack};
#[doc(hidden)]
pub use flopsheet_solver::Effort;
#[doc(hidden)]
pub use job::{Departure, TrainerPreset, TrainerSwitch};
pub use job::{Scenario, Settings};
pub use lengths::Lengths;
pub use model::Model;
pub use saved::Saved;
#[doc(hidden)]
#[allow(deprecated, reason = "the first release had it here")]
pub use saved::{LessonPlace, Subject};

// The first release had these at the root, where they stay.
#[doc(no_inline)]
pub use self::{comparison::*, figures::*, reading::*, settings::*};

/// Configs, lengths and timings: presets, what was read, and why something was not.
pub mod reading {
    pub use crate::cost::{LayerKind, ModelReport};
    pub use crate::error::{Alternative, Field};
    pub use crate::lengths::{Bucket, LengthsPreset, LengthsReport};
    pub use crate::model::{ConfigKey, KeyKind, ModelPreset, edit_config};
    pub use crate::number::read_number;
    pub use crate::timings::Timings;
}

/// The values that [`Settings`] take.
pub mod settings {
    pub use crate::cluster::{
        AttentionKernel, CpExchange, CpLayout, Device, FrozenWeights, Fusion, Hardware, Loss,
        MasterWeights, Optimizer, Parallelism, PpSchedule, Precision, Sharding, Software, Stack,
    };
    pub use crate::cost::{
        AttentionSpan, BalanceBy, CustomCost, Mode, Recompute, ScoreBy, Training,
    };
    pub use crate::job::Packing;
    pub use crate::model::{Component, LoraTarget};
    pub use crate::plan::{Overlong, Packer, Strategy, SyncModel};
    pub use crate::saved::View;
}

/// The parts of a [`Report`] and of a [`Step`], and figures that need no plan.
pub mod figures {
    pub use crate::conventions::{Convention, Figures};
    pub use crate::cost::Flops;
    pub use crate::count::Count;
    pub use crate::evaluation::{
        Estimated, Extremes, Faults, Finding, JobMemory, MicroBatch, Packed, Placed, Spread,
        StepFigures, StepTime, Steps, Summary, TimeBasis, Waiting, attention_share, count_bins,
    };
    pub use crate::formula::{Formula, FormulaLine};
    pub use crate::memory::{MemoryBreakdown, MemoryFit, Moment, StepMemory};
    pub use crate::parallel::Shard;
    pub use crate::plan::{BySync, OverlongReport};
    pub use crate::time::TimeBreakdown;
    pub use crate::timings::{Calibration, Measured, TimeFit};
}

/// One scenario, planned in many ways on the same data.
pub mod comparison {
    pub use crate::evaluation::compare::{
        Axis, BinCosts, Comparison, Contender, Evidence, FineTuning, Judgement, KernelPenalty,
        Misranked, Offer, Part, Penalty, Proxy, Questions, Setup, SetupFigures, StrategyRanking,
        Study, Sweep, SweepPoint, Verdict,
    };
}

/// The first release's name for [`StrategyRanking`].
#[deprecated(note = "renamed to `StrategyRanking`")]
pub type Standings = StrategyRanking;
