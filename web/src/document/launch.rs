//! A trainer's settings, ready to copy. After an import they come as a diff of the user's own.

use flopsheet_core::import::Launch;
use yew::prelude::*;

use super::code::Code;
use crate::state::use_store;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) launch: Launch,
}

#[component]
pub(super) fn LaunchText(Props { launch }: &Props) -> Html {
    let (store, wants_all) = (use_store(), use_state(|| false));
    let changes = store.form.imported.as_ref().and_then(|imported| imported.job.changes(launch));
    let shown = changes.as_ref().filter(|_| !*wants_all);
    let text = match shown {
        Some(lines) if lines.is_empty() => "# Your script has these settings already.".into(),
        Some(lines) => lines.join("\n"),
        None => launch.text(),
    };
    let (other, switch) =
        (if *wants_all { "Show only the changes" } else { "Show all settings" }, wants_all.clone());
    html! {
        <Code {text} label={if shown.is_some() { "Copy the changes" } else { "Copy the settings" }}>
            if changes.is_some() {
                <button class="quiet" onclick={move |_| switch.set(!*switch)}>{other}</button>
            }
        </Code>
    }
}
