//! The step's main figures, and how far approximate lengths let them move.

use flopsheet_core::display::{counted, duration, flops, grouped, percent};
use flopsheet_core::{Count, Extremes, Mode, ScoreBy};
use yew::prelude::*;

use crate::messages::StepView;
use crate::state::Store;
use crate::widgets::{figure, terms};

pub(super) fn tiles(store: &Store, view: &StepView) -> Html {
    let (step, hardware) = (&view.figures, &view.settings.hardware);
    let count =
        |key, count: Count| figure(store, key, count, flops(count.to_f64()), &view.formulas);
    let cost = |key, cost: Count| {
        figure(store, key, cost, step.scored_by.show(cost.to_f64()), &view.formulas)
    };
    let is_timed = step.scored_by == ScoreBy::Time;
    let share = |key, share: f64| figure(store, key, share, percent(share), &view.formulas);
    let passes = match view.settings.training.mode {
        Mode::Forward => html! { "forward only" },
        _ => html! { <>{count("forward_flops", view.flops.forward_flops)}{" forward"}</> },
    };
    let waits = if step.fillers > 0 { "waiting, or on fillers" } else { "of all ranks' time" };
    let tiles = [
        ("FLOPs this step", count("train_flops", view.flops.train_flops), passes),
        (
            "Bins full",
            share("fill", step.fill),
            match step.fillers {
                0 => {
                    format!("{}, {} a rank", counted(step.bins, "bin"), grouped(step.micro_batches))
                        .into()
                }
                fillers => {
                    format!("{} and {}", counted(step.bins, "bin"), counted(fillers, "filler"))
                        .into()
                }
            },
        ),
        ("Ranks idle", share("idle_share", step.idle_share), waits.into()),
        (
            if is_timed { "Critical path" } else { "Critical path, forward" },
            cost("step_cost", step.step_cost),
            html! { <>{"bound "}{cost("lower_bound", step.lower_bound)}</> },
        ),
        (
            "Step time",
            figure(
                store,
                "step_seconds",
                step.step_seconds,
                duration(step.step_seconds),
                &view.formulas,
            ),
            if is_timed {
                "by the fitted time".into()
            } else {
                format!("at {}% of peak", hardware.percent_of_peak).into()
            },
        ),
    ];
    let ranges = view.extremes.as_ref().map(ranges);
    let tile = |(place, (name, value, note)): (usize, (&'static str, Html, Html))| {
        let range = ranges.as_ref().map(|ranges| ranges[place].clone());
        html! {
            <div>
                <dt>{terms(name)}</dt>
                <dd class={classes!("value", range.is_some().then_some("approximate"))}>{value}</dd>
                <dd class="note">{note}</dd>
                {range.map(|range| html! { <dd class="note range">{range}</dd> })}
            </div>
        }
    };
    html! { <dl class="tiles">{for tiles.into_iter().enumerate().map(tile)}</dl> }
}

/// For each tile in turn.
fn ranges(ends: &Extremes) -> [String; 5] {
    let counts = |ends: [Count; 2]| ends.map(|end| flops(end.to_f64()));
    let all = [
        counts(ends.train_flops),
        ends.fill.map(percent),
        ends.idle_share.map(percent),
        ends.step_cost.map(|end| ends.scored_by.show(end.to_f64())),
        ends.step_seconds.map(duration),
    ];
    all.map(|[one, other]| {
        // The unit is said once if it is the same.
        let shared = one.split_once(' ').filter(|(_, unit)| other.ends_with(&format!(" {unit}")));
        format!("{} to {other}", shared.map_or(one.as_str(), |(number, _)| number))
    })
}
