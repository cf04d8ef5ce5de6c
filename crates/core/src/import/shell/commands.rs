//! What one command does: to the variables, to the branches, or to the list of commands.

use super::conditions::{self, Branch, both, either, not};
use super::text::{Cursor, Text, joined, on_line, string};
use super::{Command, Shell};
use crate::import::stated::unseen;

/// Words after which a command starts anew. The last two are a prompt's, and `set -x`'s.
const LEADS: [&str; 18] = [
    "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!",
    "time", "nohup", "function", "$", "+",
];
const DECLARING: [&str; 6] = ["export", "env", "local", "declare", "readonly", "typeset"];

/// A command as it is being read.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) words: Vec<Text>,
    /// The variables that were set before its first word, with the values that they had.
    pub(super) assigned: Vec<(String, Option<Vec<Text>>)>,
    pub(super) is_declaring: bool,
    pub(super) is_continued: bool,
}

impl Shell {
    /// Whether it is known that the command being read runs.
    pub(super) fn runs(&self) -> Option<bool> {
        self.branches.iter().map(|branch| branch.runs).fold(self.gate, both)
    }

    /// Takes a keyword or an assignment at the start of a command, if one stands there.
    pub(super) fn lead(&mut self, at: &mut Cursor, draft: &mut Draft) -> bool {
        let mut after = *at;
        let name = after.take_name();
        let appends = after.eat("+");
        if name.starts_with(|c: char| !c.is_ascii_digit()) && after.eat("=") {
            *at = after;
            let mut values =
                if at.eat("(") { self.elements(at) } else { vec![joined(&self.word(at, false))] };
            let before = self.variables.get(&name).cloned();
            if let Some(old) = before.clone().filter(|_| appends) {
                values = if after.peek() == Some('(') {
                    [old, values].concat()
                } else {
                    vec![[old.concat(), values.concat()].concat()]
                };
            }
            self.assign(&name, values);
            draft.assigned.push((name, before));
            return true;
        }
        let mut after = *at;
        let word = string(after.take_while(|c| !c.is_whitespace() && !";&|()".contains(c)));
        if DECLARING.contains(&&*word)
            || draft.is_declaring && word.starts_with('-') && word.len() == 2
        {
            draft.is_declaring = true;
        } else if LEADS.contains(&&*word) {
            self.keyword(&word);
        } else {
            return false;
        }
        *at = after;
        true
    }

    fn keyword(&mut self, word: &str) {
        match (word, self.branches.last_mut()) {
            ("if" | "while" | "until", _) => self.begin(Branch::new(None)),
            ("then" | "do", Some(branch)) => branch.enter(self.status),
            ("elif", Some(branch)) => branch.leave(),
            ("else", Some(branch)) => branch.enter(Some(true)),
            ("fi" | "done" | "esac", _) => drop(self.branches.pop()),
            _ => {}
        }
        self.is_negated = matches!(word, "!" | "until");
    }

    fn begin(&mut self, branch: Branch) {
        // Only prose that starts its lines with "if" nests this deep.
        self.branches.truncate(crate::limits::NESTING);
        self.branches.push(branch);
    }

    /// Where the branch may not run, whatever it would change is unknown.
    pub(super) fn assign(&mut self, name: &str, mut values: Vec<Text>) {
        let old = self.variables.get(name).cloned().unwrap_or_default();
        let [before, after] = [&old, &values].map(|all| joined(all));
        if !self.spend(before.len() + after.len()) || self.runs() == Some(false) {
            return;
        }
        if self.runs().is_none() && string(&before) != string(&after) {
            let doubt = unseen("a condition that cannot be judged");
            let added =
                after.strip_prefix(&before[..]).filter(|_| !before.is_empty()).unwrap_or(&after);
            let flags = added.split(|letter| letter.c.is_whitespace()).filter_map(|word| {
                let flag = string(word);
                let (flag, _) =
                    flag.split_once('=').or(flag.starts_with("--").then_some((&flag, "")))?;
                Some(on_line(&format!("{flag}={doubt}"), word[0].line))
            });
            let flags: Vec<Text> = flags.collect();
            values = match () {
                () if flags.is_empty() => vec![on_line(&doubt, Cursor(&after).line())],
                () if values.len() > 1 => [old, flags].concat(),
                () => vec![joined(&[old, flags].concat())],
            };
        }
        self.variables.insert(name.into(), values);
    }

