//! The verdict in a sentence, and the other answers in brief, each of which leads to its card.

use flopsheet_core::display::{amount, binary, percent, signed_percent};
use flopsheet_core::{Choice, Part};
use yew::prelude::*;

use super::findings;
use crate::browser::document;
use crate::state::Store;
use crate::widgets::terms;

pub(crate) fn lead(store: &Store) -> Html {
    let of = |part| findings(store, part);
    let verdict = of(Part::Verdict).and_then(|all| all.verdict.as_ref());
    let leaders = of(Part::Strategies).and_then(|all| all.strategies.as_ref()?.leaders());
    let choice = of(Part::FineTuning).and_then(|all| all.fine_tuning.as_ref()?.choice());
    let sync = store.form.chosen.sync;
    let tiles = [
        (
            "strategies",
            "Fastest trainer",
            leaders.map(|[_, trainer]| {
                (
                    trainer.name.clone(),
                    format!(
                        "{} against Flopsheet's best",
                        signed_percent(trainer.above_best.unwrap_or(0.0))
                    ),
                )
            }),
        ),
        (
            "strategies",
            "Idle with Flopsheet's best",
            leaders.map(|[best, trainer]| {
                let idle = |one: &flopsheet_core::Contender| percent(one.idle_share.get(sync).mean);
                (idle(best), format!("{} with that trainer", idle(trainer)))
            }),
        ),
        (
            "fine-tuning",
            "An epoch of fine-tuning",
            choice.map(|(setup, epoch)| {
                (
                    format!("{} GPU-hours", amount(epoch.gpu_hours)),
                    match epoch.tokens_lost_share {
                        0.0 => format!(
                            "max {}, {}",
                            binary(setup.max_length.into()),
                            setup.packer.name()
                        ),
                        lost => format!(
                            "max {}, losing {} of tokens",
                            binary(setup.max_length.into()),
                            percent(lost)
                        ),
                    },
                )
            }),
        ),
        (
            "calibration",
            "Scored by",
            Some((
                store.form.chosen.score_by.label().into(),
                store.calibration.as_ref().map_or("calibrate with measured times".into(), |view| {
                    format!("the fit has R² {:.3}", view.fits[0].r_squared)
                }),
            )),
        ),
    ];
    let is_pending = |card| {
        let part = Part::from_id(card);
        store.is_working() && part.and_then(|part| store.progress(part)) != Some(1.0)
    };
    let tile = |(card, name, answer): (&'static str, &'static str, Option<(String, String)>)| {
        let (value, note) = answer
            .unwrap_or_else(|| (if is_pending(card) { "…" } else { "None" }.into(), String::new()));
        // The fragment holds the scenario, so a plain link to an id would lose it.
        let onclick = move |_| {
            document().get_element_by_id(card).iter().for_each(|card| card.scroll_into_view())
        };
        html! { <button {onclick}><span class="note">{name}</span><strong>{value}</strong><span class="note">{note}</span></button> }
    };
    let (headline, detail) = match verdict.map(|verdict| verdict.finding()) {
        Some(finding) => (finding.headline, finding.detail),
        None if store.is_working() => ("Comparing…".into(), String::new()),
        None => ("There is no verdict yet.".into(), "Fix the marked input to see one.".into()),
    };
    let state = if store.progress(Part::Verdict).is_some() { "done" } else { "outdated" };
    html! {
        <div class="result" data-progress={state}>
            <div class="findings">
                <h2 aria-live="polite">{headline}</h2>
                <p class="detail verdict">{terms(&detail)}</p>
            </div>
            <nav class="answers" aria-label="The other answers">{for tiles.map(tile)}</nav>
        </div>
    }
}
