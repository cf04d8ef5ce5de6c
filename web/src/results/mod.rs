//! The Overview: a finding, its figures, and the charts behind it.

mod bins;
mod flops;
mod formula;
mod headline;
mod ranks;
mod steps;

use std::rc::Rc;

use yew::prelude::*;

pub(crate) use self::formula::FormulaDialog;
pub(crate) use self::headline::Headline;
use crate::messages::StepView;
use crate::state::use_store;
use crate::widgets::{AnyChart, ChartView};

#[derive(Properties)]
struct StepProps {
    view: Rc<StepView>,
}

impl PartialEq for StepProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.view, &other.view)
    }
}

#[component]
pub(crate) fn Charts() -> Html {
    let Some(view) = use_store().step.clone() else { return Html::default() };
    html! {
        <div class="charts">
            <ranks::RanksCard view={view.clone()} />
            <flops::FlopsCard view={view.clone()} />
            <bins::BinsCard view={view.clone()} />
            <steps::StepsCard {view} />
            <p class="small-print">
                {"These are counted FLOPs, not measured time. They leave out communication, kernel efficiency, pipeline \
                  bubbles and memory. Click any underlined figure for its formula and exact value. Your input stays in \
                  this browser and in the link."}
            </p>
        </div>
    }
}

/// A chart under its topic and its finding.
fn panel(
    topic: &'static str,
    chart: &AnyChart,
    onpick: Option<Callback<usize>>,
    aside: Html,
) -> Html {
    html! {
        <div class="panel">
            <div class="panel-head">
                <div><p class="topic">{topic}</p><h3>{chart.0.title()}</h3></div>
                {aside}
            </div>
            <ChartView chart={chart.clone()} {onpick} />
        </div>
    }
}

/// What some inks stand for: their classes, then the meaning.
fn key(entries: &[(&'static str, &'static str)]) -> Html {
    let entry = |&(inks, meaning): &(&'static str, &'static str)| {
        html! { <li>{for inks.split(' ').map(|ink| html! { <i class={classes!("swatch", ink)} /> })}{meaning}</li> }
    };
    html! { <ul class="key">{for entries.iter().map(entry)}</ul> }
}
