//! The field's words, which explain themselves on hover or focus.

use std::ops::Range;

use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::pointing::Pointed;
use crate::browser::document;

pub(crate) struct Term {
    pub(crate) name: &'static str,
    pub(crate) meaning: &'static str,
}

pub(crate) const TERMS: &[Term] = &[
    Term {
        name: "Bin",
        meaning: "A row of sequences that are packed together, up to a capacity in tokens. One bin is one micro-batch.",
    },
    Term {
        name: "Rank",
        meaning: "One data-parallel replica of the model, which may span several GPUs. Each trains on its own share of a step.",
    },
    Term {
        name: "Micro-batch",
        meaning: "What one rank runs in one forward and backward pass. A step adds up the gradients of several.",
    },
    Term {
        name: "Critical path",
        meaning: "The work that a step has to wait for. Making anything else cheaper does not shorten the step.",
    },
    Term {
        name: "Filler",
        meaning: "A micro-batch that trains nothing, and runs only to keep a rank in step with the others.",
    },
    Term {
        name: "MFU",
        meaning: "Model FLOPs utilization: the FLOPs that the model needs, over what the GPUs could do in that time at their dense peak.",
    },
    Term {
        name: "HFU",
        meaning: "Hardware FLOPs utilization: MFU, with the forward passes that are run again to save memory.",
    },
    Term {
        name: "MBU",
        meaning: "Memory bandwidth utilization: the bytes of weights and cache that generation needs, over what the GPUs could move in that time.",
    },
    Term {
        name: "Engine",
        meaning: "One copy of the model that generates, on one GPU or several. Its sequences advance together, one token per pass.",
    },
    Term {
        name: "KV cache",
        meaning: "The keys and values that an engine keeps for every token of every running sequence.",
    },
    Term {
        name: "Logits",
        meaning: "One score for each word of the vocabulary, for every token of a micro-batch. A plain loss holds them all at once.",
    },
    Term {
        name: "Prefill",
        meaning: "The one pass over a whole prompt, before a response is decoded token by token.",
    },
    Term {
        name: "Roofline",
        meaning: "The most that a GPU can do: its bandwidth sets that when there are few FLOPs per byte, and its peak when there are many.",
    },
];

/// `text`, in which each term explains itself to the pointer and to the keyboard.
pub(crate) fn terms(text: &str) -> Html {
    Terms::focusable().mark(text)
}

/// For a label or a heading that comes many times, where a stop for the keyboard would be in the way.
pub(crate) fn pointer_terms(text: &str) -> Html {
    Terms { tabindex: None, ..Terms::focusable() }.mark(text)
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

    pub(crate) fn none() -> Self {
        Self { unmarked: Vec::new(), tabindex: None }
    }

    pub(crate) fn mark(&mut self, text: &str) -> Html {
        let (lowered, mut found) = (text.to_ascii_lowercase(), Vec::new());
        self.unmarked.retain(|&term| {
            find(&lowered, term.name).map(|place| found.push((place, term))).is_none()
        });
        let (mut parts, mut done) = (Vec::new(), 0);
        while let Some(first) = (0..found.len()).min_by_key(|&one| found[one].0.start) {
            let (place, term) = found.swap_remove(first);
            parts.push(html! { <>{&text[done..place.start]}<span class="term" tabindex={self.tabindex} aria-description={term.meaning}>{&text[place.clone()]}</span></> });
            done = place.end;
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
        // A LoRA rank is another thing.
        let stands_alone =
            !text[..start].ends_with(is_of_word) && !text[..start].ends_with("lora ");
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
            let listeners = ["mouseover", "focusin", "keydown", "scroll"].map(|kind| {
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
