//! The menu of all that can leave the page, but for the link and the charts.

use yew::prelude::*;

use crate::browser::address;
use crate::messages::Export;
use crate::state::{Action, Phase, Store, acting};

/// Its name, a note, and what it asks for.
type Item = (&'static str, &'static str, fn() -> Export);

pub(super) fn menu(store: &Store) -> Html {
    let items: [Item; 4] = [
        ("Copy as Markdown", "For a pull request: finding, table, assumptions, link", || {
            Export::Markdown { page: address::with(None), to_clipboard: true }
        }),
        ("Save the Markdown", "The same, as a file", || Export::Markdown {
            page: address::with(None),
            to_clipboard: false,
        }),
        ("Save the report", "Every figure, as JSON", || Export::Report),
        ("Save as a scenario file", "It opens here, and in the command", || Export::Scenario),
    ];
    let item = |(name, about, what): Item| {
        let onclick = acting(store, move |_| Action::Export(Some(what())));
        html! {
            <button aria-label={name} aria-description={about} popovertarget="exports" popovertargetaction="hide" {onclick}>
                {name}<span class="note">{about}</span>
            </button>
        }
    };
    html! {
        <>
            <button class="quiet opens" popovertarget="exports" disabled={store.phase == Phase::Broken}>{if store.export.is_some() { "Working…" } else { "Export" }}</button>
            <div id="exports" popover="auto">
                {for items.map(item)}
                <p class="note">{"SVG, PNG and CSV are under each chart and table."}</p>
            </div>
        </>
    }
}
