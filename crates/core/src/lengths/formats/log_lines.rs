//! Lines that name their numbers, as in `step 10 seq_len=507`. The names are then a table's columns.

use super::{Format, Input, buckets, starts_as_a_table, summary};
use crate::display::grouped;
use crate::error::{Alternative, Result, quoted};
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Dots, Meaning, Rows};
use crate::lengths::table::refuse;
use crate::text;

pub(super) const FORMAT: Format = Format { recognises, read };

const UNITS: [&str; 5] = ["tokens", "chars", "characters", "bytes", "words"];
const ONE_EACH: &str = "Give one line for each sequence, with all its lengths.";

/// A name, which may be empty, and the digits that it names.
type Pair<'a> = (String, &'a str);

fn recognises(head: &str) -> bool {
    !starts_as_a_table(head)
        && key_name(head).is_some()
        && !(buckets::FORMAT.recognises)(head)
        && !(summary::FORMAT.recognises)(head)
}

/// The name that makes a line a row: one of lengths, or else one of what is then refused as no length.
fn key_name(head: &str) -> Option<String> {
    let lines: Vec<&str> = text::lines(head)
        .map(|(_, line)| line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()))
        .take(200)
        .collect();
    // Tables and printed values have readers of their own.
    let is_free_text = |line: &str| {
        !line.contains(['{', '"', '\t'])
            && !["=[", ": [", "(["].iter().any(|start| line.contains(start))
    };
    if lines.iter().any(|line| {
        line.starts_with(|c: char| c.is_ascii_digit()) && !line.contains(char::is_alphabetic)
    }) {
        return None;
    }
    let rows: Vec<Vec<Pair>> =
        lines.iter().filter(|line| is_free_text(line)).map(|line| pairs(line)).collect();
    let lines_with =
        |name: &str| rows.iter().filter(|row| row.iter().any(|pair| pair.0 == name)).count();
    let names = || rows.iter().take(20).flatten().map(|pair| &pair.0);
    let is_no_length = |name: &str| {
        matches!(
            Meaning::of(name),
            Meaning::Step | Meaning::RunningTotal | Meaning::Average | Meaning::OtherUnit
        )
    };
    let is_in_all = |name: &str| lines_with(name) == lines.len();
    let is_common = |name: &str| {
        is_in_all(name) || columns::is_sized(name) && 8 * lines_with(name) >= lines.len()
    };
    let length = names()
        .find(|name| Meaning::of(name).is_a_length() && lines_with(name) > 1 && is_common(name));
    length
        .or_else(|| names().find(|name| is_no_length(name) && lines.len() > 1 && is_in_all(name)))
        .cloned()
}

/// A number's name is the two words before it, and its unit.
fn pairs(line: &str) -> Vec<Pair<'_>> {
    // The colons of a time, and the commas of a number, part nothing.
    let is_a_gap = |&(at, c): &(usize, char)| {
        let is_within_digits = || {
            line[..at].ends_with(|c: char| c.is_ascii_digit())
                && line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        };
        c.is_whitespace() || "=|()[];".contains(c) || ":,".contains(c) && !is_within_digits()
    };
    let mut start = 0;
    let gaps = line.char_indices().filter(is_a_gap).chain([(line.len(), ' ')]);
    let words = gaps.map(|(at, c)| {
        line[std::mem::replace(&mut start, at + c.len_utf8())..at].trim_end_matches('.')
    });
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(256).collect();
    let is_value = |word: &str| {
        Cell::Text(word.trim_end_matches('%'), Dots::Decimals).is_number()
            || ["nan", "None"].contains(&word)
    };
    let (mut pairs, mut name, mut place) = (Vec::new(), Vec::new(), 0);
    while let Some(&word) = words.get(place) {
        place += 1;
        if is_value(word) {
            let unit = words.get(place).filter(|unit| {
                UNITS.contains(unit) && !words.get(place + 1).is_some_and(|next| is_value(next))
            });
            place += usize::from(unit.is_some());
            pairs.push((
                name.drain(..)
                    .rev()
                    .take(2)
                    .rev()
                    .chain(unit.copied())
                    .collect::<Vec<_>>()
                    .join(" "),
                word,
            ));
        } else if word.starts_with(char::is_alphabetic) && word != "x" {
            name.push(word);
        } else {
            name.clear();
        }
    }
    pairs
}

fn read(mut input: Input) -> Result<Lengths> {
    let (key, text) = (key_name(input.head).unwrap_or_default(), input.whole_text()?);
    let first = text::lines(&text)
        .map(|(_, line)| pairs(line))
        .find(|row| row.iter().any(|pair| pair.0 == key));
    let names: Vec<String> = first.into_iter().flatten().map(|pair| pair.0).collect();
    let place = |wanted: &str| names.iter().position(|name| name == wanted).map(|place| place + 1);
    let mut rows = Named {
        lines: Box::new(text::lines(&text)),
        key: &key,
        names: &names,
        number: 0,
        row: Vec::new(),
    };
    rows.advance()?;
    if let (Some(own), Some(other), None) = (place(&key), place(""), input.asked.column("length")) {
        let named = quoted(&key);
        let offers = [
            Alternative::new(format!("length={other}"), "lengths in the number with no name"),
            Alternative::new(format!("length={own}"), format!("lengths in {named}")),
            Alternative::new(
                format!("length={own},count={other}"),
                format!("lengths in {named}, counted by the other number"),
            ),
            Alternative::new(
                format!("length={other},count={own}"),
                "lengths in the number with no name, counted by the other",
            ),
        ];
        let offered = if Meaning::of(&key).is_a_length() { offers.len() } else { 1 };
        return Err(refuse(
            format!("{}: one number has no name.", rows.place()),
            "Say what it is.",
        )
        .offering(offers.into_iter().take(offered)));
    }
    columns::labelled(&names, &mut rows, input.asked, "in a log's lines")
}

struct Named<'a> {
    lines: Box<dyn Iterator<Item = (u64, &'a str)> + 'a>,
    key: &'a str,
    names: &'a [String],
    number: u64,
    row: Vec<Pair<'a>>,
}

impl Rows for Named<'_> {
    fn advance(&mut self) -> Result<bool> {
        while let Some((number, line)) = self.lines.next() {
            (self.number, self.row) = (number, pairs(line));
            let is_a_row = self.row.iter().any(|pair| pair.0 == self.key);
            let is_new = |name: &String| !is_a_row || !self.names.contains(name);
            let stray = self.row.iter().map(|pair| &pair.0).find(|name| {
                is_new(name) && columns::is_sized(name) && Meaning::of(name).is_a_length()
            });
            let repeats = |name: &str| self.row.iter().filter(|pair| pair.0 == name).count() > 1;
            let (problem, advice) = match stray {
                Some(name) => {
                    (format!("{} is a length too, and other lines lack it", quoted(name)), ONE_EACH)
                }
                None if !is_a_row => continue,
                None if line.contains("x across cluster") => (
                    "Ray has left out lines like this one".into(),
                    "Run again with RAY_DEDUP_LOGS=0.",
                ),
                None if repeats(self.key) || repeats("") => {
                    ("several numbers have the same name, or none".into(), ONE_EACH)
                }
                None => return Ok(true),
            };
            return Err(refuse(format!("{}: {problem}.", self.place()), advice));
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
