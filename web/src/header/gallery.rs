//! The menu of examples. Each is a link, so it can be sent or opened in another tab.

use web_sys::HtmlElement;
use yew::prelude::*;

use crate::browser::{address, scroll_to_top};
use crate::examples::{EXAMPLES, Example, PARAMETER};

#[component]
pub(super) fn Gallery() -> Html {
    let menu = use_node_ref();
    let link = |Example { id, title, about, .. }: &Example| {
        let menu = menu.clone();
        let onclick = move |_| {
            menu.cast::<HtmlElement>().iter().for_each(|menu| drop(menu.hide_popover()));
            scroll_to_top();
        };
        html! { <a href={address::with(Some(&format!("{PARAMETER}={id}")))} {onclick}>{*title}<span class="note">{*about}</span></a> }
    };
    html! {
        <>
            <button class="quiet opens" popovertarget="examples">{"Examples"}</button>
            <nav ref={&menu} id="examples" class="menu" popover="auto" aria-label="Examples">{for EXAMPLES.iter().map(link)}</nav>
        </>
    }
}
