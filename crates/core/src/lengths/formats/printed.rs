//! One printed value: JSON, a Python list, dict or Counter, a NumPy array, a torch tensor.

use super::{ACCEPTED, Format, Input, buckets, commas_group, logged, records, summary};
use crate::error::{Alternative, Error, Result, quoted};
use crate::lengths::Lengths;
use crate::lengths::asked::Asked;
use crate::lengths::columns::{self, Cell, Dots, Grid, Meaning, elided};
use crate::lengths::ranges::{self, Statistics};
use crate::lengths::table::refuse;
use crate::literal::{self, Flaw, Literal};

pub(super) const FORMAT: Format = Format { recognises: |head| start(head).is_some(), read };

/// Where the value begins: after any prose, name, or tag such as `Out[3]:` or `[rank0]:`.
fn start(text: &str) -> Option<usize> {
    let mut from = 0;
    let bracket = loop {
        let at = from + text[from..].find(['[', '{', '('])?;
        let close = text[at..]
            .char_indices()
            .take(64)
            .find(|(_, c)| matches!(c, ']' | ')' | '\n'))
            .map(|(end, _)| at + end);
        let is_a_tag = |&close: &usize| {
            let is_words = text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric())
                && !text[at + 1..close].contains(['(', '[', '{', '=']);
            let has_letters = text[at..close]
                .contains(|c: char| (c.is_ascii_alphabetic() && !"ekK".contains(c)) || c == ':');
            let is_a_subscript = text[at..].starts_with("[:");
            is_a_subscript
                || !text[at..].starts_with('{')
                    && is_words
                    && (has_letters || text[close + 1..].starts_with(':'))
        };
        match close.filter(is_a_tag) {
            Some(close) => from = close + 1,
            None => break at,
        }
    };
    let start = literal::start_of_call(text, bracket);
    let before = &text[..start];
    let on_its_line = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim();
    let has_data = before.lines().any(|line| {
        line.trim_start().starts_with(|c: char| c.is_ascii_digit()) && !line.ends_with(on_its_line)
    });
    let is_introduced = on_its_line.is_empty() || on_its_line.ends_with(['=', ':', ']', '>']);
    let is_named = !on_its_line.contains([',', ';', '\t', '"'])
        && !on_its_line.starts_with(|c: char| c.is_ascii_digit())
        && text[start..].starts_with(['[', '{']);
    let follows_rows = before
        .lines()
        .filter(|line| line.trim_start().starts_with(|c: char| c.is_ascii_digit()))
        .count()
        > 1;
    (!has_data && !follows_rows && (is_introduced || is_named) && !on_its_line.starts_with('#'))
        .then_some(start)
}

fn read(mut input: Input) -> Result<Lengths> {
    let mut text = input.whole_text()?;
    let mut at = start(&text).unwrap_or(0);
    let is_a_row = !text[at..].contains('{')
        && text[at..].matches('[').count() <= 1
        && !text[at..].starts_with("[(");
    if is_a_row
        && commas_group(&text[at..text.floor_char_boundary(at + super::HEAD_BYTES)], input.asked)?
    {
        text = text.replace(", ", " ").replace(",\n", "\n").replace(",\r", "\r").replace(',', "");
        at = start(&text).unwrap_or(0);
    }
    let literal::Parsed { value, end } =
        literal::parse(&text, at).map_err(|flaw| flawed(&text, flaw, 1))?;
    let mut values = vec![value];
    // Several, one after another, as a loop prints them.
    let mut rest = end;
    while text[rest..].trim_start().starts_with(['[', '{', '('])
        && values.len() < crate::limits::LITERAL_NODES / 10
    {
        let literal::Parsed { value, end } =
            literal::parse(&text, rest).map_err(|flaw| flawed(&text, flaw, 1))?;
        values.push(value);
        rest = end;
    }
    // Further fields of a log line, as in `, max_seqlen=1024`.
    let fields = text[rest..].lines().next().filter(|line| {
        line.starts_with(", ") && line.contains(['=', ':']) && !line.contains(['[', '('])
    });
    let rest = rest + fields.map_or(0, str::len);
    if let Some(more) = text[rest..].lines().find(|line| {
        !line.trim_start().starts_with(['#', '/']) && line.contains(|c: char| c.is_ascii_digit())
    }) {
        let problem = format!(
            "{}: more follows the value, starting {}.",
            literal::place(&text, rest, 1),
            quoted(more.trim())
        );
        return Err(refuse(problem, "Paste one list at a time."));
    }
    let label = text[..at]
        .trim_end_matches([' ', '=', ':', '\t', '\n', '\r'])
        .rsplit([' ', '\n', '\r', ']'])
        .next()
        .unwrap_or_default()
        .to_owned();
    drop(text);
    let value = if values.len() == 1 { values.remove(0) } else { Literal::List(values) };
    interpret(&value, &label, input.asked)
}

