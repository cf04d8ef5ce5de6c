//! Version 1 of the JSON inside links and scenario files. `docs/links.md` describes it.
//!
//! A later release may add a key whose absence means what it meant before. Any other change needs
//! a new version, and a migration from this one.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{Saved, Scenario, Settings, View};
use crate::error::Result;
use crate::lengths::{Distribution, Lengths, Origin, Ranges, Table};
use crate::timings::Timing;
use crate::utilization::Measurement;
use crate::{Count, Model, Questions, Timings};

pub(super) const VERSION: u64 = 1;
const SOURCE: &str = "from a saved scenario";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    flopsheet: u64,
    /// Unparsed, so that its size is checked before it takes up memory.
    model: Box<RawValue>,
    lengths: StoredLengths,
    settings: Settings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    timings: Option<Vec<Timing>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Measurement>,
    #[serde(default)]
    view: StoredView,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    headline: Option<Headline>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredLengths {
    Table(StoredTable),
    Distribution(Distribution),
    Ranges(Ranges),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredTable {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    length: Vec<u32>,
    /// In place of `length` when that ascends: each less the one before, which compresses well.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    length_increments: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    count: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prompt: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diffusion: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    image_runs: Vec<Vec<u32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cost: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binned_within_percent: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredView {
    step: u64,
    name: View,
    compare: Questions,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeline: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Headline {
    /// Digits in a string, since many JSON readers would round a number this large.
    step_cost: String,
}

impl Stored {
    pub(super) fn of(saved: &Saved) -> Self {
        let Scenario { model, lengths, settings, timings } = &saved.scenario;
        Self {
            flopsheet: VERSION,
            model: to_raw_value(&model.to_object()).expect("every key is a string"),
            lengths: match &lengths.origin {
                Origin::Described(distribution) => {
                    StoredLengths::Distribution(distribution.clone())
                }
                Origin::Ranged(ranges) => StoredLengths::Ranges(ranges.clone()),
                Origin::Given => StoredLengths::Table(StoredTable::of(&lengths.table, None)),
                Origin::Binned(percent) => {
                    StoredLengths::Table(StoredTable::of(&lengths.table, Some(*percent)))
                }
            },
            settings: settings.clone(),
            timings: timings.as_ref().map(|timings| timings.rows.to_vec()),
            run: saved.run.clone(),
            view: StoredView {
                step: saved.step,
                name: saved.view,
                compare: saved.questions.clone(),
                timeline: saved.timeline.clone(),
            },
            headline: saved.step_cost.map(|cost| Headline { step_cost: cost.to_string() }),
        }
    }

    pub(super) fn open(self) -> Result<Saved> {
        let lengths = match self.lengths {
            StoredLengths::Ranges(ranges) => Lengths::ranged(ranges, SOURCE)?,
            StoredLengths::Table(table) => table.open()?,
            StoredLengths::Distribution(distribution) => Lengths::described(distribution)?,
        };
        self.settings.check()?;
        let step_cost = self.headline.and_then(|headline| headline.step_cost.parse::<u128>().ok());
        let timings = self
            .timings
            .map(|rows| Timings::of_rows(rows, format!("timings {SOURCE}")))
            .transpose()?;
        Ok(Saved {
            scenario: Scenario {
                model: Model::from_stored(self.model.get())?,
                lengths,
                settings: self.settings,
                timings,
            },
            run: self.run,
            view: self.view.name,
            questions: self.view.compare,
            timeline: self.view.timeline,
            step: self.view.step,
            step_cost: step_cost.map(Count::from),
        })
    }
}

impl StoredTable {
    fn of(table: &Table, binned_within_percent: Option<f64>) -> Self {
        let Table { mut length, count, prompt, diffusion, image_runs, cost } = table.clone();
        let mut length_increments = Vec::new();
        if table.has_counts() && length.is_sorted() {
            let before = std::iter::once(&0).chain(&table.length);
            length_increments =
                length.drain(..).zip(before).map(|(one, before)| one - before).collect();
        }
        Self {
            length,
            length_increments,
            count,
            prompt,
            diffusion,
            image_runs,
            cost,
            binned_within_percent,
        }
    }

    fn open(self) -> Result<Lengths> {
        let Self {
            mut length, length_increments, count, prompt, diffusion, image_runs, cost, ..
        } = self;
        length.extend(length_increments.into_iter().scan(0u32, |sum, increment| {
            *sum = sum.saturating_add(increment);
            Some(*sum)
        }));
        let origin = self.binned_within_percent.map_or(Origin::Given, Origin::Binned);
        Lengths::of_table(
            Table { length, count, prompt, diffusion, image_runs, cost },
            origin,
            SOURCE,
        )
    }
}
