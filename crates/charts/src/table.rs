//! A chart's data in words, and as CSV.

/// A heading and some named values.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    /// What the mark is.
    pub heading: String,
    /// Names and values.
    pub facts: Vec<(&'static str, String)>,
}

/// Rows of text. The first cell of each names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The heading of each column.
    pub columns: Vec<String>,
    /// The cells.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A row for each of `details`, which all have the same facts.
    pub(crate) fn of_details(first: &'static str, details: impl Iterator<Item = Detail>) -> Self {
        let mut table = Self { columns: vec![first.into()], rows: Vec::new() };
        for Detail { heading, facts } in details {
            let (names, values): (Vec<_>, Vec<_>) = facts.into_iter().unzip();
            table.columns = [first].into_iter().chain(names).map(String::from).collect();
            table.rows.push([vec![heading], values].concat());
        }
        table
    }

    /// The contents of a `.csv` file. Its byte-order mark tells Excel that it is UTF-8.
    pub fn to_csv(&self) -> String {
        let line = |cells: &Vec<String>| {
            cells.iter().map(|cell| field(cell)).collect::<Vec<_>>().join(",") + "\r\n"
        };
        ["\u{feff}".into()]
            .into_iter()
            .chain([&self.columns].into_iter().chain(&self.rows).map(line))
            .collect()
    }
}

/// A number stays one. Any other text that a spreadsheet would run gets an apostrophe before it.
fn field(cell: &str) -> String {
    let cell = cell.trim();
    let plain = cell.trim_start_matches('+').replace('−', "-").replace(',', "");
    let is_number = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
    if !cell.contains(' ') && is_number(plain.strip_suffix('%').unwrap_or(&plain)) {
        return plain;
    }
    let guard =
        if cell.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
    format!("\"{guard}{}\"", cell.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_stay_numbers_and_no_text_can_run() {
        let cells = [
            "12,288",
            "+4.10%",
            "−0.32%",
            "-3",
            "=1+1",
            " @SUM(A1)",
            "-2+3",
            "\t+cmd",
            "a \"b\", c",
            "inf",
        ];
        let expected = [
            "12288",
            "4.10%",
            "-0.32%",
            "-3",
            "\"'=1+1\"",
            "\"'@SUM(A1)\"",
            "\"'-2+3\"",
            "\"'+cmd\"",
            "\"a \"\"b\"\", c\"",
            "\"inf\"",
        ];
        assert_eq!(cells.map(field), expected);
    }
}
