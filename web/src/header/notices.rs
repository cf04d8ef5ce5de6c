//! News about the scenario as a whole.

use flopsheet_core::display::grouped;
use flopsheet_core::{Choice, View};
use yew::prelude::*;

use super::copy::CopyButton;
use crate::browser::address;
use crate::form::Form;
use crate::keeping;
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
            if let Some((link, words)) = store.link().filter(|_| !store.is_reading()).and_then(|link| Some((link, long_link_warning(link)?))) {
                {calm(words, html! {
                    <>
                        {save_button(&store)}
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
        Notice::CrashedOpening => {
            let reload = html! { <button onclick={|_| address::open_again()}>{"Try again"}</button> };
            warning("The link could not be opened, perhaps for lack of memory or of a connection.".into(), reload)
        }
        Notice::CannotExport(error) => warning(format!("That could not be exported. {error}"), dismiss),
        Notice::CannotImport(error) => warning(format!("Nothing was imported. {error} A model's config and lengths go in their own boxes."), dismiss),
        Notice::NoPicture => warning("This browser would not make a PNG. Save the SVG instead.".into(), dismiss),
        Notice::Copied { has_link: true } => calm("The Markdown is on your clipboard, link included.".into(), dismiss),
        Notice::Copied { has_link: false } => {
            warning("The Markdown is on your clipboard, with no link: this scenario is too large for one.".into(), html! { <>{save_button(store)}{dismiss}</> })
        }
        Notice::NotKept => warning("This browser has no room to keep your scenario for the next visit.".into(), html! { <>{save_button(store)}{dismiss}</> }),
        Notice::FileLost(name) => warning(format!("This browser no longer has “{name}”. Open or paste it again."), dismiss),
        &Notice::OwnIsKept(id) => {
            let Some(kept) = store.others_kept().find(|kept| kept.draft.kept_as == Some(id)) else { return Html::default() };
            let (draft, dispatcher) = (kept.draft.clone(), store.dispatcher());
            let back = html! { <button onclick={move |_| keeping::open(draft.clone(), dispatcher.clone())}>{"Back to my scenario"}</button> };
            calm("Your own scenario is kept in this browser.".into(), html! { <>{back}{dismiss}</> })
        }
        Notice::Restored => {
            let example = editing(store, |form, _| *form = Form::default());
            calm("This is your last scenario, kept in this browser.".into(), html! { <><button onclick={example}>{"Start from the example"}</button>{dismiss}</> })
        }
    }
}

fn save_button(store: &Store) -> Html {
    html! { <button onclick={acting(store, |_| Action::Export(Some(Export::Scenario)))}>{"Save as a file"}</button> }
}

fn warning(text: String, actions: Html) -> Html {
    html! { <div class="notice warning" role="alert"><p>{text}</p>{actions}</div> }
}

fn calm(text: String, actions: Html) -> Html {
    html! { <div class="notice" role="status"><p>{text}</p>{actions}</div> }
}

fn long_link_warning(link: &Link) -> Option<String> {
    let characters =
        link.fragment.as_ref().map(|fragment| address::with(Some(fragment)).len() as u64);
    let cut_by =
        |tools| format!("This link has {} characters. {tools}.", grouped(characters.unwrap_or(0)));
    let length = match characters {
        None => "This scenario is too large for a link.".into(),
        Some(4000..) => cut_by("Chat tools may cut it: Slack takes 4,000 and Discord 2,000"),
        Some(2000..) => cut_by("Discord takes only 2,000"),
        Some(_) => return None,
    };
    let short = link.short.as_ref().map(|short| {
        format!(
            " A short one moves lengths by up to {}% and redraws the steps.",
            short.moved_percent
        )
    });
    Some(length + &short.unwrap_or_default())
}
