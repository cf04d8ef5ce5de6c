//! Rows of cells: one length per line, CSV, TSV, a Markdown table, or what pandas prints.

mod body;
mod dialect;
mod header;

use std::collections::VecDeque;

use self::body::Body;
use self::dialect::Dialect;
use self::header::{first_row, names, printed_names};
use super::{ACCEPTED, Format, Input, unreadable};
use crate::cells::{Line, Lines, TITLE_LINES};
use crate::display::{counted, grouped};
use crate::error::{Alternative, Result};
use crate::lengths::columns::{self, Meaning, Rows};
use crate::lengths::table::refuse;
use crate::lengths::writing::BINNED;
use crate::lengths::{Lengths, Origin, Table};

pub(super) const FORMAT: Format = Format { recognises: |_| true, read };

fn read(input: Input) -> Result<Lengths> {
    let dialect = Dialect::sniff(input.head, input.asked)?;
    let mut lines = Lines::new(input.bytes, input.head, dialect.delimiter);
    let (mut ahead, mut line) = (VecDeque::new(), Line::default());
    while ahead.len() < TITLE_LINES && lines.next(&mut line).map_err(unreadable)? {
        ahead.push_back(line.clone());
    }
    let first =
        first_row(ahead.make_contiguous(), dialect.dots).ok_or_else(|| match ahead.len() {
            0 | 1 => refuse("There are no numbers here.", ACCEPTED),
            _ => refuse(
                "There are no numbers here, only text.",
                "Lengths depend on the tokenizer: give the number of tokens in each sequence.",
            ),
        })?;
    let above: Vec<Line> = ahead.drain(..first).collect();
    let width = ahead
        .iter()
        .map(|line| line.cells.len())
        .max()
        .unwrap_or(0)
        .min(ahead[0].cells.len().max(above.last().map_or(0, |line| line.cells.len())));
    let heading = above.last().map_or(Vec::new(), |line| line.cells.clone());
    let names = printed_names(&above, width)
        .filter(|_| dialect.delimiter == b' ')
        .unwrap_or_else(|| names(&heading, width, dialect.delimiter));
    let mut format = dialect.describe(width.max(names.len())).to_owned();
    let titles = above.len() - usize::from(!names.is_empty());
    if titles > 0 {
        format += &format!(" below {} of title", counted(titles as u64, "line"));
    }

    let (dots, most) = (
        dialect.dots,
        if names.is_empty() {
            usize::MAX
        } else {
            names.len().max(above.last().map_or(0, |line| line.full_width))
        },
    );
    // pandas prints `value_counts()` under the name of what it counted.
    let is_counted =
        names.is_empty() && matches!(&heading[..], [name] if Meaning::of(name) == Meaning::Length);
    let footer = is_counted.then(|| "count".into());
    let mut rows = Body {
        lines,
        ahead,
        line,
        heading,
        dots,
        most,
        footer,
        ended_at: None,
        has_blank_label: false,
    };
    if !rows.advance()? {
        return Err(refuse("There is a total, but no rows.", ACCEPTED));
    }
    let mut lengths = columns::read(&names, &mut rows, input.asked, &format)?;
    // A sum is not always labelled. Alone in a column, a short run adds up too often by chance.
    let least = if rows.has_blank_label {
        2
    } else if names.is_empty() && width == 1 {
        10
    } else {
        usize::MAX
    };
    if rows.ended_at.is_none() && ends_in_its_sum(&lengths.table, least) && !input.asked.has("all")
    {
        lengths = without_last_row(&lengths);
    }
    if let Some(line) = rows.ended_at {
        lengths.read_as += &format!("; the total on line {} is left out", grouped(line));
    }
    let binned = input
        .head
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(BINNED)?.strip_suffix('%')?.parse().ok());
    match binned.filter(|percent| (0.0..100.0).contains(percent) && lengths.origin == Origin::Given)
    {
        Some(percent) => {
            Lengths::of_table((*lengths.table).clone(), Origin::Binned(percent), &format)
        }
        None => Ok(lengths),
    }
}

fn ends_in_its_sum(table: &Table, least_rows: usize) -> bool {
    let Some((&last, others)) = table.length.split_last() else { return false };
    let is_plain = !table.has_counts() && !table.is_multimodal();
    is_plain
        && others.len() >= least_rows
        && others.iter().map(|&one| u64::from(one)).sum::<u64>() == u64::from(last)
}

fn without_last_row(lengths: &Lengths) -> Lengths {
    let mut table = (*lengths.table).clone();
    table.length.pop();
    table.prompt.pop();
    table.cost.pop();
    let alternatives = vec![
        Alternative::new("", "the last number is a total"),
        Alternative::new("all", "the last number is a length too"),
    ];
    let read_as =
        format!("{}, less its last number, which is the total of the others", lengths.read_as);
    Lengths { table: table.into(), origin: Origin::Given, read_as, alternatives, doubt: None }
}
