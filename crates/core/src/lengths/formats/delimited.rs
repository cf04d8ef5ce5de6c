//! Rows of numbers: one length a line, one line of lengths, or columns under a header.

use std::fmt::Write;
use std::io::Read;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::header::Header;
use super::{ACCEPTED, Format, bad_number, bare_list, unreadable};
use crate::display::{counted, grouped};
use crate::error::{Error, Result, quoted};
use crate::lengths::table::refuse;
use crate::lengths::{Lengths, Origin, Table};
use crate::number;

pub(super) const FORMAT: Format =
    Format { recognises: |head| !head.trim().is_empty() && !head.contains('\0'), read };

/// Starts the comment that marks lengths as binned, so that they stay marked as text.
const BINNED: &str = "# binned to within ";

fn read(head: &str, input: &mut dyn Read) -> Result<Lengths> {
    let mut rows = Rows::new(head, input);
    let (mut heading, mut skipped) = (None, 0u8);
    while rows.advance()? && !rows.cells.iter().any(|cell| starts_a_number(cell)) {
        skipped = skipped.saturating_add(heading.is_some().into());
        heading = Some((rows.cells.clone(), rows.line));
    }
    if rows.cells.is_empty() {
        return Err(refuse("There are no numbers here.", ACCEPTED));
    }
    let Some((names, line)) = heading else { return bare(&mut rows) };
    let header = Header::read(names, line)?;
    let mut table = Table::default();
    loop {
        add_row(&mut table, &header, &rows)?;
        if !rows.advance()? {
            break;
        }
    }
    let binned = head.lines().next().and_then(|line| line.strip_prefix(BINNED)?.strip_suffix('%'));
    let percent =
        binned.and_then(|percent| percent.parse().ok()).filter(|p| (0.0..100.0).contains(p));
    let mut format = header.describe();
    if skipped > 0 {
        let _ = write!(format, ", below {} of title", counted(skipped, "line"));
    }
    Lengths::of_table(table, percent.map_or(Origin::Given, Origin::Binned), &format)
}

fn bare(rows: &mut Rows) -> Result<Lengths> {
    let mut table = Table::default();
    let (width, line) = (rows.cells.len(), rows.line);
    if width == 2 && number::is_grouped(&rows.cells.join(","), ',') && rows.delimiter == b',' {
        return Err(refuse(
            format!("Line {line}: {} could be one number or two.", quoted(&rows.cells.join(","))),
            "Add a first line, length or length,count, that says which.",
        ));
    }
    loop {
        for column in 0..width {
            table.push_length(rows.number(column)?, || rows.place())?;
        }
        if !rows.advance()? {
            return bare_list(
                table,
                if width == 1 { "one length a line" } else { "all on one line" },
            );
        }
        if width > 1 || rows.cells.len() > 1 {
            return Err(refuse(
                format!(
                    "Line {}: there are several columns, and no header.",
                    if width > 1 { line } else { rows.line }
                ),
                "Add a first line that names them, such as length,count.",
            ));
        }
    }
}

fn add_row(table: &mut Table, header: &Header, rows: &Rows) -> Result<()> {
    if rows.cells.len() > header.names.len() {
        let (cells, names) = (rows.cells.len() as u64, header.names.len() as u64);
        return Err(refuse(
            format!(
                "{} has {} under a header of {}.",
                rows.place(),
                counted(cells, "cell"),
                grouped(names)
            ),
            "Name every column, and put quotes around a cell that holds the separator.",
        ));
    }
    let diffusion = header.diffusion.map(|column| rows.number(column)).transpose()?;
    let length = rows.number(header.length)?.saturating_add(diffusion.unwrap_or(0));
    table.push_length(length, || rows.place())?;
    table.diffusion.extend(diffusion.map(|tokens| tokens as u32));
    table.count.extend(header.count.map(|column| rows.number(column)).transpose()?);
    if let Some(column) = header.image_runs {
        let runs =
            rows.cell(column).split([' ', ',', ';', '|', '[', ']']).filter(|run| !run.is_empty());
        let runs = runs.map(|run| Ok(rows.parse(run)?.try_into().unwrap_or(u32::MAX)));
        table.image_runs.push(runs.collect::<Result<_>>()?);
        table.check_row(table.length.len() - 1, || rows.place())?;
    }
    Ok(())
}

fn starts_a_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '.']);
    digits.starts_with(|c: char| c.is_ascii_digit()) || cell.eq_ignore_ascii_case("nan")
}

