//! Every strategy on the same steps, each with its own estimate, scored by the same cost.

use serde::{Deserialize, Serialize};

use super::run::{Notes, Run};
use crate::choice::Choice;
use crate::cost::{BalanceBy, ScoreBy};
use crate::count::Count;
use crate::display::{counted, near_the_bound, percent};
use crate::evaluation::{Faults, Spread};
use crate::job::{Scenario, Settings};
use crate::memory::StepMemory;
use crate::plan::{BySync, Strategy, SyncModel};

/// The id of the contender that packs first.
const PACK_FIRST: &str = "pack-first";
/// One more micro-batch is shown only if it saves this share.
const WORTH_A_MICRO_BATCH: f64 = 0.001;

/// How the strategies compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StrategyRanking {
    /// When ranks wait, for the costs and the order.
    pub sync: SyncModel,
    /// The unit of the costs.
    pub scored_by: ScoreBy,
    /// What the order goes by. With a device that is the estimated time, as are the idle shares.
    #[serde(default)]
    pub judged_by: BalanceBy,
    /// The steps that each planned.
    pub steps: u64,
    /// Those that are ranked, cheapest first, and then the rest.
    pub contenders: Vec<Contender>,
}

/// One strategy over the steps. Those that it refused count only in `faults`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contender {
    /// A strategy's id, or `pack-first`.
    pub id: String,
    /// Its name for people.
    pub name: String,
    /// None if it packs first. Its steps then hold other sequences.
    pub strategy: Option<Strategy>,
    /// The steps that it has a plan for.
    pub steps: u64,
    /// Their idle shares.
    pub idle_share: BySync<Spread<f64>>,
    /// Their critical paths.
    pub step_cost: Spread<Count>,
    /// Their estimated times, with a device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step_seconds: Option<Spread<f64>>,
    /// With a device: the fullest GPU of its steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<StepMemory>,
    /// The mean number of micro-batches per rank.
    pub micro_batches: f64,
    /// The share of its micro-batches' room that tokens take, fillers included.
    pub fill: f64,
    /// Its fillers, in all.
    pub fillers: u64,
    /// The rules that it breaks, in all.
    pub faults: Faults,
    /// How much longer its steps are in all than `best`'s. None if it is not ranked: it breaks a
    /// rule, packs first, or does not fit in memory where `best` does.
    pub above_best: Option<f64>,
    /// How much longer its steps are in all than the bound for as many micro-batches. Only for Flopsheet's own plans,
    /// and not for an estimated time, which has no such bound.
    pub above_bound: Option<f64>,
}

impl Scenario {
    /// The scenario as the [`Contender`] with this id plans it.
    pub fn contender(&self, id: &str) -> Option<Self> {
        let (own, strategy) = (&self.settings, Strategy::from_id(id));
        let pack_first = id == PACK_FIRST;
        let mut settings = Settings {
            strategy: strategy.or(pack_first.then_some(own.strategy))?,
            balance_by: BalanceBy::Own,
            pack_first,
            ..own.clone()
        };
        // Strategies compare fairly only if each takes the micro-batches that it needs.
        settings.micro_batches = own.micro_batches.filter(|_| pack_first && own.pack_first);
        Some(self.with(settings))
    }
}

/// `best` comes first, since the others are measured against it.
pub(super) fn runs(scenario: &Scenario) -> Vec<Run> {
    let others = Strategy::ALL.iter().filter(|&&one| one != Strategy::BEST).map(|one| one.id());
    let ids = [Strategy::BEST.id()].into_iter().chain(others).chain([PACK_FIRST]);
    let run = |Scenario { settings, .. }| {
        let has_bound =
            settings.strategy.is_ours() && !settings.pack_first && !settings.is_estimated();
        Run::new(settings, if has_bound { Notes::Bounds } else { Notes::Costs })
    };
    ids.filter_map(|id| scenario.contender(id)).map(run).collect()
}

pub(super) fn conclude(scenario: &Scenario, runs: &[Run]) -> Option<StrategyRanking> {
    let (best, Settings { sync, score_by: scored_by, .. }) = (runs.first()?, &scenario.settings);
    let is_worth_showing = |one: &Contender| {
        one.strategy != Some(Strategy::BEST_PLUS_ONE)
            || one.above_best.is_some_and(|above| above < -WORTH_A_MICRO_BATCH)
    };
    let mut contenders: Vec<_> =
        runs.iter().map(|run| contender(run, best)).filter(is_worth_showing).collect();
    let place = |one: &Contender| one.above_best.unwrap_or(f64::INFINITY);
    crate::order::sort(&mut contenders, |one, other| place(one).total_cmp(&place(other)));
    Some(StrategyRanking {
        sync: *sync,
        scored_by: *scored_by,
        judged_by: scenario.settings.judged_by(),
        steps: best.outcomes.len() as u64,
        contenders,
    })
}

