//! Refused inputs that the open view has no place for. A refusal must always be in sight.

use flopsheet_core::input::InputState;
use flopsheet_views::document::Block;
use flopsheet_views::form::Section;
use yew::prelude::*;

use super::lengths::LengthsSection;
use super::{TimingsBox, groups};
use crate::state::Store;
use crate::widgets::message;

/// The boxes that the views' own sections hold.
const BOXES: [&str; 4] = ["model", "prompts", "responses", "calls"];

pub(super) fn group(store: &Store) -> Html {
    let strays: Vec<&str> = store
        .ever_refused
        .iter()
        .map(String::as_str)
        .filter(|id| !is_in_sight(store, id))
        .collect();
    let inputs: Vec<&InputState> = strays.iter().filter_map(|id| store.layout.input(id)).collect();
    let is_fieldless =
        |id: &&&str| store.layout.input(id).is_none() && !["lengths", "timings"].contains(id);
    let refusals = strays.iter().filter(is_fieldless).filter_map(|id| store.error(id));
    let refusals: Vec<Html> =
        refusals.map(|refusal| message(&refusal.input, Some(refusal))).collect();
    let has_timings = strays.contains(&"timings");
    html! {
        <>
            if has_timings || !inputs.is_empty() || !refusals.is_empty() {
                <div class="group">
                    <h2>{"From another view"}</h2>
                    {groups::fields(store, inputs.into_iter())}
                    if has_timings {
                        <TimingsBox />
                    }
                    <>{for refusals}</>
                </div>
            }
            if strays.contains(&"lengths") {
                <LengthsSection />
            }
        </>
    }
}

fn is_in_sight(store: &Store, id: &str) -> bool {
    let is_in_section = |&section: &Section| match section.group() {
        Some(group) => store.layout.group(group).any(|input| input.id == id),
        None => section == Section::Lengths && id == "lengths",
    };
    let is_in_block = |block: &Block| match block {
        Block::Inputs(ids) => ids.iter().any(|own| own == id),
        Block::TimingsBox => id == "timings",
        _ => false,
    };
    let cards = store.document().into_iter().flat_map(|document| &document.cards);
    BOXES.contains(&id)
        || store.layout.sections.iter().any(is_in_section)
        || cards
            .flat_map(|card| [&card.controls, &card.blocks])
            .any(|blocks| Block::flattened(blocks).into_iter().any(is_in_block))
}
