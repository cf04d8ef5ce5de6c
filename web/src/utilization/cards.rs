//! The mistakes that fit a reported figure, the run under each convention, and the rest of the peak.

use flopsheet_charts::BarsChart;
use flopsheet_core::display::{points, ratio};
use flopsheet_core::utilization::{Explanation, Utilization};
use yew::prelude::*;

use super::shown;
use crate::messages::RunView;
use crate::state::use_store;
use crate::widgets::{AnyChart, DataTable, heading, panel, terms};

#[component]
pub(crate) fn Cards() -> Html {
    let store = use_store();
    // A chart that is made once is drawn once.
    let charts = use_memo(store.run.clone(), |_| {
        shown(&store).map(|run| {
            [BarsChart::of_conventions, BarsChart::of_gap]
                .map(|chart| AnyChart::new(chart(&run.figures)))
        })
    });
    let Some((RunView { measurement, figures }, [conventions, gap])) =
        shown(&store).zip((*charts).as_ref())
    else {
        return Html::default();
    };
    html! {
        <div class="charts">
            {explanations(figures)}
            <section class="card" data-chart="conventions" aria-label="Conventions, and where the peak goes">
                <div class="pair">
                    {panel(conventions, None, Html::default())}
                    <div>
                        {panel(gap, None, Html::default())}
                        <div class="panel forecast">
                            <p class="topic">{"Forecast, at the MFU set under Layout"}</p>
                            <p>{terms(&figures.forecast.describe(measurement.assumed_percent))}</p>
                        </div>
                    </div>
                </div>
                <div class="card-foot">
                    <p>{"Point at a convention for how it counts."}</p>
                    <DataTable charts={vec![conventions.clone(), gap.clone()]} />
                </div>
            </section>
            <p class="small-print">
                {"Only matrix products count, at the dense peak. Each tool is reproduced as one version of its code has it, \
                  mistakes included. Click any underlined figure for its formula."}
            </p>
        </div>
    }
}

fn explanations(figures: &Utilization) -> Html {
    let item = |one: &Explanation| {
        let others: Vec<&str> =
            one.also_names.iter().filter_map(|name| name.rsplit(": ").next()).collect();
        let others =
            (!others.is_empty()).then(|| format!("With the same effect: {}.", others.join("; ")));
        html! {
            <li data-id={one.causes.join("+")} class={one.solved.then_some("solved")}>
                <span class="factor">{ratio(one.factor)}<span class="note">{"gives "}{points(one.mfu_percent)}</span></span>
                <div>
                    <strong>{one.names.join(" + ")}</strong>
                    <p class="note">{one.checks.join(" ")}{" "}{others}</p>
                </div>
            </li>
        }
    };
    let those = |solved| figures.explanations.iter().filter(move |one| one.solved == solved);
    let finding = figures
        .explanations_headline()
        .unwrap_or("Type what your dashboard says to see the mistakes that would give it".into());
    html! {
        <section class="card" data-chart="explanations" aria-label="The reported figure">
            <div class="panel">
                {heading("The reported figure", &finding, Html::default())}
                <ul class="causes">{for those(false).map(item)}</ul>
                if those(true).next().is_some() {
                    <p class="note">{"These were sized to fit, so they fit almost any figure:"}</p>
                    <ul class="causes">{for those(true).map(item)}</ul>
                }
            </div>
        </section>
    }
}
