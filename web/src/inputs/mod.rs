//! The column of inputs, and the inputs that cards hold.

mod architecture;
mod calls;
mod dataset;
mod dimensions;
mod dropping;
mod field;
mod groups;
mod imported;
mod importing;
mod in_cards;
mod kept;
mod lengths;
mod lengths_box;
mod model;
mod model_picker;
mod paste_box;
mod published;
mod rollouts;
mod sorting;
mod strays;
mod trainer;

use flopsheet_core::input::Group;
use flopsheet_views::form::Section;
use yew::prelude::*;

pub(crate) use self::imported::Imported;
pub(crate) use self::in_cards::{Controls, Switch, TimingsBox};
use crate::browser::scroll_to_top;
use crate::state::{Store, use_store};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) is_veiled: bool,
}

#[component]
pub(crate) fn Inputs(&Props { is_veiled }: &Props) -> Html {
    let store = use_store();
    // By key, so that a field keeps its focus when a section comes or goes above it.
    let keyed = |&one: &Section| html! { <key={format!("{one:?}")}>{section(&store, one)}</> };
    html! {
        <section id="inputs" class="inputs" tabindex="-1" aria-label="Inputs" inert={is_veiled}>
            <>{finding_in_brief(&store)}</>
            <>{strays::group(&store)}</>
            <>{for store.layout.sections.iter().map(keyed)}</>
            <>{kept::group(&store)}</>
        </section>
    }
}

/// On a phone the results are far above the fields, so their sentence stays in sight.
fn finding_in_brief(store: &Store) -> Html {
    let finding = match store.errors.first() {
        Some(refusal) => Some(refusal.problem.clone()),
        None => store.document().map(|document| document.lead.finding.headline.to_string()),
    };
    html! {
        if store.form.lesson.is_none() {
            <button class="in-brief on-a-phone" aria-label="Back to the results" data-finding={finding} onclick={|_| scroll_to_top()} />
        }
    }
}

fn section(store: &Store, section: Section) -> Html {
    match section {
        Section::Model => html! { <model::ModelInput /> },
        Section::Lengths => html! { <lengths::LengthsSection /> },
        Section::Calls => html! { <calls::Calls /> },
        Section::Open(Group::Rollouts) => rollouts::group(store),
        Section::Open(Group::Run) => groups::open(store, Group::Run, published::picker(store)),
        Section::Open(group) => groups::open(store, group, Html::default()),
        Section::Folded(group) => groups::folded(store, group),
    }
}
