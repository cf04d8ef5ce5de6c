//! Measured micro-batch times, and the time that is fitted to them.

use flopsheet_core::display::counted;
use flopsheet_core::{BalanceBy, Field, ScoreBy};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::Card;
use crate::browser::files;
use crate::inputs::PasteBox;
use crate::messages::CalibrationView;
use crate::state::{Action, Store, acting, editing};
use crate::widgets::{AnyChart, ChartView, Checkbox, DataTable, panel};

const PLACEHOLDER: &str = "ms,lengths\n412.6,8192 3011 907\n95.3,1200 1150 640 88\n…a row for each micro-batch: its time, then its lengths";

pub(super) fn card(store: &Store, charts: &[AnyChart]) -> Html {
    let ontext = editing(store, |form, text: String| form.timings = text.into());
    let onfile = {
        let (ontext, refuse) = (ontext.clone(), acting(store, Action::Refuse));
        move |file: File| {
            let (ontext, refuse) = (ontext.clone(), refuse.clone());
            spawn_local(async move {
                files::text(&file, Field::Timings)
                    .await
                    .map_or_else(|error| refuse.emit(error), |text| ontext.emit(text))
            });
        }
    };
    let (chosen, view) = (&store.form.chosen, store.calibration.as_deref());
    let scores = editing(store, |form, on| {
        form.chosen.score_by = if on { ScoreBy::Time } else { ScoreBy::Flops }
    });
    let plans = editing(store, |form, on| {
        form.chosen.balance_by = if on { BalanceBy::Time } else { BalanceBy::Own }
    });
    let [is_scored, is_planned] =
        [chosen.score_by == ScoreBy::Time, chosen.balance_by == BalanceBy::Time];
    let doubts = view
        .iter()
        .flat_map(|view| &view.warnings)
        .chain(store.step.iter().flat_map(|step| &step.extrapolation));
    let controls = html! {
        <div class="pair timings">
            <PasteBox
                field={Field::Timings}
                label="Measured times"
                placeholder={PLACEHOLDER}
                text={store.form.timings.clone()}
                picker={Html::default()}
                file_button="Open a file of measured times"
                {ontext}
                {onfile}
            />
            <div id="Timings-reading">
                if let Some(view) = view {
                    <p class="law">{"A micro-batch takes "}<strong>{view.fits[0].describe()}</strong></p>
                    <p class="note">{format!("Read {}, with {}.", counted(view.rows, "micro-batch"), view.read_as)}</p>
                    {for doubts.map(|doubt| html! { <p class="note fault">{doubt}</p> })}
                } else {
                    <p class="note">
                        {"Time some dozens of micro-batches, forward and backward, on one rank that waits for no other. \
                          Flopsheet fits fixed + a·Σn + b·Σn² to them, with no negative coefficient."}
                    </p>
                }
                if view.is_some() || is_scored || is_planned {
                    <div class="switches">
                        <Checkbox label="Score by the fitted time" hint="Every plan's cost becomes a time, and best plans by it." checked={is_scored} onchange={scores} />
                        <Checkbox label="Balance by the fitted time" hint="In place of the strategy's own estimate." checked={is_planned} onchange={plans} />
                    </div>
                }
            </div>
        </div>
    };
    let finding = view.map_or("Replace counted FLOPs with your own measurements".into(), |view| {
        view.headline.clone()
    });
    let body = view.map(|view| body(view, charts)).unwrap_or_default();
    Card { id: "calibration", topic: "Calibration", finding: Some(finding), controls, body }
        .show(store, None)
}

fn body(view: &CalibrationView, charts: &[AnyChart]) -> Html {
    let one = |(fit, charts): (&flopsheet_core::TimeFit, &[_])| {
        html! {
            <div data-fit={fit.r_squared.to_string()}>
                {panel(&charts[0], None, Html::default())}
                <ChartView chart={charts[1].clone()} />
            </div>
        }
    };
    let drawn = (view.drawn.len() as u64 != view.rows)
        .then(|| format!(" {} of them are drawn.", view.drawn.len()));
    html! {
        <>
            <div class="three">{for view.fits.iter().zip(charts.chunks(2)).map(one)}</div>
            <div class="card-foot">
                <p>{"A dot is a micro-batch. On the dashed lines a fit would be exact."}{drawn}</p>
                <DataTable charts={charts.to_vec()} />
            </div>
        </>
    }
}
