//! The step's bins, by tokens and by cost.

use flopsheet_charts::{BinsChart, Measure};
use yew::prelude::*;

use super::StepProps;
use crate::widgets::{DataTable, key, panel, use_chart};

#[component]
pub(super) fn BinsCard(StepProps { view }: &StepProps) -> Html {
    let by_tokens = use_chart(BinsChart(view.bins.clone(), Measure::Tokens));
    let by_cost = use_chart(BinsChart(view.bins.clone(), Measure::Cost));
    let meaning =
        if view.bins.is_toned_by_diffusion() { "text to diffusion" } else { "short to long" };
    let tones = key(&[("ink-neutral-soft ink-accent-soft ink-accent-mid ink-accent", meaning)]);
    let waste = view.bins.has_waste().then(|| key(&[("ink-hatch", view.bins.waste_name())]));
    html! {
        <section class="card" data-chart="bins" aria-label="Packed bins">
            <div class="pair">
                {panel("Packed bins, by tokens", &by_tokens, None, tones)}
                {panel("The same bins, by cost", &by_cost, None, waste.unwrap_or_default())}
            </div>
            <div class="card-foot">
                <p>{view.bins.aggregation().unwrap_or("A row is a bin, costliest first. A block is a sequence.".into())}</p>
                <DataTable charts={vec![by_tokens]} />
            </div>
        </section>
    }
}
