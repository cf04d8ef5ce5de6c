//! Is a cost proxy good enough? One pipeline plans the same steps by each, and all are scored alike.

use serde::{Deserialize, Serialize};

use super::run::{Notes, Outcome, Run};
use super::{Evidence, Judgement, KernelPenalty, Penalty, kernels};
use crate::choice::Choice;
use crate::cost::{BalanceBy, ScoreBy};
use crate::display::counted;
use crate::error::Result;
use crate::evaluation::Finding;
use crate::evaluation::planning::Planner;
use crate::formula::Formula;
use crate::job::{Scenario, Settings};
use crate::markup::{MarkedFinding, Value, text};
use crate::plan::{BySync, Strategy, SyncModel};

/// Each cost that a pipeline could balance by, against the one that plans are scored by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The scenario's own strategy, or prime-rl if that weighs no costs.
    pub pipeline: Strategy,
    /// Whether it stands in that way.
    pub stands_in: bool,
    /// When ranks wait, for the finding.
    pub sync: SyncModel,
    /// The unit of the costs of its evidence.
    pub scored_by: ScoreBy,
    /// What all plans are judged by, which is the baseline. With a device that is the estimated time.
    #[serde(default)]
    pub judged_by: BalanceBy,
    /// The steps that were planned.
    pub steps: u64,
    /// The proxy that was asked about.
    pub asked: Proxy,
    /// Every cost that the scenario has, that one included. The baseline comes first.
    pub proxies: Vec<Proxy>,
    /// How the proxy that was asked about ranks its own bins.
    pub evidence: Evidence,
    /// With a device: that proxy's penalty under each attention kernel, the job's own first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub by_kernel: Vec<KernelPenalty>,
}

/// One cost to balance by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Proxy {
    /// Which.
    pub balance_by: BalanceBy,
    /// The mean idle share of its plans.
    pub idle_share: BySync<f64>,
    /// How much longer its steps are.
    pub penalty: BySync<Penalty>,
    /// The penalty of those plans if attention ran at half its speed, and at double.
    pub at_other_attention_speeds: BySync<[Penalty; 2]>,
}

/// The settings under which proxies are tried.
pub(super) fn pipeline(scenario: &Scenario) -> Settings {
    let settings = scenario.settings.clone();
    match settings.uses_cost_model() {
        true => settings,
        false => Settings {
            strategy: Strategy::default(),
            pack_first: false,
            micro_batches: None,
            ..settings
        },
    }
}

/// The runs of one cost. Only Flopsheet's own planner makes another plan for each model of waiting.
pub(super) fn trials(pipeline: &Settings, balance_by: BalanceBy) -> impl Iterator<Item = Settings> {
    let syncs = [pipeline.sync, pipeline.sync.other()].into_iter().take(trials_each(pipeline));
    syncs.map(move |sync| Settings { balance_by, sync, ..pipeline.clone() })
}

pub(super) fn trials_each(pipeline: &Settings) -> usize {
    1 + usize::from(pipeline.strategy.is_ours())
}

/// Of one cost's runs, that which stands for `sync`.
pub(super) fn under(runs: &[Run], sync: SyncModel) -> &Run {
    runs.iter().find(|run| run.settings.sync == sync).unwrap_or(&runs[0])
}

/// Succeeds if the scenario has what it takes to balance by `proxy`.
pub(super) fn require(scenario: &Scenario, balance_by: BalanceBy) -> Result<()> {
    Planner::new(&scenario.with(Settings { balance_by, ..pipeline(scenario) })).map(drop)
}

/// The baseline and the proxy that was asked about come first, so that the finding does.
pub(super) fn runs(scenario: &Scenario, asked: BalanceBy) -> Result<Vec<Run>> {
    require(scenario, asked)?;
    let pipeline = pipeline(scenario);
    let baseline = pipeline.judged_by();
    scenario.with(pipeline.clone()).steps()?;
    let is_another = |&cost: &BalanceBy| {
        let repeats = cost == asked
            || cost == baseline
            || (cost == BalanceBy::Own && pipeline.strategy.is_ours());
        !repeats && require(scenario, cost).is_ok()
    };
    let costs =
        [baseline, asked].into_iter().chain(BalanceBy::ALL.iter().copied().filter(is_another));
    let run = |settings: Settings| {
        let evidence = (settings.balance_by == asked).then(Evidence::default);
        Run::new(settings, Notes::Speeds(evidence))
    };
    let trials = costs.flat_map(|cost| trials(&pipeline, cost)).map(run);
    Ok(trials.chain(kernels::runs(&pipeline, asked)).collect())
}

