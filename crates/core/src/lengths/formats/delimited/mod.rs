//! Rows of cells: one length a line, CSV, TSV, a Markdown table, or what pandas prints.

mod dialect;
mod lines;

use std::collections::VecDeque;

use self::dialect::Dialect;
use self::lines::{Line, Lines};
use super::{ACCEPTED, Format, Input};
use crate::display::{counted, grouped};
use crate::error::{Alternative, Result};
use crate::lengths::columns::{self, Cell, Dots, Meaning, Rows, elided};
use crate::lengths::table::refuse;
use crate::lengths::writing::BINNED;
use crate::lengths::{Lengths, Origin, Table};

pub(super) const FORMAT: Format = Format { recognises: |_| true, read };

/// How far down a header can be.
const TITLE_LINES: usize = 24;

/// What the last rows of a spreadsheet start with, or are called.
const TOTALS: [&str; 4] = ["total", "totals", "sum", "subtotal"];
const STATISTICS: [&str; 7] = ["all", "average", "avg", "mean", "median", "min", "max"];

fn read(input: Input) -> Result<Lengths> {
    let dialect = Dialect::sniff(input.head, input.asked)?;
    let mut lines = Lines::new(input.bytes, dialect);
    let (mut ahead, mut line) = (VecDeque::new(), Line::default());
    while ahead.len() < TITLE_LINES && lines.next(&mut line)? {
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
    let alternatives = vec![
        Alternative::new("", "the last number is a total"),
        Alternative::new("all", "the last number is a length too"),
    ];
    let read_as =
        format!("{}, less its last number, which is the total of the others", lengths.read_as);
    Lengths { table: table.into(), origin: Origin::Given, read_as, alternatives }
}

/// The row after one that names a known column, or else the first that has a number.
fn first_row(lines: &[Line], dots: Dots) -> Option<usize> {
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

/// Whether a row's first cell labels a total. A name such as `total_2` or `max retries` does not.
fn closes_the_rows(lead: &str) -> bool {
    let (word, rest) =
        lead.split_at(lead.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(lead.len()));
    let is_alone = !rest.contains(|c: char| c.is_alphabetic());
    (TOTALS.contains(&word) || STATISTICS.contains(&word) && is_alone)
        && !rest.starts_with(['_', '-'])
}

fn is_missing(cell: &str) -> bool {
    ["nan", "none", "null", "n/a", "na", "#n/a", "#ref!", "#value!", "#div/0!"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// The columns' names, or none if `heading` is only a title.
fn names(heading: &[String], width: usize, delimiter: u8) -> Vec<String> {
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
fn printed_names(above: &[Line], width: usize) -> Option<Vec<String>> {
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

/// The rows under the header, less any total and footer.
struct Body<'a> {
    lines: Lines<'a>,
    ahead: VecDeque<Line>,
    line: Line,
    heading: Vec<String>,
    dots: Dots,
    /// The most cells that a row may have.
    most: usize,
    footer: Option<String>,
    /// The line of the total.
    ended_at: Option<u64>,
    /// Whether the latest row starts with an empty cell.
    has_blank_label: bool,
}

impl Body<'_> {
    /// Whether the line is a row. If not, notes what it says.
    fn is_row(&mut self) -> Result<bool> {
        let cells = &self.line.cells;
        // As `wc` prints it, or a sheet whose counts come first.
        if matches!(&cells[..], [_, last] if last.eq_ignore_ascii_case("total")) {
            self.ended_at = Some(self.line.number);
            return Ok(false);
        }
        let Some(lead) = cells
            .iter()
            .find(|cell| !cell.is_empty())
            .filter(|lead| !lead.starts_with(|c: char| c.is_ascii_digit()))
        else {
            if cells[0].ends_with(':') && self.footer.is_none() {
                self.footer = Some("count".into());
            }
            return Ok(true);
        };
        let text = cells.join(" ").trim().to_lowercase();
        if text.starts_with("..") || text.starts_with('…') {
            return Err(elided(&self.place()));
        } else if let Some(name) = text.strip_prefix("name:") {
            self.footer = name.split([',', ' ']).find(|word| !word.is_empty()).map(String::from);
        } else if closes_the_rows(&lead.to_lowercase()) || text.starts_with("grand total") {
            self.ended_at = Some(self.line.number);
        } else {
            let is_pandas = text.starts_with("dtype:")
                || text.starts_with("length:")
                || text.starts_with(['[', '(']) && text.contains(" rows");
            if text.starts_with("dtype:") && self.footer.is_none() {
                self.footer = Some("values".into());
            }
            // After a total come only notes.
            let is_note = self.ended_at.is_some()
                && !cells.iter().any(|cell| Cell::Text(cell, self.dots).is_number());
            return Ok(!is_pandas && !is_note && *cells != self.heading);
        }
        Ok(false)
    }
}

impl Rows for Body<'_> {
    fn advance(&mut self) -> Result<bool> {
        loop {
            match self.ahead.pop_front() {
                Some(line) => self.line = line,
                None if self.lines.next(&mut self.line)? => {}
                None => return Ok(false),
            }
            if !self.is_row()? {
                continue;
            }
            if let Some(total) = self.ended_at {
                return Err(refuse(
                    format!("Line {} is a total, but rows follow it.", grouped(total)),
                    "Remove it.",
                ));
            }
            self.has_blank_label = self.cell(0).is_empty();
            if self.width() > self.most {
                let problem = format!(
                    "{} has {} under a header of {}.",
                    self.place(),
                    counted(self.width() as u64, "cell"),
                    self.most
                );
                return Err(refuse(
                    problem,
                    "Name every column, and put quotes around a cell that holds the separator.",
                ));
            }
            return Ok(true);
        }
    }

    fn width(&self) -> usize {
        self.line.cells.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.line
            .cells
            .get(column)
            .map_or(Cell::EMPTY, |cell| Cell::Text(cell.trim_end_matches([',', ':']), self.dots))
    }

    fn place(&self) -> String {
        format!("Line {}", grouped(self.line.number))
    }

    fn footer(&self) -> Option<&str> {
        self.footer.as_deref()
    }
}
