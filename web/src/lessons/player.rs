//! Sequences going into their bins, one by one.

use std::rc::Rc;

use flopsheet_charts::{AnyChart, Measure, PlacementChart, Placements};
use gloo_timers::callback::Timeout;
use yew::prelude::*;

use crate::browser::matches_media;
use crate::widgets::{ChartView, DataTable, heading, text_of, use_chart};

/// Between two moves, in milliseconds.
const PACE: u32 = 320;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) placements: Rc<Placements>,
}

#[component]
pub(super) fn Player(Props { placements }: &Props) -> Html {
    // How many are placed, and whether it is playing. It ends at once for those who ask for less motion.
    let state = use_state_eq(|| {
        if matches_media("(prefers-reduced-motion: reduce)") {
            (usize::MAX, false)
        } else {
            (0, true)
        }
    });
    let (count, placed) = (placements.count(), state.0.min(placements.count()));
    let is_playing = state.1 && placed < count;
    use_effect_with((placed, is_playing), {
        let state = state.setter();
        move |&(placed, is_playing)| {
            let next =
                is_playing.then(|| Timeout::new(PACE, move || state.set((placed + 1, true))));
            move || drop(next)
        }
    });
    let make = |(placements, measure, placed): &(Rc<Placements>, Measure, usize)| {
        PlacementChart::new(placements.clone(), *measure, *placed)
    };
    let by_tokens = use_chart((placements.clone(), Measure::Tokens, placed), make);
    let by_cost = use_chart((placements.clone(), Measure::Cost, placed), make);
    let panel = |chart: &Rc<AnyChart>| {
        html! { <div class="panel">{heading(&chart.topic(), &chart.title(), Html::default())}<ChartView chart={chart.clone()} /></div> }
    };
    let (toggle, slide) = (state.setter(), state.setter());
    html! {
        <div class="card" data-chart="placing">
            <div class="pair">
                {panel(&by_tokens)}
                {panel(&by_cost)}
            </div>
            <div class="card-foot">
                <button class="play" onclick={move |_| toggle.set((placed % count, !is_playing))}>
                    {if is_playing { "Pause" } else if placed == count { "Replay" } else { "Play" }}
                </button>
                <input
                    type="range"
                    aria-label="Sequences placed"
                    max={count.to_string()}
                    value={placed.to_string()}
                    oninput={move |event: InputEvent| slide.set((text_of(&event).parse().unwrap_or(0), false))}
                />
                <span>{format!("{placed} of {count} placed")}</span>
                <DataTable charts={vec![by_tokens, by_cost]} />
            </div>
        </div>
    }
}
