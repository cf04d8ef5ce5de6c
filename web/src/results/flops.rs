//! Where the FLOPs go, and how that changes with length.

use flopsheet_charts::FlopsChart;
use flopsheet_core::display::{compact, flops, percent};
use flopsheet_core::{Choice, Count};
use yew::prelude::*;

use super::StepProps;
use crate::messages::StepView;
use crate::state::{Action, Store, acting, use_store};
use crate::widgets::{AnyChart, DataTable, figure, keyed_panel, use_chart};

#[component]
pub(super) fn FlopsCard(StepProps { view }: &StepProps) -> Html {
    let store = use_store();
    let bars = FlopsChart::new(&view.flops);
    let (breakdown, attention) = (use_chart(bars.clone()), AnyChart(view.attention.clone()));
    let explain = acting(&store, {
        let view = view.clone();
        move |mark| {
            let id = bars.component(mark).map(Choice::id);
            Action::Explain(
                view.formulas.iter().find(|formula| Some(formula.figure.as_str()) == id).cloned(),
            )
        }
    });
    html! {
        <section class="card" data-chart="flops" aria-label="Where the FLOPs go">
            <div class="pair">
                {keyed_panel(&breakdown, Some(explain))}
                {keyed_panel(&attention, None)}
            </div>
            {apart(&store, view)}
            <div class="card-foot">
                {whole_input(&store, view)}
                <DataTable charts={vec![breakdown, attention]} />
            </div>
        </section>
    }
}

/// The figures that only some ways of training have.
fn apart(store: &Store, view: &StepView) -> Html {
    let all = &view.flops;
    let count =
        |key, count: Count| figure(store, key, count, flops(count.to_f64()), &view.formulas);
    let wasted = [
        (all.cross_document_flops, "on attention between sequences"),
        (all.padding_flops, "on padding"),
    ];
    let wasted = wasted.into_iter().filter(|(flops, _)| *flops > Count::ZERO);
    let wasted: Vec<_> = wasted
        .map(|(flops, cause)| format!("{} {cause}", percent(flops.share_of(all.train_flops))))
        .collect();
    html! {
        <ul class="apart">
            if !wasted.is_empty() {
                <li><strong>{"Useful FLOPs "}</strong>{count("useful_flops", all.useful_flops)}{format!(". The step wastes {}.", wasted.join(" and "))}</li>
            }
            if all.recomputed_flops > Count::ZERO {
                <li>
                    <strong>{"Hardware FLOPs "}</strong>{count("hardware_flops", all.hardware_flops)}
                    {format!(". Recomputation adds {}, which only the step time includes.", percent(all.recomputed_flops.share_of(all.train_flops)))}
                </li>
            }
            if all.recurrence_estimate_flops > Count::ZERO {
                <li>
                    <strong>{"Estimate, not included above: "}</strong>{"recurrence and convolution add about "}
                    {count("recurrence_estimate_flops", all.recurrence_estimate_flops)}
                    {format!(", or {}, to the forward pass.", percent(all.recurrence_estimate_flops.share_of(all.forward_flops)))}
                </li>
            }
        </ul>
    }
}

fn whole_input(store: &Store, view: &StepView) -> Html {
    let count =
        |key, count: Count| figure(store, key, count, flops(count.to_f64()), &view.input_formulas);
    let allowed = view.extremes.as_ref().map(|ends| {
        format!(" ({})", ends.input_train_flops.map(|end| flops(end.to_f64())).join(" to "))
    });
    html! {
        <p class="facts">
            <span>{"All sequences, uncut: "}{count("input_train_flops", view.input_flops.train_flops)}{allowed}</span>
            <span>{count("input_forward_flops", view.input_flops.forward_flops)}{" forward"}</span>
            if let Some(tokens) = view.model.report.attention_overtakes_at {
                <span>
                    {"attention is half at "}
                    {figure(store, "attention_overtakes_at", tokens, compact(tokens.into()), &view.model.formulas)}
                </span>
            }
        </p>
    }
}
