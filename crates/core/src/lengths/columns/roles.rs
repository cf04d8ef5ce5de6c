//! One way to read a table: which column plays which part.

use super::{Meaning, Rows};
use crate::error::{Alternative, Result, quoted};
use crate::lengths::asked::Asked;
use crate::lengths::ranges::{self, Span, Statistics};
use crate::lengths::table::{is_a_cost, refuse};
use crate::lengths::{Lengths, Origin, Table};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Length,
    Offsets,
    Prompt,
    Response,
    Prefix,
    Diffusion,
    Runs,
    From,
    To,
    Count,
}

/// Each role's id, and its name in a sentence.
const ROLES: [(Role, &str, &str); 10] = [
    (Role::Length, "length", "lengths"),
    (Role::Offsets, "offsets", "offsets"),
    (Role::Prompt, "prompt", "prompts"),
    (Role::Response, "response", "responses"),
    (Role::Prefix, "prefix", "prefixes"),
    (Role::Diffusion, "diffusion", "diffusion tokens"),
    (Role::Runs, "runs", "image runs"),
    (Role::From, "from", "buckets starting"),
    (Role::To, "to", "ending"),
    (Role::Count, "count", "counts"),
];

/// For each of `ROLES`, its column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Roles([Option<usize>; ROLES.len()]);

impl Roles {
    pub(super) fn of(role: Role, column: usize) -> Self {
        Self::default().with(role, Some(column))
    }

    pub(super) fn with(mut self, role: Role, column: Option<usize>) -> Self {
        self.0[role as usize] = column;
        self
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.0[role as usize]
    }

    /// Those that the user asked for, if any.
    pub(super) fn asked(asked: &Asked, names: &[String], width: usize) -> Result<Option<Self>> {
        let mut roles = Self::default();
        for (role, id, _) in ROLES {
            let Some(wanted) = asked.column(id) else { continue };
            let numbered = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let named = || names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            let column = numbered.filter(|&column| column < width.max(names.len())).or_else(named);
            let missing = || {
                refuse(
                    format!("There is no column {}.", quoted(wanted)),
                    "Give its name, or its number from 1.",
                )
            };
            roles = roles.with(role, Some(column.ok_or_else(missing)?));
        }
        let given: Vec<Role> = ROLES
            .iter()
            .map(|&(role, ..)| role)
            .filter(|&role| roles.column(role).is_some())
            .collect();
        use Role::*;
        match given[..] {
            [] => Ok(None),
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
        let ids: Vec<_> =
            self.given().map(|(id, _, column)| format!("{id}={}", column + 1)).collect();
        Alternative::new(ids.join(","), self.describe(names))
    }

    /// Fills `table` from all the rows, or returns them if they are buckets.
    pub(super) fn collect(
        &self,
        table: &mut Table,
        names: &[String],
        rows: &mut dyn Rows,
    ) -> Result<Vec<Span>> {
        let is_mask: Vec<bool> =
            names.iter().map(|name| Meaning::of(name) == Meaning::Mask).collect();
        let mut costs = self.cost_column(names);
        let (mut spans, mut offset) = (Vec::new(), None);
        loop {
            let place = || rows.place();
            let read = |role| {
                let Some(column) = self.column(role) else { return Ok(None) };
                let cell = rows.cell(column);
                match cell.items() {
                    Some(items) => Ok(Some(if is_mask.get(column) == Some(&true) {
                        items.set
                    } else {
                        items.all
                    })),
                    None => cell.required(place).map(Some),
                }
            };
            let count = read(Role::Count)?;
            if let (Some(from), Some(to), Some(count)) = (read(Role::From)?, read(Role::To)?, count)
            {
                let shares_an_end =
                    spans.last().is_some_and(|last: &Span| last.to == from && from < to);
                spans.extend((spans.len() <= limits::BUCKETS).then_some(Span {
                    from: (from + u64::from(shares_an_end)).max(1),
                    to,
                    count,
                }));
            } else if let Some(end) = read(Role::Offsets)? {
                let falls = || {
                    refuse(
                        format!("{}: the offsets fall here.", place()),
                        "Give the offsets of one batch, or lengths.",
                    )
                };
                if let Some(start) = offset.replace(end) {
                    table.push_length(end.checked_sub(start).ok_or_else(falls)?, place)?;
                }
            } else {
                let (prompt, diffusion) = (read(Role::Prompt)?, read(Role::Diffusion)?);
                let parts = [prompt, read(Role::Response)?, read(Role::Prefix)?, diffusion];
                let length = read(Role::Length)?
                    .unwrap_or_else(|| parts.into_iter().flatten().fold(0, u64::saturating_add));
                table.push_length(length, place)?;
                let narrow = |number: u64| number.try_into().unwrap_or(u32::MAX);
                table.prompt.extend(prompt.map(narrow));
                table.diffusion.extend(diffusion.map(narrow));
                table.count.extend(count);
                // A column of that name may be something else, such as a price that some rows lack.
                match costs
                    .and_then(|column| rows.cell(column).real())
                    .filter(|&cost| is_a_cost(cost))
                {
                    Some(cost) => table.cost.push(cost),
                    None => (costs, table.cost) = (None, Vec::new()),
                }
                if let Some(column) = self.column(Role::Runs) {
                    table
                        .image_runs
                        .push(rows.cell(column).wholes(place)?.into_iter().map(narrow).collect());
                    table.check_row(table.length.len() - 1, place)?;
                }
            }
            if !rows.advance()? {
                return Ok(spans);
            }
        }
    }

    pub(super) fn lengths(
        &self,
        table: Table,
        spans: Vec<Span>,
        names: &[String],
        format: &str,
    ) -> Result<Lengths> {
        let is_plain = names.is_empty() && *self == Self::of(Role::Length, 0);
        let format = if is_plain {
            format.into()
        } else {
            format!("{format}, with {}", self.describe(names))
        };
        let format = match self.cost_column(names).map(|column| quoted(&names[column])) {
            Some(name) if table.cost.is_empty() => format!(
                "{format}; {name} is not used, since some row has no number of 0 or more there"
            ),
            Some(name) => format!("{format} and costs in {name}"),
            None => format,
        };
        match self.column(Role::From) {
            Some(_) => ranges::fit(spans, Statistics::default(), format),
            None => Lengths::of_table(table, Origin::Given, &format),
        }
    }

    fn cost_column(&self, names: &[String]) -> Option<usize> {
        let column = names.iter().position(|name| Meaning::of(name) == Meaning::Cost);
        let has_rows = self.column(Role::From).or(self.column(Role::Offsets)).is_none();
        column.filter(|&column| has_rows && !self.0.contains(&Some(column)))
    }

    /// `lengths in “seq_len” and counts in column 2`.
    fn describe(&self, names: &[String]) -> String {
        let part = |(_, role, column): (_, &str, usize)| match names
            .get(column)
            .filter(|name| !name.is_empty())
        {
            Some(name) => format!("{role} in {}", quoted(name)),
            None => format!("{role} in column {}", column + 1),
        };
        self.given().map(part).collect::<Vec<_>>().join(" and ")
    }

    fn given(&self) -> impl Iterator<Item = (&'static str, &'static str, usize)> {
        ROLES
            .into_iter()
            .zip(self.0)
            .filter_map(|((_, id, name), column)| Some((id, name, column?)))
    }
}
