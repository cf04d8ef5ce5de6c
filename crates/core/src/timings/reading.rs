//! Timings as a table or as JSON.

use super::{Timing, refuse};
use crate::display::grouped;
use crate::error::{Result, quoted};
use crate::literal::{self, Literal};
use crate::{number, text};

pub(super) const EXAMPLE: &str =
    "Under the header ms,lengths give a time and then lengths, as in 66.7,830 1260 219.";

/// The words of a name that say which unit a time is in, and the milliseconds in that unit.
const UNITS: [(&[&str], &str, f64); 3] = [
    (&["ms", "msec", "millis", "milliseconds"], "milliseconds", 1.0),
    (&["us", "µs", "usec", "micros", "microseconds"], "microseconds", 1e-3),
    (&["s", "sec", "secs", "seconds"], "seconds", 1e3),
];

/// Which columns count.
struct Columns {
    time: usize,
    lengths: usize,
    unit_ms: f64,
    read_as: String,
}

/// Where a row stands, and its cells.
type Row = (String, Vec<String>);

pub(super) struct ReadTimings {
    pub(super) rows: Vec<Timing>,
    /// What the text was taken to be.
    pub(super) read_as: String,
}

pub(super) fn read(text: &str) -> Result<ReadTimings> {
    let fenced = text::fenced(text);
    let text = fenced.as_deref().unwrap_or(text);
    let mut rows =
        if text.trim_start().starts_with(['{', '[']) { records(text)? } else { table(text) };
    let Some((_, first)) = rows.first() else { return Err(refuse("This is empty.", EXAMPLE)) };
    let (columns, width) = match time_of(&first[0]) {
        Some(_) => {
            let read_as = "a time first, taken to be in milliseconds, and then lengths".into();
            (Columns { time: 0, lengths: 1, unit_ms: 1.0, read_as }, 2)
        }
        None => {
            let (_, names) = rows.remove(0);
            (Columns::named(&names)?, names.len())
        }
    };
    let timings = rows.iter().map(|(place, cells)| columns.timing(place, cells, width));
    Ok(ReadTimings { rows: timings.collect::<Result<_>>()?, read_as: columns.read_as })
}

impl Columns {
    fn named(names: &[String]) -> Result<Self> {
        let has = |name: &String, any: &[&str]| {
            name.to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| any.contains(&word))
        };
        let unit_of = |name: &String| {
            UNITS
                .into_iter()
                .find(|(words, ..)| has(name, words) && !name.contains('/') && !has(name, &["per"]))
        };
        let all = |is: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&column| is(&names[column])).collect()
        };
        let times = all(&|name| unit_of(name).is_some());
        let mut lengths =
            all(&|name| has(name, &["lengths", "lens", "seqlens"]) && !has(name, &["cu"]));
        if lengths.is_empty() {
            lengths = all(&|name| has(name, &["length", "len", "seqlen"]));
        }
        let header = quoted(&names.join(", "));
        match (&times[..], &lengths[..], times.first().and_then(|&time| unit_of(&names[time]))) {
            (&[time], &[lengths], Some((_, unit, unit_ms))) if time != lengths => {
                let read_as = format!(
                    "{unit} in {} and lengths in {}",
                    quoted(&names[time]),
                    quoted(&names[lengths])
                );
                Ok(Self { time, lengths, unit_ms, read_as })
            }
            ([], ..) => Err(refuse(
                format!("No column of {header} is a time with its unit."),
                "Name it ms, seconds or us.",
            )),
            ([_, _, ..], ..) => Err(refuse(
                format!("Several columns of {header} are times."),
                "Keep one: forward and backward together.",
            )),
            _ => Err(refuse(
                format!("Exactly one column of {header} must be named lengths."),
                EXAMPLE,
            )),
        }
    }

    /// A row may have more cells than the header's `width`, where its lengths are not quoted.
    fn timing(&self, place: &str, cells: &[String], width: usize) -> Result<Timing> {
        let Some(extra) = cells.len().checked_sub(width) else {
            return Err(refuse(format!("{place}: a value is missing."), EXAMPLE));
        };
        let time = &cells[if self.time > self.lengths { self.time + extra } else { self.time }];
        let not_a_time = || refuse(format!("{place}: {} is not a time.", quoted(time)), EXAMPLE);
        let ms = time_of(time).ok_or_else(not_a_time)? * self.unit_ms;
        let listed = cells[self.lengths..=self.lengths + extra].join(" ");
        let length = |word: &str| match number::plain(word) {
            Ok(tokens) => Ok(tokens.try_into().unwrap_or(u32::MAX)),
            Err(fault) => Err(refuse(
                format!("{place}: the length {} {}.", quoted(word), fault.describe()),
                EXAMPLE,
            )),
        };
        let words = listed
            .split(|c: char| c.is_whitespace() || ",;|+[]()".contains(c))
            .filter(|word| !word.is_empty());
        let timing = Timing { ms, lengths: words.map(length).collect::<Result<_>>()? };
        timing.check(place).map(|()| timing)
    }
}

/// A decimal comma is taken, since a cell can hold one only where commas do not part the cells.
fn time_of(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|time: &f64| time.is_finite())
}

fn table(text: &str) -> Vec<Row> {
    // A comment needs its space, or a spreadsheet's #N/A would pass for one.
    let is_data =
        |line: &str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("# ");
    let lines: Vec<_> = text::lines(text).filter(|(_, line)| is_data(line)).collect();
    let first = lines.first().map_or("", |(_, line)| line);
    let mark = ['\t', '|', ';', ','].into_iter().find(|&mark| first.contains(mark)).unwrap_or(' ');
    let row = |(number, line): (u64, &str)| {
        let mut is_quoted = false;
        let cells = line.trim_matches([' ', '|']).split(|c| {
            is_quoted ^= c == '"';
            c == mark && !is_quoted
        });
        let cells = cells.map(|cell| cell.trim().trim_matches('"').to_owned());
        (
            format!("Line {}", grouped(number)),
            cells.filter(|cell| mark != ' ' || !cell.is_empty()).collect(),
        )
    };
    lines.into_iter().map(row).collect()
}

/// An array of objects, or one object per line. The first one's keys become the header.
fn records(text: &str) -> Result<Vec<Row>> {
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
    let mut rows: Vec<Row> = Vec::new();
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
    Ok(rows)
}
