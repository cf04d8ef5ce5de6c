//! The calls, the engines, the roofline, and what other tools would log.

use flopsheet_charts::{BarsChart, EnginesChart, RooflineChart};
use flopsheet_core::rl::RlFigures;
use yew::prelude::*;

use super::{shown, tables};
use crate::state::use_store;
use crate::widgets::{AnyChart, DataTable, key, keyed_panel, panel};

struct Charts {
    calls: [AnyChart; 2],
    /// The engines, a note on them, and the roofline.
    generation: Option<(AnyChart, Option<String>, AnyChart)>,
}

#[component]
pub(crate) fn Cards() -> Html {
    let store = use_store();
    // A chart that is made once is drawn once.
    let charts = use_memo(store.rl_step.clone(), |_| shown(&store).map(Charts::new));
    let Some((step, Charts { calls: [by_time, by_flops], generation })) =
        shown(&store).zip((*charts).as_ref())
    else {
        return Html::default();
    };
    html! {
        <div class="charts">
            <section class="card" data-chart="calls" aria-label="The calls">
                <div class="pair">
                    {panel(by_time, None, Html::default())}
                    {panel(by_flops, None, Html::default())}
                </div>
                <div class="card-foot"><DataTable charts={vec![by_time.clone(), by_flops.clone()]} /></div>
            </section>
            if let Some((engines, note, roofline)) = generation {
                <section class="card" data-chart="engines" aria-label="Engines over one step">
                    {panel(engines, None, Html::default())}
                    <div class="card-foot">
                        {key(engines)}
                        {note.as_ref().map(|note| html! { <p>{note}</p> })}
                        <DataTable charts={vec![engines.clone()]} />
                    </div>
                </section>
                <section class="card" data-chart="roofline" aria-label="Roofline">
                    <div class="pair">
                        {keyed_panel(roofline, None)}
                        {tables::phases(step)}
                    </div>
                    <div class="card-foot"><DataTable charts={vec![roofline.clone()]} /></div>
                </section>
            }
            {tables::logged(step)}
            <p class="small-print">
                {"Estimates rest on counted FLOPs and bytes. They leave out communication, weight transfer, scheduling, and whether \
                  the cache fits in memory. Click any underlined figure for its formula."}
            </p>
        </div>
    }
}

impl Charts {
    fn new(step: &RlFigures) -> Self {
        let generation = step.actor().and_then(|call| {
            let (engines, roofline) = (EnginesChart::new(call)?, RooflineChart::new(step, call)?);
            let note = engines.aggregation();
            Some((AnyChart::new(engines), note, AnyChart::new(roofline)))
        });
        Self { calls: BarsChart::of_calls(step).map(AnyChart::new), generation }
    }
}
