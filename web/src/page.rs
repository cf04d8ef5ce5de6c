//! What stands under the masthead, view by view.

use flopsheet_core::{Choice, View};
use yew::prelude::*;

use crate::document::{Cards, Headline, Review, SendersWords};
use crate::header::Notices;
use crate::inputs::{Imported, Inputs};
use crate::lessons::{self, Staging};
use crate::state::{Phase, use_store};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// Whether the work has taken long enough to dim what is out of date.
    pub(crate) is_slow: bool,
}

#[component]
pub(crate) fn Page(&Props { is_slow }: &Props) -> Html {
    let store = use_store();
    let view = store.form.view;
    let state = match store.phase {
        _ if store.dataset_being_read().is_some() => "evaluating",
        Phase::Ready => "ready",
        Phase::Broken => "stale",
        Phase::Opening | Phase::Evaluating | Phase::Reading(_) => "evaluating",
        Phase::Linking | Phase::Planning => "planning",
    };
    // Until then the form is the example's, which must not pass for the link's.
    if store.revision == 0 {
        let waiting = html! { <p class="splash" role="status">{"Opening…"}</p> };
        return html! { <main data-state={state} data-view="none"><Notices />{store.is_working().then_some(waiting)}</main> };
    }
    if view == View::Lessons {
        return html! {
            <main data-state={state} data-view={view.id()}>
                <div class="lead"><Notices />{lessons::index(&store)}</div>
            </main>
        };
    }
    let Staging { shows, veils_results, veils_inputs } = match &store.form.lesson {
        Some(place) => lessons::staging(place, store.guess),
        None => Staging::default(),
    };

    html! {
        <main class={classes!(is_slow.then_some("slow"), store.is_reading().then_some("for-reading"))} data-state={state} data-view={view.id()} data-shows={shows}>
            <div class="lead">
                <Notices />
                <Imported />
                if store.form.lesson.is_some() {
                    <lessons::Panel />
                }
                <SendersWords />
                if store.form.pinned.is_some() {
                    <Review />
                }
                <div class="finding" inert={veils_results}><Headline /></div>
            </div>
            <Inputs is_veiled={veils_inputs} />
            <div class="cards" inert={veils_results}><Cards /></div>
        </main>
    }
}
