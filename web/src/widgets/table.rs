//! Tables of figures, which scroll sideways where the page is narrow, and can be saved as CSV.

use std::iter::{once, repeat, repeat_n};

use flopsheet_charts::{Table, Value};
use yew::prelude::*;

use super::pointer_terms;
use crate::browser::files;

/// What the page shows, and what a file gets.
#[derive(Clone)]
pub(crate) struct Cell {
    class: &'static str,
    value: Value,
    contents: Html,
    span: u8,
}

pub(crate) fn cell(class: &'static str, value: impl Into<Value>) -> Cell {
    let value = value.into();
    Cell { class, contents: value.shown.trim().into(), value, span: 1 }
}

impl Cell {
    /// With more on the page than the value's words.
    pub(crate) fn showing(self, contents: Html) -> Self {
        Self { contents, ..self }
    }

    pub(crate) fn spanning(self, span: u8) -> Self {
        Self { span, ..self }
    }
}

pub(crate) struct Row {
    html: Html,
    /// Empty for a row that is no data.
    values: Vec<Value>,
}

impl From<Html> for Row {
    fn from(html: Html) -> Self {
        Self { html, values: Vec::new() }
    }
}

/// Scripts find it by `data-id`, and a cell's every digit in its `data-value`.
pub(crate) fn row(
    id: &str,
    is_chosen: bool,
    name: Cell,
    cells: Vec<Cell>,
    onclick: Option<Callback<MouseEvent>>,
) -> Row {
    let values = once(&name).chain(&cells).map(|cell| cell.value.clone()).collect();
    let cell = |Cell { class, value, contents, span }| {
        let title = value.exact.as_ref().map(|exact| format!("{exact} {}", value.unit));
        html! { <td {class} {title} data-value={value.exact} colspan={(span > 1).then(|| span.to_string())}>{contents}</td> }
    };
    let html = html! {
        <tr class={is_chosen.then_some("chosen")} data-id={id.to_owned()} {onclick}>
            <th scope="row">{name.contents}</th>
            {for cells.into_iter().map(cell)}
        </tr>
    };
    Row { html, values }
}

/// `groups` name runs of the columns after the first. `head` has each column's name and meaning.
pub(crate) fn table(
    name: &'static str,
    class: &'static str,
    groups: &[(String, usize)],
    head: &[(&'static str, &'static str)],
    rows: Vec<Row>,
) -> Html {
    grouped_table(name, class, groups, head, vec![rows])
}

/// The same, with a rule between each run of rows and the next.
pub(crate) fn grouped_table(
    name: &'static str,
    class: &'static str,
    groups: &[(String, usize)],
    head: &[(&'static str, &'static str)],
    runs: Vec<Vec<Row>>,
) -> Html {
    let group = |(name, span): &(String, usize)| match name.is_empty() {
        true => html! { <td /> },
        false => {
            html! { <th scope="colgroup" colspan={span.to_string()}><span>{pointer_terms(name)}</span></th> }
        }
    };
    let column = |&(name, meaning): &(&'static str, &'static str)| {
        html! { <th scope="col" title={Some(meaning).filter(|meaning| !meaning.is_empty())}>{pointer_terms(name)}</th> }
    };
    let above = once("")
        .chain(groups.iter().flat_map(|(name, span)| repeat_n(name.as_str(), *span)))
        .chain(repeat(""));
    // After a comma, a group names the unit that its cells are shown in. A file has their own.
    let data = Table {
        columns: head
            .iter()
            .zip(above)
            .map(|((name, _), group)| {
                [group.split(", ").next().unwrap_or(group), name]
                    .join(": ")
                    .trim_start_matches(": ")
                    .into()
            })
            .collect(),
        rows: runs
            .iter()
            .flatten()
            .map(|row| row.values.clone())
            .filter(|values| !values.is_empty())
            .collect(),
    };
    let file = name.to_lowercase().replace(',', "").replace(' ', "-") + ".csv";
    let label = format!("Save {file}");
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
                    {for runs.into_iter().map(|rows| html! { <tbody>{for rows.into_iter().map(|row| row.html)}</tbody> })}
                </table>
            </div>
            <button aria-label={label} onclick={move |_| files::download(&file, &data.to_csv())}>{"CSV"}</button>
        </div>
    }
}

/// A value after a bar, which is as long as `share` of its track.
pub(crate) fn barred(value: Value, share: f64, is_accented: bool) -> Cell {
    let class = if is_accented { "ink-accent" } else { "ink-neutral-soft" };
    let contents = html! {
        <>
            <svg class="bar" aria-hidden="true"><rect {class} width={format!("{:.1}%", share * 100.0)} height="100%" /></svg>
            <span>{&value.shown}</span>
        </>
    };
    cell("barred", value).showing(contents)
}
