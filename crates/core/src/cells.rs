//! A table's lines as cells, read as a stream. Every box that takes a table uses this.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use crate::limits;

/// How far down a header can be.
pub(crate) const TITLE_LINES: usize = 24;
/// Any more are of no use, and would take memory.
const MOST_CELLS: usize = 1024;

/// Its trimmed cells, without the empty ones at its end.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) number: u64,
    pub(crate) cells: Vec<String>,
    /// How many cells it had with them.
    pub(crate) full_width: usize,
    pub(crate) is_indented: bool,
}

pub(crate) struct Lines<'a> {
    reader: csv::Reader<RecordLimit<'a>>,
    record: ByteRecord,
    delimiter: u8,
    number: u64,
    most_cells: usize,
}

impl<'a> Lines<'a> {
    /// `head` is the start of the input.
    pub(crate) fn new(input: &'a mut dyn Read, head: &str, delimiter: u8) -> Self {
        let line_end = if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' };
        // One more line end makes the last line count like the others.
        let input =
            RecordLimit { bytes: input.chain(io::repeat(line_end).take(1)), since_record: 0 };
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .terminator(Terminator::Any(line_end))
            .from_reader(input);
        Self { reader, record: ByteRecord::new(), delimiter, number: 0, most_cells: MOST_CELLS }
    }

    /// For an input whose size is limited.
    pub(crate) fn keeping_every_cell(self) -> Self {
        Self { most_cells: usize::MAX, ..self }
    }

    /// Reads the next line that holds anything into `line`, whose buffers it uses again.
    pub(crate) fn next(&mut self, line: &mut Line) -> io::Result<bool> {
        while self.reader.read_byte_record(&mut self.record)? {
            self.reader.get_mut().since_record = 0;
            self.number = (self.reader.position().line() - 1).max(self.number + 1);
            let is_kept = |&(place, cell): &(usize, &[u8])| match self.delimiter {
                b' ' => !cell.trim_ascii().is_empty(),
                b'|' => place > 0 || !cell.trim_ascii().is_empty(),
                _ => true,
            };
            let mut filled = 0;
            for (_, cell) in self.record.iter().enumerate().filter(is_kept).take(self.most_cells) {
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

pub(crate) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    let word = line.trim_start_matches(|c: char| c.is_ascii_uppercase() || "#/0".contains(c));
    // A spreadsheet's error, such as #REF! or #NAME?, is a cell.
    if line.starts_with("#N/A") || (line.len() > word.len() + 2 && word.starts_with(['!', '?'])) {
        return false;
    }
    line.starts_with("//")
        || line.strip_prefix('#').is_some_and(|rest| {
            !rest.is_empty() && !rest.trim_start_matches(' ').starts_with([',', ';', '\t', '|'])
        })
}

/// Stops a line that never ends, or a quote that is never closed, from filling the memory.
struct RecordLimit<'a> {
    bytes: io::Chain<&'a mut dyn Read, io::Take<io::Repeat>>,
    since_record: u64,
}

impl Read for RecordLimit<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_record > limits::LINE_BYTES {
            return Err(limits::line_too_long());
        }
        let read = self.bytes.read(buffer)?;
        self.since_record += read as u64;
        Ok(read)
    }
}
