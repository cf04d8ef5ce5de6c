//! What Flopsheet's own planner would save, and a button to use it.

use flopsheet_core::View;
use flopsheet_core::display::{counted, near_the_bound};
use yew::prelude::*;

use crate::messages::StepView;
use crate::state::{Store, editing};
use crate::widgets::figure;

/// It is there even while it is being worked out, so that the charts below do not move.
pub(super) fn offer(store: &Store, view: &StepView) -> Html {
    let (settings, step) = (&view.settings, &view.figures);
    let compare = html! { <button class="link" onclick={editing(store, |form, _| form.show(View::Compare))}>{"Compare all strategies"}</button> };
    let distance = step.above_bound().filter(|_| settings.strategy.is_ours() && !settings.pack_first && step.bins > 0).map(|above| {
        let bound = step.lower_bound_at_this_count;
        html! {
            <>
                {format!("This plan is {} for {} a rank, ", near_the_bound(above), counted(step.micro_batches, "micro-batch"))}
                {figure(store, "lower_bound_at_this_count", bound, step.scored_by.show(bound.to_f64()), &view.formulas)}{". "}
            </>
        }
    });
    let (words, taken) = match &store.offer {
        _ if settings.pack_first => {
            ("These bins were packed first and shuffled, so nothing balances them.".into(), None)
        }
        Some(offer) => (offer.describe(), Some(offer.strategy).filter(|_| offer.is_worth_taking())),
        None if distance.is_none() && store.is_working() => {
            ("Looking for a better plan…".into(), None)
        }
        None => (String::new(), None),
    };
    let saving =
        store.offer.as_ref().and_then(|offer| offer.saving).map(|saving| saving.to_string());
    html! {
        <div class={classes!("notice", "offer", taken.is_none().then_some("calm"))} data-saving={saving}>
            <p>{distance}{words}</p>
            {compare}
            if let Some(strategy) = taken {
                <button class="primary" onclick={editing(store, move |form, _| form.adopt(Some(strategy)))}>{"Use it"}</button>
            }
        </div>
    }
}
