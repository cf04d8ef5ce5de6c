//! The ways of writing lengths down. A format is one unit and one line of `FORMATS`.

mod buckets;
mod delimited;
pub(super) mod described;
mod flat;
mod logged;
mod npy;
mod printed;
mod records;
mod summary;

use std::io::{self, Cursor, Read};

use super::Lengths;
use super::asked::Asked;
use super::table::refuse;
use crate::error::{Alternative, Error, Result};
use crate::number::Commas;
use crate::{limits, text};

/// The first that recognises the input reads it.
const FORMATS: &[Format] = &[
    npy::FORMAT,
    described::FORMAT,
    buckets::FORMAT,
    records::FORMAT,
    printed::FORMAT,
    summary::FORMAT,
    flat::FORMAT,
    delimited::FORMAT,
];

const HEAD_BYTES: usize = 1 << 16;

const ACCEPTED: &str = "Give one length per line, a length,count histogram, a printed list, or a \
                        description such as “lognormal median=1000 sigma=1”.";

struct Format {
    /// Judges by the start of the text.
    recognises: fn(head: &str) -> bool,
    read: fn(Input) -> Result<Lengths>,
}

struct Input<'a> {
    head: &'a str,
    /// All of it, from the start.
    bytes: &'a mut dyn Read,
    asked: &'a Asked,
}

impl Input<'_> {
    /// For formats that cannot be read line by line.
    fn whole_text(&mut self) -> Result<String> {
        let bytes = at_most(self.bytes, limits::WHOLE_TEXT_BYTES)?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|fault| String::from_utf8_lossy(fault.as_bytes()).into()))
    }

    /// For formats that people type.
    fn short_text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&at_most(self.bytes, 1 << 20)?).into())
    }
}

pub(super) fn read(input: &mut dyn Read, asked: &Asked) -> Result<Lengths> {
    let mut start = Vec::new();
    input.take(HEAD_BYTES as u64).read_to_end(&mut start).map_err(unreadable)?;
    let is_fenced = !npy::is_one(&start) && text::fenced(&text::decode(&start)).is_some();
    if is_fenced || text::utf16_unit(&start).is_some() {
        let all = at_most(&mut start.as_slice().chain(&mut *input), limits::WHOLE_TEXT_BYTES)?;
        let decoded = text::decode(&all);
        start = is_fenced
            .then(|| text::fenced(&decoded))
            .flatten()
            .unwrap_or_else(|| decoded.into_owned())
            .into_bytes();
    } else if start.starts_with("\u{feff}".as_bytes()) {
        start.drain(..3);
    }
    let head = String::from_utf8_lossy(&start[..start.len().min(HEAD_BYTES)]).into_owned();
    if head.trim().is_empty() && start.len() < HEAD_BYTES - 3 {
        return Err(refuse("There are no lengths.", ACCEPTED));
    }
    let is_binary = head.contains('\0') && !npy::is_one(&start);
    let format = FORMATS.iter().find(|format| !is_binary && (format.recognises)(&head));
    let format = format.ok_or_else(|| {
        refuse(
            "This is neither text nor a .npy file.",
            "Export Parquet, Arrow, Excel or pickled data as CSV or with np.save.",
        )
    })?;
    (format.read)(Input { head: &head, bytes: &mut Cursor::new(start).chain(input), asked })
}

fn at_most(input: &mut dyn Read, limit: u64) -> Result<Vec<u8>> {
    let (mut bytes, mut input) = (Vec::new(), input.take(limit + 1));
    // In steps, since a buffer that doubles would overshoot the limit by as much again.
    loop {
        let step = (bytes.len() / 4).max(HEAD_BYTES);
        bytes.reserve_exact(step + 1);
        if input.by_ref().take(step as u64).read_to_end(&mut bytes).map_err(unreadable)? < step {
            break;
        }
    }
    if bytes.len() as u64 > limit {
        let problem =
            format!("The text is larger than the limit of {} MB for its format.", limit >> 20);
        return Err(refuse(problem, "Give one length per line, which is read as a stream."));
    }
    Ok(bytes)
}

/// Whether the commas of `1,389, 3,512` mark thousands. That is in doubt only where spaces
/// part some numbers, and every comma without a space has three digits after it.
fn commas_group(head: &str, asked: &Asked) -> Result<bool> {
    if !Commas::is_spaced(head) {
        return Ok(false);
    }
    match Commas::of(head) {
        Commas::PartNumbers => Ok(false),
        _ if asked.has("commas") => Ok(false),
        _ if asked.has("thousands") => Ok(true),
        Commas::MarkThousands => Ok(true),
        Commas::InDoubt => Err(comma_doubt(
            "Some commas",
            Alternative::new("commas", "every comma parts two numbers"),
        )),
    }
}

fn comma_doubt(subject: &str, otherwise: Alternative) -> Error {
    let thousands = Alternative::new("thousands", "the commas mark thousands");
    refuse(format!("{subject} could mark thousands, or part two numbers."), "Say which.")
        .offering([thousands, otherwise])
}

fn unreadable(fault: io::Error) -> Error {
    refuse(format!("The lengths cannot be read: {fault}."), "Check that this is a readable file.")
}
