//! A view's main figures, in a row.

use yew::prelude::*;

use super::terms;

/// Each has a name, a figure and a note.
pub(crate) fn tiles(all: impl IntoIterator<Item = (&'static str, Html, String)>) -> Html {
    let tile = |(name, value, note): (&str, Html, String)| {
        html! { <div><dt>{terms(name)}</dt><dd class="value">{value}</dd><dd class="note">{note}</dd></div> }
    };
    html! { <dl class="tiles">{for all.into_iter().map(tile)}</dl> }
}
