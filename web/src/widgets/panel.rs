//! What stands around a chart.

use flopsheet_charts::{AnyChart, KeyEntry};
use yew::prelude::*;

use super::{Terms, terms};

/// A finding under its topic, which may be empty.
pub(crate) fn heading(topic: &str, finding: &str, beside: Html) -> Html {
    html! {
        <div class="panel-head">
            <div>
                if !topic.is_empty() {
                    <p class="topic">{terms(topic)}</p>
                }
                <h3>{Terms::uncommon().mark(finding)}</h3>
            </div>
            {beside}
        </div>
    }
}

/// What a chart's inks stand for.
pub(crate) fn key(chart: &AnyChart) -> Html {
    let entry = |KeyEntry { classes, meaning }| {
        html! { <li>{for classes.into_iter().map(|ink| html! { <i class={classes!("swatch", ink)} /> })}{meaning}</li> }
    };
    html! { <ul class="key">{for chart.key().into_iter().map(entry)}</ul> }
}
