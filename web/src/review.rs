//! Scenario B beside the pinned A: the inputs that differ, and each figure's change.

use flopsheet_core::review::{Changes, FigureChange, InputChange};
use yew::prelude::*;

use crate::state::{Store, editing};
use crate::widgets::table::{cell, exact, row, table};
use crate::widgets::{pointer_terms, text_of};

#[inline(never)]
pub(crate) fn card(store: &Store) -> Html {
    let typing = |set: fn(&mut crate::form::Form, String)| {
        editing(store, set).reform(|event: InputEvent| text_of(&event))
    };
    let body = match store.changes.as_ref().and_then(|changes| changes.open()) {
        Some(Ok(changes)) => tables(changes),
        Some(Err(refusal)) => {
            html! { <p class="fault" role="alert">{format!("A has no result in this view, so the link leaves it out. {refusal}")}</p> }
        }
        None => html! { <p class="note">{"Working…"}</p> },
    };
    html! {
        <section class="card study review" data-chart="changes" aria-label="B beside A">
            <div class="review-head">
                <input aria-label="Title" placeholder="A and B: add a title" maxlength="200" autocomplete="off" value={store.form.title.clone()} oninput={typing(|form, text| form.title = text)} />
                <button class="quiet" title="Edit A, and pin B" onclick={editing(store, |form, _| form.swap())}>{"Swap"}</button>
                <button class="quiet" onclick={editing(store, |form, _| form.unpin())}>{"Unpin"}</button>
            </div>
            <textarea aria-label="Note" placeholder="Add a note for the reader of the link" rows="1" maxlength="2000" value={store.form.note.clone()} oninput={typing(|form, text| form.note = text)} />
            <div class="findings">{body}</div>
        </section>
    }
}

fn tables(Changes { inputs, figures }: &Changes) -> Html {
    let input = |InputChange { name, shown: [a, b] }: &InputChange| {
        row(
            name,
            false,
            pointer_terms(name),
            vec![cell("quiet", a.clone()), cell("", b.clone())],
            None,
        )
    };
    let figure = |one: &FigureChange| {
        let side = |place: usize, class| {
            one.values[place].map_or_else(
                || cell("quiet", one.shown[place].clone()),
                |value| exact(class, value, &one.shown[place]),
            )
        };
        let change = cell(
            if one.values[0] == one.values[1] { "quiet" } else { "changed" },
            one.change.clone(),
        );
        row(
            &one.key,
            false,
            pointer_terms(&one.name),
            vec![side(0, "quiet"), side(1, ""), change],
            None,
        )
    };
    let sides = [("A", "As it was pinned."), ("B", "As it stands, here and below.")];
    html! {
        <div class="pair">
            if inputs.is_empty() {
                <p class="hint">{"This scenario is pinned as A. Change any input to make B, and see what that does to each figure. One link holds both."}</p>
            } else {
                {table("Inputs that differ", "differing", &[], &[("Input", ""), sides[0], sides[1]], inputs.iter().map(input).collect())}
            }
            {table("Changes", "", &[], &[("Figure", ""), sides[0], sides[1], ("Change", "")], figures.iter().map(figure).collect())}
        </div>
    }
}
