//! Lines that name their numbers, as in `step 10 seq_len=507`. The names are then a table's columns.

use super::{Format, Input};
use crate::display::grouped;
use crate::error::Result;
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Dots, Meaning, Rows};
use crate::lengths::table::refuse;
use crate::text;

pub(super) const FORMAT: Format = Format { recognises: |head| key_name(head).is_some(), read };

/// A name, and the digits that it names.
type Pair<'a> = (&'a str, &'a str);

/// The name that makes a line a row: one of lengths, or else one of a step, which is then refused as no length.
fn key_name(head: &str) -> Option<&str> {
    let lines: Vec<&str> = text::lines(head)
        .map(|(_, line)| line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()))
        .take(200)
        .collect();
    // Tables and printed values have readers of their own.
    let is_free_text = |line: &str| {
        !line.contains(['{', '"', '\t'])
            && !line.contains("=[")
            && !line.contains(": [")
            && !line.contains("([")
    };
    let is_a_row_of_cells = |line: &&str| {
        line.starts_with(|c: char| c.is_ascii_digit()) && !line.contains(char::is_alphabetic)
    };
    if lines.iter().any(is_a_row_of_cells) {
        return None;
    }
    let rows: Vec<Vec<Pair>> =
        lines.iter().filter(|line| is_free_text(line)).map(|line| pairs(line)).collect();
    let lines_with =
        |name: &str| rows.iter().filter(|row| row.iter().any(|pair| pair.0 == name)).count();
    let names = || rows.iter().take(20).flatten().map(|pair| pair.0);
    let is_a_size = |name: &&str| {
        matches!(
            Meaning::of(name),
            Meaning::Length
                | Meaning::Total
                | Meaning::Prompt
                | Meaning::Response
                | Meaning::RunningTotal
        ) && columns::is_sized(name)
    };
    let size = names()
        .filter(is_a_size)
        .find(|name| lines_with(name) >= 2 && 8 * lines_with(name) >= lines.len());
    size.or_else(|| {
        names().find(|name| {
            Meaning::of(name) == Meaning::Step && lines.len() > 1 && lines_with(name) == lines.len()
        })
    })
}

fn pairs(line: &str) -> Vec<Pair<'_>> {
    let words: Vec<&str> = line
        .split(|c: char| c.is_whitespace() || "=:|()[]".contains(c))
        .map(|word| word.trim_end_matches([',', ';', '.']))
        .filter(|word| !word.is_empty())
        .take(256)
        .collect();
    let is_number = |place: usize| {
        words.get(place).is_some_and(|word| Cell::Text(word, Dots::Decimals).is_number())
    };
    let is_name =
        |word: &&&str| word.starts_with(char::is_alphabetic) && !word.contains([',', ';']);
    let pair = |place: usize| {
        let before = place
            .checked_sub(1)
            .filter(|&before| !is_number(before))
            .and_then(|before| words.get(before))
            .filter(is_name);
        // As in `507 tokens`.
        let unit = words
            .get(place + 1)
            .filter(|unit| unit.eq_ignore_ascii_case("tokens") && !is_number(place + 2));
        let name =
            before.filter(|name| unit.is_none() || Meaning::of(name) != Meaning::Unknown).or(unit);
        (name.map_or("", |name| name), words[place])
    };
    (0..words.len()).filter(|&place| is_number(place)).map(pair).collect()
}

fn read(mut input: Input) -> Result<Lengths> {
    let (key, text) = (key_name(input.head).unwrap_or_default(), input.whole_text()?);
    let mut rows = Named {
        lines: Box::new(text::lines(&text)),
        key,
        names: Vec::new(),
        number: 0,
        row: Vec::new(),
    };
    rows.advance()?;
    rows.names = rows.row.iter().map(|pair| pair.0).collect();
    let names: Vec<String> = rows
        .names
        .iter()
        .map(|&name| if name.is_empty() { "the number with no name" } else { name }.into())
        .collect();
    columns::labelled(&names, &mut rows, input.asked, "in a log's lines")
}

struct Named<'a> {
    lines: Box<dyn Iterator<Item = (u64, &'a str)> + 'a>,
    key: &'a str,
    names: Vec<&'a str>,
    number: u64,
    row: Vec<Pair<'a>>,
}

impl Rows for Named<'_> {
    fn advance(&mut self) -> Result<bool> {
        while let Some((number, line)) = self.lines.find(|(_, line)| line.contains(self.key)) {
            (self.number, self.row) = (number, pairs(line));
            if line.contains("x across cluster") {
                let problem = format!(
                    "{}: Ray has left out lines like this one, and their lengths.",
                    self.place()
                );
                return Err(refuse(problem, "Run again with RAY_DEDUP_LOGS=0."));
            }
            match self.row.iter().filter(|pair| pair.0 == self.key).count() {
                0 => {}
                1 => return Ok(true),
                _ => {
                    return Err(refuse(
                        format!("{} names several lengths alike.", self.place()),
                        "Give one sequence per line.",
                    ));
                }
            }
        }
        Ok(false)
    }

    fn width(&self) -> usize {
        self.names.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        let pair = self.row.iter().find(|pair| Some(&pair.0) == self.names.get(column));
        pair.map_or(Cell::EMPTY, |pair| Cell::Text(pair.1, Dots::Decimals))
    }

    fn place(&self) -> String {
        format!("Line {}", grouped(self.number))
    }
}
