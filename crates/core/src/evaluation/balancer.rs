//! Plans for a running trainer, which hands over each step's lengths and trains on what comes back.

use flopsheet_solver::Effort;

use super::Faults;
use super::batches::Batch;
use super::planning::Planner;
use crate::choice::Choice;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::job::Scenario;
use crate::lengths::Sample;
use crate::plan::{Bin, Fit, Grid, Overlong, Slot};
use crate::{limits, order};

/// A job without its lengths. Each plan holds every sequence once, within the capacity.
pub struct Balancer {
    planner: Planner,
    fit: Fit,
}

impl Balancer {
    /// The ids of the settings that say what steps hold or how fast the cluster is, and not how a step is planned.
    pub const UNUSED: [&str; 11] = [
        "batch",
        "steps",
        "seed",
        "pack_first",
        "packer",
        "buffer",
        "shuffle",
        "mini_batches",
        "measured_step_seconds",
        "anchor",
        "percent_of_peak",
    ];

    /// The scenario's own lengths are not used. `effort` is that of Flopsheet's own search.
    ///
    /// # Errors
    /// When a setting is out of range, or would give a plan that is more than a list of indices.
    pub fn new(scenario: &Scenario, effort: Effort) -> Result<Self> {
        let settings = &scenario.settings;
        settings.check()?;
        if settings.overlong == Overlong::Split {
            let problem = "An index cannot stand for a piece of a sequence.";
            let advice = "Split long sequences in the dataset, or truncate or drop them.";
            return Err(Error::of_input("overlong", problem, advice));
        }
        let planner = Planner { effort, ..Planner::new(scenario)? };
        Ok(Self { planner, fit: settings.packing_of_steps().fit() })
    }

    /// The most tokens that a sequence keeps.
    pub fn limit(&self) -> u32 {
        self.fit.limit
    }

    /// The tokens that each sequence keeps, which is 0 if it is dropped.
    ///
    /// # Errors
    /// When one is empty, or too long and set to be refused.
    pub fn kept(&self, lengths: &[u32]) -> Result<Vec<u32>> {
        let kept = |(index, &tokens): (usize, &u32)| {
            let kept = self.fit.cut(tokens);
            match kept.full * self.fit.limit + kept.rest {
                _ if tokens == 0 => Err(Error::new(
                    Field::Lengths,
                    format!("The sequence at index {index} has no tokens."),
                    "Remove the empty rows first.",
                )),
                0 if self.fit.overlong == Overlong::Refuse => Err(Error::new(
                    self.fit.limit_name().field,
                    format!(
                        "The sequence at index {index} has {}, above the {} of {}.",
                        counted(tokens, "token"),
                        self.fit.limit_name().name,
                        grouped(self.fit.limit)
                    ),
                    format!(
                        "Raise it to {}, or set overlong to truncate or drop.",
                        grouped(lengths.iter().copied().max().unwrap_or(tokens))
                    ),
                )),
                kept => Ok(kept),
            }
        };
        lengths.iter().enumerate().map(kept).collect()
    }

    /// Rank → micro-batch → indices of `lengths`. A filler is empty.
    ///
    /// # Errors
    /// As for [`Self::kept`], and when the strategy has no plan that keeps the rules.
    pub fn plan(&self, lengths: &[u32]) -> Result<Grid> {
        let (settings, count) = (&self.planner.scenario.settings, lengths.len() as u64);
        limits::within(Field::Batch, "The number of sequences", count, 0, limits::STEP_SEQUENCES)?;
        let samples = (0..).zip(self.kept(lengths)?.into_iter().map(Sample::text));
        let fitted = self.fit.apply(samples, limits::STEP_SEQUENCES)?;
        let planned = self.planner.plan(Batch { index: 0, short: false, fitted, bins: None })?;
        let faults = Faults::of(&planned, settings.capacity);
        if !faults.is_empty() {
            let (name, faults) = (settings.strategy.label(), faults.describe().join(" and "));
            let problem = planned.refusal.unwrap_or_else(|| format!("Here {name} {faults}."));
            return Err(match settings.micro_batches {
                Some(_) => Error::new(Field::MicroBatches, problem, "Raise it, or leave it out."),
                None => Error::new(Field::Strategy, problem, "Leave the strategy out."),
            });
        }
        let mut bins: Vec<Bin> = planned.layout.into_iter().flatten().map(Slot::trained).collect();
        if settings.strategy.is_ours() {
            replace_fillers(&mut bins, &planned.batch.fitted.rooms());
        }
        let indices = &planned.batch.fitted.indices;
        bins.iter_mut().flatten().for_each(|place| *place = indices[*place as usize]);
        let (slots, mut bins) = (bins.len() / settings.ranks as usize, bins.into_iter());
        Ok((0..settings.ranks).map(|_| bins.by_ref().take(slots).collect()).collect())
    }
}

/// A trainer has to run something in a filler, so each takes the shortest sequence that shares a bin.
fn replace_fillers(bins: &mut [Bin], tokens: &[u32]) {
    let mut empty: Vec<usize> = (0..bins.len()).filter(|&bin| bins[bin].is_empty()).collect();
    if empty.is_empty() {
        return;
    }
    let mut homes = vec![0; tokens.len()];
    for (home, bin) in bins.iter().enumerate() {
        bin.iter().for_each(|&place| homes[place as usize] = home);
    }
    for place in order::places(tokens.len(), &|one, other| tokens[one].cmp(&tokens[other])) {
        if bins[homes[place]].len() > 1 {
            let Some(filler) = empty.pop() else { return };
            bins[homes[place]].retain(|&other| other as usize != place);
            bins[filler].push(place as u32);
        }
    }
}
