//! Finding a figure by its name among a log's lines.

use super::value::{Source, Value};

/// One tidied line of a file.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) file: usize,
    pub(super) number: u32,
    pub(super) text: String,
}

#[derive(Clone, Copy)]
pub(super) struct Log<'a>(pub(super) &'a [Line]);

impl<'a> Log<'a> {
    /// Only the last line that has all of `marks`.
    pub(super) fn last(self, marks: &[&str]) -> Self {
        Self(self.position(marks).map_or(&[], |place| &self.0[place..=place]))
    }

    /// The lines up to the last that has `mark`, and that one.
    pub(super) fn until(self, mark: &str) -> Self {
        Self(self.position(&[mark]).map_or(&[], |place| &self.0[..=place]))
    }

    /// The last line that has `mark`, and those after it.
    pub(super) fn since(self, mark: &str) -> Self {
        Self(self.position(&[mark]).map_or(&[], |place| &self.0[place..]))
    }

    /// These lines, or `other` if there are none.
    pub(super) fn or(self, other: Self) -> Self {
        if self.0.is_empty() { other } else { self }
    }

    pub(super) fn each(self) -> impl DoubleEndedIterator<Item = Log<'a>> {
        self.0.chunks(1).map(Log)
    }

    /// The number after the last mention of one of `names`, which are parted by `|`.
    pub(super) fn get(self, names: &str) -> Value {
        let found = |line: &Line| {
            names
                .split('|')
                .find_map(|name| Some(line.value(name, &number_after(&line.text, name)?)))
        };
        self.0.iter().rev().find_map(found).unwrap_or_default()
    }

    /// The largest number after any mention of `name`, as over the ranks that print it.
    pub(super) fn most(self, name: &str) -> Value {
        Value::largest(self.each().map(|line| line.get(name)))
    }

    fn position(self, marks: &[&str]) -> Option<usize> {
        self.0.iter().rposition(|line| marks.iter().all(|mark| line.text.contains(mark)))
    }
}

impl Line {
    pub(super) fn value(&self, name: &str, text: &str) -> Value {
        Value::Known(
            text.into(),
            vec![Source {
                file: self.file,
                line: self.number,
                name: name.trim_matches([' ', '(', '\'']).into(),
            }],
        )
    }
}

fn number_after(line: &str, name: &str) -> Option<String> {
    line.match_indices(name).find_map(|(at, _)| {
        let is_inside_a_word = line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let rest = line[at + name.len()..].trim_start_matches([' ', ':', '=', '.', '\'', '"']);
        let rest = ["np.float64(", "np.float32(", "np.int64("]
            .iter()
            .fold(rest, |rest, call| rest.trim_start_matches(call));
        let end =
            rest.find(|c: char| !c.is_ascii_digit() && !",.e+-".contains(c)).unwrap_or(rest.len());
        let digits = rest[..end].trim_end_matches([',', '.', '-', 'e']).replace(',', "");
        (!is_inside_a_word
            && rest.starts_with(|c: char| c.is_ascii_digit())
            && digits.parse::<f64>().is_ok())
        .then_some(digits)
    })
}
