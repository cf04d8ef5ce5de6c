//! What the figures rest on: the inputs that matter, and what is taken for granted.

use flopsheet_views::document::{Document, Fact};
use yew::prelude::*;

use crate::widgets::{Terms, pointer_terms};

/// One who edits has the inputs beside it, so it is open only for one who reads.
pub(super) fn card(document: &Document, is_open: bool) -> Html {
    let input = |Fact { name, text }: &Fact| html! { <div><dt>{pointer_terms(name)}</dt><dd>{pointer_terms(&text.to_string())}</dd></div> };
    let assumed = document.assumptions.iter().filter(|one| !document.small_print.contains(*one));
    html! {
        <section class="card assumptions" data-chart="assumptions" aria-label="What it assumes">
            <details open={is_open}>
                <summary><h3>{"What it assumes"}</h3></summary>
                <dl>{for document.inputs.iter().map(input)}</dl>
                <ul>{for assumed.map(|one| html! { <li>{Terms::uncommon().mark(one)}</li> })}</ul>
            </details>
        </section>
    }
}
