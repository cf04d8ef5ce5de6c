//! Text in which each character knows its line, so that a flag keeps its place through any variable.

#[derive(Clone, Copy, PartialEq)]
pub(in crate::import) struct Letter {
    pub(in crate::import) c: char,
    pub(in crate::import) line: u32,
}

pub(in crate::import) type Text = Vec<Letter>;

pub(in crate::import) fn on_line(text: &str, line: u32) -> Text {
    text.chars().map(|c| Letter { c, line }).collect()
}

pub(in crate::import) fn string(text: &[Letter]) -> String {
    text.iter().map(|letter| letter.c).collect()
}

pub(super) fn joined(words: &[Text]) -> Text {
    words.join(&Letter {
        c: ' ',
        line: words.first().and_then(|word| word.first()).map_or(0, |letter| letter.line),
    })
}

/// What is still to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [Letter]);

impl<'a> Cursor<'a> {
    pub(super) fn peek(self) -> Option<char> {
        self.0.first().map(|letter| letter.c)
    }

    pub(super) fn line(self) -> u32 {
        self.0.first().map_or(0, |letter| letter.line)
    }

    pub(super) fn take(&mut self, count: usize) -> &'a [Letter] {
        let taken;
        (taken, self.0) = self.0.split_at(count.min(self.0.len()));
        taken
    }

    pub(super) fn take_while(&mut self, holds: impl Fn(char) -> bool) -> &'a [Letter] {
        self.take(self.0.iter().take_while(|letter| holds(letter.c)).count())
    }

    pub(super) fn take_name(&mut self) -> String {
        string(self.take_while(|c| c.is_ascii_alphanumeric() || c == '_'))
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        let found = self.0.iter().map(|letter| letter.c).take(word.len()).eq(word.chars());
        self.take(if found { word.len() } else { 0 });
        found
    }

    /// What stands before the bracket that closes an open one, or all that is left.
    pub(super) fn take_inside(&mut self, open: char, close: char) -> &'a [Letter] {
        let mut level = 1;
        let end = self.0.iter().position(|letter| {
            level += if letter.c == close { -1 } else { i32::from(letter.c == open) };
            level == 0
        });
        let inside = self.take(end.unwrap_or(usize::MAX));
        self.take(1);
        inside
    }

    /// Takes a backslash that ends its line. Pasting may have put spaces or empty lines after it.
    pub(super) fn eat_continuation(&mut self) -> bool {
        let mut after = *self;
        if !(after.eat("\\") && {
            after.take_while(|c| c == ' ' || c == '\t');
            after.eat("\n")
        }) {
            return false;
        }
        let mut next = after;
        next.take_while(|c| c == '\n');
        *self = if next.peek().is_some_and(|c| " \t-".contains(c)) { next } else { after };
        true
    }
}
