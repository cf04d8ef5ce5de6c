//! What a text says of one thing, and where it says it.

use std::ops::{Add, Div, Mul, Sub};

/// Where a value stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The place of its file among those given, from 0.
    pub file: usize,
    /// From 1.
    pub line: u32,
    /// What it is called there.
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    /// Nothing speaks of it, so a default may stand in.
    #[default]
    Absent,
    /// Something decides it that cannot be seen, for this reason. No default may stand in.
    Unknown(String),
    /// With no source it is a default.
    Known(String, Vec<Source>),
}

impl Value {
    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Known(text, _) = self { Some(text) } else { None }
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.text()?.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub(super) fn sources(&self) -> &[Source] {
        if let Self::Known(_, sources) = self { sources } else { &[] }
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub(super) fn is_on(&self) -> bool {
        self.text().is_some()
            && !["false", "0", "no", "off", "none"].iter().any(|word| self.is(word))
    }

    pub(super) fn is_given(&self) -> bool {
        *self != Self::Absent
    }

    pub(super) fn or(self, other: impl Into<Self>) -> Self {
        if self.is_given() { self } else { other.into() }
    }

    /// Absent unless `holds`.
    pub(super) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::Absent }
    }

    /// Absent unless it is on.
    pub(super) fn if_on(self) -> Self {
        let is_off = self.text().is_some() && !self.is_on();
        self.when(!is_off)
    }

    /// Absent where it is 0 or -1, which trainers use for "none" and "work it out".
    pub(super) fn if_positive(self) -> Self {
        let is_unset = self.number().is_some_and(|number| number <= 0.0);
        self.when(!is_unset)
    }

    /// `on` or `off`, with this switch among its sources.
    pub(super) fn pick(self, on: impl Into<Self>, off: impl Into<Self>) -> Self {
        let picked = if self.is_on() { on.into() } else { off.into() };
        self.join(picked, |_, picked| picked.text().map(String::from))
    }

    /// In our words. One that `words` lacks is unknown.
    pub(super) fn means(self, words: &[(&str, &str)]) -> Self {
        self.map(|text| {
            words
                .iter()
                .find(|(theirs, _)| text.eq_ignore_ascii_case(theirs))
                .map(|(_, ours)| ours.to_string())
        })
    }

    pub(super) fn map(self, change: impl FnOnce(&str) -> Option<String>) -> Self {
        let Self::Known(text, sources) = &self else { return self };
        change(text)
            .map_or_else(|| self.not_understood(), |text| Self::Known(text, sources.clone()))
    }

    pub(super) fn largest(all: impl Iterator<Item = Self>) -> Self {
        all.reduce(|most, one| if one.number() > most.number() { one } else { most })
            .unwrap_or_default()
    }

    pub(super) fn rounded(self) -> Self {
        self.calculate(0, |number, _| number.round())
    }

    /// The value is left out of the reason, since a script's values may be secret.
    pub(super) fn not_understood(&self) -> Self {
        Self::Unknown(match self.sources().first() {
            Some(Source { line, name, .. }) => {
                format!("{name} on line {line} has a value that Flopsheet cannot use")
            }
            None => "the trainer's default is one that Flopsheet cannot use".into(),
        })
    }

    fn calculate(self, other: impl Into<Self>, operate: fn(f64, f64) -> f64) -> Self {
        self.join(other.into(), |one, other| {
            Some(operate(one.number()?, other.number()?))
                .filter(|result| result.is_finite())
                .map(|result| result.to_string())
        })
    }

    fn join(self, other: Self, text: impl FnOnce(&Self, &Self) -> Option<String>) -> Self {
        match (&self, &other) {
            (Self::Absent, _) | (Self::Known(..), Self::Absent) => Self::Absent,
            (Self::Unknown(_), _) => self,
            (_, Self::Unknown(_)) => other,
            (Self::Known(_, own), Self::Known(_, others)) => {
                let sources = own.iter().chain(others.iter().filter(|one| !own.contains(one)));
                match text(&self, &other) {
                    Some(text) => Self::Known(text, sources.cloned().collect()),
                    None if self.number().is_some() => other.not_understood(),
                    None => self.not_understood(),
                }
            }
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Known(text.into(), Vec::new())
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Known(number.to_string(), Vec::new())
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl<T: Into<Value>> $name<T> for Value {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.calculate(other, f64::$method)
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);
