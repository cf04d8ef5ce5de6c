//! What Flopsheet's own planner would save, and buttons to see that plan and to run it.

use flopsheet_core::display::near_the_bound;
use flopsheet_core::markup::text;
use flopsheet_core::{BalanceBy, Choice, Result, Settings, Strategy, View};

use super::Shown;
use crate::document::{Action, Block, Button, ButtonStyle, Text, Value};
use crate::python;

/// It is there even while it is being worked out, so that the charts below do not move.
pub(super) fn notice(shown: &Shown) -> Result<Block> {
    let (scenario, step) = (shown.job.scenario, &shown.step.figures);
    let (settings, offer) = (&scenario.settings, shown.job.evaluator.offer(scenario, step.index)?);
    let is_ours = settings.strategy.is_ours() && step.bins > 0;
    // The bound is one of FLOPs, and a plan for a device is made for seconds.
    let has_bound = is_ours && !settings.is_estimated();
    let distance = step.above_bound().filter(|_| has_bound).map(|above| {
        let bound = shown.cost("lower_bound_at_this_count", step.lower_bound_at_this_count);
        text!(
            "This plan is {} for {} per rank, {}.",
            near_the_bound(above),
            Value::counted(step.micro_batches, "micro-batch"),
            bound
        )
    });
    let words = match &offer.value {
        Some(offer) => offer.marked_description(),
        None if distance.is_none() && !offer.is_done() => "Looking for a better plan…".into(),
        None if is_ours && !has_bound => {
            "This is Flopsheet's own plan, made for the estimated time.".into()
        }
        None => Text::default(),
    };
    let better = offer.value.as_ref().filter(|offer| offer.is_worth_taking());
    let compare = Button::new(
        ButtonStyle::Link,
        "Compare all strategies",
        vec![Action::ShowView(View::Compare)],
    );
    let take = better.map(|offer| {
        Button::new(ButtonStyle::Plain, "Show it", adopt(settings, Some(offer.strategy)))
    });
    let offered = better.and_then(|offer| scenario.contender(offer.strategy.id()));
    // The package knows a sequence by its length alone.
    let to_run = offered
        .as_ref()
        .or(is_ours.then_some(scenario))
        .filter(|_| !shown.job.facts().is_multimodal);
    let run = to_run.map(|to_run| {
        let style = if better.is_some() { ButtonStyle::Primary } else { ButtonStyle::Plain };
        let code = Action::ShowCode(python::snippets(shown.job, &to_run.settings));
        Button::new(style, "Use it in my trainer", vec![code])
    });
    let notice = Block::Notice {
        text: Text::join([distance.into(), words], " "),
        buttons: [Some(compare).filter(|_| better.is_none()), take, run]
            .into_iter()
            .flatten()
            .collect(),
        is_urgent: better.is_some(),
    };
    Ok(match offer.value.and_then(|offer| offer.saving) {
        Some(saving) => notice.tagged("data-saving", saving),
        None => notice,
    })
}

/// Plans with `strategy`, its own estimate and its trainer's settings, or packs first if there is none.
pub(crate) fn adopt(settings: &Settings, strategy: Option<Strategy>) -> Vec<Action> {
    let mut actions = vec![
        Action::set("pack_first", strategy.is_none()),
        Action::set("balance_by", BalanceBy::Own.id()),
    ];
    actions.extend(strategy.map(|strategy| Action::set("strategy", strategy.id())));
    let habits = strategy.into_iter().flat_map(Strategy::real_settings);
    actions.extend(habits.map(|(input, text)| Action::set(input, text)));
    if let Some(ours) = strategy.filter(|strategy| strategy.is_ours()) {
        // It has no trainer to follow, so it keeps the layout that it was timed with.
        let mut next = settings.clone();
        (next.strategy, next.pack_first) = (ours, false);
        let layout = next.laid_out_as(settings).parallelism.cp_layout;
        actions.extend(layout.map(|layout| Action::set("cp_layout", layout.id())));
    }
    // As in the comparison that it was picked from, where each strategy takes what it needs.
    actions.extend(
        (strategy.is_some() || !settings.pack_first).then(|| Action::set("micro_batches", "")),
    );
    actions
}
