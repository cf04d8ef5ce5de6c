//! A launch script's flags, as keys: `--num-layers 32` is `num_layers`, and a bare flag is true.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Format, number};
use crate::error::Result;
use crate::model::Object;
use crate::text;

pub(super) const FORMAT: Format = Format {
    name: |_| "command-line flags",
    recognises: |text| {
        ["--num-layers", "--hidden-size", "--num_layers", "--hidden_size"]
            .iter()
            .any(|flag| text.contains(flag))
    },
    read,
};

fn read(text: &str) -> Result<Value> {
    let code =
        text::lines(text).map(|(_, line)| line.trim().split(" #").next().unwrap_or_default());
    let code: Vec<&str> = code.filter(|line| !line.starts_with('#')).collect();
    let words = || {
        code.iter().flat_map(|line| {
            line.split(|c: char| c.is_whitespace() || "\"'\\“”;".contains(c)).chain(["\n"])
        })
    };
    let variables = variables(&code);
    let (mut flags, mut current) = (Object::new(), None::<String>);
    for word in words().filter(|word| !word.trim_matches(',').is_empty()) {
        let word = word
            .split_once("=(--")
            .map_or(word, |(name, _)| &word[name.len() + 2..])
            .trim_end_matches(',');
        if let Some(flag) = word.trim_start_matches(['(', '[']).strip_prefix("--") {
            let (name, value) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let name = name.trim_end_matches([')', ']']).replace('-', "_");
            let given = value.filter(|value| !value.is_empty());
            flags.insert(
                name.clone(),
                given.map_or(true.into(), |value| resolved(value, &variables)),
            );
            current = given.is_none().then_some(name);
        } else if let Some(name) = current.take().filter(|_| word != "\n") {
            flags.insert(name, resolved(word, &variables));
        }
    }
    Ok(flags.into())
}

/// Each variable that the script sets, or None if it sets it to different values.
fn variables<'a>(code: &[&'a str]) -> BTreeMap<&'a str, Option<&'a str>> {
    let mut variables = BTreeMap::new();
    for (name, value) in
        code.iter().flat_map(|line| line.split([' ', ';'])).filter_map(|word| word.split_once('='))
    {
        let value = Some(value.trim_matches(['"', '\'']));
        variables
            .entry(name)
            .and_modify(|known| *known = value.filter(|_| *known == value))
            .or_insert(value);
    }
    variables
}

/// A variable with no one value stays as `$NAME`, to be refused if it counts.
fn resolved<'a>(mut word: &'a str, variables: &BTreeMap<&str, Option<&'a str>>) -> Value {
    let mut seen = Vec::new();
    while let Some(reference) = word.strip_prefix('$').filter(|_| seen.len() < 8) {
        let reference = reference.trim_end_matches(')').trim_matches(['{', '}']);
        let (name, default) = reference
            .split_once(":-")
            .map_or((reference, None), |(name, default)| (name, Some(default)));
        let set = variables.get(name).filter(|_| !seen.contains(&name));
        match set.copied().unwrap_or(default) {
            Some(value) => word = value,
            None => return format!("${name}").into(),
        }
        seen.push(name);
    }
    let digits = word.trim_end_matches([')', ']']);
    digits
        .replace(if crate::number::is_grouped(digits, ',') { ',' } else { '_' }, "")
        .parse()
        .map_or_else(|_| word.into(), number)
}
