//! A scenario's steps, made one at a time so that a caller can show progress or stop.

use std::sync::Arc;

use super::Step;
use super::scoring::{Batch, plan_and_score};
use crate::cost::Pricing;
use crate::display::counted;
use crate::error::{Error, Field, Result};
use crate::lengths::Draw;
use crate::{OverlongReport, Scenario, limits};

/// The steps of a scenario, in order. Each is planned when it is asked for.
pub struct Steps {
    scenario: Scenario,
    pricing: Arc<Pricing>,
    overlong: OverlongReport,
    draw: Draw,
    population: u64,
    batch: u64,
    next: u64,
    planned: u64,
}

impl Scenario {
    /// Its steps, as many as the settings ask for.
    ///
    /// # Errors
    /// When a setting is out of range, or a sequence above the capacity is refused.
    pub fn steps(&self) -> Result<Steps> {
        let (settings, table) = (&self.settings, &self.lengths.table);
        settings.check()?;
        let population = table.population();
        let batch = settings.batch.unwrap_or(population);
        if batch > limits::STEP_SEQUENCES {
            return Err(Error::new(
                Field::Batch,
                format!(
                    "{} in one step is above the limit of 2^20 (1,048,576).",
                    counted(batch, "sequence")
                ),
                "Say how many sequences a step takes.",
            ));
        }
        let planned = population.div_ceil(batch).min(settings.steps.unwrap_or(u64::MAX));
        if planned > limits::STEPS {
            return Err(Error::new(
                Field::Steps,
                format!(
                    "An epoch of {} is above the limit of 2^20 (1,048,576).",
                    counted(planned, "step")
                ),
                "Plan a number of steps, not all.",
            ));
        }
        Ok(Steps {
            scenario: self.clone(),
            pricing: Arc::new(Pricing::new(&self.model, &settings.training)?),
            overlong: settings.overlong.assess(table.samples(), settings.capacity)?,
            draw: Draw::new(table.clone(), settings.seed),
            population,
            batch,
            next: 0,
            planned,
        })
    }

    /// One step, counted from 0, or the last if there are not that many.
    ///
    /// # Errors
    /// As for [`Self::steps`].
    pub fn step(&self, index: u64) -> Result<Step> {
        self.steps()?.jump_to(index)
    }
}

impl Steps {
    /// How many steps are planned in all.
    pub fn planned(&self) -> u64 {
        self.planned
    }

    /// How many steps the whole input makes.
    pub fn in_epoch(&self) -> u64 {
        self.population.div_ceil(self.batch)
    }

    /// What the capacity does to the whole input.
    pub fn overlong(&self) -> &OverlongReport {
        &self.overlong
    }

    fn jump_to(mut self, index: u64) -> Result<Step> {
        self.next = index.min(self.planned - 1);
        self.draw.skip(self.next * self.batch);
        self.plan_next()
    }

    fn plan_next(&mut self) -> Result<Step> {
        let index = self.next;
        self.next += 1;
        let size = self.batch.min(self.population - index * self.batch);
        let (first, samples) = self.draw.take(size);
        let settings = &self.scenario.settings;
        let indexed = (first..).zip(samples);
        let fitted = settings.overlong.apply(indexed, settings.capacity, limits::STEP_SEQUENCES)?;
        plan_and_score(
            &self.scenario,
            &self.pricing,
            Batch { index, short: size < self.batch, fitted },
        )
    }
}

impl Iterator for Steps {
    type Item = Result<Step>;

    fn next(&mut self) -> Option<Result<Step>> {
        (self.next < self.planned).then(|| self.plan_next())
    }
}
