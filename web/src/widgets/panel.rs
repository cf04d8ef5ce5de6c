//! What stands around a chart.

use yew::prelude::*;

use super::{AnyChart, ChartView, terms};

/// A chart under its topic and its finding.
pub(crate) fn panel(chart: &AnyChart, onpick: Option<Callback<usize>>, aside: Html) -> Html {
    html! { <div class="panel">{heading(&chart.0.topic(), &chart.0.title(), aside)}<ChartView chart={chart.clone()} {onpick} /></div> }
}

/// The same, with its key beside the topic.
pub(crate) fn keyed_panel(chart: &AnyChart, onpick: Option<Callback<usize>>) -> Html {
    panel(chart, onpick, key(chart))
}

pub(crate) fn heading(topic: &str, finding: &str, aside: Html) -> Html {
    html! { <div class="panel-head"><div><p class="topic">{terms(topic)}</p><h3>{finding}</h3></div>{aside}</div> }
}

/// What a chart's inks stand for.
pub(crate) fn key(chart: &AnyChart) -> Html {
    let entry = |(inks, meaning): (Vec<&'static str>, String)| {
        html! { <li>{for inks.into_iter().map(|ink| html! { <i class={classes!("swatch", ink)} /> })}{meaning}</li> }
    };
    html! { <ul class="key">{for chart.0.key().into_iter().map(entry)}</ul> }
}
