//! Every strategy on the same steps. A row opens its timeline.

use flopsheet_core::display::{counted, flops_beside, percent};
use flopsheet_core::{
    BalanceBy, Choice, Contender, Count, MemoryFit, Overlong, Strategy, StrategyRanking,
};

use super::Findings;
use crate::context::Job;
use crate::document::{
    Action, Block, Button, ButtonStyle, Card, Cell, Column, ColumnGroup, Row, Stepper, Table, Tone,
    Value,
};
use crate::memory;
use crate::overview::{adopt, timeline};

pub(super) fn card(job: &Job, found: &Findings) -> Card {
    let ranking = found.comparison.strategies.as_ref();
    found.finish(Card {
        finding: ranking.map(|ranking| ranking.headline_against(baseline(job, ranking))),
        controls: vec![Block::inputs(&["savings_against"])],
        ..Card::new(
            "strategies",
            "Strategies",
            ranking.map(|ranking| blocks(job, ranking)).unwrap_or_default(),
        )
    })
}

/// What savings are measured against.
pub(super) fn baseline<'a>(job: &Job, ranking: &'a StrategyRanking) -> Option<&'a Contender> {
    ranking.baseline(wanted_baseline(job))
}

fn wanted_baseline(job: &Job) -> Strategy {
    job.saved.questions.savings_against.unwrap_or(job.scenario.settings.strategy)
}

fn blocks(job: &Job, ranking: &StrategyRanking) -> Vec<Block> {
    let (baseline, wanted) = (baseline(job, ranking), wanted_baseline(job));
    let is_main = |one: &&Contender| {
        !one.strategy.is_some_and(Strategy::is_variant)
            || is_in_use(job, one)
            || baseline.is_some_and(|baseline| baseline.id == one.id)
    };
    let (main, variants): (Vec<_>, Vec<_>) = ranking.contenders.iter().partition(is_main);
    let replaced = baseline.filter(|one| one.strategy != Some(wanted)).map(|one| {
        let is_listed = ranking.contenders.iter().any(|one| one.strategy == Some(wanted));
        let why =
            if is_listed { "has no plan for all the sequences" } else { "saves nothing here" };
        format!(" {} {why}, so savings are against {}.", wanted.label(), one.name)
    });
    let note = format!(
        "Each plans the same sequences, in {}, with its own estimate. All are scored by {}, with ranks waiting {}. \
         Only their plans are compared, which are a small part of what makes a trainer fast.{}",
        counted(ranking.steps, "step"),
        ranking.judged_by.name(),
        ranking.sync.when(),
        replaced.unwrap_or_default()
    );
    let fold = (!variants.is_empty()).then(|| Block::Fold {
        title: format!("{} of these", counted(variants.len() as u64, "variant")),
        is_open: variants.iter().any(|one| job.saved.timeline.as_ref() == Some(&one.id)),
        blocks: vec![table(job, ranking, &variants).named("Variants").into()],
    });
    [table(job, ranking, &main).named("Strategies").into(), Block::note(note)]
        .into_iter()
        .chain(fold)
        .collect()
}

fn table(job: &Job, ranking: &StrategyRanking, rows: &[&Contender]) -> Table {
    // Times keep their own units, which are not powers of a thousand.
    let largest = ranking
        .contenders
        .iter()
        .map(|one| one.step_cost.mean)
        .max()
        .filter(|_| ranking.judged_by == BalanceBy::Flops);
    let unit = largest
        .map(|largest| Value::flops(largest).digits_and_unit().1.trim().to_owned())
        .unwrap_or_default();
    let statistics = ["mean", "worst"].map(Column::from);
    let first = [
        Column::meaning("Strategy", "Click a row for its timeline."),
        Column::meaning(
            "time",
            "How much longer its steps take than the baseline's. A plan that breaks a rule is not ranked, nor is one that runs out of memory where Flopsheet's does not.",
        ),
    ];
    let last = [
        Column::meaning("per rank", "The mean number of micro-batches on each rank."),
        Column::meaning(
            "fill",
            "The share of all micro-batches' room that tokens take, fillers included.",
        ),
        Column::meaning("faults and notes", "Over all the steps."),
    ];
    let [idle, path] = if job.is_estimated() {
        ["GPUs idle", "Estimated step"]
    } else {
        ["Ranks idle", "Critical path"]
    };
    let groups = [
        ColumnGroup::new("Change", 1),
        ColumnGroup::new(idle, 2),
        ColumnGroup { unit, ..ColumnGroup::new(path, 2) },
        ColumnGroup::new("Micro-batches", 2),
        ColumnGroup::new("", 1),
    ];
    let rows = rows.iter().map(|one| row(job, ranking, one, largest));
    Table::new("ranking", [&first[..], &statistics, &statistics, &last].concat(), rows)
        .grouped(groups)
}

