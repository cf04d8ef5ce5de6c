//! Settings that take one of a few named values.

/// A setting's values, so that a flag or a menu can list them without knowing them.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every value, in the order to offer them.
    const ALL: &'static [Self];

    /// Its name in flags, links and JSON. It never changes.
    fn id(self) -> &'static str;

    /// Its name for people.
    fn label(self) -> &'static str;

    /// What it means, in a sentence.
    fn meaning(self) -> &'static str;

    /// The value with this id.
    fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.id() == id)
    }
}

/// Declares an enum and its [`Choice`] from lines of `Variant = id, label, meaning;`.
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {
            $($(#[$marker:meta])* $variant:ident = $id:literal, $label:literal, $meaning:literal;)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $meaning] #[serde(rename = $id)] $(#[$marker])* $variant,)+
        }

        impl $crate::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn id(self) -> &'static str {
                match self { $(Self::$variant => $id),+ }
            }

            fn label(self) -> &'static str {
                match self { $(Self::$variant => $label),+ }
            }

            fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),+ }
            }
        }
    };
}

pub(crate) use choice;
