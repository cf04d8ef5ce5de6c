//! How the steps compare.

use std::rc::Rc;

use flopsheet_core::display::{flops, grouped, percent};
use flopsheet_core::{Count, Spread, Summary, SyncModel};
use yew::prelude::*;

use super::{StepProps, panel};
use crate::messages::StepsView;
use crate::state::{Phase, editing, use_store};
use crate::widgets::{DataTable, use_chart};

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
                {panel("Over the steps", &chart, Some(show), Html::default())}
                {spreads(summary, *sync)}
            </div>
            <div class="card-foot">
                <p>{scope}{" Click a bar to see its step. "}{steps.chart.aggregation()}</p>
                <DataTable charts={vec![chart]} />
            </div>
        </>
    }
}

fn spreads(summary: &Summary, sync: SyncModel) -> Html {
    let idle = |name, model| {
        let spread = summary.idle_share_by_sync.get(model);
        (name, [spread.mean, spread.p95, spread.worst].map(percent), model == sync)
    };
    let cost = |name, spread: &Spread<Count>| {
        (name, [spread.mean, spread.p95, spread.worst].map(|one| flops(one.to_f64())), false)
    };
    let rows = [
        idle("Idle, micro-batch sync", SyncModel::Microbatch),
        idle("Idle, once-a-step sync", SyncModel::Step),
        cost("Critical path", &summary.step_cost),
        cost("Lower bound", &summary.lower_bound),
    ];
    let row = |(name, cells, chosen): (&'static str, [String; 3], bool)| {
        html! { <tr class={classes!(chosen.then_some("chosen"))}><th scope="row">{name}</th>{for cells.map(|cell| html! { <td>{cell}</td> })}</tr> }
    };
    html! {
        <table class="spreads">
            <thead><tr><td />{for ["mean", "p95", "worst"].map(|name| html! { <th scope="col">{name}</th> })}</tr></thead>
            <tbody>{for rows.map(row)}</tbody>
        </table>
    }
}
