//! What a medium with no charts and no pointer keeps of some blocks.

use crate::document::{Block, Fact, Item, Medium, Table, Text, Tile};
use flopsheet_core::markup::text;

/// A block, reduced to one of the things that text can show.
pub(super) enum Piece {
    Paragraph(Text),
    Facts(Vec<Fact>),
    Table(Table),
    /// It holds no user's text.
    Code(String),
}

pub(super) fn pieces(blocks: &[Block]) -> Vec<Piece> {
    let paragraph =
        |text: Text| if text.is_empty() { Vec::new() } else { vec![Piece::Paragraph(text)] };
    let of = |block: &Block| match block {
        Block::Paragraph(_, text) | Block::Notice { text, .. } => paragraph(text.clone()),
        Block::Heading { topic, finding, .. } => paragraph(heading(topic, finding)),
        Block::Chart(panel) => {
            paragraph(panel.topic.as_ref().map(|topic| heading(topic, &panel.chart.title())).into())
        }
        Block::Launch(launch) => vec![Piece::Code(launch.text())],
        Block::Tiles(tiles) => vec![Piece::Facts(tiles.iter().map(tile).collect())],
        Block::Facts(facts) => vec![Piece::Facts(facts.clone())],
        Block::List(items) => vec![Piece::Facts(items.iter().flat_map(item).collect())],
        Block::Table(table) => vec![Piece::Table(without_buttons(table))],
        Block::Columns(inner) | Block::Stack(inner) | Block::Aside(inner) => pieces(inner),
        Block::Fold { title, blocks, .. } => {
            paragraph(heading("", title)).into_iter().chain(pieces(blocks)).collect()
        }
        Block::Only(Medium::Text, inner) | Block::Tagged { block: inner, .. } => {
            pieces(std::slice::from_ref(inner))
        }
        Block::Only(Medium::Page, _)
        | Block::Answers(_)
        | Block::Appendix(_)
        | Block::Foot(_)
        | Block::Inputs(_)
        | Block::TimingsBox
        | Block::Toggle(_) => Vec::new(),
    };
    blocks.iter().flat_map(of).collect()
}

pub(super) fn heading(topic: &str, finding: &str) -> Text {
    Text::join([topic, finding], ": ") + "."
}

fn tile(Tile { name, value, note, range, .. }: &Tile) -> Fact {
    Fact::new(
        name,
        Text::join(
            [value.clone().with_every_digit().into(), note.clone(), range.clone().into()],
            " · ",
        ),
    )
}

fn item(item: &Item) -> [Fact; 2] {
    [
        Fact::new(
            &item.value.to_string(),
            text!("{} ({})", item.title.clone(), item.value_note.clone()),
        ),
        Fact::new("", item.detail.clone()),
    ]
}

/// Buttons stand in the last column.
fn without_buttons(table: &Table) -> Table {
    let mut table = table.clone();
    if table.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.button.is_some()) {
        table.columns.pop();
        table.rows.iter_mut().for_each(|row| row.cells.retain(|cell| cell.button.is_none()));
    }
    table
}
