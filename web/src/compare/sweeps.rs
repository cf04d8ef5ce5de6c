//! Where the verdict flips.

use flopsheet_core::{Choice, Part};
use yew::prelude::*;

use super::{Card, findings};
use crate::state::{Store, editing};
use crate::widgets::{AnyChart, DataTable, key, panel};

pub(super) fn card(store: &Store, charts: &[AnyChart]) -> Html {
    let sweeps = findings(store, Part::Sweeps).map_or(&[][..], |compared| &compared.sweeps);
    let one = |(sweep, chart): (&flopsheet_core::Sweep, &AnyChart)| {
        let (field, values) = (sweep.axis.field(), sweep.values.clone());
        let onpick = editing(store, move |form, mark: usize| {
            values.get(mark).into_iter().for_each(|value| form.type_in(field, value.to_string()))
        });
        html! { <div data-sweep={sweep.axis.id()}>{panel(chart, Some(onpick), Html::default())}</div> }
    };
    let body = charts.first().map(|first| {
        let few = store.form.chosen.strategy.is_ours().then_some(" Each has up to 8 steps.");
        html! {
            <>
                <div class="three">{for sweeps.iter().zip(charts).map(one)}</div>
                <div class="card-foot">
                    {key(first)}
                    <p>{"Whiskers are 95% intervals. Click a point to use it."}{few}</p>
                    <DataTable charts={charts.to_vec()} />
                </div>
            </>
        }
    });
    let finding = sweeps.first().map(|first| {
        let flipping: Vec<_> = sweeps
            .iter()
            .filter(|sweep| !sweep.flips(sweep.sync).is_empty())
            .map(|sweep| sweep.axis.label())
            .collect();
        let subject = format!("{}, with ranks waiting {}", first.proxy.label(), first.sync.when());
        match &flipping[..] {
            _ if store.progress(Part::Sweeps).is_some_and(|progress| progress < 1.0) => {
                "Working…".into()
            }
            [] => format!(
                "{subject}: no setting flips the verdict, from an eighth to eight times its value"
            ),
            _ => format!("{subject}: the verdict flips with {}", flipping.join(" and with ")),
        }
    });
    Card {
        id: "sweeps",
        topic: "Sweeps",
        finding,
        controls: Html::default(),
        body: body.unwrap_or_default(),
    }
    .show(store, Some(Part::Sweeps))
}
