//! One word of a command: its quotes taken off, and what it refers to put in.

use super::Shell;
use super::text::{Cursor, Letter, Text, joined};

/// The words that one written word becomes.
#[derive(Default)]
struct Fields {
    done: Vec<Text>,
    open: Option<Text>,
}

impl Fields {
    fn add(&mut self, letters: &[Letter]) {
        self.open.get_or_insert_default().extend(letters);
    }

    /// The first goes on with the open word, and each other starts a new one.
    fn add_each<'a>(&mut self, pieces: impl Iterator<Item = &'a [Letter]>) {
        for (place, piece) in pieces.enumerate() {
            self.done.extend(self.open.take_if(|_| place > 0));
            if !piece.is_empty() {
                self.add(piece);
            }
        }
    }

    fn finish(mut self) -> Vec<Text> {
        self.done.extend(self.open);
        self.done
    }
}

impl Shell {
    /// What an unquoted variable holds is split at spaces, unless the word is the value of an assignment.
    pub(super) fn word(&mut self, at: &mut Cursor, is_split: bool) -> Vec<Text> {
        let mut fields = Fields::default();
        while let Some(c) = at.peek().filter(|&c| !c.is_whitespace() && !";&|<>()".contains(c)) {
            match c {
                '\\' if at.eat_continuation() => {}
                '\\' => fields.add(&at.take(2)[1..]),
                '\'' | '"' if !self.is_closed(*at, fields.open.as_deref()) => {
                    fields.add(at.take(1))
                }
                '\'' => {
                    at.take(1);
                    fields.add(at.take_inside('\'', '\''));
                }
                '"' => {
                    at.take(1);
                    fields.add(&[]);
                    self.quoted(at, Some('"'), &mut fields);
                }
                '$' | '`' => {
                    let value = joined(&self.expansion(at));
                    fields.add_each(value.split(|letter| is_split && letter.c.is_whitespace()));
                }
                _ => fields.add(at.take(1)),
            }
        }
        fields.finish()
    }

    /// All of `text`, as if it stood between double quotes.
    pub(super) fn expanded(&mut self, text: &[Letter]) -> Text {
        let mut fields = Fields::default();
        self.quoted(&mut Cursor(text), None, &mut fields);
        joined(&fields.finish())
    }

    fn quoted(&mut self, at: &mut Cursor, end: Option<char>, fields: &mut Fields) {
        while let Some(c) = at.peek() {
            match c {
                _ if Some(c) == end => {
                    at.take(1);
                    return;
                }
                '\\' if at.eat_continuation() => {}
                '\\' if at.0.get(1).is_some_and(|next| "\"\\$`".contains(next.c)) => {
                    fields.add(&at.take(2)[1..])
                }
                '$' | '`' => fields.add_each(self.expansion(at).iter().map(Vec::as_slice)),
                _ => fields.add(at.take(1)),
            }
        }
    }

    /// Whether the quote at `at` opens a string. In the prose around a script it may be an apostrophe.
    fn is_closed(&mut self, at: Cursor, before: Option<&[Letter]>) -> bool {
        let follows_a_letter =
            before.and_then(<[Letter]>::last).is_some_and(|letter| letter.c.is_alphanumeric());
        let reach = at.0[1..].iter().take_while(|letter| !follows_a_letter || letter.c != '\n');
        let distance = reach.clone().position(|letter| Some(letter.c) == at.peek());
        self.spend(distance.unwrap_or_else(|| reach.count())) && distance.is_some()
    }
}
