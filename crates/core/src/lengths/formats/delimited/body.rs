//! The rows of a table, told from the totals, footers and repeated headers among them.

use std::collections::VecDeque;

use super::super::unreadable;
use crate::cells::{Line, Lines};
use crate::display::{counted, grouped};
use crate::error::Result;
use crate::lengths::columns::{Cell, Dots, Rows, elided};
use crate::lengths::table::refuse;

/// What the last rows of a spreadsheet start with, or are called.
const TOTALS: [&str; 4] = ["total", "totals", "sum", "subtotal"];
const STATISTICS: [&str; 7] = ["all", "average", "avg", "mean", "median", "min", "max"];

/// The rows under the header, less any total and footer.
pub(super) struct Body<'a> {
    pub(super) lines: Lines<'a>,
    pub(super) ahead: VecDeque<Line>,
    pub(super) line: Line,
    pub(super) heading: Vec<String>,
    pub(super) dots: Dots,
    /// The most cells that a row may have.
    pub(super) most: usize,
    pub(super) footer: Option<String>,
    /// The line of the total.
    pub(super) ended_at: Option<u64>,
    /// Whether the latest row starts with an empty cell.
    pub(super) has_blank_label: bool,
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
        } else if closes_the_rows(lead) || text.starts_with("grand total") {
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
                None if self.lines.next(&mut self.line).map_err(unreadable)? => {}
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

    fn is_indented(&self) -> bool {
        self.line.is_indented
    }
}

/// Whether a row's first cell labels a total. A name such as `total_2` or `max retries` does not.
fn closes_the_rows(lead: &str) -> bool {
    let (word, rest) =
        lead.split_at(lead.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(lead.len()));
    let is_among = |labels: &[&str]| labels.iter().any(|label| word.eq_ignore_ascii_case(label));
    let is_alone = !rest.contains(|c: char| c.is_alphabetic());
    (is_among(&TOTALS) || is_among(&STATISTICS) && is_alone) && !rest.starts_with(['_', '-'])
}
