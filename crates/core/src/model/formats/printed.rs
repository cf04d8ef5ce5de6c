//! JSON, a Python dict, or a printed object such as `LlamaConfig {…}` or `ModelArgs(dim=…)`.

use serde_json::Value;

use super::{Format, PASTE, number, refuse, too_deep};
use crate::error::Result;
use crate::literal::{self, Flaw, Literal};

pub(super) const FORMAT: Format = Format { name, recognises: |text| start(text).is_some(), read };

/// The inside of an object, as it is when someone has selected only its keys.
pub(super) const WITHOUT_BRACES: Format = Format {
    name: |_| "JSON without its braces",
    recognises: |text| in_braces(text).is_some(),
    read: |text| Ok(in_braces(text).unwrap_or_default()),
};

fn in_braces(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['"', '\'']).then_some(())?;
    let closed = format!("{{{text}\n}}");
    let literal::Parsed { value, end } = literal::parse(&closed, 0).ok()?;
    // A brace too many would otherwise hide the keys after it.
    (!closed[end..].contains(':')).then(|| json(value))
}

fn name(text: &str) -> &'static str {
    if text.trim_start().starts_with('{') && text.contains("\":") {
        "JSON"
    } else {
        "a printed object"
    }
}

/// The first brace, or call with keywords, that is outside a comment and not a value within YAML.
fn start(text: &str) -> Option<usize> {
    let (mut offset, mut yaml_keys) = (0, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let code = line.trim_start();
        let is_comment =
            code.starts_with(['#', '*']) || code.starts_with("//") || code.starts_with("/*");
        let has_keyword = |after: &str| {
            let name = after.trim_start();
            name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
                .starts_with('=')
                && !name.starts_with('=')
        };
        let opens = |&(at, c): &(usize, char)| {
            (c == '{' && !line[..at].ends_with('$'))
                || (c == '(' && has_keyword(&text[offset + at + 1..]))
        };
        let key = code
            .split_once(':')
            .map(|(key, _)| key)
            .filter(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        match line.char_indices().take(4096).find(opens).filter(|_| !is_comment) {
            Some((at, _))
                if key.is_none()
                    || (yaml_keys == 0
                        && !is_followed_by_yaml(&text[offset + line.len()..], line)) =>
            {
                return (yaml_keys < 3).then(|| literal::start_of_call(text, offset + at));
            }
            _ => yaml_keys += usize::from(key.is_some()),
        }
        offset += line.len();
    }
    None
}

/// Whether `line` closes its own brace, and more follows it.
fn is_followed_by_yaml(rest: &str, line: &str) -> bool {
    line.matches('{').count() == line.matches('}').count() && rest.contains(':')
}

fn read(text: &str) -> Result<Value> {
    let (mut values, mut from) = (Vec::new(), 0);
    while let Some(at) = start(&text[from..]).filter(|_| values.len() < 16) {
        let literal::Parsed { value, end } = match literal::parse(text, from + at) {
            Ok(parsed) => parsed,
            // Prose after the config may hold a stray brace.
            Err(_) if !values.is_empty() => break,
            Err(literal::ParseError { flaw, at }) => {
                let place = literal::place(text, at, 1);
                return Err(match flaw {
                    Flaw::CutShort => {
                        refuse("The config ends before its closing brace: it was cut short.", PASTE)
                    }
                    Flaw::Elided => refuse(
                        format!("{place}: the dots show that part of the config was left out."),
                        PASTE,
                    ),
                    Flaw::TooDeep | Flaw::TooLarge => too_deep(),
                    Flaw::Expected(what) => refuse(
                        format!("{place}: {what} should stand here."),
                        "Look there, and at the end of the line before, for a missing comma or quote.",
                    ),
                });
            }
        };
        if text[end..].trim_start().starts_with(',')
            && text[end..].trim_end().ends_with('}')
            && start(&text[end..]).is_none()
        {
            return Err(refuse(
                format!(
                    "{}: the config closes here, but more keys follow.",
                    literal::place(text, end, 1)
                ),
                PASTE,
            ));
        }
        values.push(json(value));
        from = end;
    }
    Ok(if values.len() == 1 { values.remove(0) } else { values.into() })
}

pub(crate) fn json(value: Literal) -> Value {
    match value {
        Literal::Null => Value::Null,
        Literal::Bool(truth) => truth.into(),
        Literal::Number(value) => number(value),
        Literal::Text(text) => text.into(),
        Literal::Numbers(values) => values.into_iter().map(number).collect(),
        Literal::List(items) => items.into_iter().map(json).collect(),
        Literal::Map(entries) => {
            entries.into_iter().map(|(key, value)| (key, json(value))).collect()
        }
    }
}
