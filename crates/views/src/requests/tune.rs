//! The fastest way to run a job.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::tune::{Depth, Goal, Tuning};
use flopsheet_core::{Result, Saved, Scenario, View};

use super::Request;
use super::scenario::whole;
use crate::{Document, finished, tune};

/// A search of one trainer's settings.
pub struct Tune {
    /// The job.
    pub scenario: Scenario,
    /// What it is tuned for.
    pub goal: Goal,
    /// Whether the scenario's settings are a job that runs, and not just defaults.
    pub has_present: bool,
    /// How many may search. The answer does not depend on it.
    pub threads: usize,
}

impl Tune {
    fn as_asked(&self) -> Saved {
        let mut saved = Saved::from(self.scenario.clone());
        (saved.view, saved.goal) = (View::Tune, self.goal.clone());
        saved
    }
}

impl Request for Tune {
    type Figures = Tuning;

    fn figures(&self) -> Result<Tuning> {
        let mut search =
            self.scenario.search(&self.goal, Depth::Whole { has_present: self.has_present })?;
        while search.advance(self.threads) {}
        Ok(search.findings(&self.goal))
    }

    fn document(&self) -> Result<Document> {
        let (saved, evaluator) = (self.as_asked(), Evaluator::with_threads(self.threads));
        whole(finished(&evaluator, || tune::document(&saved, &evaluator, self.has_present))?)
    }

    /// The page always has a job as it stands. Where none was given, the recommended one stands in.
    fn saved(&self) -> Result<Saved> {
        let mut saved = self.as_asked();
        if !self.has_present {
            let tuning = self.figures()?;
            if let Some(pick) = tuning.recommended {
                saved.scenario.settings = tuning.options[pick].settings.clone();
            }
        }
        Ok(saved)
    }
}