pub(super) fn conclude(scenario: &Scenario, asked: BalanceBy, runs: &[Run]) -> Option<Verdict> {
    let pipeline = pipeline(scenario);
    let (runs, of_kernels) =
        runs.split_at(runs.partition_point(|run| matches!(run.notes, Notes::Speeds(_))));
    let costs: Vec<&[Run]> = runs.chunks_exact(trials_each(&pipeline)).collect();
    let (exact, Notes::Speeds(evidence)) = (costs.first()?, &costs.get(1)?[0].notes) else {
        return None;
    };
    let proxy = |runs: &[Run]| {
        let penalty = |sync, cost: &dyn Fn(&Outcome) -> _| {
            Penalty::paired(under(runs, sync), under(exact, sync), cost)
        };
        Proxy {
            balance_by: runs[0].settings.balance_by,
            idle_share: BySync::from_fn(|sync| under(runs, sync).idle_shares(sync).mean),
            penalty: BySync::from_fn(|sync| penalty(sync, &|step| *step.cost.get(sync))),
            at_other_attention_speeds: BySync::from_fn(|sync| {
                [0, 1].map(|speed| penalty(sync, &|step| *step.at_other_speeds[speed].get(sync)))
            }),
        }
    };
    let of = |cost: BalanceBy| {
        costs.iter().find(|runs| runs[0].settings.balance_by == cost).map(|runs| proxy(runs))
    };
    let baseline = pipeline.judged_by();
    let others = BalanceBy::ALL.iter().copied().filter(|&cost| cost != baseline);
    Some(Verdict {
        pipeline: pipeline.strategy,
        stands_in: !scenario.settings.uses_cost_model(),
        sync: pipeline.sync,
        scored_by: pipeline.score_by,
        judged_by: baseline,
        by_kernel: kernels::conclude(scenario, [&exact[0], &costs[1][0]], of_kernels),
        steps: exact[0].outcomes.len() as u64,
        asked: of(asked)?,
        proxies: [baseline].into_iter().chain(others).filter_map(of).collect(),
        evidence: evidence.clone()?,
    })
}

impl Proxy {
    /// Whether its judgement under `sync` is the same with attention at half and at double speed.
    pub fn survives(&self, sync: SyncModel) -> bool {
        self.at_other_attention_speeds
            .get(sync)
            .iter()
            .all(|other| other.judgement == self.penalty.get(sync).judgement)
    }
}

impl Verdict {
    /// What to call a cost, as in `prime-rl's estimate`.
    pub fn name(&self, cost: BalanceBy) -> String {
        if cost == BalanceBy::Own {
            format!("{} estimate", self.whose())
        } else {
            cost.label().into()
        }
    }

    /// `prime-rl's`.
    pub fn whose(&self) -> String {
        format!("{}'s", if self.pipeline.is_ours() { "Flopsheet" } else { self.pipeline.label() })
    }

    /// The verdict on the proxy that was asked about.
    pub fn finding(&self) -> Finding {
        self.marked_finding().into()
    }

    /// The verdict on the proxy that was asked about, with its penalty as a value.
    #[doc(hidden)]
    pub fn marked_finding(&self) -> MarkedFinding {
        let (penalty, name) = (self.asked.penalty.get(self.sync), self.name(self.asked.balance_by));
        if penalty.judgement == Judgement::Unranked {
            let (faulty, steps) = (self.steps - penalty.steps, counted(self.steps, "step"));
            return MarkedFinding::new(
                format!("{name} cannot be judged in {} pipeline.", self.whose()),
                format!(
                    "In {faulty} of {steps} it overflows a bin, drops sequences or has no plan, and such plans are not ranked. Try another strategy."
                ),
            );
        }
        let is_plural = matches!(
            self.asked.balance_by,
            BalanceBy::Tokens | BalanceBy::Custom | BalanceBy::Flops
        );
        let (is, judgement) = (if is_plural { "are" } else { "is" }, penalty.judgement.label());
        let scope = if penalty.steps == 1 { "in this one step: it is" } else { "here: steps are" };
        let sentences = [self.scope(penalty), self.other_sync_note(penalty)];
        let change = Value::fraction(penalty.mean).shown_as(penalty.change());
        MarkedFinding::new(
            text!("{} {} {} {} {}.", name, is, judgement, scope, change),
            sentences.join(" "),
        )
    }

