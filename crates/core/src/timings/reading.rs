//! Timings as a table or as JSON.

use super::columns::Columns;
use super::header::{self, Start};
use super::numbers::{self, Row};
use super::{EXAMPLE, Timing, refuse};
use crate::cells::Line;
use crate::display::grouped;
use crate::error::Result;
use crate::literal::{self, Literal};
use crate::text;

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
    let text = &crate::tidy::whole(text);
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
        let time = time.filter(|time| !time.is_empty());
        let (time, lengths) = time.zip(cells.get(lengths..=lengths + extra)).ok_or_else(missing)?;
        let is_cut = extra > 0 && self.delimiter == b',';
        let lengths = lengths.join(if is_cut { "," } else { " " });
        Ok(Row { place: place.clone(), time: time.clone(), lengths, is_cut })
    }
}

fn table(text: &str) -> Result<Table> {
    let Start { columns, header, delimiter, first } = header::start(text)?;
    let from_first: String = text::lines(text)
        .flat_map(|(number, line)| [if number < first { "" } else { line }, "\n"])
        .collect();
    let mut lines = header::lines_of(&from_first, delimiter)?;
    if let Some(header) = header {
        lines.retain(|line| line.cells != header.cells);
        // The columns after the lengths are counted from a row's end, so its empty cells count.
        for line in lines.iter_mut().filter(|_| columns.lengths + 1 < columns.width) {
            let width = (line.full_width + columns.width).saturating_sub(header.full_width);
            line.cells.resize(width.max(line.cells.len()), String::new());
        }
    }
    let cells = |line: Line| (format!("Line {}", grouped(line.number)), line.cells);
    Ok(Table { columns, rows: lines.into_iter().map(cells).collect(), delimiter })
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