fn row(job: &Job, ranking: &StrategyRanking, one: &Contender, largest: Option<Count>) -> Row {
    let (idle, cost) = (one.idle_share.get(ranking.sync), &one.step_cost);
    let idlest = ranking
        .contenders
        .iter()
        .map(|one| one.idle_share.get(ranking.sync).mean)
        .fold(0.01, f64::max);
    let path = |cost: Count| match (ranking.scored_by.value(cost), largest) {
        (value, Some(largest)) => value.shown_as(flops_beside(cost.to_f64(), largest.to_f64())),
        (value, None) => value,
    };
    let [mean, worst] = match &one.step_seconds {
        Some(seconds) => [seconds.mean, seconds.worst].map(Value::seconds),
        None => [cost.mean, cost.worst].map(path),
    };
    let mut figures = [
        Cell::barred(
            Value::share(idle.mean),
            idle.mean / idlest,
            one.strategy.is_some_and(|strategy| strategy.is_ours()),
        ),
        Cell::quiet(Value::share(idle.worst)),
        mean.into(),
        Cell::quiet(worst),
        Value::amount(one.micro_batches).into(),
        Value::share(one.fill).into(),
    ];
    if cost.worst == Count::ZERO {
        figures.fill(Cell::absent());
    }
    let is_faulty = !one.faults.is_empty();
    let unranked = if is_faulty { Cell::toned(Tone::Fault, "faults") } else { Cell::absent() };
    let rank = match baseline(job, ranking) {
        Some(baseline) if baseline.id == one.id => Cell::quiet("baseline"),
        baseline => baseline
            .and_then(|baseline| one.above(baseline))
            .map_or(unranked, |above| Value::change(above).into()),
    };
    let notes =
        Cell::fault_if(is_faulty || one.overflows(), Tone::Quiet, notes(job, one).join("; "))
            .phrase();
    let is_open = job.saved.timeline.as_ref() == Some(&one.id);
    Row {
        toggle: Some(Action::OpenTimeline((!is_open).then(|| one.id.clone()))),
        details: if is_open { details(job, one) } else { Vec::new() },
        ..Row::new(&one.id, &one.name, [rank].into_iter().chain(figures).chain([notes]))
            .chosen(is_in_use(job, one))
    }
}

/// With how its trainer differs from the settings that all rows share.
fn notes(job: &Job, one: &Contender) -> Vec<String> {
    let scenario = job.scenario.contender(&one.id).zip(job.overlong().ok());
    let departures = scenario.map(|(scenario, overlong)| scenario.settings.departures(&overlong));
    let habits = departures.into_iter().flatten().map(|departure| match departure.input {
        "sync" => {
            let idle = one.idle_share.get(job.scenario.settings.sync.other()).mean;
            format!("really {}: idles {}", departure.habit, percent(idle))
        }
        _ if departure.real == Overlong::Refuse.id() => "really stops on a long sequence".into(),
        _ => format!("really {}", departure.habit),
    });
    let memory = one.memory.as_ref().filter(|gpu| gpu.fit() > Some(MemoryFit::Fits)).map(|gpu| {
        let verdict = if gpu.tight { "tight in memory" } else { "does not fit" };
        format!("{verdict} (needs {})", memory::needed(gpu))
    });
    memory.into_iter().chain(one.notes()).chain(habits).collect()
}

fn is_in_use(job: &Job, one: &Contender) -> bool {
    let settings = &job.scenario.settings;
    one.strategy == Some(settings.strategy).filter(|_| !settings.pack_first)
}

fn details(job: &Job, one: &Contender) -> Vec<Block> {
    let settings = &job.scenario.settings;
    let about = match one.strategy {
        None => {
            "The dataset is packed once, and its bins are shuffled and dealt, as in fine-tuning."
                .into()
        }
        Some(ours) if ours.is_ours() => ours.meaning().into(),
        Some(trainer) => format!("{} It follows {}.", trainer.meaning(), trainer.version()),
    };
    let is_adopted = is_in_use(job, one) && settings.balance_by == BalanceBy::Own;
    let actions = if is_adopted { Vec::new() } else { adopt(settings, one.strategy) };
    let buttons = vec![Button::new(ButtonStyle::Plain, "Use this strategy", actions)];
    let mut blocks = vec![Block::Notice { text: about.into(), buttons, is_urgent: false }];
    let stepper = |shown| Stepper {
        shown,
        steps: one.steps + one.faults.refused_steps,
        offers_worst: false,
        worst: None,
    };
    match job
        .scenario
        .contender(&one.id)
        .map(|scenario| job.evaluator.step(&scenario, job.saved.step))
    {
        Some(Ok(step)) if step.figures.bins > 0 => blocks.extend(timeline(
            &step,
            settings.capacity,
            stepper(step.figures.index),
            Some(&one.id),
        )),
        Some(Ok(step)) => {
            let (finding, stepper) = (step.figures.finding(), Some(stepper(step.figures.index)));
            blocks.extend([
                Block::Heading { topic: String::new(), finding: finding.headline, stepper },
                Block::plain(finding.detail),
            ]);
        }
        Some(Err(refusal)) => blocks.push(Block::warning(refusal.to_string())),
        None => {}
    }
    blocks
}
