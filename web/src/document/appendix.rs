//! Evidence under a fold. It is worked out when the fold is first opened.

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