fn table(asked: &Asked, names: &[String], mut grid: Grid) -> Result<Lengths> {
    columns::read(names, &mut grid, asked, "in a printed value")
}

fn interpret(value: &Literal, label: &str, asked: &Asked) -> Result<Lengths> {
    let meaning = Meaning::of(label);
    let names: Vec<String> = [label.to_owned()]
        .into_iter()
        .filter(|_| {
            !matches!(meaning, Meaning::Unknown | Meaning::Label | Meaning::Step | Meaning::Count)
        })
        .collect();
    match value {
        Literal::Numbers(numbers) if numbers.is_empty() => {
            Err(refuse("The list is empty.", ACCEPTED))
        }
        Literal::Numbers(_) if matches!(meaning, Meaning::Ids | Meaning::Mask) => {
            table(asked, &names, Grid::new(1, 1, |_, _| Cell::Value(value)))
        }
        Literal::Numbers(numbers) => {
            table(asked, &names, Grid::new(numbers.len(), 1, |row, _| Cell::Number(numbers[row])))
        }
        Literal::List(items) => match &items[..] {
            [only @ (Literal::Numbers(_) | Literal::List(_))]
                if !matches!(meaning, Meaning::Ids | Meaning::Mask) =>
            {
                interpret(only, label, asked)
            }
            [Literal::Map(_), ..] => {
                let paths = records::paths(&items[0]);
                table(
                    asked,
                    &records::names(&paths),
                    Grid::new(items.len(), paths.len(), |row, column| {
                        records::cell(&items[row], paths.get(column))
                    }),
                )
            }
            // Matplotlib adds its bars to NumPy's histogram.
            [Literal::Numbers(_), Literal::Numbers(_), Literal::Text(_)] => {
                nested(&items[..2], label, asked)
            }
            [Literal::Numbers(_), ..] => nested(items, label, asked),
            _ => table(asked, &names, Grid::new(items.len(), 1, |row, _| Cell::Value(&items[row]))),
        },
        Literal::Map(entries) => {
            logged::read(value, asked).unwrap_or_else(|| keyed(value, entries, asked))
        }
        _ => Err(refuse("This is not a list or a table.", ACCEPTED)),
    }
}

/// Lists of numbers within a list.
fn nested(items: &[Literal], label: &str, asked: &Asked) -> Result<Lengths> {
    let lists: Option<Vec<&[f64]>> = items.iter().map(Literal::numbers).collect();
    let lists = lists.ok_or_else(|| refuse("The list mixes lists with other values.", ACCEPTED))?;
    let each = |name: &str| {
        table(asked, &[name.into()], Grid::new(items.len(), 1, |row, _| Cell::Value(&items[row])))
    };
    let climbs = |list: &[f64]| list.len() > 2 && list.is_sorted_by(|one, next| one < next);
    let all = || lists.iter().copied().flatten();
    match (&lists[..], Meaning::of(label)) {
        _ if asked.has("ids") => each("input_ids"),
        _ if asked.has("flat") || lists.iter().all(|list| list.len() == 1) => {
            interpret(&Literal::Numbers(all().copied().collect()), "lengths", asked)
        }
        (_, Meaning::Ids | Meaning::Mask) => each(label),
        (&[counts, edges], _) if edges.len() == counts.len() + 1 && climbs(edges) => ranges::fit(
            ranges::between_edges(edges, counts)?,
            Statistics::default(),
            "from a NumPy histogram".into(),
        ),
        (&[values, counts], _) if values.len() == counts.len() && climbs(values) => {
            let names = ["length", "count"].map(String::from);
            table(
                asked,
                &names,
                Grid::new(values.len(), 2, |row, column| Cell::Number(lists[column][row])),
            )
        }
        _ if lists.iter().all(|list| list.len() == 2) => table(
            asked,
            &[],
            Grid::new(lists.len(), 2, |row, column| Cell::Number(lists[row][column])),
        ),
        _ if all().all(|&value| value == 0.0 || value == 1.0) => each("attention_mask"),
        _ => {
            Err(refuse("The inner lists could be token ids, or lengths in batches.", "Say which.")
                .offering([
                    Alternative::new("ids", "each inner list is one sequence's token ids"),
                    Alternative::new("flat", "every number is a length"),
                ]))
        }
    }
}

