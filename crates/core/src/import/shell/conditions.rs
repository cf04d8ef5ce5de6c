//! Which branches of a script run. None stands for one that may or may not.

use super::expansions::unset_name;
use crate::import::arithmetic;
use crate::import::stated::UNSEEN;

pub(super) fn both(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

pub(super) fn not(one: Option<bool>) -> Option<bool> {
    one.map(|one| !one)
}

pub(super) fn either(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    not(both(not(one), not(other)))
}

/// An `if`, a `case` or a loop that has begun.
pub(super) struct Branch {
    pub(super) runs: Option<bool>,
    /// Whether an earlier arm has run.
    taken: Option<bool>,
    /// What a `case` looks at, while a pattern is due.
    pub(super) subject: Option<String>,
    pub(super) awaits_pattern: bool,
}

impl Branch {
    pub(super) fn new(subject: Option<String>) -> Self {
        Self { runs: Some(true), taken: Some(false), awaits_pattern: subject.is_some(), subject }
    }

    /// Goes on to the next arm's condition.
    pub(super) fn leave(&mut self) {
        self.runs = not(self.taken);
    }

    pub(super) fn enter(&mut self, condition: Option<bool>) {
        (self.runs, self.taken) = (both(not(self.taken), condition), either(self.taken, condition));
    }
}

/// The words between the brackets of `[ … ]` or `[[ … ]]`.
pub(super) fn test(words: &[String]) -> Option<bool> {
    let all = |words: &[String]| {
        words.split(|word| word == "&&" || word == "-a").map(simple).fold(Some(true), both)
    };
    words.split(|word| word == "||" || word == "-o").map(all).fold(Some(false), either)
}

fn simple(words: &[String]) -> Option<bool> {
    let negations = words.iter().take_while(|word| *word == "!").count();
    // `[ -z "$X" ]` guards a default, as `${X:-8}` does, so a variable that is not set counts as empty.
    let is_empty = |word: &str| {
        if unset_name(word).is_some() {
            Some(true)
        } else {
            (!word.contains(UNSEEN)).then_some(word.is_empty())
        }
    };
    let holds = match &words[negations..] {
        [word] => not(is_empty(word)),
        [flag, word] if flag == "-z" => is_empty(word),
        [flag, word] if flag == "-n" => not(is_empty(word)),
        [left, sign, right] if sign == "=" || sign == "==" => matches(left, right),
        [left, sign, right] if sign == "!=" => not(matches(left, right)),
        [left, sign, right] => arithmetic::compare(left.parse().ok()?, sign, right.parse().ok()?),
        _ => None,
    };
    holds.map(|holds| holds ^ (negations % 2 == 1))
}

/// A pattern may start or end with `*`.
pub(super) fn matches(word: &str, pattern: &str) -> Option<bool> {
    let middle = pattern.trim_matches('*');
    let is_plain = !word.contains(UNSEEN) && !middle.contains([UNSEEN, '*', '?', '[']);
    (is_plain || pattern == "*").then(|| match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => word.contains(middle),
        (true, false) => word.ends_with(middle),
        (false, true) => word.starts_with(middle),
        (false, false) => word == middle,
    })
}

/// `${text##*/}` and `${text%.sh}`, where `sign` is the first `#` or `%`.
pub(super) fn edited(text: &str, sign: char, pattern: &str) -> Option<String> {
    let kept = match (sign, pattern) {
        ('#', "#*/") => text.rsplit('/').next(),
        ('%', "/*") => Some(text.rsplit_once('/').map_or(text, |(folder, _)| folder)),
        _ if pattern.contains(['*', '?', '[', '#', '%']) => None,
        ('#', _) => text.strip_prefix(pattern).or(Some(text)),
        ('%', _) => text.strip_suffix(pattern).or(Some(text)),
        _ => None,
    };
    kept.map(String::from)
}
