//! How the steps compare.

use std::rc::Rc;

use flopsheet_core::display::{grouped, percent};
use flopsheet_core::{Choice, Count, ScoreBy, Spread, SyncModel};
use yew::prelude::*;

use super::StepProps;
use crate::messages::StepsView;
use crate::state::{Phase, Store, editing, use_store};
use crate::widgets::{DataTable, figure, panel, use_chart};

const STATISTICS: [&str; 3] = ["mean", "p95", "worst"];

#[component]
pub(super) fn StepsCard(StepProps { view }: &StepProps) -> Html {
    let store = use_store();
    if view.planned_steps == 1 {
        return Html::default();
    }
    let (done, all) =
        if let Phase::Planning(done, all) = store.phase { (done, all) } else { (0, 1) };
    html! {
        <section class="card steps" data-chart="steps" aria-label="All steps">
            <progress aria-label="Steps planned" value={done.to_string()} max={all.to_string()} />
            if let Some(steps) = store.steps.clone().filter(|steps| steps.summary.steps > 1) {
                <Compared {steps} shown={view.figures.index} sync={view.figures.sync} />
            } else {
                <p class="note">{"Planning the other steps…"}</p>
            }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct ComparedProps {
    steps: Rc<StepsView>,
    shown: u64,
    sync: SyncModel,
}

#[component]
fn Compared(ComparedProps { steps, shown, sync }: &ComparedProps) -> Html {
    let (store, summary) = (use_store(), &steps.summary);
    let chart = use_chart(steps.chart.showing(*shown));
    let show = editing(&store, {
        let steps = steps.clone();
        move |form, mark| form.step = steps.chart.step(mark).unwrap_or(form.step)
    });
    let scope = match summary.sample {
        true => format!(
            "A sample: the first {} of the epoch's {} steps.",
            grouped(summary.steps),
            grouped(summary.steps_in_epoch)
        ),
        false => format!("All {} steps of the epoch.", grouped(summary.steps)),
    };
    html! {
        <>
            <div class="pair">
                {panel(&chart, Some(show), Html::default())}
                {spreads(&store, steps, *sync)}
            </div>
            <div class="card-foot">
                <p>{scope}{" Click a bar to see its step. "}{steps.chart.aggregation()}</p>
                <DataTable charts={vec![chart]} />
            </div>
        </>
    }
}

fn spreads(store: &Store, steps: &StepsView, sync: SyncModel) -> Html {
    let summary = &steps.summary;
    let idle = |name, model: SyncModel| {
        let spread = summary.idle_share_by_sync.get(model);
        let cells = [spread.mean, spread.p95, spread.worst]
            .map(|share| (share.to_string(), percent(share)));
        (name, format!("idle_share.{}", model.id()), cells, model == sync)
    };
    let cost = |name, key: &str, spread: &Spread<Count>| {
        let cells = [spread.mean, spread.p95, spread.worst]
            .map(|one| (one.to_string(), summary.scored_by.show(one.to_f64())));
        (name, key.to_owned(), cells, false)
    };
    let rows = [
        idle("Idle, micro-batch sync", SyncModel::Microbatch),
        idle("Idle, once-a-step sync", SyncModel::Step),
        cost(
            if summary.scored_by == ScoreBy::Time {
                "Critical path"
            } else {
                "Critical path, forward"
            },
            "step_cost",
            &summary.step_cost,
        ),
        cost("Lower bound", "lower_bound", &summary.lower_bound),
    ];
    let row = |(name, key, cells, chosen): (&'static str, String, [(String, String); 3], bool)| {
        let cell = |(statistic, (exact, shown))| {
            html! { <td>{figure(store, &format!("{key}.{statistic}"), exact, shown, &steps.formulas)}</td> }
        };
        let cells = STATISTICS.into_iter().zip(cells).map(cell);
        html! { <tr class={classes!(chosen.then_some("chosen"))}><th scope="row">{name}</th>{for cells}</tr> }
    };
    html! {
        <table class="spreads">
            <thead><tr><td />{for STATISTICS.map(|name| html! { <th scope="col">{name}</th> })}</tr></thead>
            <tbody>{for rows.map(row)}</tbody>
        </table>
    }
}
