//! One printed record per line, as in JSON lines.

use std::io::{BufRead, BufReader, Read};

use super::printed::flawed;
use super::{Format, Input, unreadable};
use crate::display::grouped;
use crate::error::Result;
use crate::lengths::Lengths;
use crate::lengths::columns::{self, Cell, Rows};
use crate::lengths::table::refuse;
use crate::literal::{self, Literal};
use crate::{limits, text};

pub(super) const FORMAT: Format = Format { recognises, read };

/// A first line that is a whole record, or that starts like one of token ids and runs on.
fn recognises(head: &str) -> bool {
    let mut lines = text::lines(head)
        .map(|(_, line)| line.trim())
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    match (lines.next(), lines.next()) {
        (Some(first), Some(second)) => {
            first.starts_with('{') && second.starts_with('{') && literal::parse(first, 0).is_ok()
        }
        (Some(first), None) => {
            let ids = first
                .split_once("_ids")
                .map(|(_, after)| after.trim_start_matches(['"', '\'', ':', ' ']));
            first.starts_with('{')
                && ids.is_some_and(|ids| {
                    ids.starts_with('[') && !ids[1..].trim_start().starts_with('[')
                })
        }
        _ => false,
    }
}

fn read(input: Input) -> Result<Lengths> {
    let end = if input.head.contains('\r') && !input.head.contains('\n') { b'\r' } else { b'\n' };
    let mut lines = Lines {
        bytes: BufReader::new(input.bytes),
        end,
        line: 0,
        buffer: Vec::new(),
        record: Literal::Null,
        paths: Vec::new(),
    };
    lines.advance()?;
    lines.paths = paths(&lines.record);
    columns::read(&names(&lines.paths), &mut lines, input.asked, "in JSON lines")
}

/// A key of a record, and a key within that if it holds a record itself.
pub(super) type Path = (String, Option<String>);

pub(super) fn paths(record: &Literal) -> Vec<Path> {
    let Literal::Map(entries) = record else { return Vec::new() };
    let expand = |(key, value): &(String, Literal)| match value {
        Literal::Map(inner) => {
            inner.iter().take(64).map(|(name, _)| (key.clone(), Some(name.clone()))).collect()
        }
        _ => vec![(key.clone(), None)],
    };
    entries.iter().take(256).flat_map(expand).collect()
}

pub(super) fn names(paths: &[Path]) -> Vec<String> {
    paths
        .iter()
        .map(|(key, inner)| inner.as_ref().map_or(key.clone(), |inner| format!("{key}.{inner}")))
        .collect()
}

pub(super) fn cell<'a>(record: &'a Literal, path: Option<&Path>) -> Cell<'a> {
    let value = path.and_then(|(key, inner)| {
        inner.as_ref().map_or(record.get(key), |inner| record.get(key)?.get(inner))
    });
    value.map_or(Cell::EMPTY, Cell::Value)
}

struct Lines<R> {
    bytes: BufReader<R>,
    end: u8,
    line: u64,
    buffer: Vec<u8>,
    record: Literal,
    paths: Vec<Path>,
}

impl<R: Read> Rows for Lines<R> {
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.buffer.clear();
            self.line += 1;
            let read =
                self.bytes.by_ref().take(limits::LINE_BYTES).read_until(self.end, &mut self.buffer);
            match read.map_err(unreadable)? as u64 {
                0 => return Ok(false),
                limits::LINE_BYTES => {
                    return Err(refuse(
                        format!("{} is longer than the limit of 64 MB.", self.place()),
                        "Give one record per line.",
                    ));
                }
                _ => {}
            }
            let line = String::from_utf8_lossy(&self.buffer);
            let line = line.trim().trim_end_matches(',');
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let literal::Parsed { value: record, end } =
                literal::parse(line, 0).map_err(|flaw| flawed(line, flaw, self.line))?;
            if end < line.len() || !matches!(record, Literal::Map(_)) {
                return Err(refuse(
                    format!("{} is not one record.", self.place()),
                    "Give one object per line.",
                ));
            }
            self.record = record;
            return Ok(true);
        }
    }

    fn width(&self) -> usize {
        self.paths.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        cell(&self.record, self.paths.get(column))
    }

    fn place(&self) -> String {
        format!("Line {}", grouped(self.line))
    }
}
