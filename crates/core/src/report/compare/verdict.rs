//! Is a cost proxy good enough? One pipeline plans the same steps by each, and all are scored alike.

use serde::{Deserialize, Serialize};

use super::run::{Notes, Outcome, Run};
use super::{Evidence, Judgement, Penalty};
use crate::display::counted;
use crate::error::Result;
use crate::report::planning::Planner;
use crate::{
    BalanceBy, BySync, Choice, Finding, Formula, Scenario, ScoreBy, Settings, Strategy, SyncModel,
};

/// Each cost that a pipeline could balance by, against exact FLOPs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The scenario's own strategy, or prime-rl if that weighs no costs.
    pub pipeline: Strategy,
    /// When ranks wait, for the finding.
    pub sync: SyncModel,
    /// What all plans are scored by.
    pub scored_by: ScoreBy,
    /// The steps that were planned.
    pub steps: u64,
    /// The proxy that was asked about.
    pub asked: Proxy,
    /// Every cost that the scenario has, exact FLOPs and that one included.
    pub proxies: Vec<Proxy>,
    /// How the proxy that was asked about ranks its own bins.
    pub evidence: Evidence,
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
    /// The same plans, if attention ran at half its speed, and at double.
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

/// Exact FLOPs and the proxy that was asked about come first, so that the finding does.
pub(super) fn runs(scenario: &Scenario, asked: BalanceBy) -> Result<Vec<Run>> {
    require(scenario, asked)?;
    let pipeline = pipeline(scenario);
    scenario.with(pipeline.clone()).steps()?;
    let is_another = |&cost: &BalanceBy| {
        let repeats = cost == asked
            || cost == BalanceBy::Flops
            || (cost == BalanceBy::Own && pipeline.strategy.is_ours());
        !repeats && require(scenario, cost).is_ok()
    };
    let costs = [BalanceBy::Flops, asked]
        .into_iter()
        .chain(BalanceBy::ALL.iter().copied().filter(is_another));
    let run = |settings: Settings| {
        let evidence = (settings.balance_by == asked).then(Evidence::default);
        Run::new(settings, Notes::Speeds(evidence))
    };
    Ok(costs.flat_map(|cost| trials(&pipeline, cost)).map(run).collect())
}

pub(super) fn conclude(scenario: &Scenario, asked: BalanceBy, runs: &[Run]) -> Option<Verdict> {
    let pipeline = pipeline(scenario);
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
    let others = BalanceBy::ALL.iter().copied().filter(|&cost| cost != BalanceBy::Flops);
    Some(Verdict {
        pipeline: pipeline.strategy,
        sync: pipeline.sync,
        scored_by: pipeline.score_by,
        steps: exact[0].outcomes.len() as u64,
        asked: of(asked)?,
        proxies: [BalanceBy::Flops].into_iter().chain(others).filter_map(of).collect(),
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
            format!("{}'s estimate", self.pipeline.label())
        } else {
            cost.label().into()
        }
    }

    /// The verdict on the proxy that was asked about.
    pub fn finding(&self) -> Finding {
        let (penalty, name) = (self.asked.penalty.get(self.sync), self.name(self.asked.balance_by));
        let is = if matches!(self.asked.balance_by, BalanceBy::Tokens | BalanceBy::Custom) {
            "are"
        } else {
            "is"
        };
        if penalty.judgement == Judgement::Unranked {
            return Finding {
                headline: format!("{name} cannot be judged in {}'s pipeline.", self.pipeline.label()),
                detail: "In every step it refuses, overflows a bin or drops sequences. Try another strategy.".into(),
            };
        }
        let headline = format!(
            "{name} {is} {} here: steps are {}.",
            penalty.judgement.label(),
            penalty.change()
        );
        let sentences = [self.scope(penalty), self.other_sync_note(penalty), self.speeds_note()];
        Finding { headline, detail: sentences.join(" ").trim_end().into() }
    }

    /// Which of all the proxies are good enough, in a sentence.
    pub fn summary(&self) -> String {
        let others = || self.proxies.iter().filter(|proxy| proxy.balance_by != BalanceBy::Flops);
        let holds = |proxy: &&Proxy| {
            SyncModel::ALL
                .iter()
                .all(|&sync| proxy.penalty.get(sync).judgement == Judgement::GoodEnough)
        };
        match &others().filter(holds).collect::<Vec<_>>()[..] {
            [] => "No proxy is good enough under both models of waiting".into(),
            [only] => format!(
                "One proxy is good enough under both models of waiting: {}",
                self.name(only.balance_by)
            ),
            several => format!(
                "{} of {} proxies are good enough under both models of waiting",
                several.len(),
                others().count()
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
            None if penalty.steps > 1 => "the same in each".into(),
            None => "too few for an interval".into(),
        };
        let (pipeline, when) = (self.pipeline.label(), self.sync.when());
        format!(
            "That is against exact FLOPs in {pipeline}'s pipeline, with ranks waiting {when}, over {steps} ({interval})."
        )
    }

    fn other_sync_note(&self, chosen: &Penalty) -> String {
        let (other, when) = (self.asked.penalty.get(self.sync.other()), self.sync.other().when());
        let still = if other.judgement == chosen.judgement { "still " } else { "" };
        format!(
            "If they waited {when}, steps would be {}: {still}{}.",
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
            .map(|(penalty, speed)| format!("{} at {speed} speed", penalty.judgement.label()))
            .collect();
        match notes.is_empty() {
            true => "The verdict holds if attention runs at half or double speed.".into(),
            false => format!("It depends on attention's speed: {}.", notes.join(", and ")),
        }
    }
}
