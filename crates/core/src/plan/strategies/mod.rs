//! Trainers' whole pipelines, from a step's samples to each rank's micro-batches.
//! A strategy is one file and one line of `STRATEGIES`.

mod prime_rl;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Layout, Problem};
use crate::Choice;
use crate::cost::Estimate;

const STRATEGIES: &[Strategy] = &[prime_rl::PRIME_RL];

/// A way to pack a step and deal it to the ranks. Its id names one fixed version of a trainer.
#[derive(Clone, Copy)]
pub struct Strategy {
    id: &'static str,
    label: &'static str,
    meaning: &'static str,
    /// What it balances by, unless told otherwise.
    pub(crate) own_estimate: Estimate,
    pub(crate) plan: fn(&Problem) -> Layout,
}

impl Choice for Strategy {
    const ALL: &'static [Self] = STRATEGIES;

    fn id(self) -> &'static str {
        self.id
    }

    fn label(self) -> &'static str {
        self.label
    }

    fn meaning(self) -> &'static str {
        self.meaning
    }
}

impl Default for Strategy {
    fn default() -> Self {
        prime_rl::PRIME_RL
    }
}

impl PartialEq for Strategy {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Strategy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.id)
    }
}

impl Serialize for Strategy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

impl<'de> Deserialize<'de> for Strategy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        Self::from_id(&id).ok_or_else(|| de::Error::custom(format!("unknown strategy `{id}`")))
    }
}
