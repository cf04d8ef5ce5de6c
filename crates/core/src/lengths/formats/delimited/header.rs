//! Where the rows start, and what the lines above them call the columns.

use crate::cells::Line;
use crate::lengths::columns::{Cell, Dots, Meaning};

/// The row after one that names a known column, or else the first that has a number.
pub(super) fn first_row(lines: &[Line], dots: Dots) -> Option<usize> {
    let is_value = |cell: &String| {
        Cell::Text(cell, dots).is_number()
            || cell.starts_with('[') && cell.ends_with(']')
            || is_missing(cell)
    };
    let has_value = |line: &Line| line.cells.iter().any(is_value);
    // The header of an unnamed pandas series.
    if lines.len() > 1 && lines[0].cells == ["", "0"] {
        return Some(1);
    }
    let first = lines.iter().position(has_value);
    let names_a_column = |line: &Line| {
        line.cells.iter().any(|cell| cell.len() < 40 && Meaning::of(cell).marks_a_header())
    };
    let is_header = |&place: &usize| {
        !has_value(&lines[place]) && names_a_column(&lines[place]) && has_value(&lines[place + 1])
    };
    let is_all_values = |line: &Line| line.cells.iter().all(is_value);
    let within_titles =
        (0..lines.len().saturating_sub(1)).take_while(|&place| !is_all_values(&lines[place]));
    let row = within_titles.clone().find(is_header).map(|header| header + 1).or(first)?;
    // What starts with a digit and stands alone just above the numbers is a bad one, not a name.
    let is_bad = |line: &Line| matches!(&line.cells[..], [only] if only.starts_with(|c: char| c.is_ascii_digit()) && !only.contains(' '));
    Some(row - usize::from(row > 0 && lines[row].cells.len() == 1 && is_bad(&lines[row - 1])))
}

fn is_missing(cell: &str) -> bool {
    ["nan", "none", "null", "n/a", "na", "#n/a", "#ref!", "#value!", "#div/0!"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// The columns' names, or none if `heading` is only a title.
pub(super) fn names(heading: &[String], width: usize, delimiter: u8) -> Vec<String> {
    match (heading.len(), delimiter) {
        (0, _) => Vec::new(),
        _ if heading == ["", "0"] => Vec::new(),
        (count, _) if count == width => heading.to_vec(),
        // pandas leaves its index unnamed. A single name could be the index's own.
        (count @ 2.., b' ') if count + 1 == width => [&[String::new()], heading].concat(),
        (_, b' ') => Vec::new(),
        (1, _) if width > 1 => Vec::new(),
        _ => heading.to_vec(),
    }
}

/// Names that spaces have broken up: a first one of several words, or pandas' two lines, which have
/// the index's name under the others.
pub(super) fn printed_names(above: &[Line], width: usize) -> Option<Vec<String>> {
    let names = match above {
        [.., line]
            if line.is_indented
                && line.cells.len() == 1
                && width == 2
                && Meaning::of(&line.cells[0]).marks_a_header() =>
        {
            return Some(vec![String::new(), line.cells[0].clone()]);
        }
        [.., columns, index] if index.cells.len() == 1 && columns.cells.len() + 1 == width => {
            [&index.cells[..], &columns.cells].concat()
        }
        [.., line] if line.cells.len() > width && width > 1 => {
            let (first, others) = line.cells.split_at(line.cells.len() + 1 - width);
            [&[first.join(" ")], others].concat()
        }
        _ => return None,
    };
    names.iter().all(|name| Meaning::of(name).marks_a_header()).then_some(names)
}
