//! What opens over the page: a figure's formula, or code to copy.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::code::Snippets;
use super::formula::working;
use crate::state::{Action, Dialog, acting, use_store};
use crate::widgets::{Icon, icon};

#[component]
pub(crate) fn OpenDialog() -> Html {
    let (store, dialog) = (use_store(), use_node_ref());
    use_effect_with(store.dialog.is_some(), {
        let dialog = dialog.clone();
        move |&wanted| match dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if wanted => drop(dialog.show_modal()),
            Some(dialog) => dialog.close(),
            None => {}
        }
    });
    let close = acting(&store, |()| Action::ShowDialog(None));
    // Its contents fill it, so only a click on the backdrop has the dialog itself as its target.
    let onclick = {
        let close = close.clone();
        move |event: MouseEvent| {
            if event.target_dyn_into::<HtmlDialogElement>().is_some() {
                close.emit(());
            }
        }
    };
    html! {
        <dialog ref={dialog} aria-labelledby="dialog-title" onclose={close.reform(drop)} {onclick}>
            {store.dialog.as_ref().map(|open| contents(open, close.reform(drop)))}
        </dialog>
    }
}

fn contents(dialog: &Dialog, close: Callback<MouseEvent>) -> Html {
    let (class, title, body) = match dialog {
        Dialog::Formula(formula) => ("formula", &formula.title[..], working(formula)),
        Dialog::Code(snippets) => (
            "snippets",
            "Use this plan in your trainer",
            html! { <Snippets snippets={snippets.clone()} /> },
        ),
    };
    html! {
        <div {class}>
            <div class="panel-head">
                <h2 id="dialog-title">{title}</h2>
                <button class="quiet square" aria-label="Close" onclick={close}>{icon(Icon::Close)}</button>
            </div>
            {body}
        </div>
    }
}
