//! Where the step goes, in a sentence, and the figures beside it.

use flopsheet_core::display::{amount, bytes, counted, duration, flops, points};
use flopsheet_core::rl::CallFigures;
use yew::prelude::*;

use super::shown;
use crate::results::no_result;
use crate::state::Store;
use crate::widgets::{figure, terms, tiles};

pub(crate) fn lead(store: &Store) -> Html {
    let Some(step) = shown(store) else { return no_result(store) };
    let (finding, formulas) = (step.finding(), step.formulas());
    let about = |is_measured: bool, value: Html| {
        if is_measured {
            value
        } else {
            html! { <span class="approximate">{value}</span> }
        }
    };
    let share = |name, key, call: &CallFigures, value: f64, note: String| {
        let shown = about(call.measured, figure(store, key, value, points(value), &formulas));
        (name, html! { <span class={call.is_impossible().then_some("fault")}>{shown}</span> }, note)
    };
    let time =
        figure(store, "step_seconds", step.step_seconds, duration(step.step_seconds), &formulas);
    let work =
        figure(store, "total_flops", step.total_flops, flops(step.total_flops.to_f64()), &formulas);
    let mut all = vec![
        (
            "Step time",
            about(step.calls.iter().all(|call| call.measured), time),
            format!("{} GPU-hours", amount(step.gpu_hours)),
        ),
        ("FLOPs this step", work, format!("in {}", counted(step.calls.len() as u64, "call"))),
    ];
    if let Some((call, load)) =
        step.actor().and_then(|call| Some((call, call.generation.as_ref()?.load())))
    {
        let [work, traffic] = [flops(call.flops.to_f64()), bytes(load.bytes().to_f64())]
            .map(|done| format!("{done} in {}", duration(call.seconds)));
        all.push(share("Actor MFU", "actor_mfu_percent", call, call.mfu_percent, work));
        all.extend(
            call.mbu_percent.map(|mbu| share("Actor MBU", "actor_mbu_percent", call, mbu, traffic)),
        );
    }
    all.extend(step.learner().map(|call| {
        let note = format!("{} in {}", flops(call.flops.to_f64()), duration(call.seconds));
        share("Learner MFU", "learner_mfu_percent", call, call.mfu_percent, note)
    }));
    html! {
        <div class="result">
            <h2 aria-live="polite" class={step.calls.iter().any(CallFigures::is_impossible).then_some("fault")}>{terms(&finding.headline)}</h2>
            <p class="detail">{terms(&finding.detail)}</p>
            {tiles(all)}
            <p class="losses">{terms(&step.assumptions.join(" "))}</p>
        </div>
    }
}
