//! Sentences whose figures stay values, so that no reader has to find a number in a string.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::count::Count;
use crate::display;
use crate::formula::Formula;

/// A figure for people together with its exact value, or plain words in a figure's place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// As people read it, unit included.
    pub shown: String,
    /// Every digit, if it is a number.
    pub exact: Option<String>,
    /// What scripts read in place of `exact`: a change as a share, where `exact` is in percent.
    pub for_scripts: Option<String>,
    /// The unit of `exact`, or empty.
    pub unit: String,
    /// Its name for scripts. One document has each name once.
    pub key: Option<String>,
    /// The working behind it.
    pub formula: Option<Box<Formula>>,
    /// Whether it rests on an estimate or on approximate input.
    pub is_approximate: bool,
}

impl Value {
    /// Any number, in any wording.
    pub fn number(exact: impl fmt::Display, unit: &str, shown: String) -> Self {
        Self { shown, exact: Some(exact.to_string()), unit: unit.into(), ..Self::default() }
    }

    /// A whole number of things, with every digit.
    pub fn count(count: impl Into<Count>) -> Self {
        let count = count.into();
        Self::number(count, "", display::grouped(count))
    }

    /// A whole number of things with their noun, as in `2 micro-batches`.
    pub fn counted(count: impl Into<Count>, noun: &str) -> Self {
        let count = count.into();
        Self::number(count, "", display::counted(count, noun))
    }

    /// A whole number of things, to three digits: `8.03B`.
    pub fn compact(count: impl Into<Count>) -> Self {
        let count = count.into();
        Self::number(count, "", display::compact(count.to_f64()))
    }

    /// A number with no unit.
    pub fn amount(amount: f64) -> Self {
        Self::number(amount, "", display::amount(amount))
    }

    /// A share from 0 to 1, whose exact value is in percent, as a spreadsheet wants it.
    pub fn share(share: f64) -> Self {
        Self::points(100.0 * share)
    }

    /// A share from 0 to 1, whose exact value stays so, as in JSON.
    pub fn fraction(share: f64) -> Self {
        Self::number(share, "", display::percent(share))
    }

    /// A share that is already in percent.
    pub fn points(points: f64) -> Self {
        Self::number(points, "%", display::points(points))
    }

    /// A share with its sign.
    pub fn change(share: f64) -> Self {
        Self {
            for_scripts: Some(share.to_string()),
            ..Self::number(100.0 * share, "%", display::signed_percent(share))
        }
    }

    /// Floating-point operations.
    pub fn flops(flops: Count) -> Self {
        Self::number(flops, "FLOP", display::flops(flops.to_f64()))
    }

    /// Memory traffic.
    pub fn bytes(bytes: Count) -> Self {
        Self::number(bytes, "bytes", display::bytes(bytes.to_f64()))
    }

    /// Room in a GPU's memory.
    pub fn memory(bytes: Count) -> Self {
        Self::number(bytes, "bytes", display::memory(bytes.to_f64()))
    }

    /// A time.
    pub fn seconds(seconds: f64) -> Self {
        Self::number(seconds, "s", display::duration(seconds))
    }

    /// This number in other words.
    #[must_use]
    pub fn shown_as(self, shown: impl Into<String>) -> Self {
        Self { shown: shown.into(), ..self }
    }

    /// With a name for scripts.
    #[must_use]
    pub fn named(self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// With a name for scripts, and the one of `formulas` that has this name.
    #[must_use]
    pub fn explained(self, key: &str, formulas: &[Formula]) -> Self {
        let formula = formulas.iter().find(|formula| formula.figure == key);
        Self { formula: formula.cloned().map(Box::new), ..self.named(key) }
    }

    /// Marked as approximate, if `is_approximate`.
    #[must_use]
    pub fn approximate(self, is_approximate: bool) -> Self {
        Self { is_approximate, ..self }
    }

    /// A large count with all its digits after it, as in `8.03B (8,030,261,248)`.
    #[must_use]
    pub fn with_every_digit(self) -> Self {
        let count = self.exact.as_ref().and_then(|exact| exact.parse::<u128>().ok());
        match count.filter(|&count| count >= 1000 && self.shown != display::grouped(count)) {
            Some(count) => {
                Self { shown: format!("{} ({})", self.shown, display::grouped(count)), ..self }
            }
            None => self,
        }
    }

    /// The nearest float, if it is a number.
    pub fn to_f64(&self) -> Option<f64> {
        self.exact.as_ref()?.parse().ok()
    }

    /// The digits that are shown, and the unit after them: `14.9` and ` PFLOP`.
    pub fn digits_and_unit(&self) -> (&str, &str) {
        self.shown.split_at(self.shown.find([' ', '%']).unwrap_or(self.shown.len()))
    }
}

impl From<String> for Value {
    fn from(shown: String) -> Self {
        Self { shown, ..Self::default() }
    }
}

impl From<&str> for Value {
    fn from(shown: &str) -> Self {
        String::from(shown).into()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.is_approximate { "≈ " } else { "" }, self.shown)
    }
}

