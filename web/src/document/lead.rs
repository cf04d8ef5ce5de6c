//! The finding in a sentence, and what it should be read with.

use std::rc::Rc;

use flopsheet_core::View;
use flopsheet_views::document::{Caveat, Document, Lead};
use yew::prelude::*;

use super::words::has_boxes;
use super::{Renderer, progress_name};
use crate::browser::{focus, scroll_to_top};
use crate::state::{Action, Phase, acting, editing, use_dispatcher, use_store};
use crate::widgets::{Icon, Terms, explained, icon};

#[component]
pub(crate) fn Headline() -> Html {
    let store = use_store();
    let Some(document) = store.document() else {
        let word = match store.errors.first().filter(|_| !store.is_working()) {
            Some(error) => format!("{} See the marked input.", error.problem),
            None if store.is_working() => "Working…".into(),
            None => String::new(),
        };
        return html! { <p class="splash" role="status">{word}</p> };
    };
    let (form, is_broken) = (&store.form, store.phase == Phase::Broken);
    let badge = |Caveat { name, meaning }: &Caveat| html! { <span class="badge">{explained(name, meaning)}</span> };
    // The card that this opens is above the button.
    let pin = editing(&store, |form, ()| form.pin()).reform(|_| scroll_to_top());
    let add_title = acting(&store, |()| Action::AskForTitle).reform(|_| focus::move_to("title"));
    html! {
        <section class="headline" aria-label="Finding">
            <p class="context">
                if form.pinned.is_some() {
                    <span class="badge side">{"B"}</span>
                }
                <span class="facts">{for document.context.iter().map(|fact| html! { <span>{Terms::uncommon().mark(fact)}</span> })}</span>
                {for document.caveats.iter().map(badge)}
                if form.view == View::Utilization && form.is_the_examples("rate") {
                    <span class="badge">{explained("Example speed", "This speed is made up. Type the one that your run measured.")}</span>
                }
                if form.view == View::RlStep && form.is_the_examples("responses") {
                    <span class="badge">{explained("Example rollouts", "These lengths and GPUs are made up, and a script does not fill them in. Give your own.")}</span>
                }
                if is_broken {
                    <span class="badge stale-mark" role="status">{"Stale: this is the last good result"}</span>
                }
                <span class="badge working-mark" aria-hidden="true">{work_in_hand(document).filter(|_| store.is_linked()).unwrap_or("Working…".into())}</span>
                if form.lesson.is_none() && !store.is_reading() {
                    <span class="tools">
                        <button class="link on-a-phone" onclick={|_| focus::move_to_inputs()}>{"Go to the inputs"}</button>
                        if !has_boxes(&store) {
                            <button class="link" title="Add a title and a note for the reader of the link" onclick={add_title}>{"Add a title"}</button>
                        }
                        if form.pinned.is_none() && !is_broken {
                            <button class="link pin" title="Keep this scenario, and compare your changes with it" onclick={pin}>
                                {icon(Icon::Pin)}{"Pin as A"}
                            </button>
                        }
                    </span>
                }
            </p>
            <LeadView lead={document.lead.clone()} />
        </section>
    }
}

/// The card that is being worked out, and how far it has come. It may be out of sight.
fn work_in_hand(document: &Document) -> Option<String> {
    let shares = document.cards.iter().map(|card| (card.progress.share(), &card.topic));
    let (share, topic) =
        shares.filter(|&(share, _)| share < 1.0).max_by(|one, other| one.0.total_cmp(&other.0))?;
    Some(format!("Working… {topic}, {}%", (100.0 * share).floor()))
}

#[derive(PartialEq, Properties)]
struct Props {
    lead: Rc<Lead>,
}

#[component]
fn LeadView(Props { lead }: &Props) -> Html {
    let renderer = Renderer(use_dispatcher());
    html! {
        <div class="result" data-progress={progress_name(lead.progress)}>
            <div class="findings">
                <h2 aria-live="polite" class={lead.is_fault.then_some("fault")}>{renderer.text(&lead.finding.headline, Terms::focusable())}</h2>
                <p class="detail">{renderer.text(&lead.finding.detail, Terms::focusable())}</p>
            </div>
            {renderer.blocks(&lead.blocks)}
        </div>
    }
}
