//! A button that copies a link.

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser::{address, clipboard};
use crate::state::{Phase, use_store};
use crate::widgets::{Icon, icon};

#[derive(PartialEq, Properties)]
pub(crate) struct CopyProps {
    pub(crate) label: AttrValue,
    pub(crate) fragment: Option<String>,
    #[prop_or_default]
    pub(crate) class: Classes,
    /// Shown in place of the label.
    #[prop_or_default]
    pub(crate) icon: Option<Icon>,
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
pub(crate) fn CopyButton(props: &CopyProps) -> Html {
    let (store, copying) = (use_store(), use_state(|| Copying::Idle));
    let excuse = match store.phase {
        Phase::Broken => "No link: fix the marked input first",
        _ => "No link: save a file instead",
    };
    use_effect_with(((*copying).clone(), store.is_linked()), {
        let (copying, fragment) = (copying.setter(), props.fragment.clone());
        move |(now, is_linked)| {
            let mut fading = None;
            match (now, is_linked, fragment) {
                (Copying::Waiting, false, _) => {}
                (Copying::Waiting, _, None) => {
                    clipboard::withdraw();
                    copying.set(Copying::Said(excuse));
                }
                (Copying::Waiting, _, Some(fragment)) => spawn_local(async move {
                    let link = address::with(Some(&fragment));
                    let is_copied = clipboard::copy(&link).await;
                    copying.set(if is_copied {
                        Copying::Said("Copied")
                    } else {
                        Copying::ByHand(link)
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
    let onclick = move |_| {
        clipboard::promise();
        ask();
    };
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    let name = props.icon.map(|_| props.label.clone());
    html! {
        <span class="copy">
            <button class={props.class.clone()} aria-label={name.clone()} title={name} {onclick}>
                {props.icon.map_or_else(|| html! { {&props.label} }, icon)}
            </button>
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
