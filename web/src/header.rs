//! The bar at the top, and the notices under it: all that concerns the scenario as a whole.

use flopsheet_core::display::grouped;
use flopsheet_core::{Choice, View};
use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use web_sys::{File, HtmlInputElement};
use yew::prelude::*;

use crate::browser::{address, theme, window};
use crate::engine::Engine;
use crate::messages::{Export, Link, Request};
use crate::state::{Action, Notice, Phase, Store, acting, editing, use_store};
use crate::widgets::{FileButton, Icon, icon};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) engine: Engine,
}

#[component]
pub(crate) fn Header(Props { engine }: &Props) -> Html {
    let store = use_store();
    use_effect_with((), |()| theme::restore());
    let open = Callback::from({
        let engine = engine.clone();
        move |file: File| engine.send(Request::Open(file.into()))
    });
    let fragment = store.link.as_ref().map(|link| link.fragment.clone());
    let tab = |&view: &View| {
        let onclick = editing(&store, move |form, _| form.show(view))
            .reform(|_| window().scroll_to_with_x_and_y(0.0, 0.0));
        html! { <button aria-current={(view == store.form.view).then_some("page")} title={view.meaning()} {onclick}>{view.label()}</button> }
    };
    html! {
        <header class="masthead">
            <h1><a href="./">{icon(Icon::Logo)}{"Flopsheet"}</a></h1>
            <nav class="views" aria-label="Views">{for View::ALL.iter().map(tab)}</nav>
            <p class="tagline">{"Where the FLOPs go, how sequences pack, and which rank the others wait for"}</p>
            <div class="actions">
                <button class="quiet square" aria-label="Switch between light and dark" title="Light or dark" onclick={|_| theme::toggle()}>
                    {icon(Icon::Theme)}
                </button>
                <FileButton class="quiet" name="Open a scenario file" onpick={open}>{"Open"}</FileButton>
                <button class="quiet" aria-label="Save as a scenario file" disabled={store.phase == Phase::Broken} onclick={saving(&store)}>{"Save"}</button>
                <CopyButton class="primary" label="Copy link" fragment={fragment.flatten()} />
            </div>
        </header>
    }
}

#[component]
pub(crate) fn Notices() -> Html {
    let store = use_store();
    let dismiss = html! { <button class="quiet" onclick={acting(&store, |_| Action::Dismiss)}>{"Dismiss"}</button> };
    let news = store.notice.as_ref().map(|notice| match notice {
        Notice::CannotOpen(error) => {
            (format!("{error} The figures below are not the sender's."), dismiss)
        }
        Notice::SenderSawOtherwise(note) => (note.clone(), dismiss),
        Notice::NoCode => (
            "This view could not be fetched. Check the connection; if Flopsheet has been updated, reload the page.".into(),
            html! { <button onclick={acting(&store, |_| Action::Refresh)}>{"Try again"}</button> },
        ),
        Notice::Crashed => (
            "The calculation stopped, perhaps for lack of memory or of a connection. Your input is intact.".into(),
            html! { <button onclick={acting(&store, |_| Action::Refresh)}>{"Try again"}</button> },
        ),
    });
    html! {
        <>
            if let Some((text, action)) = news {
                <div class="notice warning" role="alert"><p>{text}</p>{action}</div>
            }
            if let Some(link) = store.link.as_ref().filter(|link| link.is_long()) {
                <div class="notice" role="status">
                    <p>{long_link_warning(link)}</p>
                    <button onclick={saving(&store)}>{"Save as a file"}</button>
                    if let Some((short, _)) = &link.short {
                        <CopyButton label="Copy short link" fragment={short.clone()} />
                    }
                </div>
            }
        </>
    }
}

fn saving(store: &Store) -> Callback<MouseEvent> {
    acting(store, |_| Action::Export(Export::Scenario))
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
    let short = link.short.as_ref().map(|(_, percent)| {
        format!(" A short one moves lengths by up to {percent}% and redraws the steps.")
    });
    length + &short.unwrap_or_default()
}

#[derive(PartialEq, Properties)]
struct CopyProps {
    label: AttrValue,
    fragment: Option<String>,
    #[prop_or_default]
    class: Classes,
}

#[derive(Clone, PartialEq)]
enum Copying {
    Idle,
    /// Asked for while the link was still being made.
    Waiting,
    Said(&'static str),
    /// The browser refused, so the user has to copy this.
    ByHand(String),
}

#[component]
fn CopyButton(props: &CopyProps) -> Html {
    let (phase, copying) = (use_store().phase, use_state(|| Copying::Idle));
    use_effect_with(((*copying).clone(), phase), {
        let (copying, fragment) = (copying.setter(), props.fragment.clone());
        move |(now, phase)| {
            let mut fading = None;
            match (now, phase, fragment) {
                (Copying::Waiting, Phase::Evaluating | Phase::Reading(_) | Phase::Linking, _) => {}
                (Copying::Waiting, _, None) => {
                    copying.set(Copying::Said("No link: save a file instead"))
                }
                (Copying::Waiting, &phase, Some(fragment)) => spawn_local(async move {
                    let link = address::with(Some(&fragment));
                    copying.set(match address::copy(&link).await {
                        true if phase == Phase::Broken => {
                            Copying::Said("Copied the last good result")
                        }
                        true => Copying::Said("Copied"),
                        false => Copying::ByHand(link),
                    });
                }),
                (Copying::Said(_), ..) => {
                    fading = Some(Timeout::new(2500, move || copying.set(Copying::Idle)))
                }
                (Copying::Idle | Copying::ByHand(_), ..) => {}
            }
            move || drop(fading)
        }
    });
    let set = |state: Copying| {
        let copying = copying.setter();
        move || copying.set(state.clone())
    };
    let (ask, close) = (set(Copying::Waiting), set(Copying::Idle));
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <span class="copy">
            <button class={props.class.clone()} onclick={move |_| ask()}>{&props.label}</button>
            <span class="copied" role="status">
                if let Copying::Said(word) = *copying {
                    {word}
                } else if let Copying::ByHand(link) = &*copying {
                    <label>
                        {"Copy this link by hand"}
                        <input readonly=true value={link.clone()} onfocus={select} onblur={move |_| close()} />
                    </label>
                }
            </span>
        </span>
    }
}
