//! One scenario, planned in many ways on the same data.

mod evidence;
mod fine_tuning;
mod fixes;
mod kernels;
mod offer;
mod penalty;
mod run;
mod strategies;
mod study;
mod sweep;
mod verdict;

use serde::{Deserialize, Serialize};

pub use self::evidence::{BinCosts, Evidence, Misranked};
pub use self::fine_tuning::{FineTuning, Setup, SetupFigures};
pub use self::fixes::{Change, FixSearch, MemoryFix};
pub use self::kernels::KernelPenalty;
pub use self::offer::Offer;
pub use self::penalty::{Judgement, Penalty};
pub(crate) use self::run::shortened;
pub use self::strategies::{Contender, StrategyRanking};
pub use self::study::{Part, Study};
pub use self::sweep::{Axis, Sweep, SweepPoint};
pub use self::verdict::{Proxy, Verdict};
use crate::cost::BalanceBy;
use crate::error::Result;
use crate::input::inputs;
use crate::job::{Scenario, has_cost};
use crate::plan::{Packer, Strategy};

inputs! {
    /// What a comparison asks, beyond the scenario itself.
    #[non_exhaustive]
    pub struct Questions {
        /// The cost that the verdict and the sweeps are about.
        proxy: BalanceBy = BalanceBy::SumOfSquares, Questions "Proxy in question" .may_grow() .always_stated()
            .offers(|facts, id| has_cost(facts, id) && id != facts.baseline);
        /// Up to four, for the fine-tuning table. The default is a quarter, a half and all of what the data needs.
        max_lengths: Vec<u32> = Vec::new(), Questions "Max lengths to try" .blank("as the data needs");
        /// Up to four, for the fine-tuning table. The default is half the capacity, and all of it.
        capacities: Vec<u32> = Vec::new(), Questions "Capacities to try" .blank("half and all");
        /// The packers of the fine-tuning table.
        packers: Vec<Packer> = vec![Packer::BestFitDecreasing, Packer::Chunk, Packer::PadToLongest, Packer::PadToMax],
            Questions "Packers" .blank("none") .may_grow();
        /// The strategy that the others' savings are measured against. The default is the job's own.
        savings_against: Option<Strategy> = None, Questions "Savings against" .blank("The job's strategy") .may_grow();
    }
}

impl Default for Questions {
    fn default() -> Self {
        Self::with_defaults()
    }
}

impl Questions {
    /// With the default for all that makes no difference to `part`.
    #[must_use]
    pub fn concerning(&self, part: Part) -> Self {
        match part {
            Part::Verdict | Part::Sweeps => Self { proxy: self.proxy, ..Self::default() },
            Part::Strategies => Self::default(),
            Part::FineTuning => {
                Self { proxy: Self::default().proxy, savings_against: None, ..self.clone() }
            }
        }
    }
}

/// The parts of a comparison that were asked for, as far as they have come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether a cost proxy is good enough.
    pub verdict: Option<Verdict>,
    /// Every strategy on the same steps.
    pub strategies: Option<StrategyRanking>,
    /// Where the verdict flips.
    pub sweeps: Vec<Sweep>,
    /// Max length × capacity × packer.
    pub fine_tuning: Option<FineTuning>,
}

impl Scenario {
    /// Works `parts` out. [`Self::study`] does the same a step at a time.
    ///
    /// # Errors
    /// As for [`Self::study`].
    pub fn compare(&self, questions: &Questions, parts: &[Part]) -> Result<Comparison> {
        let mut comparison = Comparison::default();
        for &part in parts {
            let mut study = self.study(questions, part)?;
            while study.advance() {}
            study.add_to(&mut comparison);
        }
        Ok(comparison)
    }
}
