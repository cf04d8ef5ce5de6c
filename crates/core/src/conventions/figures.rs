//! What a convention comes to: named figures, in the order that it gives them.

use serde::{Serialize, Serializer};

use crate::count::Count;
use crate::display::grouped;
use crate::error::{Error, Field, Result};

/// In JSON, an object. Counts keep every digit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures(Vec<(&'static str, Figure)>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(super) enum Figure {
    Count(Count),
    Real(f64),
    List(Vec<Figure>),
    Parts(Figures),
}

impl Figures {
    /// The figure under `key`, if that is a count.
    pub fn count(&self, key: &str) -> Option<Count> {
        self.0.iter().find_map(|entry| match entry {
            (name, Figure::Count(count)) if *name == key => Some(*count),
            _ => None,
        })
    }

    /// Each key, and its figure for people.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        self.0.iter().map(|(key, figure)| (*key, figure.show())).collect()
    }

    pub(super) fn put(&mut self, key: &'static str, count: Count) {
        self.add(key, Figure::Count(count));
    }

    pub(super) fn real(&mut self, key: &'static str, real: f64) {
        self.add(key, Figure::Real(real));
    }

    pub(super) fn list(&mut self, key: &'static str, counts: impl IntoIterator<Item = Count>) {
        self.add(key, Figure::List(counts.into_iter().map(Figure::Count).collect()));
    }

    /// A forward pass, and training as so many of those.
    pub(super) fn passes(&mut self, forward: Count, passes: u8) {
        self.put("forward_flops", forward);
        self.put("train_flops", forward * passes);
    }

    pub(super) fn add(&mut self, key: &'static str, figure: Figure) {
        self.0.push((key, figure));
    }

    pub(super) fn checked(self) -> Result<Self> {
        match self.0.iter().find(|(_, figure)| !figure.is_sound()) {
            Some((key, _)) => Err(Error::new(
                Field::Input,
                format!("{key} is too large to count."),
                "Check the sizes and the times.",
            )),
            None => Ok(self),
        }
    }
}

impl Figure {
    fn is_sound(&self) -> bool {
        match self {
            Self::Count(count) => count.checked().is_ok(),
            Self::Real(real) => real.is_finite(),
            Self::List(figures) => figures.iter().all(Self::is_sound),
            Self::Parts(parts) => parts.0.iter().all(|(_, figure)| figure.is_sound()),
        }
    }

    fn show(&self) -> String {
        match self {
            Self::Count(count) => grouped(*count),
            Self::Real(real) => real.to_string(),
            Self::List(figures) => figures.iter().map(Self::show).collect::<Vec<_>>().join("; "),
            Self::Parts(parts) => parts
                .lines()
                .iter()
                .map(|(key, shown)| format!("{key} {shown}"))
                .collect::<Vec<_>>()
                .join("; "),
        }
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, figure)| (key, figure)))
    }
}
