//! How a table's cells are parted and its numbers written, judged from its first lines.

use super::super::comma_doubt;
use crate::cells::{TITLE_LINES, is_comment};
use crate::error::{Alternative, Result};
use crate::lengths::asked::Asked;
use crate::lengths::columns::{Dots, Meaning};
use crate::lengths::table::refuse;
use crate::number::{self, is_grouped};
use crate::text;

/// For a single column, in which no character parts cells.
const NONE: u8 = 0x1F;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    pub(super) dots: Dots,
}

impl Dialect {
    pub(super) fn sniff(head: &str, asked: &Asked) -> Result<Self> {
        let lines = text::lines(head).map(|(_, line)| line).filter(|line| !is_comment(line));
        let lines: Vec<&str> =
            lines.filter(|line| line.contains(char::is_alphanumeric)).take(400).collect();
        let has_number = |line: &str| {
            line.split(['\t', ';', '|', ',', '"'])
                .any(|cell| cell.split_whitespace().next().is_some_and(starts_a_number))
        };
        let names_a_column = |line: &&str| {
            !has_number(line)
                && line.split(['\t', ';', '|', ',']).any(|name| Meaning::of(name).marks_a_header())
        };
        let is_plain = |line: &&&str| !line.contains(char::is_alphabetic);
        let titles = lines
            .iter()
            .take(TITLE_LINES)
            .take_while(|line| !is_plain(line))
            .position(names_a_column);
        let lines = &lines[titles.unwrap_or(0)..];
        let is_a_total = |line: &str| {
            line.trim_start_matches(['"', ' '])
                .get(..5)
                .is_some_and(|word| word.eq_ignore_ascii_case("total"))
        };
        let mut data: Vec<&str> =
            lines.iter().copied().filter(|line| has_number(line) && !is_a_total(line)).collect();
        if data.is_empty() {
            data = lines.to_vec();
        }
        let header = lines.iter().take_while(|line| Some(*line) != data.first()).last().copied();
        let delimiter = delimiter(&data, header, asked)?;
        Ok(Self { delimiter, dots: dots(&data, delimiter, asked)? })
    }

    /// `separated by tabs`.
    pub(super) fn describe(self, width: usize) -> &'static str {
        match self.delimiter {
            _ if width == 1 => "one length per line",
            b'\t' => "in TSV",
            b'|' => "in a Markdown table",
            b' ' => "in a printed table",
            _ => "in CSV",
        }
    }
}

fn starts_a_number(word: &str) -> bool {
    word.trim_start_matches(['-', '+', '[']).starts_with(|c: char| c.is_ascii_digit())
}

fn delimiter(data: &[&str], header: Option<&str>, asked: &Asked) -> Result<u8> {
    let unquoted =
        |line: &str, mark: char| line.split('"').step_by(2).any(|part| part.contains(mark));
    let in_most = |mark: char| {
        2 * data.iter().filter(|line| unquoted(line.trim_matches(' '), mark)).count() > data.len()
    };
    if let Some(mark) = ['\t', ';', '|'].into_iter().find(|&mark| in_most(mark)) {
        return Ok(mark as u8);
    }
    let is_one_number = |line: &&str| {
        number::length(line.trim().trim_matches('"')) != Err(number::Fault::NotANumber)
    };
    let is_one_column =
        10 * data.iter().filter(|line| is_one_number(line)).count() >= 9 * data.len();
    let is_spaced = |line: &&str| {
        line.split_whitespace().filter(|word| starts_a_number(word)).count() > 1
            && !line.contains(", ")
    };
    let in_all = |mark: char| data.iter().all(|line| line.trim().contains(mark));
    let has_zero_group = |mark: char| {
        data.iter()
            .any(|line| is_grouped(line.trim(), mark) && line.trim().contains(&format!("{mark}0")))
    };
    let header_has = |mark: char| header.map(|header| unquoted(header.trim(), mark));
    let known_names = header.map_or(0, |header| {
        header.split(',').filter(|name| Meaning::of(name).marks_a_header()).count()
    });
    Ok(match () {
        () if data.is_empty() => NONE,
        () if known_names > 1 => b',',
        () if header_has(',') == Some(true)
            && in_most(',')
            && !(is_one_column && has_zero_group(',')) =>
        {
            b','
        }
        // Every line is like 128,299: a length and its count, or one long length.
        () if is_one_column
            && in_all(',')
            && !has_zero_group(',')
            && header.is_none()
            && !data[0].contains('"') =>
        {
            match () {
                () if asked.has("thousands") => NONE,
                () if asked.has("commas") || asked.column("length").is_some() => b',',
                () => {
                    return Err(comma_doubt(
                        "The comma in each line",
                        Alternative::new("commas", "they part two columns"),
                    ));
                }
            }
        }
        () if is_one_column && in_all(' ') && !has_zero_group(' ') => b' ',
        () if is_one_column => NONE,
        () if 2 * data.iter().filter(|line| is_spaced(line)).count() > data.len()
            && !data.iter().any(|line| {
                line.split_whitespace().any(|word| word.contains(',') && !is_grouped(word, ','))
            }) =>
        {
            b' '
        }
        () if in_most(',') => b',',
        () if in_most(' ') => b' ',
        () => NONE,
    })
}

/// Lengths are whole, so `1.024` is 1024, unless the table has decimals or nothing but such numbers.
fn dots(data: &[&str], delimiter: u8, asked: &Asked) -> Result<Dots> {
    let rows: Vec<Vec<&str>> = data
        .iter()
        .map(|line| {
            line.split(char::from(delimiter))
                .take(64)
                .map(|cell| cell.trim().trim_matches('"'))
                .collect()
        })
        .collect();
    let cells: Vec<&str> =
        rows.iter().flatten().copied().filter(|cell| starts_a_number(cell)).collect();
    let any = |holds: fn(&str) -> bool| cells.iter().any(|cell| holds(cell));
    let is_dotted = |cell: &str| is_grouped(cell.split(',').next().unwrap_or_default(), '.');
    let has_decimals =
        any(|cell| cell.contains('.') && !is_grouped(cell, '.') && cell.parse::<f64>().is_ok());
    let is_integer = |cell: &str| {
        cell.parse::<u64>().is_ok() || cell.matches('.').count() > 1 || cell.contains(',')
    };
    let all_round = cells.iter().filter(|cell| is_dotted(cell)).all(|cell| cell.ends_with(".000"));
    let in_column = |column: usize, holds: &dyn Fn(&str) -> bool| {
        rows.iter().any(|row| row.get(column).is_some_and(|cell| holds(cell)))
    };
    let is_mixed = |column| in_column(column, &is_dotted) && in_column(column, &is_integer);
    match () {
        () if !cells.iter().any(|cell| is_dotted(cell)) => {
            Ok(if delimiter == b';' && !has_decimals { Dots::Thousands } else { Dots::Decimals })
        }
        () if has_decimals || asked.has("decimals") => Ok(Dots::Decimals),
        () if asked.has("dots") || delimiter == b';' || (0..64).any(is_mixed) => {
            Ok(Dots::Thousands)
        }
        // Commas part the cells where dots are decimals, and such a column is rarely the lengths.
        () if delimiter == b',' && any(is_integer) && !all_round => Ok(Dots::Decimals),
        () => Err(refuse(
            "The dots in these numbers could mark thousands, or decimals.",
            "Say which.",
        )
        .offering([
            Alternative::new("dots", "1.024 is 1024"),
            Alternative::new("decimals", "512.000 is 512"),
        ])),
    }
}
