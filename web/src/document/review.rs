//! Scenario B beside the pinned A.

use flopsheet_views::document::Progress;
use yew::prelude::*;

use super::{Renderer, progress_name};
use crate::state::{Phase, editing, use_store};

#[component]
pub(crate) fn Review() -> Html {
    let store = use_store();
    let (renderer, card) = (
        Renderer(store.dispatcher()),
        store.document().and_then(|document| document.changes.as_ref()),
    );
    let [inputs, figures] = match card.and_then(|card| card.blocks.split_at_checked(1)) {
        Some((inputs, figures)) => [inputs, figures].map(|blocks| renderer.blocks(blocks)),
        None => {
            let word = if store.is_working() { "Working…" } else { "B has no result yet." };
            [html! { <p class="note">{word}</p> }, Html::default()]
        }
    };
    let progress = progress_name(card.map_or(Progress::Waiting(0.0), |card| card.progress));
    html! {
        <section class="card review" data-chart="changes" data-progress={progress} aria-label="B beside A">
            <div class="pair">
                <div>
                    <div class="review-head">
                        <p class="topic">{"B beside the pinned A"}</p>
                        if store.phase != Phase::Broken {
                            <button class="link" data-for-editing="" title="Edit A, and pin B" onclick={editing(&store, |form, _| form.swap())}>{"Swap"}</button>
                        }
                        <button class="link" data-for-editing="" onclick={editing(&store, |form, _| form.unpin())}>{"Unpin"}</button>
                    </div>
                    <div class="findings">
                        {card.and_then(|card| card.finding.as_ref()).map(|finding| html! { <p class="change">{finding}</p> })}
                        {inputs}
                    </div>
                </div>
                <div class="findings">{figures}</div>
            </div>
        </section>
    }
}
