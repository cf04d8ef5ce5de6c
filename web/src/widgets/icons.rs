//! The page's few icons.

use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Icon {
    Logo,
    Theme,
    File,
    Previous,
    Next,
    Close,
    Undo,
    Redo,
    Pin,
    Folder,
    Link,
}

pub(crate) fn icon(icon: Icon) -> Html {
    // An outline, and a solid shape.
    let (class, line, solid) = match icon {
        Icon::Logo => (
            "icon logo",
            "M2.5 8h6M2.5 13h2.5",
            "M2 1.5h12a1 1 0 0 1 1 1v1a1 1 0 0 1-1 1H2a1 1 0 0 1-1-1v-1a1 1 0 0 1 1-1",
        ),
        Icon::Theme => ("icon", "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2", "M8 2a6 6 0 0 1 0 12"),
        Icon::File => ("icon", "M8 10V2.5M5 5.5l3-3 3 3M2.5 10v3.5h11V10", ""),
        Icon::Previous => ("icon", "M10 3.5 5.5 8l4.5 4.5", ""),
        Icon::Next => ("icon", "m6 3.5 4.5 4.5L6 12.5", ""),
        Icon::Undo => ("icon", "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6", ""),
        Icon::Redo => ("icon", "m10.5 3 3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H10", ""),
        Icon::Pin => ("icon", "M5.5 2h5M6.5 2v4.5L4 9.5h8l-2.5-3V2M8 9.5V14", ""),
        Icon::Folder => ("icon", "M2 3.5h4L7.5 5H14v7.5H2z", ""),
        Icon::Link => (
            "icon",
            "m6.5 9.5 3-3M7 4.5l1.2-1.2a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.2 1.2a3.2 3.2 0 0 1-4.5-4.5L4.5 7",
            "",
        ),
        Icon::Close => ("icon", "m4 4 8 8m0-8-8 8", ""),
    };
    html! {
        <svg {class} viewBox="0 0 16 16" aria-hidden="true">
            <path class="line" d={line} />
            <path class="solid" d={solid} />
        </svg>
    }
}
