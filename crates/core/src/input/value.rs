//! The types that an input can have, and how each is typed and shown.

use super::Declaration;
use crate::choice::Choice;
use crate::display::grouped;
use crate::error::{Field, Result, nearest, quoted};
use crate::number::{read_number, read_real};

/// What an input takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    /// The type of one value.
    pub value: ValueKind,
    /// Whether it may have no value.
    pub is_optional: bool,
    /// Whether it takes several, parted by spaces or commas.
    pub is_list: bool,
}

/// The type of one value of an input.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueKind {
    /// A whole number, which may be typed as `128k`.
    Whole,
    /// Any number.
    Real,
    /// `true` or `false`.
    Switch,
    /// The id of one of these.
    Choice(Vec<ChoiceOption>),
    /// Text with a syntax of its own.
    Text {
        /// Its type in JavaScript.
        typescript: &'static str,
    },
}

/// One value of a [`Choice`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the method of `Choice` of the same name")]
pub struct ChoiceOption {
    pub id: &'static str,
    pub label: &'static str,
    pub meaning: &'static str,
}

impl From<ValueKind> for Kind {
    fn from(value: ValueKind) -> Self {
        Self { value, is_optional: false, is_list: false }
    }
}

pub(crate) trait InputValue: Sized {
    fn kind() -> Kind;

    fn read(text: &str, declared: &Declaration) -> Result<Self>;

    /// What `read` turns into this value again.
    fn text(&self) -> String;

    fn shown(&self, _: &Declaration) -> String {
        self.text()
    }

    /// Those that its limits are about.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }
}

macro_rules! whole {
    ($($type:ty),+) => {$(
        impl InputValue for $type {
            fn kind() -> Kind {
                ValueKind::Whole.into()
            }

            fn read(text: &str, declared: &Declaration) -> Result<Self> {
                read_number(text, Field::Setting).map_err(|fault| declared.refusal(fault.problem, fault.advice))
            }

            fn text(&self) -> String {
                self.to_string()
            }

            fn shown(&self, _: &Declaration) -> String {
                grouped(*self)
            }

            fn numbers(&self) -> Vec<f64> {
                vec![*self as f64]
            }
        }
    )+};
}
whole!(u32, u64);

impl InputValue for f64 {
    fn kind() -> Kind {
        ValueKind::Real.into()
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        let suffixes: &[(&str, f64)] = match declared.unit {
            "s" => &[("ms", 1e-3), ("min", 60.0), ("s", 1.0), ("h", 3600.0)],
            _ => &[("%", 1.0)],
        };
        let scaled =
            suffixes.iter().find_map(|&(suffix, scale)| Some((text.strip_suffix(suffix)?, scale)));
        let (digits, scale) = scaled.unwrap_or((text, 1.0));
        let refusal =
            || declared.refusal("This is not a number.", "Type one such as 37.5, 1,979 or 50k.");
        Ok(read_real(digits).ok_or_else(refusal)? * scale)
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn shown(&self, Declaration { unit, .. }: &Declaration) -> String {
        let space = if unit.is_empty() || unit.starts_with('%') { "" } else { " " };
        format!("{self}{space}{unit}")
    }

    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl InputValue for bool {
    fn kind() -> Kind {
        ValueKind::Switch.into()
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        text.parse().map_err(|_| {
            declared.refusal(format!("{} is no switch.", quoted(text)), "Give true or false.")
        })
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn shown(&self, _: &Declaration) -> String {
        if *self { "yes" } else { "no" }.into()
    }
}

impl InputValue for String {
    fn kind() -> Kind {
        ValueKind::Text { typescript: "string" }.into()
    }

    fn read(text: &str, _: &Declaration) -> Result<Self> {
        Ok(text.into())
    }

    fn text(&self) -> String {
        self.clone()
    }
}

impl<C: Choice> InputValue for C {
    fn kind() -> Kind {
        let option =
            |one: &C| ChoiceOption { id: one.id(), label: one.label(), meaning: one.meaning() };
        ValueKind::Choice(C::ALL.iter().map(option).collect()).into()
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        C::from_id(text).ok_or_else(|| {
            let ids: Vec<_> = C::ALL.iter().map(|one| one.id()).collect();
            declared.refusal(format!("{} is not known.", quoted(text)), suggestion(text, &ids))
        })
    }

    fn text(&self) -> String {
        self.id().into()
    }

    fn shown(&self, _: &Declaration) -> String {
        self.label().into()
    }
}

fn suggestion(typed: &str, ids: &[&str]) -> String {
    let start = typed.to_lowercase();
    let mut likely: Vec<_> =
        ids.iter().copied().filter(|id| !start.is_empty() && id.starts_with(&start)).collect();
    if likely.is_empty() {
        likely.extend(nearest(typed, ids.iter().copied()));
    }
    match likely.is_empty() {
        true => format!("Use one of {}.", ids.join(", ")),
        false => format!("Did you mean {}?", likely.join(" or ")),
    }
}

impl<V: InputValue> InputValue for Option<V> {
    fn kind() -> Kind {
        Kind { is_optional: true, ..V::kind() }
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        let is_none = text.is_empty() || text.eq_ignore_ascii_case(declared.none);
        (!is_none).then(|| V::read(text, declared)).transpose()
    }

    fn text(&self) -> String {
        self.as_ref().map(V::text).unwrap_or_default()
    }

    fn shown(&self, declared: &Declaration) -> String {
        self.as_ref().map_or(declared.blank.into(), |value| value.shown(declared))
    }

    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(V::numbers).collect()
    }
}

impl<V: InputValue> InputValue for Vec<V> {
    fn kind() -> Kind {
        Kind { is_list: true, ..V::kind() }
    }

    fn read(text: &str, declared: &Declaration) -> Result<Self> {
        // A comma between digits may group them, so it parts only a word that is no value.
        let words = text.split_whitespace().flat_map(|word| {
            let is_one = V::read(word, declared).is_ok();
            word.split(move |character| character == ',' && !is_one)
        });
        words.filter(|word| !word.is_empty()).map(|word| V::read(word, declared)).collect()
    }

    fn text(&self) -> String {
        self.iter().map(V::text).collect::<Vec<_>>().join(" ")
    }

    fn shown(&self, declared: &Declaration) -> String {
        let shown: Vec<_> = self.iter().map(|value| value.shown(declared)).collect();
        if shown.is_empty() { declared.blank.into() } else { shown.join(", ") }
    }

    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(V::numbers).collect()
    }
}
