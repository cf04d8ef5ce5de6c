//! The ways of writing lengths down. A format is one file and one line of `FORMATS`.

pub(super) mod delimited;
pub(super) mod described;
mod header;
mod json;

use std::io::{self, Read};

use super::table::refuse;
use super::{Lengths, Origin, Table};
use crate::error::{Error, Result, quoted};
use crate::number::Fault;
use crate::text;

/// The first that recognises the input reads it.
const FORMATS: &[Format] = &[json::FORMAT, described::FORMAT, delimited::FORMAT];

const HEAD_BYTES: u64 = 1 << 16;

struct Format {
    /// Judges by the start of the text.
    recognises: fn(head: &str) -> bool,
    /// Gets that start again, and the whole input as UTF-8.
    read: fn(head: &str, &mut dyn Read) -> Result<Lengths>,
}

pub(super) fn read(input: &mut dyn Read) -> Result<Lengths> {
    let mut start = Vec::new();
    input.take(HEAD_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    if text::has_byte_order_mark(&start) {
        input.read_to_end(&mut start).map_err(unreadable)?;
        start = text::decode(&start).into_owned().into_bytes();
    }
    let head = String::from_utf8_lossy(&start[..start.len().min(HEAD_BYTES as usize)]);
    match FORMATS.iter().find(|format| (format.recognises)(&head)) {
        Some(format) => (format.read)(&head, &mut start.as_slice().chain(input)),
        None if head.trim().is_empty() => Err(refuse("There are no lengths.", ACCEPTED)),
        None => Err(refuse("This is not text.", ACCEPTED)),
    }
}

const ACCEPTED: &str = "Give one length a line, a length,count histogram, a JSON list, or a \
                        description such as “lognormal median=1000 sigma=1”.";

/// A list with no header to vouch for it. No sequence is 0 long, so one that climbs from 0 holds
/// offsets, such as `cu_seqlens`.
fn bare_list(mut table: Table, format: &str) -> Result<Lengths> {
    let values = &table.length;
    if values.len() < 2 || values[0] != 0 || !values.is_sorted_by(|one, next| one < next) {
        return Lengths::of_table(table, Origin::Given, format);
    }
    table.length = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    Lengths::of_table(table, Origin::Given, "from the differences of offsets that start at 0")
}

fn bad_number(place: &str, text: &str, fault: Fault) -> Error {
    let advice = match fault {
        Fault::DotMayGroup => "Write it without the dot.",
        Fault::Fractional => "Give the length of each sequence, not averages.",
        Fault::Negative => "Remove the rows of failed samples, or set them to 0.",
        Fault::NotANumber | Fault::TooLarge => ACCEPTED,
    };
    refuse(format!("{place}: {} {}.", quoted(text), fault.describe()), advice)
}

fn unreadable(fault: io::Error) -> Error {
    refuse(format!("The lengths cannot be read: {fault}."), "Check that this is a readable file.")
}
