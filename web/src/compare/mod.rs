//! The Compare view: cost proxies, strategies and packers, side by side on the user's own data.

mod calibration;
mod fine_tuning;
mod lead;
mod proxies;
mod strategies;
mod sweeps;

use std::rc::Rc;

use flopsheet_charts::{Scatter, SweepChart};
use flopsheet_core::{Comparison, Part};
use yew::prelude::*;

pub(crate) use self::lead::lead;
use crate::state::{Store, use_store};
use crate::widgets::{AnyChart, heading};

#[component]
pub(crate) fn Cards() -> Html {
    let store = use_store();
    // A chart that is made once is drawn once.
    let news = |part| store.shown(part).map(|shown| shown.findings.clone());
    let scatter = use_charts(news(Part::Verdict), |news| {
        news.open()
            .iter()
            .flat_map(|all| &all.verdict)
            .map(Scatter::of_proxy)
            .map(AnyChart::new)
            .collect()
    });
    let lines = use_charts(news(Part::Sweeps), |news| {
        news.open()
            .iter()
            .flat_map(|all| &all.sweeps)
            .cloned()
            .map(SweepChart)
            .map(AnyChart::new)
            .collect()
    });
    let fits = use_charts(store.calibration.clone(), |view| {
        Scatter::of_fits(&view.fits, &view.drawn).into_iter().flatten().map(AnyChart::new).collect()
    });
    html! {
        <div class="charts">
            {proxies::card(&store, &scatter)}
            {sweeps::card(&store, &lines)}
            {strategies::card(&store)}
            {fine_tuning::card(&store)}
            {calibration::card(&store, &fits)}
            <p class="small-print">
                {"Unless you calibrate, these are counted FLOPs and not measured time. They leave out communication, kernel \
                  efficiency, pipeline bubbles and memory. Each trainer follows one version of its recipe, faults included."}
            </p>
        </div>
    }
}

#[hook]
fn use_charts<T: PartialEq + 'static>(
    data: Option<Rc<T>>,
    make: fn(&T) -> Vec<AnyChart>,
) -> Rc<Vec<AnyChart>> {
    use_memo(data, move |data| data.as_deref().map(make).unwrap_or_default())
}

/// What a card is called, and what it shows.
struct Card {
    /// Its `data-chart`, and its id.
    id: &'static str,
    topic: &'static str,
    finding: Option<String>,
    /// Its own inputs. They stay bright while its figures are out of date.
    controls: Html,
    body: Html,
}

impl Card {
    fn show(self, store: &Store, part: Option<Part>) -> Html {
        let Self { id, topic, finding, controls, body } = self;
        let progress = part.map_or(Some(1.0), |part| store.progress(part));
        let state = match progress {
            None => "outdated",
            Some(1.0) => "done",
            Some(_) => "filling",
        };
        let waiting = if store.is_working() { "Working…" } else { "No result yet" };
        html! {
            <section {id} class="card study" data-chart={id} data-progress={state} aria-label={topic}>
                <progress aria-label={format!("{topic}: work done")} value={progress.unwrap_or(0.0).to_string()} />
                <div class="findings">{heading(topic, &finding.unwrap_or(waiting.into()), Html::default())}</div>
                {controls}
                <div class="findings">{body}</div>
            </section>
        }
    }
}

fn findings(store: &Store, part: Part) -> Option<&Comparison> {
    store.shown(part)?.findings.open()
}
