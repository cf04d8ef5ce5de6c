//! A card's charts as tables, and as files.

use std::rc::Rc;

use flopsheet_charts::{AnyChart, Value, standalone};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlDetailsElement;
use yew::prelude::*;

use crate::browser::{files, picture};
use crate::state::{Action, Dispatcher, Notice, use_dispatcher};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) charts: Vec<Rc<AnyChart>>,
}

/// It is laid out only once it is asked for.
#[component]
pub(crate) fn DataTable(Props { charts }: &Props) -> Html {
    let (dispatcher, open) = (use_dispatcher(), use_state_eq(|| false));
    let ontoggle = {
        let open = open.setter();
        move |event: Event| open.set(event.target_unchecked_into::<HtmlDetailsElement>().open())
    };
    html! {
        <details class="data" {ontoggle}>
            <summary>{"Table and export"}</summary>
            if *open {
                {tables(&dispatcher, charts)}
            }
        </details>
    }
}

fn tables(dispatcher: &Dispatcher, charts: &[Rc<AnyChart>]) -> Html {
    let one = |(place, chart): (usize, &Rc<AnyChart>)| {
        let table = chart.table();
        // Two drawings of the same data share one table, after both.
        let is_new = charts.get(place + 1).is_none_or(|next| next.table() != table);
        let row = |cells: Vec<Value>| html! { <tr>{for cells.into_iter().map(|cell| html! { <td>{cell.shown}</td> })}</tr> };
        html! {
            <>
                {downloads(dispatcher, chart)}
                if is_new {
                    <div class="scroller" tabindex="0" role="group" aria-label={chart.title()}>
                        <table>
                            <thead><tr>{for table.columns.into_iter().map(|name| html! { <th scope="col">{name}</th> })}</tr></thead>
                            <tbody>{for table.rows.into_iter().map(row)}</tbody>
                        </table>
                    </div>
                }
            </>
        }
    };
    html! { <div class="tables">{for charts.iter().enumerate().map(one)}</div> }
}

fn downloads(dispatcher: &Dispatcher, chart: &Rc<AnyChart>) -> Html {
    let button = |kind: &'static str| {
        let (name, chart, dispatcher) = (
            format!("{}.{}", chart.name(), kind.to_lowercase()),
            chart.clone(),
            dispatcher.clone(),
        );
        let label = format!("Save {name}");
        let onclick = move |_| match kind {
            "CSV" => files::download(&name, &chart.table().to_csv()),
            "SVG" => files::download(&name, &standalone(&**chart)),
            _ => {
                let (name, svg, dispatcher) =
                    (name.clone(), standalone(&**chart), dispatcher.clone());
                spawn_local(async move {
                    match picture::png(&svg).await {
                        Some(png) => files::download_blob(&name, &png),
                        None => dispatcher.dispatch(Action::Tell(Notice::NoPicture)),
                    }
                });
            }
        };
        html! { <button aria-label={label} {onclick}>{kind}</button> }
    };
    html! { <div class="downloads"><strong>{chart.topic()}</strong>{for ["SVG", "PNG", "CSV"].map(button)}</div> }
}
