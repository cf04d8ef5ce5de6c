//! The other scenarios that this browser keeps.

use js_sys::{Date, Object, Reflect};
use yew::prelude::*;

use crate::browser::scroll_to_top;
use crate::keeping::{self, Kept};
use crate::state::{Store, acting};
use crate::widgets::{Icon, icon};

pub(super) fn group(store: &Store) -> Html {
    let row = |kept: &Kept| {
        let (draft, dispatcher) = (kept.draft.clone(), store.dispatcher());
        let open = move |_| {
            keeping::open(draft.clone(), dispatcher.clone());
            scroll_to_top();
        };
        let (name, own) =
            (if kept.name.is_empty() { "A scenario" } else { &kept.name }, kept.clone());
        html! {
            <li>
                <button class="quiet" onclick={open}>{name}<span class="note">{when(kept.at_ms)}</span></button>
                <button class="quiet square" aria-label={format!("Forget {name}")} title="Forget it" onclick={acting(store, move |_| keeping::forget(&own))}>
                    {icon(Icon::Close)}
                </button>
            </li>
        }
    };
    let rows: Vec<Html> = store.others_kept().map(row).collect();
    html! {
        if !rows.is_empty() && store.form.lesson.is_none() {
            <details class="group fold kept">
                <summary><h2>{"Kept"}</h2><span>{format!("{} more in this browser", rows.len())}</span></summary>
                <ul>{for rows}</ul>
            </details>
        }
    }
}

fn when(at_ms: f64) -> String {
    let options = Object::new();
    for (key, style) in [("dateStyle", "medium"), ("timeStyle", "short")] {
        let _ = Reflect::set(&options, &key.into(), &style.into());
    }
    Date::new(&at_ms.into()).to_locale_string("en-GB", &options).into()
}