/// The rows that hold anything, each as trimmed cells without the empty ones at its end.
struct Rows<'a> {
    reader: csv::Reader<std::io::Chain<&'a mut dyn Read, &'static [u8]>>,
    record: ByteRecord,
    delimiter: u8,
    cells: Vec<String>,
    line: u64,
}

impl<'a> Rows<'a> {
    fn new(head: &str, input: &'a mut dyn Read) -> Self {
        let end: &[u8] = if head.contains('\r') && !head.contains('\n') { b"\r" } else { b"\n" };
        let delimiter = delimiter(head);
        // The added line end makes the last line count like the others.
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .terminator(Terminator::Any(end[0]))
            .from_reader(input.chain(end));
        Self { reader, record: ByteRecord::new(), delimiter, cells: Vec::new(), line: 0 }
    }

    fn advance(&mut self) -> Result<bool> {
        while self
            .reader
            .read_byte_record(&mut self.record)
            .map_err(|fault| unreadable(fault.into()))?
        {
            self.line = (self.reader.position().line() - 1).max(self.line + 1);
            let mut filled = 0;
            for cell in self.record.iter().filter(|cell| self.delimiter != b' ' || !cell.is_empty())
            {
                if filled == self.cells.len() {
                    self.cells.push(String::new());
                }
                String::from_utf8_lossy(cell).trim().clone_into(&mut self.cells[filled]);
                filled += 1;
            }
            let last = self.cells[..filled].iter().rposition(|cell| !cell.is_empty());
            self.cells.truncate(last.map_or(0, |last| last + 1));
            if self.cells.first().is_some_and(|first| !is_comment(first)) {
                return Ok(true);
            }
        }
        self.cells.clear();
        Ok(false)
    }

    fn place(&self) -> String {
        format!("Line {}", grouped(self.line))
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn number(&self, column: usize) -> Result<u64> {
        match self.cell(column) {
            "" => Err(self.missing(column)),
            cell => self.parse(cell),
        }
    }

    fn parse(&self, text: &str) -> Result<u64> {
        number::plain(text).map_err(|fault| bad_number(&self.place(), text, fault))
    }

    fn missing(&self, column: usize) -> Error {
        let problem = format!("{}: column {} is empty.", self.place(), column + 1);
        refuse(problem, "Fill it in, or remove the line.")
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !line[1..].starts_with([',', ';', '\t']) && line != "#"
}

/// The separator of the header, which is the line before the first that has a number, or else
/// of that line itself. A line without one has a single column, whose commas mark thousands.
fn delimiter(head: &str) -> u8 {
    const MARKS: [char; 5] = ['\t', ';', ',', ' ', '"'];
    let mut lines = head.split(['\n', '\r']).filter(|line| {
        !line.trim_matches(MARKS).trim().is_empty() && !is_comment(line.trim_start())
    });
    let has_number = |line: &str| line.split(MARKS).any(|cell| number::plain(cell).is_ok());
    let is_data = |line: &str| {
        line.split(['\t', ';', ',']).any(|cell| starts_a_number(cell.trim_matches(MARKS)))
            && has_number(line)
    };
    let (mut deciding, mut data) = ("", "");
    if let Some(first) = lines.find(|line| {
        is_data(line) || {
            deciding = line;
            false
        }
    }) {
        data = first.trim();
    }
    let deciding = if deciding.is_empty() { data } else { deciding };
    let found = [b'\t', b';', b','].into_iter().find(|&mark| deciding.contains(char::from(mark)));
    let spaced = |line: &str| line.trim().contains(' ') && !number::is_grouped(line, ' ');
    found.unwrap_or(if spaced(deciding) && spaced(data) { b' ' } else { b'\t' })
}

pub(in crate::lengths) fn write(table: &Table, binned_percent: Option<f64>) -> String {
    let mut text = binned_percent.map_or(String::new(), |percent| format!("{BINNED}{percent}%\n"));
    text += if table.is_multimodal() { "P,D" } else { "length" };
    text += if table.image_runs.is_empty() { "" } else { ",runs" };
    text += if table.has_counts() { ",count\n" } else { "\n" };
    for row in 0..table.length.len() {
        let sample = table.sample(row);
        let _ = write!(text, "{}", sample.tokens - sample.diffusion);
        if table.is_multimodal() {
            let _ = write!(text, ",{}", sample.diffusion);
        }
        if let Some(runs) = table.image_runs.get(row) {
            let runs: Vec<_> = runs.iter().map(u32::to_string).collect();
            let _ = write!(text, ",{}", runs.join(" "));
        }
        if let Some(count) = table.count.get(row) {
            let _ = write!(text, ",{count}");
        }
        text.push('\n');
    }
    text
}
