//! A table's lines as cells, read as a stream.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::super::unreadable;
use super::dialect::{Dialect, is_comment};
use crate::error::Result;
use crate::limits;

/// Any more are of no use, and would take memory.
const MOST_CELLS: usize = 1024;

/// Its trimmed cells, without the empty ones at its end.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub(super) number: u64,
    pub(super) cells: Vec<String>,
    /// How many cells it had with them.
    pub(super) full_width: usize,
    pub(super) is_indented: bool,
}

pub(super) struct Lines<'a> {
    reader: csv::Reader<RecordLimit<'a>>,
    record: ByteRecord,
    delimiter: u8,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: &'a mut dyn Read, dialect: Dialect) -> Self {
        // One more line end makes the last line count like the others.
        let input = RecordLimit {
            bytes: input.chain(io::repeat(dialect.line_end).take(1)),
            since_record: 0,
        };
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(dialect.delimiter)
            .terminator(Terminator::Any(dialect.line_end))
            .from_reader(input);
        Self { reader, record: ByteRecord::new(), delimiter: dialect.delimiter, number: 0 }
    }

    /// Reads the next line that holds anything into `line`, whose buffers it uses again.
    pub(super) fn next(&mut self, line: &mut Line) -> Result<bool> {
        while self
            .reader
            .read_byte_record(&mut self.record)
            .map_err(|fault| unreadable(fault.into()))?
        {
            self.reader.get_mut().since_record = 0;
            self.number = (self.reader.position().line() - 1).max(self.number + 1);
            let is_kept = |&(place, cell): &(usize, &[u8])| match self.delimiter {
                b' ' => !cell.trim_ascii().is_empty(),
                b'|' => place > 0 || !cell.trim_ascii().is_empty(),
                _ => true,
            };
            let mut filled = 0;
            for (_, cell) in self.record.iter().enumerate().filter(is_kept).take(MOST_CELLS) {
                if filled == line.cells.len() {
                    line.cells.push(String::new());
                }
                String::from_utf8_lossy(cell)
                    .trim()
                    .trim_matches(['"', '\'', '*'])
                    .clone_into(&mut line.cells[filled]);
                filled += 1;
            }
            let last = line.cells[..filled].iter().rposition(|cell| !cell.is_empty());
            line.cells.truncate(last.map_or(0, |last| last + 1));
            let is_a_rule = |cell: &String| cell.chars().all(|c| "-:=+─ ".contains(c));
            let is_remark =
                |first: &String| is_comment(first) || (first == "#" && self.delimiter == b' ');
            if !line.cells.iter().all(is_a_rule) && !line.cells.first().is_some_and(is_remark) {
                (line.number, line.full_width) = (self.number, filled);
                line.is_indented = self.record.get(0).is_some_and(<[u8]>::is_empty);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Stops a line that never ends, or a quote that is never closed, from filling the memory.
struct RecordLimit<'a> {
    bytes: io::Chain<&'a mut dyn Read, io::Take<io::Repeat>>,
    since_record: u64,
}

impl Read for RecordLimit<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_record > limits::LINE_BYTES {
            return Err(io::Error::other("a line is longer than the limit of 64 MB"));
        }
        let read = self.bytes.read(buffer)?;
        self.since_record += read as u64;
        Ok(read)
    }
}
