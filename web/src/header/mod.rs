//! The bar at the top, and the notices under it: all that concerns the scenario as a whole.

mod copy;
mod export;
mod gallery;
mod notices;
mod undo;

use flopsheet_core::{Choice, View};
use web_sys::File;
use yew::prelude::*;

pub(crate) use self::copy::CopyButton;
pub(crate) use self::notices::Notices;
use self::undo::UndoButtons;
use crate::browser::{focus, scroll_to_top, theme};
use crate::engine::Engine;
use crate::keeping::open_link;
use crate::state::{editing, use_store};
use crate::widgets::{FileButton, Icon, icon};

const TABS: [View; 6] =
    [View::Overview, View::Tune, View::Compare, View::Utilization, View::RlStep, View::Lessons];

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) engine: Engine,
}

#[component]
pub(crate) fn Header(Props { engine }: &Props) -> Html {
    let store = use_store();
    use_effect_with((), |()| theme::restore());
    let open = Callback::from({
        let (engine, dispatcher) = (engine.clone(), store.dispatcher());
        move |files: Vec<File>| {
            files.into_iter().for_each(|file| open_link(file.into(), &engine, &dispatcher))
        }
    });
    let fragment = store.link().map(|link| link.fragment.clone());
    let current = if store.form.lesson.is_some() { View::Lessons } else { store.form.view };
    let tab = |&view: &View| {
        let onclick = editing(&store, move |form, _| form.show(view)).reform(|_| scroll_to_top());
        html! { <button aria-current={(view == current).then_some("page")} title={view.meaning()} {onclick}>{view.label()}</button> }
    };
    let edit =
        editing(&store, |form, ()| form.is_for_reading = false).reform(|_| focus::move_to_inputs());
    let is_reading = store.is_reading() && !store.form.is_in_lessons();
    html! {
        <header class={classes!("masthead", is_reading.then_some("for-reading"))} inert={store.revision == 0}>
            if !is_reading {
                <button class="skip" onclick={|_| focus::move_to("input-model")}>{"Skip to the inputs"}</button>
            }
            <h1><a href="./">{icon(Icon::Logo)}<span>{"Flopsheet"}</span></a></h1>
            <nav class="views" aria-label="Views">{for TABS.iter().map(tab)}</nav>
            <div class="actions">
                <gallery::Gallery />
                if !is_reading {
                    <UndoButtons />
                    <FileButton class="quiet square" name="Open a scenario file" onpick={open}>{icon(Icon::Folder)}</FileButton>
                }
                <button class="quiet square" aria-label="Switch between light and dark" title="Light or dark" onclick={|_| theme::toggle()}>
                    {icon(Icon::Theme)}
                </button>
                {export::menu(&store)}
                <CopyButton class={classes!((!is_reading).then_some("primary"))} label="Copy link" fragment={fragment.flatten()} />
                if is_reading {
                    <button class="primary edit" onclick={edit}>{"Edit"}</button>
                }
            </div>
        </header>
    }
}
