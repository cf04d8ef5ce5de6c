//! The cards of evidence.

use std::rc::Rc;

use flopsheet_views::document::Card;
use yew::prelude::*;

use super::{Renderer, progress_name};
use crate::state::{use_dispatcher, use_store};
use crate::widgets::heading;

#[component]
pub(crate) fn Cards() -> Html {
    let store = use_store();
    let Some(document) = store.document() else { return Html::default() };
    html! {
        <div class="charts">
            {for document.cards.iter().map(|card| html! { <CardView key={card.id.clone()} card={card.clone()} /> })}
            <p class="small-print">{&document.small_print}</p>
        </div>
    }
}

#[derive(Properties)]
struct Props {
    card: Rc<Card>,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.card, &other.card) || self.card == other.card
    }
}

#[component]
fn CardView(Props { card }: &Props) -> Html {
    let renderer = Renderer(use_dispatcher());
    html! {
        <section
            id={format!("card-{}", card.id)}
            class="card"
            data-chart={card.id.clone()}
            data-progress={progress_name(card.progress)}
            aria-label={card.topic.clone()}
        >
            <progress aria-label={format!("{}: work done", card.topic)} value={card.progress.share().to_string()} />
            {card.finding.as_ref().map(|finding| html! { <div class="findings">{heading(&card.topic, finding, Html::default())}</div> })}
            {renderer.blocks(&card.controls)}
            <div class="findings">{renderer.blocks(&card.blocks)}</div>
        </section>
    }
}
