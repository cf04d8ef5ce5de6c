//! Tables of figures, which scroll sideways where the page is narrow.

use std::fmt::Display;

use flopsheet_charts::Table;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::pointer_terms;
use crate::browser::{files, select_all};

/// `groups` name runs of the columns after the first. `head` has each column's name and meaning.
pub(crate) fn table(
    name: &'static str,
    class: &'static str,
    groups: &[(String, usize)],
    head: &[(&'static str, &'static str)],
    rows: Vec<Html>,
) -> Html {
    grouped_table(name, class, groups, head, vec![rows])
}

/// The same, with a rule between each run of rows and the next.
pub(crate) fn grouped_table(
    name: &'static str,
    class: &'static str,
    groups: &[(String, usize)],
    head: &[(&'static str, &'static str)],
    runs: Vec<Vec<Html>>,
) -> Html {
    let group = |(name, span): &(String, usize)| match name.is_empty() {
        true => html! { <td /> },
        false => html! { <th scope="colgroup" colspan={span.to_string()}><span>{name}</span></th> },
    };
    let column = |&(name, meaning): &(&'static str, &'static str)| {
        html! { <th scope="col" title={Some(meaning).filter(|meaning| !meaning.is_empty())}>{pointer_terms(name)}</th> }
    };
    let above = groups.iter().flat_map(|(name, span)| std::iter::repeat_n(name.as_str(), *span));
    let columns: Vec<String> = head
        .iter()
        .zip([""].into_iter().chain(above).chain(std::iter::repeat("")))
        .map(|((name, _), group)| format!("{group} {name}").trim().into())
        .collect();
    let file = name.to_lowercase().replace(' ', "-") + ".csv";
    let label = format!("Save {file}");
    let save = move |event: MouseEvent| {
        let rows = event
            .target_unchecked_into::<Element>()
            .parent_element()
            .map(|parent| cells(&parent))
            .unwrap_or_default();
        files::download(&file, &Table { columns: columns.clone(), rows }.to_csv());
    };
    html! {
        <div class="exportable">
            <div class="wide-table" tabindex="0" role="group" aria-label={name}>
                <table {class}>
                    <thead>
                        if !groups.is_empty() {
                            <tr class="groups"><td />{for groups.iter().map(group)}</tr>
                        }
                        <tr>{for head.iter().map(column)}</tr>
                    </thead>
                    {for runs.into_iter().map(|rows| html! { <tbody>{for rows}</tbody> })}
                </table>
            </div>
            <button class="link" aria-label={label} onclick={save}>{"CSV"}</button>
        </div>
    }
}

/// The rows as they stand, with every digit where a cell keeps them.
fn cells(table: &Element) -> Vec<Vec<String>> {
    let text = |cell: Element| {
        let exact = cell
            .get_attribute("data-value")
            .or_else(|| select_all(&cell, ".figure").first()?.get_attribute("data-value"));
        exact
            .or_else(|| Some(cell.dyn_into::<HtmlElement>().ok()?.inner_text().replace('\n', " ")))
            .unwrap_or_default()
    };
    select_all(table, "tr[data-id]")
        .iter()
        .map(|row| select_all(row, ":scope > *").into_iter().map(text).collect())
        .collect()
}

/// Scripts find it by `data-id`.
pub(crate) fn row(
    id: &str,
    is_chosen: bool,
    name: Html,
    cells: Vec<Html>,
    onclick: Option<Callback<MouseEvent>>,
) -> Html {
    html! { <tr class={is_chosen.then_some("chosen")} data-id={id.to_owned()} {onclick}><th scope="row">{name}</th>{for cells}</tr> }
}

pub(crate) fn cell(class: &'static str, contents: impl Into<Html>) -> Html {
    cell_of(class, None, contents.into())
}

/// A cell that keeps every digit, for scripts and for the pointer.
pub(crate) fn exact(class: &'static str, value: impl Display, shown: &str) -> Html {
    cell_of(class, Some(value.to_string()), shown.trim().into())
}

#[inline(never)]
fn cell_of(class: &'static str, value: Option<String>, contents: Html) -> Html {
    html! { <td {class} title={value.clone()} data-value={value}>{contents}</td> }
}

/// A bar as long as `share` of its track.
pub(crate) fn bar(share: f64, is_accented: bool) -> Html {
    let class = if is_accented { "ink-accent" } else { "ink-neutral-soft" };
    html! { <svg class="bar" aria-hidden="true"><rect {class} width={format!("{:.1}%", share * 100.0)} height="100%" /></svg> }
}
