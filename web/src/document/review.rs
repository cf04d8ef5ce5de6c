//! Scenario B beside the pinned A, under the sender's own words.

use flopsheet_views::document::Progress;
use yew::prelude::*;

use super::{Renderer, progress_name};
use crate::form::Form;
use crate::state::{Phase, editing, use_store};
use crate::widgets::text_of;

#[component]
pub(crate) fn Review() -> Html {
    let store = use_store();
    let typing = |set: fn(&mut Form, String)| {
        editing(&store, set).reform(|event: InputEvent| text_of(&event))
    };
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
                            <button class="link" title="Edit A, and pin B" onclick={editing(&store, |form, _| form.swap())}>{"Swap"}</button>
                        }
                        <button class="link" onclick={editing(&store, |form, _| form.unpin())}>{"Unpin"}</button>
                    </div>
                    <textarea id="title" class="title" aria-label="Title" placeholder="Add a title" rows="1" maxlength="200" value={store.form.title.clone()} oninput={typing(|form, text| form.title = text)} />
                    <textarea id="note" aria-label="Note" placeholder="Add a note for the reader of the link" rows="1" maxlength="2000" value={store.form.note.clone()} oninput={typing(|form, text| form.note = text)} />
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
