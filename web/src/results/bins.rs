//! The step's bins, by tokens and by cost.

use flopsheet_charts::{BinsChart, Measure};
use yew::prelude::*;

use super::StepProps;
use crate::widgets::{DataTable, keyed_panel, use_chart};

#[component]
pub(super) fn BinsCard(StepProps { view }: &StepProps) -> Html {
    let by_tokens = use_chart(BinsChart(view.bins.clone(), Measure::Tokens));
    let by_cost = use_chart(BinsChart(view.bins.clone(), Measure::Cost));
    html! {
        <section class="card" data-chart="bins" aria-label="Packed bins">
            <div class="pair">
                {keyed_panel(&by_tokens, None)}
                {keyed_panel(&by_cost, None)}
            </div>
            <div class="card-foot">
                <p>{view.bins.aggregation().unwrap_or("A row is a bin, costliest first. A block is a sequence.".into())}</p>
                <DataTable charts={vec![by_tokens, by_cost]} />
            </div>
        </section>
    }
}
