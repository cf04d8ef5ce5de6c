//! What stands under the masthead, view by view.

use flopsheet_core::{Choice, View};
use yew::prelude::*;

use crate::header::Notices;
use crate::inputs::Inputs;
use crate::lessons::Staging;
use crate::results::{Charts, Headline};
use crate::state::{Phase, Store, use_store};
use crate::{compare, lessons, review, rl, utilization};

#[component]
pub(crate) fn Page() -> Html {
    let store = use_store();
    let view = store.form.view;
    let state = match store.phase {
        Phase::Ready => "ready",
        Phase::Broken => "stale",
        Phase::Evaluating | Phase::Reading(_) => "evaluating",
        Phase::Linking | Phase::Planning(..) => "planning",
    };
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
    let [above, cards] = view_parts(&store);
    html! {
        <main data-state={state} data-view={view.id()} data-shows={shows}>
            <div class="lead">
                <Notices />
                {above}
                <div class="finding" inert={veils_results}><Headline /></div>
            </div>
            <Inputs is_veiled={veils_inputs} />
            <div class="cards" inert={veils_results}>
                if view == View::Overview {
                    <Charts />
                }
                {cards}
            </div>
        </main>
    }
}

/// What stands above the finding, and any view's cards but the Overview's.
fn view_parts(store: &Store) -> [Html; 2] {
    let above = html! {
        <>
            if store.form.lesson.is_some() {
                <lessons::Panel />
            }
            if store.form.pinned.is_some() {
                {review::card(store)}
            }
        </>
    };
    let cards = match store.form.view {
        View::Compare => html! { <compare::Cards /> },
        View::Utilization => html! { <utilization::Cards /> },
        View::RlStep => html! { <rl::Cards /> },
        _ => Html::default(),
    };
    [above, cards]
}
