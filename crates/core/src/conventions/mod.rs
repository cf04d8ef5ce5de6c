//! The ways in which papers and tools count FLOPs, with their mistakes kept so that a logged figure
//! can be reproduced. A convention is one constant and one line of `CONVENTIONS`.

mod actor;
mod areal;
mod case;
mod deepspeed;
mod exact;
mod figures;
mod hyper_parallel;
mod megatron;
mod open_instruct;
mod papers;
mod prime_rl;
mod symbols;
mod trainers;
mod verl;

pub(crate) use self::areal::ArealCounter;
pub(crate) use self::case::Batch;
use self::case::Case;
pub(crate) use self::deepspeed::Timers;
pub use self::figures::Figures;
pub(crate) use self::open_instruct::ModelDims;
pub(crate) use self::symbols::Symbols;
use crate::choice::registered;
use crate::count::Count;
use crate::error::Result;

const CONVENTIONS: &[Convention] = &[
    exact::EXACT,
    papers::SIX_N,
    trainers::HF_TRAINER,
    papers::KAPLAN,
    papers::PALM,
    papers::CHINCHILLA,
    megatron::MEGATRON_2021,
    megatron::MEGATRON,
    trainers::TORCHTITAN,
    verl::VERL,
    prime_rl::PRIME_RL,
    prime_rl::PRIME_RL_PACKING,
    prime_rl::SUM_OF_SQUARES,
    hyper_parallel::HYPER_PARALLEL,
    hyper_parallel::HYPER_PARALLEL_SQUARE,
    open_instruct::OPEN_INSTRUCT,
    open_instruct::OPEN_INSTRUCT_2025,
    areal::AREAL,
    deepspeed::DEEPSPEED,
    deepspeed::DEEPSPEED_FIXED,
];

/// One way to count. Its [`crate::choice::Choice::meaning`] says how it differs from `exact`.
#[derive(Clone, Copy)]
pub struct Convention {
    id: &'static str,
    label: &'static str,
    meaning: &'static str,
    source: &'static str,
    /// Whether it gives the FLOPs of training, and so an MFU.
    counts_training: bool,
    count: fn(&Case, &mut Figures) -> Result<()>,
}

impl Convention {
    /// Flopsheet's own count.
    pub const EXACT: Self = exact::EXACT;

    /// The paper or the code that it follows.
    pub fn source(self) -> &'static str {
        self.source
    }

    /// Whether it gives the FLOPs of training, and so an MFU.
    pub fn counts_training(self) -> bool {
        self.counts_training
    }

    /// Its figures for `input`, a JSON object whose keys `docs/conventions.md` lists. `config` is a
    /// model in any accepted format; some conventions need none.
    ///
    /// # Errors
    /// When a key that it needs is missing or wrong, or its source would refuse the model.
    pub fn count(self, config: Option<&[u8]>, input: &[u8]) -> Result<Figures> {
        let (case, mut figures) = (Case::read(config, input)?, Figures::default());
        (self.count)(&case, &mut figures)?;
        if let Some(train) = figures.count("train_flops").filter(|_| case.has("seconds")) {
            figures.real("mfu_percent", case.percent_of_peak(train)?);
        }
        figures.checked()
    }

    /// None if it does not apply to this model.
    pub(crate) fn train_flops(self, symbols: &Symbols, batch: &Batch) -> Option<Count> {
        let mut figures = Figures::default();
        (self.count)(&Case::of(symbols, batch), &mut figures).ok()?;
        figures.checked().ok()?.count("train_flops")
    }
}

registered!(Convention, CONVENTIONS, "convention");
