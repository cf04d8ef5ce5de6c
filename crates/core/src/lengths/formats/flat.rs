//! Numbers in a row with nothing around them: on one line, or wrapped over several.

use std::io::{self, BufReader, Bytes, Read};

use super::{Format, Input, comma_doubt, commas_group, unreadable};
use crate::display::grouped;
use crate::error::{Alternative, Result};
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Dots, Meaning, Rows};
use crate::{number, text};

pub(super) const FORMAT: Format = Format { recognises, read };

const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// One line of several numbers, or lines that no table would have: very wide, or ragged.
fn recognises(head: &str) -> bool {
    let (label, head) = head.split_at(label_length(head));
    if head.bytes().any(|byte| !(byte.is_ascii_digit() || b" \t\r\n,;.+-eEkK".contains(&byte))) {
        return false;
    }
    let lines: Vec<&str> = text::lines(head)
        .map(|(_, line)| line.trim())
        .filter(|line| !line.is_empty())
        .take(64)
        .collect();
    let widths =
        lines.iter().map(|line| line.split(SEPARATORS).filter(|word| !word.is_empty()).count());
    let (least, most) = (widths.clone().min().unwrap_or(0), widths.max().unwrap_or(0));
    let is_a_column = lines.len() > 1 && lines.iter().all(|line| number::length(line).is_ok());
    let is_wrapped = lines.len() > 1
        && lines[..lines.len() - 1].iter().all(|line| line.ends_with(','))
        && lines[0].contains(", ");
    // Under a name of its own line, two numbers are likelier a row of a table.
    most > if label.contains('\n') && !label.trim_end().ends_with([':', '=']) { 2 } else { 1 }
        && !is_a_column
        && (lines.len() == 1 || is_wrapped || most > 8 || (least < most && most > 4))
}

/// A name before the numbers: one word, or a few and then `:` or `=`.
fn label_length(head: &str) -> usize {
    let end = head
        .find(|c: char| !(c.is_ascii_alphabetic() || c.is_ascii_whitespace() || "_:=".contains(c)))
        .unwrap_or(0);
    let label = head[..end].trim();
    let is_one = label.len() < 60
        && !label.contains('\n')
        && (label.ends_with([':', '=']) || !label.contains(char::is_whitespace));
    if is_one
        && !label.is_empty()
        && !head[..end].ends_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    {
        end
    } else {
        0
    }
}

fn read(input: Input) -> Result<Lengths> {
    let (label, head) = input.head.split_at(label_length(input.head));
    let (head, asked) = (head.trim(), input.asked);
    let name = label.trim().trim_end_matches([':', '=', ' ']).to_owned();
    let names: Vec<String> =
        Some(name).filter(|name| Meaning::of(name).marks_a_header()).into_iter().collect();
    io::copy(&mut input.bytes.take(label.len() as u64), &mut io::sink()).map_err(unreadable)?;
    let is_one_number = number::is_grouped(head, ',') && (head.len() < 8 || head.contains(",0"));
    let thousands = match is_one_number {
        true if head.contains(",0") || asked.has("thousands") => true,
        true if !asked.has("commas") => {
            return Err(comma_doubt(
                "The comma",
                Alternative::new("commas", "it parts two lengths"),
            ));
        }
        _ => commas_group(head, asked)?,
    };
    let mut words = Words {
        bytes: BufReader::new(input.bytes).bytes(),
        thousands,
        word: String::new(),
        taken: 0,
    };
    words.advance()?;
    columns::read(&names, &mut words, asked, "in a row")
}

struct Words<R> {
    bytes: Bytes<R>,
    /// Whether a comma between digits belongs to the number.
    thousands: bool,
    word: String,
    taken: u64,
}

impl<R: Read> Rows for Words<BufReader<R>> {
    fn advance(&mut self) -> Result<bool> {
        self.word.clear();
        self.taken += 1;
        for byte in &mut self.bytes {
            let c = char::from(byte.map_err(unreadable)?);
            let belongs = !(c.is_whitespace() || SEPARATORS.contains(&c))
                || (c == ',' && self.thousands && !self.word.is_empty());
            // No number is this long, so what has been read is enough to refuse.
            if belongs && self.word.len() < 400 {
                self.word.push(c);
            } else if !self.word.is_empty() {
                break;
            }
        }
        Ok(!self.word.is_empty())
    }

    fn width(&self) -> usize {
        1
    }

    fn cell(&self, _: usize) -> Cell<'_> {
        Cell::Text(self.word.trim_end_matches(','), Dots::Decimals)
    }

    fn place(&self) -> String {
        format!("Item {}", grouped(self.taken))
    }
}