/// Words with values among them. [`text!`] makes one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text(pub Vec<Span>);

/// A piece of a [`Text`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Span {
    /// Plain words.
    Words(String),
    /// Words that stand out.
    Strong(String),

    /// A figure.
    Value(Value),
}

/// As `format!` with only `{}`, but each argument keeps its markup.
#[doc(hidden)]
#[macro_export]
macro_rules! marked_text {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        // Has the compiler count the holes.
        let _ = format_args!(concat!($template) $(, stringify!($argument))*);
        $crate::markup::Text::fill($template, vec![$($crate::markup::Text::from($argument)),*])
    }};
}

pub use marked_text as text;

impl Text {
    /// Puts `arguments` in the holes of `template`, in turn.
    pub fn fill(template: &str, arguments: Vec<Self>) -> Self {
        let mut arguments = arguments.into_iter();
        template.split("{}").fold(Self::default(), |text, words| {
            text + words + arguments.next().unwrap_or_default()
        })
    }

    /// Words that stand out.
    pub fn strong(words: impl Into<String>) -> Self {
        Self(vec![Span::Strong(words.into())])
    }

    /// Those of `parts` that say anything, with `separator` between them.
    pub fn join<T: Into<Self>>(parts: impl IntoIterator<Item = T>, separator: &str) -> Self {
        let parts = parts.into_iter().map(T::into).filter(|part: &Self| !part.is_empty());
        parts.reduce(|text, part| text + separator + part).unwrap_or_default()
    }

    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives each named value its formula.
    #[must_use]
    pub fn explained(self, formulas: &[Formula]) -> Self {
        let explain = |span| match span {
            Span::Value(value) => Span::Value(match value.key.clone() {
                Some(key) => value.explained(&key, formulas),
                None => value,
            }),
            other => other,
        };
        Self(self.0.into_iter().map(explain).collect())
    }
}

impl<T: Into<Text>> Add<T> for Text {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        for span in more.into().0 {
            match (self.0.last_mut(), span) {
                (Some(Span::Words(last)), Span::Words(words)) => last.push_str(&words),
                (_, span) => self.0.push(span),
            }
        }
        self
    }
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self(if words.is_empty() { Vec::new() } else { vec![Span::Words(words)] })
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        String::from(words).into()
    }
}

impl From<&String> for Text {
    fn from(words: &String) -> Self {
        words.clone().into()
    }
}

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        match value.exact {
            Some(_) => Self(vec![Span::Value(value)]),
            None => value.shown.into(),
        }
    }
}

impl<T: Into<Text>> From<Option<T>> for Text {
    fn from(text: Option<T>) -> Self {
        text.map(T::into).unwrap_or_default()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Words(words) | Span::Strong(words) => words.fmt(formatter),
            Span::Value(value) => value.fmt(formatter),
        })
    }
}

/// What a view or a step shows, with its figures still values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MarkedFinding {
    /// One sentence.
    pub headline: Text,
    /// Why, and what could be done.
    pub detail: Text,
}

impl MarkedFinding {
    /// From anything that makes a text.
    pub fn new(headline: impl Into<Text>, detail: impl Into<Text>) -> Self {
        Self { headline: headline.into(), detail: detail.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_in_a_sentence_stays_a_value() {
        let idle = Value::fraction(0.25).named("idle_share");
        let sentence = text!("{} idle {} of it.", "Ranks", idle.clone());
        let spans =
            [Span::Words("Ranks idle ".into()), Span::Value(idle), Span::Words(" of it.".into())];
        assert_eq!(sentence.0, spans);
        assert_eq!(sentence.to_string(), "Ranks idle 25.0% of it.");
    }

    #[test]
    fn braces_in_an_argument_are_only_text() {
        assert_eq!(text!("{} and {}", "{}", "b").to_string(), "{} and b");
    }
}
