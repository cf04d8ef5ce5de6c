//! A shell script, read for the commands that it would run. Nothing is run.
//!
//! A paste is seldom a whole, valid script: it is a fragment, or has prose and a log around it. So
//! this never refuses syntax, as a shell's own parser would, and a line that is no shell only
//! becomes a command that no trainer knows.

mod commands;
mod conditions;
mod expansions;
mod text;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use self::commands::Draft;
use self::conditions::{Branch, either, not};
pub(super) use self::expansions::unset_name;
use self::text::{Cursor, joined};
pub(super) use self::text::{Letter, Text, on_line, string};
use crate::limits;

#[derive(Default)]
pub(super) struct Script {
    pub(super) commands: Vec<Command>,
    /// Its here-documents, which may be configs.
    pub(super) documents: Vec<Text>,
    /// What its variables hold at the end.
    pub(super) values: Vec<Text>,
}

pub(super) struct Command {
    /// At least one.
    pub(super) words: Vec<Text>,
    pub(super) environment: Vec<(String, Text)>,
    /// Whether a backslash carries it over a line's end.
    pub(super) is_continued: bool,
}

#[derive(Default)]
struct Shell {
    variables: BTreeMap<String, Vec<Text>>,
    exported: BTreeSet<String>,
    branches: Vec<Branch>,
    /// Whether the last command succeeded, and whether that was a test.
    status: Option<bool>,
    was_test: bool,
    is_negated: bool,
    /// The `&&` or `||` before this command, and whether that lets it run.
    joint: &'static str,
    gate: Option<bool>,
    depth: usize,
    work: usize,
    script: Script,
}

/// `given` are the variables that it starts with. None if it takes more work than the limit.
pub(super) fn read(text: &[Letter], given: impl Iterator<Item = (String, Text)>) -> Option<Script> {
    let mut shell = Shell {
        variables: given.map(|(name, value)| (name, vec![value])).collect(),
        gate: Some(true),
        ..Shell::default()
    };
    shell.run(text);
    shell.script.values = shell.variables.values().map(|values| joined(values)).collect();
    shell.spend(0).then_some(shell.script)
}

impl Shell {
    fn run(&mut self, text: &[Letter]) {
        let (mut at, outer) = (Cursor(text), (self.joint, self.gate));
        while at.peek().is_some() && self.spend(1) {
            match self.branches.last().is_some_and(|branch| branch.awaits_pattern) {
                true => self.pattern(&mut at),
                false => self.command(&mut at, outer.1),
            }
        }
        (self.joint, self.gate) = outer;
    }

    /// Reads one command, and what ends it. `outer` says whether the script around it runs.
    fn command(&mut self, at: &mut Cursor, outer: Option<bool>) {
        let (mut draft, mut document) = (Draft::default(), None);
        let joint = loop {
            draft.is_continued |= skip_blanks(at);
            let is_within_test = draft.words.first().is_some_and(|word| string(word) == "[[")
                && draft.words.last().is_some_and(|word| string(word) != "]]");
            match at.peek() {
                None => break "",
                Some('#') => _ = at.take_while(|c| c != '\n'),
                Some('&' | '|' | '<' | '>' | '(' | ')') if is_within_test => {
                    draft.words.push(at.take(if "&|".contains(at.0[0].c) { 2 } else { 1 }).into())
                }
                Some('<') if at.eat("<<") && !at.eat("<") => {
                    document = Some(self.here_document(at))
                }
                // As in `2>&1`.
                Some('0'..='9') if at.0.get(1).is_some_and(|next| next.c == '>') => _ = at.take(1),
                Some('<' | '>') => self.skip_redirection(at),
                Some('&') if at.0.get(1).is_some_and(|next| next.c == '>') => {
                    self.skip_redirection(at)
                }
                Some('(') if draft.words.is_empty() && at.eat("((") => {
                    let result = self.calculated(at.take_inside('(', ')'));
                    at.eat(")");
                    self.conclude(result.parse::<i64>().ok().map(|number| number != 0));
                }
                Some('\n' | ';' | '&' | '|' | '(' | ')') => {
                    break ["&&", "||", ";;"]
                        .into_iter()
                        .find(|joint| at.eat(joint))
                        .unwrap_or_else(|| {
                            at.take(1);
                            ""
                        });
                }
                _ if draft.words.is_empty() && self.lead(at, &mut draft) => {}
                _ => draft.words.extend(self.word(at, true)),
            }
            // The patterns of a `case` may follow on its own line.
            if matches!(&draft.words[..], [first, _, last] if string(first) == "case" && string(last) == "in")
            {
                break "";
            }
        };
        let is_blank = draft.words.is_empty() && draft.assigned.is_empty();
        if !is_blank {
            self.execute(draft, document);
        }
        if let Some(branch) = self.branches.last_mut().filter(|_| joint == ";;") {
            branch.awaits_pattern = branch.subject.is_some();
        }
        // Any command but a test is taken to succeed. A line may end after `&&`.
        let succeeded = if self.was_test || is_blank { self.status } else { Some(true) };
        if !is_blank || !joint.is_empty() {
            let gate = match joint {
                "&&" => succeeded,
                "||" => not(succeeded),
                _ => Some(true),
            };
            (self.joint, self.gate) = (joint, conditions::both(outer, gate));
        }
    }

