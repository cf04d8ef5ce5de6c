//! A button that copies a link.

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser::address;
use crate::state::{Phase, use_store};

#[derive(PartialEq, Properties)]
pub(super) struct CopyProps {
    pub(super) label: AttrValue,
    pub(super) fragment: Option<String>,
    #[prop_or_default]
    pub(super) class: Classes,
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
pub(super) fn CopyButton(props: &CopyProps) -> Html {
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