fn contender(run: &Run, best: &Run) -> Contender {
    let (settings, steps) = (&run.settings, run.planned().count() as u64);
    let strategy = Some(settings.strategy).filter(|_| !settings.pack_first);
    let total = |run: &Run| run.sum(&|step| *step.cost.get(settings.sync));
    let (bins, slots) =
        (run.sum(&|step| step.bins.into()), run.sum(&|step| step.micro_batches.into()));
    let is_ranked =
        strategy.is_some() && faults(run).is_empty() && (best.overflows() || !run.overflows());
    let above =
        |base: Count| if base == Count::ZERO { 0.0 } else { total(run).share_of(base) - 1.0 };
    Contender {
        id: strategy.map_or(PACK_FIRST, Strategy::id).into(),
        name: settings.planner(),
        strategy,
        steps,
        idle_share: BySync::from_fn(|sync| run.idle_shares(sync)),
        step_cost: Spread::of_counts(run.planned().map(|step| step.step_cost).collect()),
        step_seconds: settings.is_estimated().then(|| {
            Spread::of_reals(run.planned().filter_map(|step| step.estimated_seconds).collect())
        }),
        memory: run.memory.clone(),
        micro_batches: slots.share_of(steps.into()),
        fill: run
            .sum(&|step| step.tokens.into())
            .share_of(slots * settings.ranks * settings.capacity),
        fillers: (slots * settings.ranks).excess_over(bins).get() as u64,
        faults: faults(run),
        above_best: (is_ranked && faults(best).is_empty()).then(|| above(total(best))),
        above_bound: (is_ranked && matches!(run.notes, Notes::Bounds))
            .then(|| above(run.sum(&|step| step.bound))),
    }
}

fn faults(run: &Run) -> Faults {
    let stopped =
        Faults { refusal: run.error.as_ref().map(ToString::to_string), ..Faults::default() };
    run.outcomes.iter().fold(stopped, |sum, step| sum.add(&step.faults))
}

impl Contender {
    /// Whether its plans are known not to fit in memory.
    #[doc(hidden)]
    pub fn overflows(&self) -> bool {
        self.memory.as_ref().is_some_and(StepMemory::overflows)
    }

    /// How much longer its steps are than those of `baseline`. None if it is not ranked.
    #[doc(hidden)]
    pub fn above(&self, baseline: &Self) -> Option<f64> {
        let mean = |one: &Self| {
            one.step_seconds.as_ref().map_or(one.step_cost.mean.to_f64(), |all| all.mean)
        };
        let is_ranked = self.above_best.is_some() || self.id == baseline.id;
        (is_ranked && mean(baseline) > 0.0).then(|| mean(self) / mean(baseline) - 1.0)
    }

    /// Its faults and whatever else its figures should be read with, each in a few words.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.faults.describe();
        notes.extend(self.faults.refusal.clone().filter(|_| self.faults.refused_steps == 0));
        notes.extend((self.fillers > 0).then(|| counted(self.fillers, "filler")));
        notes.extend(self.above_bound.map(near_the_bound));
        notes.extend(
            self.strategy.is_none().then(|| "as in fine-tuning; not the same steps".into()),
        );
        notes
    }
}

impl StrategyRanking {
    /// `best`, and the trainer that comes nearest to it. Neither is one that does not fit in memory.
    pub fn leaders(&self) -> Option<[&Contender; 2]> {
        let ranked =
            || self.contenders.iter().filter(|one| one.above_best.is_some() && !one.overflows());
        let best = ranked().find(|one| one.strategy == Some(Strategy::BEST))?;
        Some([best, ranked().find(|one| one.strategy.is_some_and(|strategy| !strategy.is_ours()))?])
    }

    /// The contender that plans by `wanted`. If that does not train on all the same sequences, the nearest trainer that does.
    #[doc(hidden)]
    pub fn baseline(&self, wanted: Strategy) -> Option<&Contender> {
        let is_whole =
            |one: &&Contender| one.faults.refusal.is_none() && one.faults.dropped_sequences == 0;
        let own = self.contenders.iter().find(|one| one.strategy == Some(wanted)).filter(is_whole);
        own.or(self.leaders().map(|[_, trainer]| trainer))
    }

    /// Its finding, in a sentence.
    pub fn headline(&self) -> String {
        self.headline_against(None)
    }

    /// With no `baseline`, or with `best` as that, it is against the nearest trainer.
    #[doc(hidden)]
    pub fn headline_against(&self, baseline: Option<&Contender>) -> String {
        let Some([best, nearest]) = self.leaders() else {
            return match self.contenders.iter().filter(|one| one.overflows()).count() {
                0 => "No trainer can be ranked here".into(),
                all if all == self.contenders.len() => "No strategy's plan fits in memory".into(),
                some => format!(
                    "{some} of {} plans do not fit in memory, so none is picked",
                    self.contenders.len()
                ),
            };
        };
        let other = baseline.filter(|one| one.id != best.id).unwrap_or(nearest);
        let bound = best.above_bound.map(|above| format!(", and is {}", near_the_bound(above)));
        let gap = match best.above(other).unwrap_or(0.0) {
            0.0 => "is level with".into(),
            less @ ..0.0 => format!("takes {} less time than", percent(-less)),
            more if other.micro_batches > best.micro_batches => {
                format!("has fewer micro-batches, and takes {} longer than", percent(more))
            }
            more => format!("takes {} longer than", percent(more)),
        };
        format!("Flopsheet's best plan {gap} that of {}{}", other.name, bound.unwrap_or_default())
    }
}
