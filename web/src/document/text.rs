//! Sentences, their figures, and buttons.

use flopsheet_views::document::{self, Button, ButtonStyle, Span, Text, Value};
use yew::prelude::*;

use super::Renderer;
use crate::state::{Action, acting};
use crate::widgets::{Terms, figure};

impl Renderer {
    pub(super) fn text(&self, text: &Text, mut terms: Terms) -> Html {
        let span = |span: &Span| match span {
            Span::Words(words) => terms.mark(words),
            Span::Strong(words) => html! { <strong>{words}</strong> },
            Span::Value(value) => self.value(value),
        };
        text.0.iter().map(span).collect()
    }

    pub(super) fn value(&self, value: &Value) -> Html {
        figure(&self.0, value)
    }

    pub(super) fn button(&self, Button { label, name, style, actions }: &Button) -> Html {
        let class = match style {
            ButtonStyle::Link => Some("link"),
            ButtonStyle::Plain => None,
            ButtonStyle::Primary => Some("primary"),
        };
        // Not `disabled`, which would drop the keyboard's focus.
        let is_idle = actions.is_empty().then_some("true");
        html! { <button {class} aria-label={name.clone()} aria-disabled={is_idle} onclick={self.performing(actions.clone())}>{label}</button> }
    }

    pub(super) fn performing(&self, actions: Vec<document::Action>) -> Callback<MouseEvent> {
        acting(&self.0, move |_| Action::Perform(actions.clone()))
    }
}
