//! A chart's data in words, and as CSV.

use serde::{Deserialize, Serialize};

use crate::Value;

/// A heading and some named values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// What the mark is.
    pub heading: String,
    /// What is known of it.
    pub facts: Vec<Fact>,
}

/// One named value of a [`Detail`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// What the value is.
    pub name: String,
    /// The figure or the words.
    pub value: Value,
}

pub(crate) fn fact(name: &str, value: Value) -> Fact {
    Fact { name: name.into(), value }
}

/// Rows of values. The first of each names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The heading of each column.
    pub columns: Vec<String>,
    /// The cells.
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// A row for each of `details`, which all have the same facts.
    pub(crate) fn of_details(first: &str, details: impl Iterator<Item = Detail>) -> Self {
        let mut table = Self { columns: vec![first.into()], rows: Vec::new() };
        for Detail { heading, facts } in details {
            let (names, values): (Vec<_>, Vec<_>) =
                facts.into_iter().map(|fact| (fact.name, fact.value)).unzip();
            table.columns = [first.into()].into_iter().chain(names).collect();
            table.rows.push([vec![heading.into()], values].concat());
        }
        table
    }

    /// The contents of a `.csv` file: exact numbers, with their units in the headings, or in a column
    /// of their own where rows differ. Its byte-order mark tells Excel that it is UTF-8.
    pub fn to_csv(&self) -> String {
        let mut lines = vec![Vec::new(); 1 + self.rows.len()];
        for (place, name) in self.columns.iter().enumerate() {
            let cells = || self.rows.iter().map(|row| row.get(place));
            let mut units =
                cells().flatten().filter(|cell| cell.exact.is_some()).map(|cell| &cell.unit);
            let first = units.next().cloned().unwrap_or_default();
            let are_mixed = units.any(|unit| *unit != first);
            let heading = if are_mixed || first.is_empty() {
                name.clone()
            } else {
                format!("{name} ({first})")
            };
            lines[0].push(text(&heading));
            lines[0].extend(are_mixed.then(|| text(&format!("{name}: unit"))));
            for (line, cell) in lines[1..].iter_mut().zip(cells()) {
                line.extend(cell.map(field));
                line.extend(cell.filter(|_| are_mixed).map(|cell| text(&cell.unit)));
            }
        }
        lines.iter().fold("\u{feff}".into(), |file, line| file + &line.join(",") + "\r\n")
    }
}

fn field(cell: &Value) -> String {
    match &cell.exact {
        // A float's last digits are the noise of its arithmetic.
        Some(exact) if exact.contains('.') => {
            let rounded =
                exact.parse().ok().and_then(|real: f64| format!("{real:.13e}").parse::<f64>().ok());
            rounded.map_or(text(exact), |real| real.to_string())
        }
        Some(exact) => exact.clone(),
        None if cell.shown == "–" => String::new(),
        None => text(&cell.shown),
    }
}

/// Whatever a spreadsheet would run gets an apostrophe before it.
fn text(text: &str) -> String {
    let text = text.trim();
    let guard =
        if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_exact_and_their_units_are_in_the_headings() {
        let facts = vec![
            fact("Work", Value::flops((u128::from(u64::MAX) + 2).into())),
            fact("Idle", Value::share(0.07)),
            fact("Gain", Value::change(-0.5)),
            fact("MBU", "–".into()),
        ];
        let table =
            Table::of_details("Rank", [Detail { heading: "One".into(), facts }].into_iter());
        assert_eq!(
            table.to_csv(),
            "\u{feff}\"Rank\",\"Work (FLOP)\",\"Idle (%)\",\"Gain (%)\",\"MBU\"\r\n\"One\",18446744073709551617,7,-50,\r\n"
        );
    }

    #[test]
    fn a_column_of_several_units_has_them_beside_it() {
        let rows = [("Time", Value::seconds(2.0)), ("Bins", Value::count(3u8))]
            .map(|(name, value)| vec![name.into(), value]);
        let table = Table { columns: vec!["Figure".into(), "A".into()], rows: rows.into() };
        assert_eq!(
            table.to_csv(),
            "\u{feff}\"Figure\",\"A\",\"A: unit\"\r\n\"Time\",2,\"s\"\r\n\"Bins\",3,\"\"\r\n"
        );
    }

    #[test]
    fn no_text_can_run_as_a_formula() {
        let cells = ["=1+1", " @SUM(A1)", "-2+3", "\t+cmd", "a \"b\", c"];
        assert_eq!(
            cells.map(text),
            ["\"'=1+1\"", "\"'@SUM(A1)\"", "\"'-2+3\"", "\"'+cmd\"", "\"a \"\"b\"\", c\""]
        );
    }
}
