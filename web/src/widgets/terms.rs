//! Terms in a text, which explain themselves on hover, on focus and at a tap.

use std::ops::Range;

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::pointing::Pointed;
use super::vocabulary::{TERMS, Term};
use crate::browser::document;

/// `text`, in which each term explains itself to the pointer and to the keyboard.
pub(crate) fn terms(text: &str) -> Html {
    Terms::focusable().mark(text)
}

/// For a label or a heading that comes many times, where a stop for the keyboard would be in the way.
pub(crate) fn pointer_terms(text: &str) -> Html {
    Terms { tabindex: None, ..Terms::focusable() }.mark(text)
}

/// Words that are no term, with a `meaning` of their own.
pub(crate) fn explained(words: &str, meaning: &str) -> Html {
    span(words, meaning, Some("0"))
}

fn span(words: &str, meaning: &str, tabindex: Option<&'static str>) -> Html {
    html! { <span class="term" {tabindex} aria-description={meaning.to_owned()}>{words}</span> }
}

/// Marks each term the first time that it comes in a run of texts.
pub(crate) struct Terms {
    unmarked: Vec<&'static Term>,
    tabindex: Option<&'static str>,
}

impl Terms {
    pub(crate) fn focusable() -> Self {
        Self { unmarked: TERMS.iter().collect(), tabindex: Some("0") }
    }

    pub(crate) fn uncommon() -> Self {
        Self {
            unmarked: TERMS.iter().filter(|term| !term.is_common).collect(),
            ..Self::focusable()
        }
    }

    pub(crate) fn mark(&mut self, text: &str) -> Html {
        let (lowered, mut found) = (text.to_ascii_lowercase(), Vec::new());
        self.unmarked.retain(|&term| {
            let place = term.names.iter().find_map(|name| find(&lowered, name));
            place.map(|place| found.push((place, term))).is_none()
        });
        let (mut parts, mut done) = (Vec::new(), 0);
        while let Some(first) = (0..found.len()).min_by_key(|&one| found[one].0.start) {
            let (place, term) = found.swap_remove(first);
            if let Some(before) = text.get(done..place.start) {
                parts.push(html! { <>{before}{span(&text[place.clone()], term.meaning, self.tabindex)}</> });
                done = place.end;
            }
        }
        html! { <>{for parts}{&text[done..]}</> }
    }
}

/// Where `term` or its plural first stands as a word.
fn find(text: &str, term: &str) -> Option<Range<usize>> {
    let is_of_word = |character: char| character.is_alphanumeric() || character == '-';
    text.match_indices(&term.to_ascii_lowercase()).find_map(|(start, word)| {
        let rest = &text[start + word.len()..];
        let ending = &rest[..rest.find(|next| !is_of_word(next)).unwrap_or(rest.len())];
        // A LoRA rank is another thing, and so is being bound by bytes.
        let is_another =
            text[..start].ends_with("lora ") || (word == "bound" && rest.starts_with(" by"));
        let stands_alone = !text[..start].ends_with(is_of_word) && !is_another;
        (stands_alone && ["", "s", "es"].contains(&ending))
            .then_some(start..start + word.len() + ending.len())
    })
}

/// The one tooltip of all terms.
#[component]
pub(crate) fn Glossary() -> Html {
    let (pointed, tooltip) = (use_state_eq(|| None::<Pointed>), use_node_ref());
    use_effect_with((), {
        let pointed = pointed.setter();
        move |()| {
            // Not `mouseover`, which a resting pointer sends again after a tap elsewhere.
            let listeners = ["mousemove", "focusin", "click", "keydown", "scroll"].map(|kind| {
                let pointed = pointed.clone();
                EventListener::new(&document(), kind, move |event| match kind {
                    "keydown"
                        if event
                            .dyn_ref::<KeyboardEvent>()
                            .is_none_or(|event| event.key() != "Escape") => {}
                    "keydown" => pointed.set(None),
                    "scroll" => pointed.set(term_at(document().active_element())),
                    _ => pointed
                        .set(term_at(event.target().and_then(|target| target.dyn_into().ok()))),
                })
            });
            move || drop(listeners)
        }
    });
    use_effect_with((*pointed).clone(), {
        let tooltip = tooltip.clone();
        move |pointed| {
            pointed
                .iter()
                .zip(tooltip.cast::<HtmlElement>())
                .for_each(|(pointed, tooltip)| pointed.place(&tooltip))
        }
    });
    let meaning =
        (*pointed).as_ref().and_then(|pointed| pointed.element.get_attribute("aria-description"));
    // A screen reader has the same words from the term itself.
    html! { <div ref={tooltip} class="tooltip meaning" aria-hidden="true">{for meaning}</div> }
}

fn term_at(element: Option<Element>) -> Option<Pointed> {
    let element = element.filter(|element| element.class_list().contains("term"))?;
    let bounds = element.get_bounding_client_rect();
    Some(Pointed { element, at: (bounds.x() - 14.0, bounds.bottom() - 8.0) })
}
