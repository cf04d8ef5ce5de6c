//! Timings as a table or as JSON.

use super::columns::Columns;
use super::numbers::{self, Row};
use super::{EXAMPLE, Timing, refuse};
use crate::cells::{Line, Lines, TITLE_LINES};
use crate::display::grouped;
use crate::error::Result;
use crate::literal::{self, Literal};
use crate::number::read_real;
use crate::text;

/// The first that stands in a line parts its cells, and otherwise spaces do.
const DELIMITERS: [u8; 4] = *b"\t|;,";

/// Where a row stands, and its cells.
type Cells = (String, Vec<String>);

/// The rows under any title and header.
struct Table {
    columns: Columns,
    rows: Vec<Cells>,
    delimiter: u8,
}

pub(super) struct ReadTimings {
    pub(super) rows: Vec<Timing>,
    /// What the text was taken to be.
    pub(super) read_as: String,
}

pub(super) fn read(text: &str) -> Result<ReadTimings> {
    let fenced = text::fenced(text);
    let text = fenced.as_deref().unwrap_or(text);
    let table =
        if text.trim_start().starts_with(['{', '[']) { records(text)? } else { table(text)? };
    let rows = table.rows.iter().map(|cells| table.row(cells)).collect::<Result<Vec<_>>>()?;
    Ok(ReadTimings {
        rows: numbers::timings(&rows, table.columns.unit_ms)?,
        read_as: table.columns.read_as,
    })
}

impl Table {
    /// A row may have more cells than the header, where its lengths are not quoted.
    fn row(&self, (place, cells): &Cells) -> Result<Row> {
        let Columns { time, lengths, width, .. } = self.columns;
        let extra = cells.len().saturating_sub(width);
        let time = cells.get(if time > lengths { time + extra } else { time });
        let missing = || refuse(format!("{place}: a value is missing."), EXAMPLE);
        let (time, lengths) = time.zip(cells.get(lengths..=lengths + extra)).ok_or_else(missing)?;
        let is_cut = extra > 0 && self.delimiter == b',';
        let lengths = lengths.join(if is_cut { "," } else { " " });
        Ok(Row { place: place.clone(), time: time.clone(), lengths, is_cut })
    }
}

/// It starts at the header, or else at the first line that starts with a time.
fn table(text: &str) -> Result<Table> {
    let mut above: Option<(u8, Vec<String>)> = None;
    let lines = text::lines(text).filter(|(_, line)| line.contains(char::is_alphanumeric));
    for (number, line) in lines.take(TITLE_LINES) {
        let delimiter =
            DELIMITERS.into_iter().find(|&mark| line.contains(char::from(mark))).unwrap_or(b' ');
        let Some(Line { cells, .. }) = lines_of(without_hash(line), delimiter)?.pop() else {
            continue;
        };
        let (columns, first) = match (Columns::named(&cells), above.take()) {
            (Ok(columns), _) => (columns, number + 1),
            _ if !is_a_row(&cells, delimiter) => {
                above = Some((delimiter, cells));
                continue;
            }
            // A header whose names say too little. A title has its own commas and spaces.
            (_, Some((mark, names)))
                if mark == delimiter && (2..=cells.len()).contains(&names.len()) =>
            {
                (Columns::named(&names)?, number)
            }
            _ => (Columns::unnamed(), number),
        };
        let from_first: String = text::lines(text)
            .flat_map(|(number, line)| [if number < first { "" } else { line }, "\n"])
            .collect();
        let rows = lines_of(&from_first, delimiter)?
            .into_iter()
            .filter(|line| first == number || line.cells != cells);
        let rows =
            rows.map(|line| (format!("Line {}", grouped(line.number)), line.cells)).collect();
        return Ok(Table { columns, rows, delimiter });
    }
    let problem = if above.is_some() {
        "There is no column of times and no column of lengths."
    } else {
        "This is empty."
    };
    Err(refuse(problem, EXAMPLE))
}

/// A header may have a `#` right before it. With a space after that, the line is a comment.
fn without_hash(line: &str) -> &str {
    line.strip_prefix('#').filter(|rest| rest.starts_with(char::is_lowercase)).unwrap_or(line)
}

/// A title may start with a year.
fn is_a_row(cells: &[String], delimiter: u8) -> bool {
    let is_a_word = |cell: &str| delimiter == b' ' && cell.starts_with(char::is_alphabetic);
    matches!(cells, [time, next, ..] if read_real(time).is_some() && !is_a_word(next))
}

fn lines_of(text: &str, delimiter: u8) -> Result<Vec<Line>> {
    let (mut bytes, mut line, mut all) = (text.as_bytes(), Line::default(), Vec::new());
    let mut lines = Lines::new(&mut bytes, text, delimiter).keeping_every_cell();
    let unreadable = |fault| refuse(format!("The timings cannot be read: {fault}."), EXAMPLE);
    while lines.next(&mut line).map_err(unreadable)? {
        all.push(line.clone());
    }
    Ok(all)
}

/// An array of objects, or one object per line. The first one's keys become the header.
fn records(text: &str) -> Result<Table> {
    let (mut values, mut from) = (Vec::new(), 0);
    let broken = |item: usize| {
        refuse(
            format!("Item {} is not an object with a time and lengths.", item + 1),
            r#"Write each as {"ms": 66.7, "lengths": [830, 1260]}."#,
        )
    };
    while !text[from..].trim().is_empty() {
        let literal::Parsed { value, end } =
            literal::parse(text, from).map_err(|_| broken(values.len()))?;
        from = end;
        match value {
            Literal::List(items) => values.extend(items),
            value => values.push(value),
        }
    }
    let mut rows: Vec<Cells> = Vec::new();
    for (item, value) in values.iter().enumerate() {
        let Literal::Map(entries) = value else { return Err(broken(item)) };
        if item == 0 {
            let keys: Vec<String> = entries.iter().map(|(key, _)| key.clone()).take(64).collect();
            rows.push((
                String::new(),
                Some(keys).filter(|keys| !keys.is_empty()).ok_or_else(|| broken(0))?,
            ));
        }
        let cell = |name: &String| match entries.iter().find(|(key, _)| key == name) {
            Some((_, Literal::Number(number))) => number.to_string(),
            Some((_, Literal::Numbers(numbers))) => {
                numbers.iter().map(|number| number.to_string() + " ").collect()
            }
            Some((_, Literal::Text(text))) => text.clone(),
            _ => String::new(),
        };
        rows.push((
            format!("Item {}", grouped(item as u64 + 1)),
            rows[0].1.iter().map(cell).collect(),
        ));
    }
    let (_, names) = rows.drain(..rows.len().min(1)).next().ok_or_else(|| broken(0))?;
    Ok(Table { columns: Columns::named(&names)?, rows, delimiter: b' ' })
}