    /// `document` is its here-document.
    pub(super) fn execute(&mut self, draft: Draft, document: Option<Text>) {
        let words: Vec<String> = draft.words.iter().map(|word| string(word)).collect();
        let mut environment = self.exported.clone();
        environment.extend(draft.assigned.iter().map(|(name, _)| name.clone()));
        let is_test = words
            .first()
            .is_some_and(|first| ["[", "[[", "test", "true", "false"].contains(&&**first));
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] if draft.is_declaring => self.exported = environment,
            [] => {}
            ["[" | "[[", .., _] => self.conclude(conditions::test(&words[1..words.len() - 1])),
            ["test", ..] => self.conclude(conditions::test(&words[1..])),
            [word @ ("true" | "false")] => self.conclude(Some(*word == "true")),
            ["case", subject, "in"] => self.begin(Branch::new(Some(subject.to_string()))),
            ["for", name, "in", values @ ..] => {
                let value = if values.len() == 1 {
                    draft.words[3].clone()
                } else {
                    on_line(&unseen("a loop's variable"), Cursor(&draft.words[0]).line())
                };
                self.assign(name, vec![value]);
                self.begin(Branch::new(None));
                self.status = Some(true);
            }
            ["read", .., name] if document.is_some() => {
                return self.assign(name, Vec::from_iter(document));
            }
            ["unset", names @ ..] if self.runs() == Some(true) => {
                names.iter().for_each(|name| drop(self.variables.remove(*name)))
            }
            [name] if draft.is_declaring && self.variables.contains_key(*name) => {
                _ = self.exported.insert(name.to_string())
            }
            _ if self.runs() == Some(false) => {}
            _ => {
                self.launch(&draft, &words, &environment);
                // What is set before a command holds for that command alone.
                for (name, before) in draft.assigned.iter().rev() {
                    self.variables.remove(name);
                    self.variables.extend(before.clone().map(|values| (name.clone(), values)));
                }
                self.conclude(None);
            }
        }
        self.was_test = is_test;
        if self.runs() != Some(false) {
            self.script.documents.extend(document);
        }
    }

    fn launch(
        &mut self,
        draft: &Draft,
        words: &[String],
        environment: &std::collections::BTreeSet<String>,
    ) {
        let is_a_shell = |pair: &[String]| {
            pair[0].ends_with("sh") && pair[1].starts_with('-') && pair[1].ends_with('c')
        };
        let inner = words
            .windows(2)
            .position(is_a_shell)
            .map(|place| place + 2)
            .or((words[0] == "eval").then_some(1));
        if let Some(inner) = inner {
            let (exported, gate) =
                (std::mem::replace(&mut self.exported, environment.clone()), self.gate);
            self.deeper(|shell| shell.run(&joined(&draft.words[inner..])));
            (self.exported, self.gate) = (exported, gate);
            return;
        }
        let environment: Vec<(String, Text)> = environment
            .iter()
            .filter_map(|name| Some((name.clone(), joined(self.variables.get(name)?))))
            .collect();
        if self.spend(environment.iter().map(|(_, value)| value.len() + 8).sum()) {
            self.script.commands.push(Command {
                words: draft.words.clone(),
                environment,
                is_continued: draft.is_continued,
            });
        }
    }

    /// Notes whether a command has succeeded, together with those that `&&` or `||` join it to.
    pub(super) fn conclude(&mut self, own: Option<bool>) {
        let own = if std::mem::take(&mut self.is_negated) { not(own) } else { own };
        self.status = match self.joint {
            "&&" => both(self.status, own),
            "||" => either(self.status, own),
            _ => own,
        };
    }
}
