//! What stands around a chart.

use yew::prelude::*;

use super::{AnyChart, ChartView};

/// A chart under its topic and its finding.
pub(crate) fn panel(
    topic: impl Into<AttrValue>,
    chart: &AnyChart,
    onpick: Option<Callback<usize>>,
    aside: Html,
) -> Html {
    headed(topic.into(), chart, onpick, aside)
}

#[inline(never)]
fn headed(
    topic: AttrValue,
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
pub(crate) fn key(entries: &[(&'static str, &str)]) -> Html {
    let entry = |&(inks, meaning): &(&'static str, &str)| {
        html! { <li>{for inks.split(' ').map(|ink| html! { <i class={classes!("swatch", ink)} /> })}{meaning}</li> }
    };
    html! { <ul class="key">{for entries.iter().map(entry)}</ul> }
}
