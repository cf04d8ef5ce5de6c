//! Config text to a JSON object. Configs are JSON as Python writes it and people edit it, so
//! `Infinity`, `NaN`, comments and trailing commas are all taken.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::error::{Error, Field, Result};
use crate::{limits, text};

pub(super) type Object = Map<String, Value>;

pub(super) fn parse(bytes: &[u8]) -> Result<Object> {
    let refuse = |problem: &str, advice: &str| Err(Error::new(Field::Model, problem, advice));
    const PASTE: &str = "Paste the model's whole config.json, or pick a preset.";
    if bytes.len() > limits::CONFIG_BYTES {
        return refuse("The config is larger than the limit of 8 MB.", PASTE);
    }
    let text = text::decode(bytes);
    if text.trim().is_empty() {
        return refuse("The config is empty.", PASTE);
    }
    let nesting = Nesting::of(&text);
    if nesting.deepest > limits::CONFIG_DEPTH {
        return refuse("The config nests deeper than the limit of 64 levels.", PASTE);
    }
    match json5::from_str(&text) {
        Ok(Lenient(Value::Object(object))) => Ok(object),
        Ok(_) => refuse("The config is not a JSON object.", PASTE),
        Err(_) if nesting.unclosed > 0 && !text.trim_end().ends_with('}') => {
            refuse("The config ends before its closing brace: it was cut short.", PASTE)
        }
        Err(_) if nesting.deepest == 0 => refuse("This is not a JSON config.", PASTE),
        Err(fault) => refuse(
            &format!("The config is not valid JSON: {fault}."),
            "Look there, and at the end of the line before, for a missing comma or quote.",
        ),
    }
}

/// Measured before parsing, because the parser recurses.
struct Nesting {
    deepest: usize,
    unclosed: usize,
}

impl Nesting {
    fn of(text: &str) -> Self {
        let mut nesting = Self { deepest: 0, unclosed: 0 };
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '{' | '[' => nesting.unclosed += 1,
                '}' | ']' => nesting.unclosed = nesting.unclosed.saturating_sub(1),
                '"' | '\'' => {
                    while let Some(inner) = chars.next().filter(|&inner| inner != c) {
                        chars.next_if(|_| inner == '\\');
                    }
                }
                '/' if chars.next_if_eq(&'/').is_some() => {
                    chars.find(|inner| matches!(inner, '\n' | '\r' | '\u{2028}' | '\u{2029}'));
                }
                '/' if chars.next_if_eq(&'*').is_some() => {
                    while chars.next().is_some_and(|c| c != '*' || chars.next_if_eq(&'/').is_none())
                    {
                    }
                }
                _ => {}
            }
            nesting.deepest = nesting.deepest.max(nesting.unclosed);
        }
        nesting
    }
}

/// Like `Value`, but a number that JSON cannot hold is kept and not turned into a null, which
/// would mean something else.
struct Lenient(Value);

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(LenientVisitor).map(Self)
    }
}

struct LenientVisitor;

type Visited<E> = std::result::Result<Value, E>;

macro_rules! visit_as_is {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Visited<E> {
            Ok(value.into())
        }
    )+};
}

impl<'de> Visitor<'de> for LenientVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    visit_as_is!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Visited<E> {
        Ok(Value::Null)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Visited<E> {
        self.visit_f64(value as f64)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Visited<E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Visited<E> {
        Ok(match value {
            f64::INFINITY => "Infinity".into(),
            f64::NEG_INFINITY => "-Infinity".into(),
            _ if value.is_nan() => "NaN".into(),
            _ => value.into(),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Visited<A::Error> {
        let mut array = Vec::new();
        while let Some(Lenient(item)) = items.next_element()? {
            array.push(item);
        }
        Ok(array.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Visited<A::Error> {
        let mut object = Object::new();
        while let Some((key, Lenient(value))) = entries.next_entry()? {
            object.insert(key, value);
        }
        Ok(object.into())
    }
}
