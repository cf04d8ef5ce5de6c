//! A figure's formula, with this scenario's numbers in it.

use flopsheet_core::{Formula, FormulaLine};
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use crate::state::{Action, acting, use_store};
use crate::widgets::{Icon, icon};

#[component]
pub(crate) fn FormulaDialog() -> Html {
    let (store, dialog) = (use_store(), use_node_ref());
    use_effect_with(store.formula.is_some(), {
        let dialog = dialog.clone();
        move |&wanted| match dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if wanted => drop(dialog.show_modal()),
            Some(dialog) => dialog.close(),
            None => {}
        }
    });
    let close = acting(&store, |()| Action::Explain(None));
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
        <dialog ref={dialog} aria-labelledby="formula-title" onclose={close.reform(drop)} {onclick}>
            {store.formula.as_ref().map(|formula| working(formula, close.reform(drop)))}
        </dialog>
    }
}

fn working(formula: &Formula, close: Callback<MouseEvent>) -> Html {
    let line = |line: &FormulaLine| {
        html! { <tr><th scope="row">{&line.label}</th><td class="expression">{&line.expression}</td><td>{&line.value}</td></tr> }
    };
    html! {
        <div class="formula">
            <div class="panel-head">
                <h2 id="formula-title">{&formula.title}</h2>
                <button class="quiet square" aria-label="Close" onclick={close}>{icon(Icon::Close)}</button>
            </div>
            <p>{&formula.rule}</p>
            <table>
                <tbody>{for formula.lines.iter().map(line)}</tbody>
                <tfoot><tr><th scope="row" colspan="2">{&formula.outcome}</th><td>{&formula.value}</td></tr></tfoot>
            </table>
        </div>
    }
}
