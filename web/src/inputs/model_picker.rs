//! A searchable list of presets, which also takes a Hub id.

use flopsheet_core::ModelPreset;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser::document;
use crate::browser::hub::HubModel;
use crate::state::use_store;
use crate::widgets::text_of;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) onpreset: Callback<&'static ModelPreset>,
    pub(super) onfetch: Callback<HubModel>,
}

#[derive(Clone)]
enum Offer {
    Preset(&'static ModelPreset),
    Fetch(HubModel),
}

/// The list while it is open.
#[derive(Clone, Default, PartialEq)]
struct Search {
    query: String,
    /// None until the user types or moves, so that a stray Enter picks nothing.
    active: Option<usize>,
}

#[component]
pub(super) fn ModelPicker(props: &Props) -> Html {
    let (store, search) = (use_store(), use_state_eq(|| None::<Search>));
    let offers = (*search).as_ref().map_or(Vec::new(), |search| offers(&search.query));
    let active =
        (*search).as_ref().and_then(|search| search.active).filter(|&active| active < offers.len());
    use_effect_with(active, |active| {
        if let Some(option) =
            active.and_then(|active| document().get_element_by_id(&format!("offer-{active}")))
        {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            option.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });

    let set = Callback::from({
        let search = search.setter();
        move |next| search.set(next)
    });
    let take = Callback::from({
        let (set, onpreset, onfetch) = (set.clone(), props.onpreset.clone(), props.onfetch.clone());
        move |offer| {
            set.emit(None);
            match offer {
                Offer::Preset(preset) => onpreset.emit(preset),
                Offer::Fetch(id) => onfetch.emit(id),
            }
        }
    });
    let onkeydown = {
        let (now, offers, set, take) =
            ((*search).clone(), offers.clone(), set.clone(), take.clone());
        move |event: KeyboardEvent| {
            let count = offers.len().max(1);
            match (event.key().as_str(), now.clone()) {
                ("ArrowDown", Some(now)) => set.emit(Some(Search {
                    active: Some(now.active.map_or(0, |active| (active + 1) % count)),
                    ..now
                })),
                ("ArrowUp", Some(now)) => set.emit(Some(Search {
                    active: Some((now.active.unwrap_or(0) + count - 1) % count),
                    ..now
                })),
                ("ArrowDown" | "ArrowUp", None) => set.emit(Some(Search::default())),
                ("Enter", Some(now)) => now
                    .active
                    .and_then(|active| offers.get(active))
                    .into_iter()
                    .for_each(|offer| take.emit(offer.clone())),
                ("Escape", _) => set.emit(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let option = |(place, offer): (usize, Offer)| {
        let name = match &offer {
            Offer::Preset(preset) => preset.name.clone(),
            Offer::Fetch(id) => format!("Fetch {id} from huggingface.co"),
        };
        let onclick = take.reform(move |_| offer.clone());
        html! { <li id={format!("offer-{place}")} role="option" aria-selected={(Some(place) == active).to_string()} {onclick}>{name}</li> }
    };
    let preset = store.readings.model.as_ref().and_then(|model| model.figures.preset.as_deref());
    let name = ModelPreset::all()
        .iter()
        .find(|one| Some(one.id.as_str()) == preset)
        .map_or("Your own", |one| &one.name);
    // While the list is closed the name is selected, so that typing starts a new search.
    let field = use_node_ref();
    use_effect_with((name, search.is_none()), {
        let field = field.clone();
        move |&(_, closed)| {
            let focused = document()
                .active_element()
                .is_some_and(|active| Some(active.into()) == field.get());
            field
                .cast::<HtmlInputElement>()
                .filter(|_| closed && focused)
                .iter()
                .for_each(HtmlInputElement::select);
        }
    });
    html! {
        <div class="picker">
            <input
                ref={field}
                role="combobox"
                aria-label="Model preset or Hub id"
                aria-controls="offers"
                aria-autocomplete="list"
                aria-expanded={search.is_some().to_string()}
                aria-activedescendant={active.map(|active| format!("offer-{active}"))}
                autocomplete="off"
                spellcheck="false"
                placeholder="Search, or org/name"
                value={(*search).as_ref().map_or(name.to_owned(), |search| search.query.clone())}
                onfocus={|event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select()}
                onclick={set.reform({ let now = (*search).clone(); move |_| Some(now.clone().unwrap_or_default()) })}
                oninput={set.reform(|event: InputEvent| Some(Search { query: text_of(&event), active: Some(0) }))}
                onblur={set.reform(|_| None)}
                {onkeydown}
            />
            // Pressing the list must not take the focus, or it would close before the click.
            <div class="offers" hidden={search.is_none()} onmousedown={|event: MouseEvent| event.prevent_default()}>
                <ul id="offers" role="listbox" aria-label="Models" tabindex="-1">{for offers.iter().cloned().enumerate().map(option)}</ul>
                <p>{if offers.is_empty() { "No preset matches. " } else { "" }}{"Type org/name to fetch any model from the Hub."}</p>
            </div>
        </div>
    }
}

/// Presets whose names hold every word of `query`, whatever the case and punctuation.
fn offers(query: &str) -> Vec<Offer> {
    let bare = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let matches = |preset: &&ModelPreset| {
        query.split_whitespace().all(|word| bare(&preset.name).contains(&bare(word)))
    };
    let presets = ModelPreset::all().iter().filter(matches).map(Offer::Preset);
    HubModel::read(query).map(Offer::Fetch).into_iter().chain(presets).collect()
}
