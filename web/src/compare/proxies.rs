//! Each cost proxy against exact FLOPs, and how the one in question ranks its bins.

use flopsheet_charts::Value;
use flopsheet_core::display::{amount, counted, grouped, signed_percent};
use flopsheet_core::{
    BalanceBy, Choice, Field, Judgement, Misranked, Part, Penalty, Proxy, SyncModel, Verdict,
};
use yew::prelude::*;

use super::{Card, findings};
use crate::inputs::{cost_menu, custom_cost_field};
use crate::state::Store;
use crate::widgets::table::{self, Cell, cell};
use crate::widgets::{AnyChart, ChartView, DataTable, Message, figure};

pub(super) fn card(store: &Store, charts: &[AnyChart]) -> Html {
    let verdict = findings(store, Part::Verdict).and_then(|compared| compared.verdict.as_ref());
    let controls = html! {
        <div class="controls">
            {cost_menu(store, "Proxy in question", store.form.asked.proxy, &[store.form.chosen.score_by.baseline()], |form, one| form.asked.proxy = one)}
            {custom_cost_field()}
            <Message field={Field::CustomCost} />
            if store.form.chosen.balance_by != BalanceBy::Column {
                <Message field={Field::BalanceBy} />
            }
        </div>
    };
    let body = verdict.zip(charts.first()).map(|(verdict, chart)| body(store, verdict, chart));
    let finding = verdict.map(Verdict::summary);
    Card { id: "proxies", topic: "Cost proxies", finding, controls, body: body.unwrap_or_default() }
        .show(store, Some(Part::Verdict))
}

fn body(store: &Store, verdict: &Verdict, chart: &AnyChart) -> Html {
    let syncs = [verdict.sync, verdict.sync.other()];
    let formulas = verdict.formulas();
    let row = |proxy: &Proxy| {
        let (mut cells, is_baseline) =
            (Vec::new(), proxy.balance_by == verdict.scored_by.baseline());
        for sync in syncs {
            let (idle, longer) = (*proxy.idle_share.get(sync), proxy.penalty.get(sync));
            cells.push(cell("", Value::share(idle)));
            cells.push(match longer.judgement {
                _ if is_baseline => cell("quiet", "baseline"),
                Judgement::Unranked => cell("quiet", Judgement::Unranked.label()),
                _ => {
                    let key = format!("penalty.{}.{}", proxy.balance_by.id(), sync.id());
                    cell("", Value::change(longer.mean)).showing(figure(
                        store,
                        &key,
                        longer.mean,
                        signed_percent(longer.mean),
                        &formulas,
                    ))
                }
            });
            cells.push(if is_baseline { cell("", "") } else { judgement(proxy, sync) });
        }
        let is_asked = proxy.balance_by == verdict.asked.balance_by;
        table::row(
            proxy.balance_by.id(),
            is_asked,
            cell("", verdict.name(proxy.balance_by)),
            cells,
            None,
        )
    };
    let groups = syncs.map(|sync| (format!("Ranks wait {}", sync.when()), 3));
    let head = [
        ("idle", "The mean idle share."),
        ("step", "How much longer steps are than with the baseline, on average."),
        ("verdict", ""),
    ];
    let evidence = &verdict.evidence;
    html! {
        <>
            {table::table("Cost proxies", "proxies", &groups, &[&[("Balanced by", "")], &head[..], &head].concat(), verdict.proxies.iter().map(row).collect())}
            <p class="note">
                {format!(
                    "Good enough means at most {} over the whole 95% interval. An asterisk marks a verdict that changes if attention \
                     runs at half or double speed. All plans come from {} pipeline and are scored by {}; since a pipeline \
                     is a heuristic, a proxy can come out ahead.",
                    signed_percent(Penalty::TOLERANCE).replace(".00", ""), verdict.whose(), verdict.scored_by.name()
                )}
            </p>
            <div class="pair evidence">
                <div class="panel">
                    <h3>{chart.0.title()}</h3>
                    <ChartView chart={chart.clone()} />
                </div>
                {evidence.misranked.as_ref().map(|pair| misranked(pair, verdict))}
            </div>
            <div class="card-foot">
                <p>{format!("A dot is a bin that the proxy made: {} of {}. On the dashed line it would be exact.", grouped(evidence.bins.len() as u64), grouped(evidence.all_bins))}</p>
                <DataTable charts={vec![chart.clone()]} />
            </div>
        </>
    }
}

fn judgement(proxy: &Proxy, sync: SyncModel) -> Cell {
    let penalty = proxy.penalty.get(sync);
    if penalty.judgement == Judgement::Unranked {
        return cell("", "");
    }
    let mark = if proxy.survives(sync) { "" } else { "*" };
    let words = html! {
        <>
            <span class={classes!("judgement", penalty.judgement.id())}>{penalty.judgement.label()}{mark}</span>
            <span class="note">{penalty.range()}</span>
        </>
    };
    cell(
        "words",
        format!("{}{mark} {}", penalty.judgement.label(), penalty.range().unwrap_or_default()),
    )
    .showing(words)
}

fn misranked(pair: &Misranked, verdict: &Verdict) -> Html {
    let bin = |(place, name): (usize, &'static str)| {
        let (bin, lengths) = (&pair.bins[place], &pair.lengths[place]);
        let shown: Vec<String> = lengths.iter().take(6).map(|&tokens| grouped(tokens)).collect();
        let more = Some(bin.sequences - shown.len() as u64)
            .filter(|&more| more > 0)
            .map(|more| format!(" and {} more", grouped(more)));
        let facts = [
            format!("{}, {}", counted(bin.sequences, "sequence"), counted(bin.tokens, "token")),
            format!("{} by the proxy", amount(bin.proxy)),
        ];
        html! {
            <div>
                <dt>{"Bin "}{name}<strong>{verdict.scored_by.show(bin.cost.to_f64())}</strong></dt>
                <dd class="facts">{for facts.map(|fact| html! { <span>{fact}</span> })}</dd>
                <dd class="note">{"Lengths: "}{shown.join(" + ")}{more}</dd>
            </div>
        }
    };
    html! {
        <div class="panel">
            <h3>{format!("Two real bins of step {}", grouped(pair.bins[0].step + 1))}</h3>
            <dl class="misranked">{for [(0, "A"), (1, "B")].map(bin)}</dl>
        </div>
    }
}
