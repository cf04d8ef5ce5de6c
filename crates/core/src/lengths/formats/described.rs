//! A distribution in words, such as `70% lognormal median=900 sigma=0.8  30% fixed 4k  cap=16k`.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::{Format, Input};
use crate::error::{Error, Result, nearest, quoted};
use crate::lengths::Lengths;
use crate::lengths::distribution::{Distribution, Part, Shape};
use crate::lengths::table::refuse;
use crate::number::{self, Fault};

pub(super) const FORMAT: Format = Format { recognises, read };

const SEQUENCES_UNLESS_TOLD: u64 = 16_384;

/// Each shape and its parameters, in the order that they take without their names.
const SHAPES: [(&str, &[&str]); 3] =
    [("fixed", &["length"]), ("uniform", &["min", "max"]), ("lognormal", &["median", "sigma"])];

const EXAMPLE: &str = "Write, for example, “lognormal median=1000 sigma=1 cap=8k sequences=20000”, \
                       “uniform min=100 max=4000” or “fixed length=2048”.";

fn recognises(head: &str) -> bool {
    let words = words(&head[..head.floor_char_boundary(1024)]);
    let names_a_shape = |word: &str| nearest(word, SHAPES.iter().map(|(name, _)| *name)).is_some();
    let first_line = words.iter().take_while(|(line, _)| *line == words[0].0);
    words.first().is_some_and(|(_, first)| {
        shape_named(first).is_some()
            || (first_line.count() > 1 && names_a_shape(first))
            || ((first.ends_with('%') || head.contains('='))
                && words.iter().any(|(_, word)| names_a_shape(word)))
    })
}

fn read(input: Input) -> Result<Lengths> {
    Lengths::described(parse(&input.short_text()?)?)
}

type Word = (usize, String);
type Words = Peekable<IntoIter<Word>>;

pub(in crate::lengths) fn parse(text: &str) -> Result<Distribution> {
    let mut distribution =
        Distribution { parts: Vec::new(), cap: None, sequences: SEQUENCES_UNLESS_TOLD };
    let mut words = words(text).into_iter().peekable();
    let mut given = Vec::new();
    while let Some(mut word) = words.next() {
        if ["cap", "sequences"].contains(&word.1.as_str()) && given.contains(&word.1) {
            let problem = format!("Line {}: {} is given twice.", word.0, word.1);
            return Err(refuse(problem, "It holds for the whole mixture: keep one."));
        }
        given.push(word.1.clone());
        match word.1.as_str() {
            "cap" => distribution.cap = Some(whole(&value_of(&word, &mut words)?)?),
            "sequences" | "n" | "count" => {
                distribution.sequences = whole(&value_of(&word, &mut words)?)?
            }
            _ => {
                let mut percent = 100.0;
                if let Some(share) = word.1.strip_suffix('%') {
                    percent = real(&(word.0, share.into()))?;
                    word = value_of(&word, &mut words)?;
                }
                distribution.parts.push(Part { percent, shape: shape(&word, &mut words)? });
            }
        }
    }
    if distribution.parts.is_empty() {
        return Err(refuse("The description names no shape.", EXAMPLE));
    }
    Ok(distribution)
}

fn shape(name: &Word, words: &mut Words) -> Result<Shape> {
    let (shape, parameters) = shape_named(&name.1).ok_or_else(|| unknown(name))?;
    let mut values: Vec<Option<Word>> = vec![None; parameters.len()];
    while let Some(unset) = values.iter().position(Option::is_none) {
        let named =
            words.peek().and_then(|(_, word)| parameters.iter().position(|one| one == word));
        let is_value =
            |(_, word): &Word| !word.starts_with(char::is_alphabetic) && !word.ends_with('%');
        match (named, words.next_if(|word| named.is_some() || is_value(word))) {
            (Some(place), Some(key)) => values[place] = Some(value_of(&key, words)?),
            (None, Some(value)) => values[unset] = Some(value),
            (_, None) => {
                let problem = format!("Line {}: {shape} needs its {}.", name.0, parameters[unset]);
                return Err(refuse(problem, EXAMPLE));
            }
        }
    }
    let values: Vec<Word> = values.into_iter().flatten().collect();
    Ok(match shape {
        "fixed" => Shape::Fixed { length: whole(&values[0])? },
        "uniform" => Shape::Uniform { min: whole(&values[0])?, max: whole(&values[1])? },
        _ => Shape::Lognormal { median: whole(&values[0])?, sigma: real(&values[1])? },
    })
}

fn shape_named(word: &str) -> Option<(&'static str, &'static [&'static str])> {
    SHAPES.into_iter().find(|(name, _)| *name == word.replace('-', ""))
}

/// In lower case, each with its line. Brackets, equals signs and commas only set words apart.
fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for (index, line) in text.to_lowercase().lines().enumerate() {
        let code = line.split('#').next().unwrap_or_default();
        for word in code.split(|c: char| c.is_whitespace() || "()=:;".contains(c)) {
            let word = word.trim_matches([',', '+']);
            let thousands = number::is_grouped(word, ',');
            let pieces = word.split(|c| c == ',' && !thousands).filter(|piece| !piece.is_empty());
            words.extend(pieces.map(|piece| (index + 1, piece.to_owned())));
        }
    }
    words
}

fn value_of((line, key): &Word, words: &mut Words) -> Result<Word> {
    words
        .next()
        .ok_or_else(|| refuse(format!("Line {line}: nothing follows {}.", quoted(key)), EXAMPLE))
}

fn whole(word: &Word) -> Result<u64> {
    number::typed(&word.1).map_err(|fault| bad_value(word, fault))
}

fn real(word: &Word) -> Result<f64> {
    number::read_real(&word.1).ok_or_else(|| bad_value(word, Fault::NotANumber))
}

fn bad_value((line, text): &Word, fault: Fault) -> Error {
    refuse(format!("Line {line}: {} {}.", quoted(text), fault.describe()), EXAMPLE)
}

fn unknown((line, word): &Word) -> Error {
    let known = SHAPES.iter().map(|(name, _)| *name).chain(["cap", "sequences"]);
    let advice =
        nearest(word, known).map_or(EXAMPLE.into(), |name| format!("Did you mean {name}?"));
    refuse(format!("Line {line}: {} is not part of a description.", quoted(word)), advice)
}
