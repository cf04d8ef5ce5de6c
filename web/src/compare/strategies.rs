//! Every strategy on the same steps. A row opens its timeline.

use flopsheet_charts::Value;
use flopsheet_core::display::{counted, flops, flops_beside};
use flopsheet_core::{BalanceBy, Choice, Contender, Part, ScoreBy, Standings};
use yew::prelude::*;

use super::{Card, findings};
use crate::messages::Export;
use crate::results::{Stepper, timeline_foot};
use crate::state::{Store, editing};
use crate::widgets::table::{self, Row, barred, cell};
use crate::widgets::{AnyChart, ChartView, heading};

const HEAD: [(&str, &str); 11] = [
    ("Strategy", ""),
    (
        "vs best",
        "How much longer all its steps take than Flopsheet's best plans. A plan that breaks a rule is not ranked.",
    ),
    ("mean", ""),
    ("p95", ""),
    ("worst", ""),
    ("mean", ""),
    ("p95", ""),
    ("worst", ""),
    ("a rank", "The mean number of micro-batches on each rank."),
    ("fill", "The share of all micro-batches' room that tokens take, fillers included."),
    ("faults and notes", "Over all the steps."),
];

pub(super) fn card(store: &Store) -> Html {
    let standings =
        findings(store, Part::Strategies).and_then(|compared| compared.strategies.as_ref());
    let body = standings.map(|standings| {
        let largest = standings.contenders.iter().map(|one| one.step_cost.mean).max().unwrap_or_default().to_f64();
        // Times keep their own units, which are not powers of a thousand.
        let largest = (standings.scored_by != ScoreBy::Time).then_some(largest);
        let unit = largest.and_then(|largest| Some(format!(", {}", flops(largest).split_once(' ')?.1))).unwrap_or_default();
        let groups = [(String::new(), 1), ("Ranks idle".into(), 3), (format!("Critical path{unit}"), 3), ("Micro-batches".into(), 2), (String::new(), 1)];
        let rows = standings.contenders.iter().flat_map(|one| [row(store, standings, one, largest), opened(store, one).into()]).collect();
        html! {
            <>
                {table::table("Strategies", "standings", &groups, &HEAD, rows)}
                <p class="note">
                    {format!(
                        "Each plans the same sequences, in {}, with its own estimate and as many micro-batches as it needs. All are scored by {}, with ranks waiting {}. \
                         Packing first makes other steps, so only its idle share compares. Click a row for its timeline.",
                        counted(standings.steps, "step"), standings.scored_by.name(), standings.sync.when()
                    )}
                </p>
            </>
        }
    });
    let finding = standings.map(Standings::headline);
    Card {
        id: "strategies",
        topic: "Strategies",
        finding,
        controls: Html::default(),
        body: body.unwrap_or_default(),
    }
    .show(store, Some(Part::Strategies))
}

fn is_in_use(store: &Store, one: &Contender) -> bool {
    let chosen = &store.form.chosen;
    one.strategy == Some(chosen.strategy).filter(|_| !chosen.pack_first)
}

fn row(store: &Store, standings: &Standings, one: &Contender, largest: Option<f64>) -> Row {
    let (idle, cost, id) = (one.idle_share.get(standings.sync), &one.step_cost, one.id.clone());
    let is_open = store.form.timeline.as_ref() == Some(&id);
    let most = standings
        .contenders
        .iter()
        .map(|one| one.idle_share.get(standings.sync).mean)
        .fold(0.01, f64::max);
    let toggle = editing(store, move |form, _| form.timeline = (!is_open).then(|| id.clone()));
    let name =
        html! { <button class="opener" aria-expanded={is_open.to_string()}>{&one.name}</button> };
    let is_ours = one.strategy.is_some_and(|strategy| strategy.is_ours());
    let mut cells = vec![barred(Value::share(idle.mean), idle.mean / most, is_ours)];
    cells.extend([idle.p95, idle.worst].map(|share| cell("quiet", Value::share(share))));
    for (class, cost) in [("", cost.mean), ("quiet", cost.p95), ("quiet", cost.worst)] {
        let value = standings.scored_by.value(cost);
        let number =
            largest.map_or(value.shown.clone(), |largest| flops_beside(cost.to_f64(), largest));
        cells.push(cell(class, value.shown_as(number)));
    }
    cells.extend([cell("", Value::amount(one.micro_batches)), cell("", Value::share(one.fill))]);
    if cost.worst.get() == 0 {
        cells.fill(cell("quiet", "–"));
    }
    let unranked =
        if one.faults.is_empty() { cell("quiet", "–") } else { cell("fault", "faults") };
    cells.insert(0, one.above_best.map_or(unranked, |above| cell("", Value::change(above))));
    cells.push(cell(
        if one.faults.is_empty() { "words quiet" } else { "words fault" },
        one.notes().join("; "),
    ));
    table::row(
        &one.id,
        is_in_use(store, one),
        cell("", one.name.as_str()).showing(name),
        cells,
        Some(toggle),
    )
}

fn opened(store: &Store, one: &Contender) -> Html {
    if store.form.timeline.as_ref() != Some(&one.id) {
        return Html::default();
    }
    let strategy = one.strategy;
    let about = strategy.map_or(
        "The dataset is packed once, and its bins are shuffled and dealt, as in fine-tuning."
            .into(),
        |one| {
            if one.is_ours() {
                one.meaning().into()
            } else {
                format!("{} It follows {}.", one.meaning(), one.version())
            }
        },
    );
    let adopt = editing(store, move |form, _| form.adopt(strategy));
    let timeline = store.timeline.as_ref().filter(|timeline| timeline.id == one.id).map(|timeline| match &timeline.step {
        Ok((chart, figures)) => {
            let (any, finding) = (AnyChart(chart.clone()), figures.finding());
            let stepper = html! { <Stepper shown={figures.index} steps={one.steps + one.faults.refused_steps} /> };
            html! {
                <>
                    if figures.bins > 0 {
                        <div class="panel">{heading(&finding.headline, &any.0.title(), stepper)}<ChartView chart={any} /></div>
                        {timeline_foot(store, chart, figures, Export::PlanOf(one.id.clone()))}
                    } else {
                        <div class="panel-head"><div><h3>{finding.headline}</h3><p>{finding.detail}</p></div>{stepper}</div>
                    }
                </>
            }
        }
        Err(error) => html! { <p class="fault">{error.to_string()}</p> },
    });
    let is_adopted = is_in_use(store, one) && store.form.chosen.balance_by == BalanceBy::Own;
    html! {
        <tr class="opened">
            <td colspan="11">
                <div>
                    <div class="about"><p>{about}</p><button aria-disabled={is_adopted.to_string()} onclick={adopt}>{"Use this strategy"}</button></div>
                    {timeline.unwrap_or(html! { <p class="note">{"Working…"}</p> })}
                </div>
            </td>
        </tr>
    }
}
