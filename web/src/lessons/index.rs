//! The list of lessons, and the glossary.

use flopsheet_core::display::counted;
use yew::prelude::*;

use super::{LESSONS, Lesson};
use crate::state::{Store, editing};
use crate::widgets::TERMS;

pub(crate) fn index(store: &Store) -> Html {
    let card = |(place, lesson): (usize, &'static Lesson)| {
        html! {
            <li>
                <button aria-label={lesson.title} aria-description={lesson.blurb} onclick={editing(store, move |form, _| lesson.open(0, form))}>
                    <span class="note">{format!("Lesson {} · {}", place + 1, counted(lesson.steps.len() as u64, "question"))}</span>
                    <strong>{lesson.title}</strong>
                    <span>{lesson.blurb}</span>
                </button>
            </li>
        }
    };
    html! {
        <div class="lessons headline">
            <h2>{"Predict first, then let the calculator answer."}</h2>
            <p class="detail">{"Each lesson takes about two minutes and drives the real inputs. Your own scenario is put aside, and comes back when you leave."}</p>
            <ol>{for LESSONS.iter().enumerate().map(card)}</ol>
            <h3>{"Terms"}</h3>
            <dl>{for TERMS.iter().map(|term| html! { <div><dt>{term.names[0]}</dt><dd>{term.meaning}</dd></div> })}</dl>
        </div>
    }
}
