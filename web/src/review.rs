//! Scenario B beside the pinned A: the inputs that differ, and each figure's change.

use flopsheet_charts::Value;
use flopsheet_core::review::{Changes, FigureChange, InputChange};
use yew::prelude::*;

use crate::form::Form;
use crate::state::{Store, editing};
use crate::widgets::table::{cell, row, table};
use crate::widgets::{pointer_terms, text_of};

const A: (&str, &str) = ("A", "As it was pinned.");
const B: (&str, &str) = ("B", "As it stands, here and below.");

pub(crate) fn card(store: &Store) -> Html {
    let typing = |set: fn(&mut Form, String)| {
        editing(store, set).reform(|event: InputEvent| text_of(&event))
    };
    let [left, right] = match store.changes.as_ref().and_then(|changes| changes.open()) {
        Some(Ok(Changes { refused: Some(refusal), .. })) => {
            [html! { <p class="fault" role="alert">{refusal}</p> }, Html::default()]
        }
        Some(Ok(changes)) => [inputs(&changes.inputs), figures(&changes.figures)],
        Some(Err(refusal)) => {
            [html! { <p class="fault" role="alert">{refusal.to_string()}</p> }, Html::default()]
        }
        None => [html! { <p class="note">{"Working…"}</p> }, Html::default()],
    };
    html! {
        <section class="card study review" data-chart="changes" aria-label="B beside A">
            <div class="pair">
                <div>
                    <div class="review-head">
                        <p class="topic">{"B beside the pinned A"}</p>
                        <button class="link" title="Edit A, and pin B" onclick={editing(store, |form, _| form.swap())}>{"Swap"}</button>
                        <button class="link" onclick={editing(store, |form, _| form.unpin())}>{"Unpin"}</button>
                    </div>
                    <textarea class="title" aria-label="Title" placeholder="Add a title" rows="1" maxlength="200" value={store.form.title.clone()} oninput={typing(|form, text| form.title = text)} />
                    <textarea aria-label="Note" placeholder="Add a note for the reader of the link" rows="1" maxlength="2000" value={store.form.note.clone()} oninput={typing(|form, text| form.note = text)} />
                    <div class="findings">{left}</div>
                </div>
                <div class="findings">{right}</div>
            </div>
        </section>
    }
}

fn inputs(all: &[InputChange]) -> Html {
    if all.is_empty() {
        return html! { <p class="hint">{"In this view, B has the same inputs as the pinned A. Change any of them, and see what that does to each figure. One link holds both."}</p> };
    }
    let one = |InputChange { name, shown: [a, b] }: &InputChange| {
        row(
            name,
            false,
            cell("", name.as_str()).showing(pointer_terms(name)),
            vec![cell("quiet", a.clone()), cell("", b.clone())],
            None,
        )
    };
    table(
        "Inputs that differ",
        "differing",
        &[],
        &[("Input", ""), A, B],
        all.iter().map(one).collect(),
    )
}

fn figures(all: &[FigureChange]) -> Html {
    let one = |FigureChange { key, name, values, shown, change }: &FigureChange| {
        let side = |place: usize, class| {
            values[place].map_or_else(
                || cell("quiet", shown[place].clone()),
                |value| cell(class, Value::number(value, "", shown[place].clone())),
            )
        };
        let change = cell(if change == "same" { "quiet" } else { "changed" }, change.clone());
        row(
            key,
            false,
            cell("", name.as_str()).showing(pointer_terms(name)),
            vec![side(0, "quiet"), side(1, ""), change],
            None,
        )
    };
    table(
        "Changes",
        "",
        &[],
        &[("Figure", ""), A, B, ("Change", "")],
        all.iter().map(one).collect(),
    )
}
