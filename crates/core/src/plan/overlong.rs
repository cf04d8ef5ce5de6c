//! What becomes of a sequence that is longer than a bin.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::count::Count;
use crate::display::counted;

choice! {
    /// What becomes of a sequence above the bin capacity, or above a max length. One that equals it fits.
    #[derive(Default)]
    pub enum Overlong {
        #[default]
        Truncate = "truncate", "Truncate", "Keep the first tokens, as many as fit.";
        Drop = "drop", "Drop", "Leave the whole sequence out.";
        Split = "split", "Split", "Break it into full bins and a remainder.";
        Refuse = "refuse", "Refuse", "Stop with an error.";
    }
}

/// What the capacity does to the whole input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OverlongReport {
    /// What was done with them.
    pub policy: Overlong,
    /// The max length, if that is the limit and not the capacity.
    #[serde(default)]
    pub max_length: Option<u32>,
    /// Sequences above the limit.
    pub sequences: u64,
    /// Sequences left out.
    pub sequences_lost: u64,
    /// Tokens cut off or left out.
    pub tokens_lost: Count,
}

impl OverlongReport {
    /// A sentence to put before any other finding, if a quarter of `tokens` or more is lost.
    pub fn alarm(&self, tokens: Count) -> Option<String> {
        let share = self.tokens_lost.share_of(tokens);
        (share >= 0.25).then(|| {
            let limit = if self.max_length.is_some() { "max length" } else { "capacity" };
            format!("This {limit} loses {} of the tokens.", crate::display::percent(share))
        })
    }

    /// The report as a sentence, given the tokens of the whole input.
    pub fn describe(&self, tokens: Count) -> String {
        let (sequences, lost) =
            (counted(self.sequences, "sequence"), counted(self.tokens_lost, "token"));
        let share = crate::display::percent(self.tokens_lost.share_of(tokens));
        match self.policy {
            _ if self.sequences == 0 => {
                "No sequence is too long: no sequences or tokens are lost.".into()
            }
            Overlong::Drop => format!("{sequences} dropped: {lost} lost ({share})."),
            Overlong::Split => format!("{sequences} split: no sequences or tokens are lost."),
            _ => format!("{sequences} truncated: {lost} lost ({share})."),
        }
    }
}
