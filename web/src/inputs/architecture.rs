//! The model as it was read.

use std::rc::Rc;

use flopsheet_charts::LayersChart;
use flopsheet_core::display::grouped;
use flopsheet_core::evaluator::Explained;
use flopsheet_core::markup::Value;
use flopsheet_core::{Count, ModelReport};
use yew::prelude::*;

use crate::state::use_dispatcher;
use crate::widgets::{ChartView, figure, use_chart};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) model: Rc<Explained<ModelReport>>,
    pub(super) is_stale: bool,
}

#[component]
pub(super) fn Architecture(Props { model, is_stale }: &Props) -> Html {
    let (dispatcher, report) = (use_dispatcher(), &model.figures);
    let (layers, strip) = (
        LayersChart::new(report),
        use_chart(model.clone(), |model| LayersChart::new(&model.figures)),
    );
    let explained = |key, value: Value| figure(&dispatcher, &value.explained(key, &model.formulas));
    let parameters = |key, count: Count, noun: &str| html! { <span>{explained(key, Value::compact(count))}{" "}{noun}</span> };
    let kind = |(place, kind): (usize, &flopsheet_core::LayerKind)| {
        let name = format!("{} × {}", grouped(kind.layers), kind.description);
        html! { <li><i class={classes!("swatch", layers.class_of(place))} />{name}</li> }
    };
    html! {
        <div id="model-reading" class={classes!("reading", is_stale.then_some("stale"))}>
            <p class="facts">
                <span>{if report.exact { report.model_type.clone() } else { format!("{}?", report.family) }}</span>
                <span>{format!("read as {}", report.read_as)}</span>
                {report.params_total.map(|total| parameters("params_total", total, "parameters"))}
                {report.params_active.filter(|_| report.params_active != report.params_total).map(|active| parameters("params_active", active, "active"))}
                if report.params_adapters > Count::ZERO {
                    {parameters("params_adapters", report.params_adapters, "in adapters")}
                }
                <span>{explained("linear_flops_per_token", Value::flops(report.linear_flops_per_token))}{" forward per token, before scores"}</span>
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
