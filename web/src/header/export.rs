//! The menu of all that can leave the page, but for the link and the charts.

use flopsheet_core::View;
use yew::prelude::*;

use crate::browser::{address, clipboard};
use crate::messages::Export;
use crate::state::{Action, Phase, Store, acting};

struct Item {
    name: &'static str,
    about: &'static str,
    what: fn() -> Export,
}

const ITEMS: [Item; 5] = [
    Item {
        name: "Copy as Markdown",
        about: "For a pull request: finding, table, assumptions, link",
        what: || Export::Markdown { page: address::with(None), to_clipboard: true },
    },
    Item {
        name: "Save the Markdown",
        about: "That comment, as a file",
        what: || Export::Markdown { page: address::with(None), to_clipboard: false },
    },
    Item { name: "Save the report", about: "Every figure, as JSON", what: || Export::Report },
    Item {
        name: "Save the step as a trace",
        about: "It opens in Perfetto",
        what: || Export::Trace,
    },
    Item {
        name: "Save as a scenario file",
        about: "It opens here, and in the command",
        what: || Export::Scenario,
    },
];

pub(super) fn menu(store: &Store) -> Html {
    let item = |Item { name, about, what }| {
        let onclick = acting(store, move |_| {
            if matches!(what(), Export::Markdown { to_clipboard: true, .. }) {
                clipboard::promise();
            }
            Action::Export(Some(what()))
        });
        html! {
            <button aria-label={name} aria-description={about} popovertarget="exports" popovertargetaction="hide" {onclick}>
                {name}<span class="note">{about}</span>
            </button>
        }
    };
    html! {
        <>
            <button class="quiet opens" popovertarget="exports" disabled={store.phase == Phase::Broken || store.form.view == View::Lessons}>{if store.export.is_some() { "Working…" } else { "Export" }}</button>
            <div id="exports" class="menu" popover="auto">
                {for ITEMS.map(item)}
                <p class="note">{"SVG, PNG and CSV are under each chart and table."}</p>
            </div>
        </>
    }
}
