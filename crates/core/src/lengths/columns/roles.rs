//! One way to read a table: which column plays which part.

use crate::error::{Alternative, Result, quoted};
use crate::lengths::asked::Asked;
use crate::lengths::table::refuse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Length,
    Offsets,
    Prompt,
    Response,
    Chosen,
    Rejected,
    Prefix,
    Diffusion,
    Runs,
    From,
    To,
    Count,
}

/// Each role's id, and its name in a sentence.
const ROLES: [(Role, &str, &str); 12] = [
    (Role::Length, "length", "lengths"),
    (Role::Offsets, "offsets", "offsets"),
    (Role::Prompt, "prompt", "prompts"),
    (Role::Response, "response", "responses"),
    (Role::Chosen, "chosen", "chosen responses"),
    (Role::Rejected, "rejected", "rejected ones"),
    (Role::Prefix, "prefix", "prefixes"),
    (Role::Diffusion, "diffusion", "diffusion tokens"),
    (Role::Runs, "runs", "image runs"),
    (Role::From, "from", "buckets starting"),
    (Role::To, "to", "ending"),
    (Role::Count, "count", "counts"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Roles {
    /// For each of `ROLES`, its column.
    columns: [Option<usize>; ROLES.len()],
    /// Further columns of tokens that are part of each sequence.
    added: [Option<usize>; MOST_ADDED],
}

pub(super) const MOST_ADDED: usize = 4;

impl Roles {
    pub(super) fn of(role: Role, column: usize) -> Self {
        Self::default().with(role, Some(column))
    }

    pub(super) fn with(mut self, role: Role, column: Option<usize>) -> Self {
        self.columns[role as usize] = column;
        self
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.columns[role as usize]
    }

    /// With the tokens of these columns too.
    pub(super) fn plus(mut self, columns: &[usize]) -> Self {
        self.added.iter_mut().zip(columns).for_each(|(place, &column)| *place = Some(column));
        self
    }

    pub(super) fn added(&self) -> impl Iterator<Item = usize> {
        self.added.into_iter().flatten()
    }

    pub(super) fn uses(&self, column: usize) -> bool {
        self.columns.iter().chain(&self.added).any(|used| *used == Some(column))
    }

    /// Those that the user asked for, if any.
    pub(super) fn asked(asked: &Asked, names: &[String], width: usize) -> Result<Option<Self>> {
        let find = |wanted: &str| {
            let numbered = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let named = || names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            let column = numbered.filter(|&column| column < width.max(names.len())).or_else(named);
            column.ok_or_else(|| {
                refuse(
                    format!("There is no column {}.", quoted(wanted)),
                    "Give its name, or its number from 1.",
                )
            })
        };
        let added: Vec<usize> = asked
            .column("plus")
            .iter()
            .flat_map(|list| list.split('+'))
            .map(find)
            .collect::<Result<_>>()?;
        let mut roles = Self::default().plus(&added);
        for (role, id, _) in ROLES {
            roles = roles.with(role, asked.column(id).map(find).transpose()?);
        }
        let given: Vec<Role> = ROLES
            .iter()
            .map(|&(role, ..)| role)
            .filter(|&role| roles.column(role).is_some())
            .collect();
        use Role::*;
        match given[..] {
            _ if added.len() > MOST_ADDED => Err(refuse(
                "That adds more than the limit of 4 columns.",
                "Add some of them up first.",
            )),
            [] if added.is_empty() => Ok(None),
            [Chosen, Rejected] | [Prompt, Chosen, Rejected] => Ok(Some(roles)),
            [Offsets] | [From, To, Count] => Ok(Some(roles)),
            [Length]
            | [Length, Prompt]
            | [Prompt, Response]
            | [Prefix, Diffusion]
            | [Prefix, Diffusion, Runs] => Ok(Some(roles)),
            [Length, Count]
            | [Prompt, Response, Count]
            | [Prefix, Diffusion, Count]
            | [Prefix, Diffusion, Runs, Count] => Ok(Some(roles)),
            _ => Err(refuse(
                "Those columns do not make lengths.",
                "Name length, or prompt and response; count is optional.",
            )),
        }
    }

    pub(super) fn offer(&self, names: &[String]) -> Alternative {
        let mut ids: Vec<_> =
            self.given().map(|(id, _, column)| format!("{id}={}", column + 1)).collect();
        let added: Vec<_> = self.added().map(|column| (column + 1).to_string()).collect();
        ids.extend((!added.is_empty()).then(|| format!("plus={}", added.join("+"))));
        Alternative::new(ids.join(","), self.describe(names))
    }

    /// `lengths in “seq_len” and counts in column 2`.
    pub(super) fn describe(&self, names: &[String]) -> String {
        let name = |column: usize| {
            let name = names.get(column).filter(|name| !name.is_empty());
            name.map_or(format!("column {}", column + 1), |name| quoted(name))
        };
        let parts: Vec<_> =
            self.given().map(|(_, role, column)| format!("{role} in {}", name(column))).collect();
        self.added()
            .fold(parts.join(" and "), |words, column| format!("{words}, plus {}", name(column)))
    }

    fn given(&self) -> impl Iterator<Item = (&'static str, &'static str, usize)> {
        ROLES
            .into_iter()
            .zip(self.columns)
            .filter_map(|((_, id, name), column)| Some((id, name, column?)))
    }
}