    /// The patterns before an arm of a `case`, or its end.
    fn pattern(&mut self, at: &mut Cursor) {
        at.take_while(|c| c.is_whitespace() || c == '(');
        if at.peek() == Some('#') {
            at.take_while(|c| c != '\n');
            return;
        }
        if at.eat("esac") {
            return drop(self.branches.pop());
        }
        let patterns = string(at.take_inside('(', ')')).replace(['"', '\''], "");
        if let Some(branch) = self.branches.last_mut() {
            let subject = branch.subject.clone().unwrap_or_default();
            branch.enter(
                patterns
                    .split('|')
                    .map(|pattern| conditions::matches(&subject, pattern.trim()))
                    .fold(Some(false), either),
            );
            branch.awaits_pattern = false;
        }
    }

    /// Those of an array, after its opening bracket.
    fn elements(&mut self, at: &mut Cursor) -> Vec<Text> {
        let mut elements = Vec::new();
        loop {
            skip_blanks(at);
            match at.peek() {
                Some('#') => _ = at.take_while(|c| c != '\n'),
                Some('\n' | ';' | '&' | '|' | '<' | '>' | '(') => _ = at.take(1),
                Some(_) if !at.eat(")") => elements.extend(self.word(at, true)),
                _ => return elements,
            }
        }
    }

    /// After its `<<`. Anything else on that line only says where the document goes, and is passed over.
    fn here_document(&mut self, at: &mut Cursor) -> Text {
        at.take_while(|c| c == '-' || c == ' ');
        let is_literal = !at.take_while(|c| "'\"\\".contains(c)).is_empty();
        let end = at.take_name();
        at.take_while(|c| c != '\n');
        let mut body = Vec::new();
        while !end.is_empty() && at.peek().is_some() {
            let (line_end, line) = (at.take(1), at.take_while(|c| c != '\n'));
            if string(line).trim() == end {
                break;
            }
            body.extend(line_end.iter().chain(line));
        }
        if is_literal { body } else { self.expanded(&body) }
    }

    fn skip_redirection(&mut self, at: &mut Cursor) {
        at.take_while(|c| "<>&".contains(c));
        skip_blanks(at);
        self.word(at, false);
    }

    /// Whether the limit still allows more work.
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= limits::SHELL_WORK
    }

    /// None if it nests too deep.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const DEEPEST: usize = 16;
        self.depth += 1;
        let result = (self.depth <= DEEPEST && self.spend(0)).then(|| work(self));
        self.depth -= 1;
        result
    }
}

/// Returns whether it passed the end of a line.
fn skip_blanks(at: &mut Cursor) -> bool {
    let mut is_continued = false;
    loop {
        at.take_while(|c| c.is_whitespace() && c != '\n');
        if !at.eat_continuation() {
            return is_continued;
        }
        is_continued = true;
    }
}
