//! The model as it was read.

use std::rc::Rc;

use flopsheet_charts::LayersChart;
use flopsheet_core::display::{compact, flops, grouped};
use flopsheet_core::{Count, Field};
use yew::prelude::*;

use crate::messages::ModelView;
use crate::state::use_store;
use crate::widgets::{ChartView, figure, use_chart};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) model: Rc<ModelView>,
}

#[component]
pub(super) fn Architecture(Props { model }: &Props) -> Html {
    let (store, report) = (use_store(), &model.report);
    let layers = LayersChart::new(report);
    let strip = use_chart(layers.clone());
    let parameters = |key, count: Count, noun: &str| {
        html! { <span>{figure(&store, key, count, compact(count.to_f64()), &model.formulas)}{" "}{noun}</span> }
    };
    let linear = report.linear_flops_per_token;
    let kind = |(place, kind): (usize, &flopsheet_core::LayerKind)| {
        let name = format!("{} × {}", grouped(kind.layers), kind.description);
        html! { <li><i class={classes!("swatch", layers.class_of(place))} />{name}</li> }
    };
    html! {
        <div id="Model-reading" class={classes!("reading", store.is_stale(Field::Model).then_some("stale"))}>
            <p class="facts">
                <span>{if report.exact { report.model_type.clone() } else { format!("{}?", report.family) }}</span>
                <span>{format!("read as {}", report.read_as)}</span>
                {report.params_total.map(|total| parameters("params_total", total, "parameters"))}
                {report.params_active.filter(|_| report.params_active != report.params_total).map(|active| parameters("params_active", active, "active"))}
                if report.params_adapters > Count::ZERO {
                    {parameters("params_adapters", report.params_adapters, "in adapters")}
                }
                <span>{figure(&store, "linear_flops_per_token", linear, flops(linear.to_f64()), &model.formulas)}{" forward a token, before scores"}</span>
            </p>
            if !report.warnings.is_empty() {
                <div class="caution">
                    if !report.exact {
                        <strong>{"These counts are a guess."}</strong>
                    }
                    {for report.warnings.iter().map(|warning| html! { <p>{warning}</p> })}
                </div>
            }
            if !report.layers.is_empty() {
                <ChartView chart={strip} />
                <ul class="kinds">{for report.layer_kinds.iter().enumerate().map(kind)}</ul>
            }
        </div>
    }
}