/// A map: counts by length, buckets, a summary, columns by name, or one record.
fn keyed(map: &Literal, entries: &[(String, Literal)], asked: &Asked) -> Result<Lengths> {
    let key = |row: usize| Cell::Text(entries[row].0.trim(), Dots::Decimals);
    if !entries.is_empty() && (0..entries.len()).all(|row| key(row).is_number()) {
        let numbers_rows =
            entries.len() > 1 && (0..entries.len()).all(|row| key(row).whole() == Ok(row as u64));
        let names = if numbers_rows { ["index", "length"] } else { ["length", "count"] };
        let cell =
            |row: usize, column| if column == 0 { key(row) } else { Cell::Value(&entries[row].1) };
        let read = table(asked, &names.map(String::from), Grid::new(entries.len(), 2, cell))?;
        let format = if numbers_rows {
            "from a map of row number to length"
        } else {
            "from a map of length to count"
        };
        return Lengths::of_table((*read.table).clone(), read.origin, format);
    }
    let stated = entries
        .iter()
        .take(crate::limits::BUCKETS + 64)
        .filter_map(|(key, value)| Some(format!("{key}: {}\n", value.number()?)));
    let lines: String = stated.collect();
    if (buckets::FORMAT.recognises)(&lines) {
        return buckets::read_text(&lines);
    }
    if (summary::FORMAT.recognises)(&lines) {
        return summary::read_text(&lines, asked);
    }
    let height = |value: &Literal| match value {
        Literal::Numbers(numbers) => numbers.len(),
        Literal::List(items) => items.len(),
        Literal::Map(inner) => inner.len(),
        _ => 0,
    };
    let filled: Vec<_> = entries.iter().filter(|(_, value)| height(value) > 0).take(256).collect();
    let is_one_sequence = |(name, value): &&(String, Literal)| {
        Meaning::of(name) == Meaning::Ids && value.numbers().is_some()
    };
    match filled[..] {
        // A pair among a summary's figures is no list of lengths.
        [(name, _)] if Meaning::of(name) == Meaning::Unknown && lines.lines().count() > 1 => {
            Err(refuse(
                format!("Nothing here is named as lengths; the only list is {}.", quoted(name)),
                ACCEPTED,
            ))
        }
        _ if filled.is_empty() || filled.iter().any(is_one_sequence) => {
            let paths = records::paths(map);
            table(
                asked,
                &records::names(&paths),
                Grid::new(1, paths.len(), |_, column| records::cell(map, paths.get(column))),
            )
        }
        [(name, only)] => interpret(only, name, asked),
        _ => {
            let names: Vec<String> = filled.iter().map(|(name, _)| name.clone()).collect();
            let counts = |(name, _): &&&(String, Literal)| Meaning::of(name).marks_a_header();
            let heights = filled.iter().filter(counts).map(|(_, value)| height(value)).max();
            let cell = |row: usize, column: usize| match &filled[column].1 {
                Literal::Numbers(numbers) => numbers.get(row).map(|&number| Cell::Number(number)),
                Literal::List(items) => items.get(row).map(Cell::Value),
                Literal::Map(inner) => inner.get(row).map(|(_, value)| Cell::Value(value)),
                _ => None,
            };
            let rows = heights.or(filled.iter().map(|(_, value)| height(value)).max()).unwrap_or(0);
            table(
                asked,
                &names,
                Grid::new(rows, names.len(), |row, column| {
                    cell(row, column).unwrap_or(Cell::EMPTY)
                }),
            )
        }
    }
}

pub(super) fn flawed(
    text: &str,
    literal::ParseError { flaw, at }: literal::ParseError,
    first_line: u64,
) -> Error {
    let place = literal::place(text, at, first_line);
    match flaw {
        Flaw::Elided => elided(&place),
        Flaw::CutShort => refuse(
            format!("{place}: the text ends before its closing bracket, so it was cut short."),
            "Paste all of it, or drop it in as a file.",
        ),
        Flaw::TooDeep => {
            refuse(format!("{place}: it nests deeper than the limit of 64 levels."), ACCEPTED)
        }
        Flaw::TooLarge => refuse(
            "One printed value has a limit of 50 million numbers and 10 million other items.",
            "Count them into a histogram with the header length,count, or give one record per line.",
        ),
        Flaw::Expected(what) => refuse(format!("{place}: {what} should stand here."), ACCEPTED),
    }
}
