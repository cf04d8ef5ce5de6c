//! What the sender of a format 1 scenario was looking at.

use serde::{Deserialize, Serialize};

use super::ids;
use crate::error::Result;
use crate::evaluation::compare;
use crate::saved::{LessonPlace, Saved};

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(in crate::saved) struct View {
    /// From 0.
    step: u64,
    name: ids::ViewName,
    compare: Questions,
    /// The id of the row that is open in the Compare view.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeline: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lesson: Option<Lesson>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct Questions {
    proxy: ids::BalanceBy,
    max_lengths: Vec<u32>,
    capacities: Vec<u32>,
    packers: Vec<ids::Packer>,
}

impl Default for Questions {
    fn default() -> Self {
        let (proxy, packers) = (ids::BalanceBy::SUM_OF_SQUARES, ids::Packer::USUAL.into());
        Self { proxy, max_lengths: Vec::new(), capacities: Vec::new(), packers }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Lesson {
    id: String,
    /// From 0.
    step: u32,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(in crate::saved) struct Headline {
    /// Digits in a string, since many JSON readers would round a number this large.
    pub(in crate::saved) step_cost: String,
}

impl View {
    pub(in crate::saved) fn of(saved: &Saved) -> Self {
        let asked = &saved.questions;
        Self {
            step: saved.step,
            name: ids::ViewName::of(saved.view),
            compare: Questions {
                proxy: ids::BalanceBy::of(asked.proxy),
                max_lengths: asked.max_lengths.clone(),
                capacities: asked.capacities.clone(),
                packers: asked.packers.iter().copied().map(ids::Packer::of).collect(),
            },
            timeline: saved.timeline.clone(),
            lesson: saved
                .lesson
                .as_ref()
                .map(|place| Lesson { id: place.id.clone(), step: place.step }),
        }
    }

    pub(in crate::saved) fn open(&self, saved: &mut Saved) -> Result<()> {
        saved.step = self.step;
        saved.view = self.name.open()?;
        saved.questions = compare::Questions::default();
        saved.questions.proxy = self.compare.proxy.open()?;
        saved.questions.max_lengths.clone_from(&self.compare.max_lengths);
        saved.questions.capacities.clone_from(&self.compare.capacities);
        saved.questions.packers =
            self.compare.packers.iter().map(|id| id.open()).collect::<Result<_>>()?;
        saved.timeline.clone_from(&self.timeline);
        saved.lesson = self
            .lesson
            .as_ref()
            .map(|place| LessonPlace { id: place.id.clone(), step: place.step });
        Ok(())
    }
}
