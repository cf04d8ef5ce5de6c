//! A trainer is more than its plan: it also decides when ranks wait, and what a long sequence meets.

use super::Settings;
use crate::choice::Choice;
use crate::display::counted;
use crate::plan::{Overlong, OverlongReport, Strategy};

/// A setting that is not what the chosen trainer does.
pub struct Departure {
    /// The id of the setting.
    pub input: &'static str,
    /// The id of the value that the trainer has.
    pub real: &'static str,
    /// What the trainer does, as in `waits once per step`.
    pub habit: String,
    /// That, and what is shown in its place.
    pub sentence: String,
}

impl Strategy {
    /// The settings that its trainer has, as ids and their values.
    #[doc(hidden)]
    pub fn real_settings(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let sync = self.habits.sync.map(|sync| ("sync", sync.id()));
        sync.into_iter().chain(self.habits.overlong.map(|policy| ("overlong", policy.id())))
    }
}

impl Settings {
    /// Those that make a difference. `overlong` is what these settings do to the whole input.
    #[doc(hidden)]
    pub fn departures(&self, overlong: &OverlongReport) -> Vec<Departure> {
        let (habits, trainer) = (self.strategy.habits, self.strategy.label());
        let departure = |input, real, habit: String, shown: String| Departure {
            input,
            real,
            sentence: format!("{trainer} really {habit}. Here {shown}."),
            habit,
        };
        let sync = habits.sync.filter(|&real| real != self.sync && self.ranks > 1).map(|real| {
            departure(
                "sync",
                real.id(),
                format!("waits {}", real.when()),
                format!("ranks wait {}", self.sync.when()),
            )
        });
        let policy =
            habits.overlong.filter(|&real| real != self.overlong && overlong.sequences > 0);
        let policy = policy.map(|real| {
            let habit = format!("{} a sequence above its limit", verb(real));
            let shown = format!(
                "Flopsheet {} {}",
                verb(self.overlong),
                counted(overlong.sequences, "such sequence")
            );
            departure("overlong", real.id(), habit, shown)
        });
        sync.into_iter().chain(policy).filter(|_| !self.pack_first).collect()
    }
}

fn verb(policy: Overlong) -> &'static str {
    match policy {
        Overlong::Truncate => "truncates",
        Overlong::Drop => "drops",
        Overlong::Split => "splits",
        Overlong::Refuse => "stops with an error on",
    }
}
