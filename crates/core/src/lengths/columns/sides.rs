//! Columns of tokens beside the ones that make the lengths. Leaving one out in silence could give a wrong total.

use super::names::{has_word, is_plain, is_sized};
use super::roles::{MOST_ADDED, Role, Roles};
use super::{Meaning, Rows};
use crate::error::{Result, quoted};
use crate::lengths::table::refuse;

/// Tokens that are never more of the sequence: padding, a limit, or a part of what is already counted.
const NOT_MORE: &[&str] = &[
    "pad",
    "padding",
    "padded",
    "cached",
    "cache",
    "max",
    "min",
    "limit",
    "budget",
    "label",
    "loss",
    "trainable",
    "masked",
    "position",
    "type",
    "truncated",
    "unique",
    "hash",
    "block",
];

fn may_be_tokens(name: &str) -> bool {
    let meaning = Meaning::of(name);
    meaning.is_a_length() || meaning == Meaning::Unknown
}

/// A table's names, and its first row.
#[derive(Clone, Copy)]
pub(super) struct FirstRow<'a> {
    pub(super) names: &'a [String],
    pub(super) rows: &'a dyn Rows,
}

impl FirstRow<'_> {
    /// Its number, or the size of its list.
    fn tokens(self, column: usize) -> Option<u64> {
        let cell = self.rows.cell(column);
        cell.items().map(|items| items.all).or(cell.whole().ok())
    }

    /// Whether `column` can be the whole of which `parts` are the prompt and the response.
    pub(super) fn may_be_whole(self, column: usize, parts: &Roles) -> bool {
        let sum = [Role::Prompt, Role::Response]
            .iter()
            .map(|&role| self.tokens(parts.column(role)?))
            .try_fold(0u64, |sum, part| sum.checked_add(part?));
        let is_plain = is_plain(&self.names[column]);
        sum.zip(self.tokens(column))
            .map_or(is_plain, |(sum, own)| own == sum || own > sum && is_plain)
    }

    /// Whether the ids of `whole` start or end with those of `part`. None unless both are lists.
    pub(super) fn holds(self, whole: usize, part: usize) -> Option<bool> {
        let ids = |column| {
            self.rows
                .cell(column)
                .items()
                .and_then(|_| self.rows.cell(column).wholes(String::new).ok())
        };
        let (whole, part) = (ids(whole)?, ids(part)?);
        Some(whole.starts_with(&part) || whole.ends_with(&part))
    }

    /// Preference training runs two sequences for each row.
    pub(super) fn pairs(self) -> Vec<Roles> {
        let sized = |is_meant: &dyn Fn(&str) -> bool| {
            let is_one = |&column: &usize| {
                let name = &self.names[column];
                is_meant(name)
                    && (is_sized(name)
                        || self.rows.cell(column).is_number()
                            && !has_word(name, &["score", "reward", "rating"]))
                    && !has_word(name, NOT_MORE)
                    && may_be_tokens(name)
            };
            (0..self.names.len()).find(is_one)
        };
        let [Some(chosen), Some(rejected)] =
            ["chosen", "rejected"].map(|side| sized(&|name| has_word(name, &[side])))
        else {
            return Vec::new();
        };
        let prompt = sized(&|name| {
            Meaning::of(name) == Meaning::Prompt && !has_word(name, &["chosen", "rejected"])
        });
        let is_within = |&prompt: &usize| {
            self.holds(chosen, prompt) == Some(true)
                || Meaning::of(&self.names[chosen]) == Meaning::Total
        };
        vec![
            Roles::of(Role::Chosen, chosen)
                .with(Role::Rejected, Some(rejected))
                .with(Role::Prompt, prompt.filter(|prompt| !is_within(prompt))),
        ]
    }

    /// The columns of tokens that `roles` does not use.
    fn left_out(self, roles: &Roles) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&column| {
            let name = &self.names[column];
            !roles.uses(column)
                && may_be_tokens(name)
                && is_sized(name)
                && (self.tokens(column).is_some() || self.rows.cell(column).is_empty())
        })
    }

    /// `; “pad_tokens” is not used`, or nothing.
    pub(super) fn unused(self, roles: &Roles) -> String {
        let names: Vec<String> = self
            .left_out(roles)
            .take(MOST_ADDED)
            .map(|column| quoted(&self.names[column]))
            .collect();
        match names.len() {
            0 => String::new(),
            1 => format!("; {} is not used", names[0]),
            _ => format!("; {} are not used", names.join(", ")),
        }
    }

    /// `roles`, with any other tokens that are plainly part of the sequence. Where that is not plain, it asks.
    pub(super) fn completed(self, roles: Roles) -> Result<Roles> {
        let has_total = roles.column(Role::Length).is_some_and(|column| {
            let name = &self.names[column];
            match Meaning::of(name) {
                Meaning::Prompt | Meaning::Response => false,
                Meaning::Ids => has_word(name, &["input"]),
                _ => true,
            }
        });
        let ending = roles.column(Role::Response).or(roles.column(Role::Length));
        // Some services count reasoning within the response, but never more of it than the response has.
        let is_beside = |&column: &usize| {
            has_word(&self.names[column], &["reasoning", "thinking", "thought"])
                && self.tokens(column) > ending.and_then(|ending| self.tokens(ending))
        };
        let is_whole = has_total && !self.left_out(&roles).any(|column| is_beside(&column));
        if is_whole || ending.or(roles.column(Role::Chosen)).is_none() {
            return Ok(roles);
        }
        let may_be_more = |&column: &usize| {
            let name = &self.names[column];
            // A list beside the number of its items is the same tokens again.
            let is_again = (0..self.names.len()).any(|used| {
                roles.uses(used)
                    && (self.holds(used, column) == Some(true)
                        || self.tokens(used) == self.tokens(column)
                            && Meaning::of(&self.names[used]) == Meaning::of(name))
            });
            is_beside(&column)
                || !has_word(name, NOT_MORE)
                    && !has_word(name, &["detail"])
                    && !is_plain(name)
                    && !is_again
        };
        let more: Vec<usize> = self
            .left_out(&roles)
            .filter(|&column| !has_total || is_beside(&column))
            .filter(may_be_more)
            .take(MOST_ADDED)
            .collect();
        if more.iter().all(is_beside) {
            return Ok(roles.plus(&more));
        }
        let names: Vec<String> = more.iter().map(|&column| quoted(&self.names[column])).collect();
        let problem = format!(
            "The tokens in {} could be counted in the other columns already, or come on top of them.",
            names.join(" and ")
        );
        let each = more.iter().filter(|_| more.len() > 1).map(|&column| roles.plus(&[column]));
        let alone = more.iter().map(|&column| Roles::of(Role::Length, column));
        let offers = [roles, roles.plus(&more)].into_iter().chain(each).chain(alone);
        Err(refuse(problem, "Say which.").offering(offers.map(|one| one.offer(self.names))))
    }
}
