//! News about the scenario as a whole.

use flopsheet_core::display::grouped;
use flopsheet_core::{Choice, View};
use yew::prelude::*;

use super::copy::CopyButton;
use crate::form::Form;
use crate::messages::{Export, Link};
use crate::state::{Action, Notice, Store, acting, editing, use_store};

#[component]
pub(crate) fn Notices() -> Html {
    let store = use_store();
    let left_out = |&view: &View| {
        let text = format!(
            "The link leaves out the {} view, since a field there needs a fix.",
            view.label()
        );
        warning(
            text,
            html! { <button onclick={editing(&store, move |form, _| form.show(view))}>{"Go there"}</button> },
        )
    };
    html! {
        <>
            {store.notice.as_ref().map(|notice| news(&store, notice))}
            {for store.left_out.iter().filter(|&&view| view != store.form.view).map(left_out)}
            if let Some(link) = store.link.as_ref().filter(|link| link.is_long()) {
                {calm(long_link_warning(link), html! {
                    <>
                        <button onclick={acting(&store, |_| Action::Export(Some(Export::Scenario)))}>{"Save as a file"}</button>
                        if let Some(short) = &link.short {
                            <CopyButton label="Copy short link" fragment={short.fragment.clone()} />
                        }
                    </>
                })}
            }
        </>
    }
}

fn news(store: &Store, notice: &Notice) -> Html {
    let dismiss = html! { <button class="quiet" onclick={acting(store, |_| Action::Dismiss)}>{"Dismiss"}</button> };
    let again =
        html! { <button onclick={acting(store, |_| Action::Refresh)}>{"Try again"}</button> };
    match notice {
        Notice::CannotOpen(error) => warning(format!("{error} The figures below are not the sender's."), dismiss),
        Notice::SenderSawOtherwise(note) => warning(note.clone(), dismiss),
        Notice::Crashed => warning("The calculation stopped twice, perhaps for lack of memory or of a connection. Your input is intact.".into(), again),
        Notice::CannotExport(error) => warning(format!("That could not be exported. {error}"), dismiss),
        Notice::NoPicture => warning("This browser would not make a PNG. Save the SVG instead.".into(), dismiss),
        Notice::Copied => calm("The Markdown is on your clipboard, link included.".into(), dismiss),
        Notice::Restored => {
            let example = editing(store, |form, _| *form = Form::default());
            calm("This is your last scenario, kept in this browser.".into(), html! { <><button onclick={example}>{"Start from the example"}</button>{dismiss}</> })
        }
    }
}

fn warning(text: String, actions: Html) -> Html {
    html! { <div class="notice warning" role="alert"><p>{text}</p>{actions}</div> }
}

fn calm(text: String, actions: Html) -> Html {
    html! { <div class="notice" role="status"><p>{text}</p>{actions}</div> }
}

fn long_link_warning(link: &Link) -> String {
    let length = link.fragment.as_ref().map_or(
        "This scenario is too large for a link.".into(),
        |fragment| {
            format!(
                "Chat tools may cut this link of {} characters.",
                grouped(fragment.len() as u64)
            )
        },
    );
    let short = link.short.as_ref().map(|short| {
        format!(
            " A short one moves lengths by up to {}% and redraws the steps.",
            short.moved_percent
        )
    });
    length + &short.unwrap_or_default()
}
