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
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $meaning] #[serde(rename = $id)] $(#[$marker])* $variant,)+
        }

        impl $crate::choice::Choice for $name {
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

/// Makes a struct with `id`, `label` and `meaning` a [`Choice`] among `$all`, known only by its id.
macro_rules! registered {
    ($name:ident, $all:ident, $noun:literal) => {
        impl $crate::choice::Choice for $name {
            const ALL: &'static [Self] = $all;

            fn id(self) -> &'static str {
                self.id
            }

            fn label(self) -> &'static str {
                self.label
            }

            fn meaning(self) -> &'static str {
                self.meaning
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(self.id)
            }
        }

        #[cfg(feature = "schema")]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let ids: Vec<_> = $all.iter().map(|one| one.id).collect();
                schemars::json_schema!({"type": "string", "enum": ids})
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(
                &self,
                serializer: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                serializer.serialize_str(self.id)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                let id = <String as serde::Deserialize>::deserialize(deserializer)?;
                let unknown = || serde::de::Error::custom(format!("unknown {} `{id}`", $noun));
                <Self as $crate::choice::Choice>::from_id(&id).ok_or_else(unknown)
            }
        }
    };
}
pub(crate) use registered;