    /// Which of all the proxies are good enough, in a sentence.
    pub fn summary(&self) -> String {
        let others = &self.proxies[1..];
        let all_are = |proxy: &Proxy, judgement| {
            SyncModel::ALL.iter().all(|&sync| proxy.penalty.get(sync).judgement == judgement)
        };
        match &others
            .iter()
            .filter(|proxy| all_are(proxy, Judgement::GoodEnough))
            .collect::<Vec<_>>()[..]
        {
            [] if others.iter().all(|proxy| all_are(proxy, Judgement::Unranked)) => {
                "No proxy can be judged".into()
            }
            [] => "No proxy is good enough under both models of waiting".into(),
            [only] => format!(
                "One proxy is good enough under both models of waiting: {}",
                self.name(only.balance_by)
            ),
            several => format!(
                "{} of {} proxies are good enough under both models of waiting",
                several.len(),
                others.len()
            ),
        }
    }

    /// The working behind each penalty, which is named as in `penalty.n2.microbatch`.
    pub fn formulas(&self) -> Vec<Formula> {
        let under = |proxy: &Proxy, sync: SyncModel| {
            let figure = format!("penalty.{}.{}", proxy.balance_by.id(), sync.id());
            let title =
                format!("{}, with ranks waiting {}", self.name(proxy.balance_by), sync.when());
            proxy.penalty.get(sync).formula(
                &figure,
                &title,
                proxy.at_other_attention_speeds.get(sync),
            )
        };
        self.proxies
            .iter()
            .flat_map(|proxy| SyncModel::ALL.iter().map(move |&sync| under(proxy, sync)))
            .collect()
    }

    fn scope(&self, penalty: &Penalty) -> String {
        let steps = match self.steps - penalty.steps {
            0 => counted(self.steps, "step"),
            _ => format!(
                "the {} of {} that can be ranked",
                penalty.steps,
                counted(self.steps, "step")
            ),
        };
        let interval = match penalty.range() {
            Some(range) => format!("95% interval {range}"),
            None if penalty.steps > 1 => "all but equal in each".into(),
            None => "too few for an interval".into(),
        };
        let (baseline, whose, when) = (self.judged_by.name(), self.whose(), self.sync.when());
        let why = if self.stands_in { " (yours weighs no costs)" } else { "" };
        format!(
            "That is against {baseline} in {whose} pipeline{why}, with ranks waiting {when}, over {steps} ({interval}). {}",
            self.kernels_note().unwrap_or_else(|| self.speeds_note())
        )
    }

    fn other_sync_note(&self, chosen: &Penalty) -> String {
        let (other, when) = (self.asked.penalty.get(self.sync.other()), self.sync.other().when());
        let still = if other.judgement == chosen.judgement { "still " } else { "" };
        format!(
            "If ranks waited {when}, steps would be {}: {still}{}.",
            other.change(),
            other.judgement.label()
        )
    }

    fn speeds_note(&self) -> String {
        let judged = self.asked.penalty.get(self.sync).judgement;
        let speeds =
            self.asked.at_other_attention_speeds.get(self.sync).iter().zip(["half", "double"]);
        let changed = speeds.filter(|(penalty, _)| penalty.judgement != judged);
        let notes: Vec<_> = changed
            .map(|(penalty, speed)| {
                format!("at {speed} speed it would be {}", penalty.judgement.label())
            })
            .collect();
        match notes.is_empty() {
            true => "It holds with attention at half or double speed.".into(),
            false => format!("With attention {}.", notes.join(", and ")),
        }
    }
}
