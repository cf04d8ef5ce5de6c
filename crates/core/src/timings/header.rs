//! Where the rows of a table of timings start, under any title and header.

use super::columns::{Columns, unit_in};
use super::{EXAMPLE, refuse};
use crate::cells::{Line, Lines, TITLE_LINES};
use crate::display::grouped;
use crate::error::Result;
use crate::number::{Commas, read_real};
use crate::text;

/// The first that stands in a line parts its cells, and otherwise spaces do.
const DELIMITERS: [u8; 4] = *b"\t|;,";

pub(super) struct Start {
    pub(super) columns: Columns,
    pub(super) header: Option<Line>,
    pub(super) delimiter: u8,
    /// The number of the first line under the header or the title.
    pub(super) first: u64,
}

/// One of the first lines, parted as if it stood alone.
struct Early {
    number: u64,
    delimiter: u8,
    line: Line,
}

pub(super) fn start(text: &str) -> Result<Start> {
    let early = early_lines(text)?;
    let first_row = early.iter().position(Early::is_plain_row);
    if let Some(header) = header(&early[..first_row.unwrap_or(early.len())]) {
        let (columns, first) = (Columns::named(&header.line.cells)?, header.number + 1);
        let (delimiter, header) = (header.delimiter, Some(header.line.clone()));
        return Ok(Start { columns, header, delimiter, first });
    }
    let Some((above, [row, ..])) = first_row.map(|place| early.split_at(place)) else {
        let problem = match early.first() {
            Some(_) => "There is no column of times and no column of lengths.",
            None => "This is empty.",
        };
        return Err(refuse(problem, EXAMPLE));
    };
    let alike = above.iter().rev().take_while(|one| one.delimiter == row.delimiter);
    // A first row with a fault is no title, and is refused like any other.
    let first = alike.clone().take_while(|one| one.is_half_a_row()).last().unwrap_or(row).number;
    if let Some(names) = alike.take(1).find(|one| one.may_name(row)) {
        Columns::named(&names.line.cells)?;
    }
    refuse_other_unit(text, first)?;
    Ok(Start { columns: Columns::unnamed(), header: None, delimiter: row.delimiter, first })
}

/// A title may have a header's words, so it is the last one before any values.
fn header(lines: &[Early]) -> Option<&Early> {
    let is_header = |one: &&Early| Columns::named(&one.line.cells).is_ok();
    let from_first = lines.iter().skip_while(|one| !is_header(one));
    let has_values = |one: &Early| one.line.cells.iter().filter(|cell| is_value(cell)).count() > 1;
    from_first.take_while(|one| is_header(one) || !has_values(one)).filter(is_header).last()
}

/// With no header the times are milliseconds, unless a title or a comment says otherwise.
fn refuse_other_unit(text: &str, first: u64) -> Result<()> {
    let above = text::lines(text).take_while(|&(number, _)| number < first);
    let mut units = above.filter_map(|(number, line)| Some((number, unit_in(line)?)));
    units.find(|(_, unit)| unit.ms != 1.0).map_or(Ok(()), |(number, unit)| {
        Err(refuse(
            format!("Line {} speaks of {}, but is no header.", grouped(number), unit.name),
            &format!("Put {},lengths or ms,lengths right above the rows.", unit.name),
        ))
    })
}

impl Early {
    fn is_plain_row(&self) -> bool {
        matches!(&self.line.cells[..], [time, lengths @ ..]
            if read_real(time).is_some() && !lengths.is_empty() && lengths.iter().all(|cell| is_value(cell)))
    }

    fn is_half_a_row(&self) -> bool {
        let cells = &self.line.cells;
        cells.len() > 1
            && (cells[1..].iter().all(|cell| is_value(cell))
                || cells[..2].iter().all(|cell| is_value(cell))
                || (self.delimiter != b' ' && read_real(&cells[0]).is_some()))
    }

    /// Whether it is a header whose names say too little. A title has digits, or more words.
    fn may_name(&self, row: &Self) -> bool {
        let cells = &self.line.cells;
        (2..=row.line.cells.len()).contains(&cells.len())
            && !cells.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
    }
}

fn is_value(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['[', '(', '-', '.', ' ']);
    digits.starts_with(|c: char| c.is_ascii_digit()) || cell.is_empty() || digits.starts_with(']')
}

fn early_lines(text: &str) -> Result<Vec<Early>> {
    let commas_group = Commas::of(text) == Commas::MarkThousands;
    let early = |(number, line): (u64, &str)| {
        let parts = |&mark: &u8| {
            line.contains(char::from(mark))
                && !(mark == b',' && commas_group && Commas::is_spaced(line) && is_value(line))
        };
        let delimiter = DELIMITERS.into_iter().find(parts).unwrap_or(b' ');
        let line = lines_of(without_hash(line), delimiter).map(|mut lines| lines.pop());
        line.map(|line| line.map(|line| Early { number, delimiter, line })).transpose()
    };
    let written = text::lines(text).filter(|(_, line)| line.contains(char::is_alphanumeric));
    // A comment is not parted at all, since there may be very many.
    let lines = written.filter(|(_, line)| !crate::cells::is_comment(without_hash(line)));
    lines.take(TITLE_LINES).filter_map(early).collect()
}

/// A header may have a `#` right before it. With a space after that, the line is a comment.
fn without_hash(line: &str) -> &str {
    let may_be_header =
        |rest: &&str| rest.starts_with(char::is_alphabetic) && unit_in(rest).is_some();
    line.strip_prefix('#').filter(may_be_header).unwrap_or(line)
}

pub(super) fn lines_of(text: &str, delimiter: u8) -> Result<Vec<Line>> {
    let (mut bytes, mut line, mut all) = (text.as_bytes(), Line::default(), Vec::new());
    let mut lines = Lines::new(&mut bytes, text, delimiter).keeping_every_cell();
    let unreadable = |fault| refuse(format!("The timings cannot be read: {fault}."), EXAMPLE);
    while lines.next(&mut line).map_err(unreadable)? {
        all.push(line.clone());
    }
    Ok(all)
}
