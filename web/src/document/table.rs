//! Tables of figures. One with a name scrolls sideways where the page is narrow, and can be saved as CSV.

use flopsheet_views::document::{Bar, Cell, Column, ColumnGroup, Row, Table, Tone};
use yew::prelude::*;

use super::Renderer;
use crate::browser::files;
use crate::widgets::{explained, pointer_terms, terms};

impl Renderer {
    pub(super) fn table(&self, table: &Table) -> Html {
        let column = |(place, Column { name, meaning }): (usize, &Column)| {
            let holds_phrases = table
                .rows
                .iter()
                .filter_map(|row| row.cells.get(place))
                .any(|cell| cell.is_phrase && cell.extra_columns == 0);
            match name.is_empty() {
                true => html! { <td /> },
                false => html! {
                    <th scope="col" class={holds_phrases.then_some("words")} >
                        {if meaning.is_empty() { terms(name) } else { explained(name, meaning) }}
                    </th>
                },
            }
        };
        let run =
            |rows: &[Row]| html! { <tbody>{for rows.iter().map(|row| self.row(row))}</tbody> };
        let bare = html! {
            <table class={table.id.clone()}>
                <thead>
                    if !table.groups.is_empty() {
                        <tr class="groups"><td />{for table.groups.iter().map(group)}</tr>
                    }
                    <tr>{for table.columns.iter().enumerate().map(column)}</tr>
                </thead>
                {for table.rows.chunk_by(|_, next| !next.starts_run).map(run)}
            </table>
        };
        let Some(name) = &table.name else { return bare };
        let (file, data) =
            (name.to_lowercase().replace(',', "").replace(' ', "-") + ".csv", table.data());
        let label = format!("Save {file}");
        html! {
            <div class="exportable">
                <div class="wide-table" tabindex="0" role="group" aria-label={name.clone()}>{bare}</div>
                <button aria-label={label} onclick={move |_| files::download(&file, &data.to_csv())}>{"CSV"}</button>
            </div>
        }
    }

    /// Scripts find it by `data-id`, and a cell's every digit in its `data-value`.
    fn row(&self, row: &Row) -> Html {
        let Some((name, cells)) = row.cells.split_first() else { return Html::default() };
        let is_open = !row.details.is_empty();
        let note = name
            .note
            .as_ref()
            .map(|note| html! { <span class="note">{pointer_terms(note)}</span> });
        let name = match row.toggle {
            Some(_) => {
                html! { <button class="opener" aria-expanded={is_open.to_string()}>{name.value.to_string()}</button> }
            }
            None => pointer_terms(&name.value.to_string()),
        };
        html! {
            <>
                <tr class={row.is_chosen.then_some("chosen")} data-id={row.id.clone()} onclick={row.toggle.clone().map(|toggle| self.performing(vec![toggle]))}>
                    <th scope="row">{name}{note}</th>
                    {for cells.iter().map(|cell| self.cell(cell))}
                </tr>
                if is_open {
                    <tr class="opened"><td colspan={row.cells.len().to_string()}><div>{self.blocks(&row.details)}</div></td></tr>
                }
            </>
        }
    }

    fn cell(&self, cell: &Cell) -> Html {
        let tone = match cell.tone {
            Tone::Plain => None,
            Tone::Quiet => Some("quiet"),
            Tone::Changed => Some("changed"),
            Tone::Fault => Some("fault"),
        };
        let value = &cell.value;
        let contents = match (&cell.button, cell.bar, &cell.status) {
            (Some(button), ..) => self.button(button),
            (_, Some(length), _) => html! { <>{bar(length)}<span>{self.value(value)}</span></> },
            (.., Some(status)) => {
                html! { <span class={classes!("status", status)}>{self.value(value)}</span> }
            }
            _ => self.value(value),
        };
        html! {
            <td
                class={classes!(tone, cell.is_phrase.then_some("words"), cell.bar.map(|_| "barred"))}
                title={value.exact.as_ref().map(|exact| format!("{exact} {}", value.unit))}
                data-value={value.exact.clone()}
                colspan={(cell.extra_columns > 0).then(|| (cell.extra_columns + 1).to_string())}
            >
                {contents}
                {cell.note.as_ref().map(|note| html! { <span class="note">{note}</span> })}
            </td>
        }
    }
}

fn group(group: &ColumnGroup) -> Html {
    match group.name.is_empty() {
        true => html! { <td colspan={group.span.to_string()} /> },
        false => {
            html! { <th scope="colgroup" colspan={group.span.to_string()}><span>{terms(&group.title())}</span></th> }
        }
    }
}

fn bar(Bar { share, is_accented }: Bar) -> Html {
    let class = if is_accented { "ink-accent" } else { "ink-neutral-soft" };
    html! { <svg class="bar" aria-hidden="true"><rect {class} width={format!("{:.1}%", share * 100.0)} height="100%" /></svg> }
}
