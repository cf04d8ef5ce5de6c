//! The cards of evidence.

use std::rc::Rc;

use flopsheet_views::document::Card;
use web_sys::Element;
use yew::prelude::*;

use super::{Renderer, assumptions, progress_name};
use crate::browser::address;
use crate::header::CopyButton;
use crate::state::{use_dispatcher, use_store};
use crate::widgets::{Icon, heading};

#[component]
pub(crate) fn Cards() -> Html {
    let store = use_store();
    let Some(document) = store.document() else { return Html::default() };
    let is_pointed = |card: &Card| store.pointed.as_ref() == Some(&card.id);
    // Those before it would push it out of sight as they fill.
    let (pointed, others): (Vec<_>, Vec<_>) =
        document.cards.iter().partition(|card| is_pointed(card));
    let card = |card: &Rc<Card>| {
        let has_refusal = store.errors.iter().any(|error| card.holds_input(&error.input));
        let is_open = !card.is_folded || store.form.lesson.is_some() || has_refusal;
        html! { <CardView key={card.id.clone()} card={card.clone()} {is_open} is_pointed={is_pointed(card)} /> }
    };
    html! {
        <div class="charts">
            <>{for pointed.into_iter().chain(others).map(card)}</>
            {assumptions::card(document, store.is_reading())}
            <p class="small-print">{&document.small_print}</p>
        </div>
    }
}

#[derive(Properties)]
struct Props {
    card: Rc<Card>,
    is_open: bool,
    is_pointed: bool,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        (self.is_open, self.is_pointed) == (other.is_open, other.is_pointed)
            && (Rc::ptr_eq(&self.card, &other.card) || self.card == other.card)
    }
}

#[component]
fn CardView(Props { card, is_open, is_pointed }: &Props) -> Html {
    let (renderer, section) = (Renderer(use_dispatcher()), use_node_ref());
    // One that starts folded keeps its fold, and one that has opened stays so. Otherwise an edit in it could hide it.
    let (has_fold, has_opened) = (*use_memo((), |()| !is_open), use_mut_ref(|| false));
    *has_opened.borrow_mut() |= *is_open || *is_pointed;
    use_effect_with(*is_pointed, {
        let section = section.clone();
        move |&is_pointed| {
            section
                .cast::<Element>()
                .filter(|_| is_pointed)
                .iter()
                .for_each(Element::scroll_into_view)
        }
    });
    let contents = html! {
        <>
            {renderer.blocks(&card.controls)}
            <div class="findings">{renderer.blocks(&card.blocks)}</div>
        </>
    };
    html! {
        <section
            ref={section}
            id={format!("card-{}", card.id)}
            class={classes!("card", is_pointed.then_some("pointed"))}
            data-chart={card.id.clone()}
            data-progress={progress_name(card.progress)}
            aria-label={card.topic.clone()}
        >
            <progress aria-label={format!("{}: work done", card.topic)} value={card.progress.share().to_string()} />
            if has_fold {
                <details open={*has_opened.borrow()}>
                    <summary class="findings">
                        <span class="topic">{&card.topic}</span>
                        <span class={classes!("gist", card.finding.is_none().then_some("repeated"))}>{card.summary()}</span>
                    </summary>
                    {contents}
                </details>
            } else {
                {card.finding.as_ref().map(|finding| html! { <div class="findings">{heading(&card.topic, finding, Html::default())}</div> })}
                {contents}
            }
            <CardLink id={card.id.clone()} topic={card.topic.clone()} />
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct LinkProps {
    id: String,
    topic: String,
}

/// Apart from its card, which need not be drawn again when the link changes.
#[component]
fn CardLink(LinkProps { id, topic }: &LinkProps) -> Html {
    let whole = use_store().link().and_then(|link| link.fragment.clone());
    let fragment = whole.map(|whole| address::pointing(&whole, id));
    html! { <CopyButton class="square" icon={Icon::Link} label={format!("Copy a link to “{topic}”")} {fragment} /> }
}
