//! JSON: a list of lengths, an object around one such list, or a map from length to count.

use std::io::{BufReader, Read};

use serde_json::{Map, Value};

use super::header::Column;
use super::{Format, bad_number, bare_list};
use crate::display::grouped;
use crate::error::{Error, Result, quoted};
use crate::lengths::table::refuse;
use crate::lengths::{Lengths, Origin, Table};
use crate::number::{self, Fault};

pub(super) const FORMAT: Format =
    Format { recognises: |head| head.trim_start().starts_with(['[', '{']), read };

const SHAPES: &str =
    "Give a list such as [512, 2048], or counts such as {\"512\": 3, \"2048\": 1}.";

fn read(head: &str, input: &mut dyn Read) -> Result<Lengths> {
    let input = BufReader::new(input);
    if head.trim_start().starts_with('[') {
        let numbers: Vec<f64> = serde_json::from_reader(input).map_err(malformed)?;
        return bare_list(list(numbers.into_iter().map(Value::from))?, "in JSON");
    }
    let object: Map<String, Value> = serde_json::from_reader(input).map_err(malformed)?;
    if object.keys().all(|key| number::plain(key).is_ok()) {
        return Lengths::of_table(
            counts(&object)?,
            Origin::Given,
            "from a JSON map of length to count",
        );
    }
    let mut entries = object.into_iter();
    match (entries.next(), entries.next()) {
        (Some((key, Value::Array(items))), None) if Column::named(&key) == Some(Column::Length) => {
            let format = format!("from the JSON key {}", quoted(&key));
            Lengths::of_table(list(items.into_iter())?, Origin::Given, &format)
        }
        _ => Err(refuse(
            "This JSON object holds neither counts by length nor one list named lengths.",
            SHAPES,
        )),
    }
}

fn list(items: impl Iterator<Item = Value>) -> Result<Table> {
    let mut table = Table::default();
    for (index, item) in items.enumerate() {
        let place = || format!("Item {}", grouped(index as u64 + 1));
        table.push_length(whole(&item, place)?, place)?;
    }
    Ok(table)
}

fn counts(object: &Map<String, Value>) -> Result<Table> {
    let mut table = Table::default();
    for (key, count) in object {
        let place = || format!("Key {}", quoted(key));
        table.push_length(
            number::plain(key).map_err(|fault| bad_number(&place(), key, fault))?,
            place,
        )?;
        table.count.push(whole(count, place)?);
    }
    Ok(table)
}

fn whole(value: &Value, place: impl Fn() -> String) -> Result<u64> {
    let number = value.as_f64().ok_or(Fault::NotANumber).and_then(number::whole);
    number.map_err(|fault| bad_number(&place(), value.to_string().trim_end_matches(".0"), fault))
}

fn malformed(fault: serde_json::Error) -> Error {
    if fault.is_eof() {
        return refuse(
            "The JSON ends before its closing bracket: it was cut short.",
            "Paste all of it.",
        );
    }
    let (line, column) = (fault.line(), fault.column());
    refuse(format!("Line {line}, column {column}: this is not a JSON list of numbers."), SHAPES)
}
