//! The verdict again, with one setting halved and doubled.

use serde::{Deserialize, Serialize};

use super::run::{Notes, Run, shortened};
use super::{Judgement, Penalty, verdict};
use crate::choice::{Choice, choice};
use crate::cost::{BalanceBy, ScoreBy};
use crate::count::Count;
use crate::display::binary;
use crate::error::{Field, Result};
use crate::job::{Scenario, Settings};
use crate::limits;
use crate::plan::{BySync, SyncModel};

choice! {
    /// A setting to sweep.
    pub enum Axis {
        Capacity = "capacity", "bin capacity", "Tokens in one micro-batch of one rank.";
        Ranks = "ranks", "ranks", "Data-parallel replicas.";
        Batch = "batch", "sequences per step", "Over all ranks.";
    }
}

/// A proxy's penalty, from an eighth of a setting to eight times it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The setting.
    pub axis: Axis,
    /// The proxy.
    pub proxy: BalanceBy,
    /// When ranks wait, for the finding.
    pub sync: SyncModel,
    /// The scenario's own setting.
    pub scored_by: ScoreBy,
    /// What plans are judged by, which is also the baseline.
    #[serde(default)]
    pub judged_by: BalanceBy,
    /// The scenario's own value.
    pub current: u64,
    /// Every value to be tried, ascending.
    pub values: Vec<u64>,
    /// The first of them, or all once the sweep is done.
    pub points: Vec<SweepPoint>,
}

/// One value of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The setting's value.
    pub value: u64,
    /// How much longer the proxy makes steps.
    pub penalty: BySync<Penalty>,
    /// The mean idle share with the proxy.
    pub idle_share: BySync<f64>,
    /// The tokens of the whole input that are cut off or dropped at this value.
    pub tokens_lost: Count,
    /// Whether the proxy's plans fit in the device's memory, if that is known.
    #[serde(default)]
    pub fits: Option<bool>,
}

impl Axis {
    /// The input that holds it.
    pub fn field(self) -> Field {
        match self {
            Self::Capacity => Field::Capacity,
            Self::Ranks => Field::Ranks,
            Self::Batch => Field::Batch,
        }
    }

    fn current(self, scenario: &Scenario) -> u64 {
        let (settings, all) = (&scenario.settings, scenario.lengths.table.population());
        match self {
            Self::Capacity => settings.capacity.into(),
            Self::Ranks => settings.ranks.into(),
            Self::Batch => settings.batch.unwrap_or(all).min(all),
        }
    }

    fn values(self, scenario: &Scenario) -> Vec<u64> {
        let most = match self {
            Self::Capacity => limits::TOKENS.into(),
            Self::Ranks => limits::RANKS.into(),
            Self::Batch => limits::STEP_SEQUENCES.min(scenario.lengths.table.population()),
        };
        let values = (0..7).map(|doublings| (self.current(scenario) << doublings) / 8);
        values.filter(|value| (1..=most).contains(value)).collect()
    }

    fn set(self, mut settings: Settings, value: u64) -> Settings {
        match self {
            Self::Capacity => settings.capacity = value as u32,
            Self::Ranks => settings.ranks = value as u32,
            Self::Batch => settings.batch = Some(value),
        }
        settings
    }

    pub(super) fn conclude_all(scenario: &Scenario, proxy: BalanceBy, runs: &[Run]) -> Vec<Sweep> {
        let each = verdict::trials_each(&verdict::pipeline(scenario));
        let mut pairs = runs.chunks_exact(2 * each).map(|pair| pair.split_at(each));
        let point = |(&value, (exact, proxy)): (&u64, (&[Run], &[Run]))| SweepPoint {
            value,
            penalty: BySync::from_fn(|sync| {
                Penalty::paired(verdict::under(proxy, sync), verdict::under(exact, sync), &|step| {
                    *step.cost.get(sync)
                })
            }),
            idle_share: BySync::from_fn(|sync| verdict::under(proxy, sync).idle_shares(sync).mean),
            tokens_lost: exact[0].tokens_lost,
            fits: verdict::under(proxy, scenario.settings.sync)
                .memory
                .as_ref()
                .and_then(|memory| memory.fits),
        };
        let sweep = |&axis: &Self| {
            let values = axis.values(scenario);
            let points = values.iter().zip(&mut pairs).map(point).collect();
            Sweep {
                axis,
                proxy,
                sync: scenario.settings.sync,
                scored_by: scenario.settings.score_by,
                judged_by: scenario.settings.judged_by(),
                current: axis.current(scenario),
                values,
                points,
            }
        };
        Self::ALL.iter().map(sweep).collect()
    }
}

pub(super) fn runs(scenario: &Scenario, proxy: BalanceBy) -> Result<Vec<Run>> {
    verdict::require(scenario, proxy)?;
    let mut runs = Vec::new();
    for &axis in Axis::ALL {
        for value in axis.values(scenario) {
            let pipeline = axis.set(shortened(verdict::pipeline(scenario)), value);
            for cost in [pipeline.judged_by(), proxy] {
                runs.extend(
                    verdict::trials(&pipeline, cost)
                        .map(|settings| Run::new(settings, Notes::Costs)),
                );
            }
        }
    }
    Ok(runs)
}

impl Sweep {
    /// Each two values between which the verdict under `sync` turns from good enough to not, or back.
    pub fn flips(&self, sync: SyncModel) -> Vec<[u64; 2]> {
        let decided: Vec<_> = self.decided(sync).collect();
        decided
            .windows(2)
            .filter(|pair| pair[0].1 != pair[1].1)
            .map(|pair| [pair[0].0, pair[1].0])
            .collect()
    }

    /// Its finding under `sync`, in a few words.
    pub fn headline(&self, sync: SyncModel) -> String {
        let (decided, flips): (Vec<_>, _) = (self.decided(sync).collect(), self.flips(sync));
        let unranked = self.unranked(sync);
        let verdict = match (&flips[..], &decided[..]) {
            _ if unranked == self.points.len() => return "no point can be ranked".into(),
            (&[[from, to]], _) => format!("flips between {} and {}", binary(from), binary(to)),
            ([_, _], _) => "flips twice".into(),
            ([_, _, _, ..], _) => format!("flips {} times", flips.len()),
            (_, []) => "no clear verdict".into(),
            (_, [(_, judgement), ..]) if decided.len() == self.points.len() => {
                format!("{} throughout", judgement.label())
            }
            (_, [(_, judgement), ..]) if decided.len() + unranked == self.points.len() => {
                judgement.label().into()
            }
            (_, [(_, judgement), ..]) => format!("{}, or too close to call", judgement.label()),
        };
        match unranked {
            0 => verdict,
            _ => format!("{verdict}; {unranked} of {} not ranked", self.points.len()),
        }
    }

    /// How many of its points have no verdict under `sync`, since their plans break a rule.
    #[doc(hidden)]
    pub fn unranked(&self, sync: SyncModel) -> usize {
        self.points
            .iter()
            .filter(|point| point.penalty.get(sync).judgement == Judgement::Unranked)
            .count()
    }

    fn decided(&self, sync: SyncModel) -> impl Iterator<Item = (u64, Judgement)> {
        let judged =
            self.points.iter().map(move |point| (point.value, point.penalty.get(sync).judgement));
        judged
            .filter(|(_, judgement)| matches!(judgement, Judgement::GoodEnough | Judgement::Worse))
    }
}
