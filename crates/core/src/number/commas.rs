//! What the commas between digits are, in a list of whole numbers.

use super::is_grouped;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Commas {
    /// As in `1,23` or `1, 234`.
    PartNumbers,
    /// As in `4,096`: no number starts with 0.
    MarkThousands,
    /// As in `1,389`, where nothing else in the list tells.
    InDoubt,
}

impl Commas {
    pub(crate) fn of(list: &str) -> Self {
        let words = list.split(|c: char| !c.is_ascii_digit() && c != ',');
        let mut tight = words.map(|word| word.trim_matches(',')).filter(|word| word.contains(','));
        if tight.clone().next().is_none() || !tight.clone().all(|word| is_grouped(word, ',')) {
            Self::PartNumbers
        } else if tight.any(|word| word.contains(",0")) {
            Self::MarkThousands
        } else {
            Self::InDoubt
        }
    }

    /// Whether a space stands between any two numbers of `list`.
    pub(crate) fn is_spaced(list: &str) -> bool {
        list.as_bytes()
            .windows(3)
            .any(|run| matches!(run, [b',' | b'0'..=b'9', b' ', b'0'..=b'9' | b' ']))
    }
}
