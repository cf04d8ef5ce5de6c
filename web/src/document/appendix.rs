//! Evidence under a fold. An appendix is worked out when its fold is first opened.

use flopsheet_views::Appendix;
use yew::prelude::*;

use super::Renderer;
use crate::state::use_dispatcher;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) appendix: Appendix,
}

#[component]
pub(super) fn Folded(&Props { appendix }: &Props) -> Html {
    let (renderer, was_opened) = (Renderer(use_dispatcher()), use_state_eq(|| false));
    let blocks = if *was_opened { appendix.blocks() } else { Vec::new() };
    html! {
        <details class="appendix" ontoggle={move |_| was_opened.set(true)}>
            <summary>{appendix.title()}</summary>
            <div class="stack">{renderer.blocks(&blocks)}</div>
        </details>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct FoldProps {
    pub(super) title: String,
    pub(super) is_open: bool,
    pub(super) children: Html,
}

/// Once it has opened, only the reader closes it.
#[component]
pub(super) fn Fold(FoldProps { title, is_open, children }: &FoldProps) -> Html {
    let has_opened = use_mut_ref(|| false);
    *has_opened.borrow_mut() |= *is_open;
    html! {
        <details class="appendix detail-fold" open={*has_opened.borrow()}>
            <summary>{title}</summary>
            <div class="stack">{children.clone()}</div>
        </details>
    }
}
