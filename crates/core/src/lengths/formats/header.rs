//! The one place that decides what a column means.

use crate::error::{Result, quoted};
use crate::lengths::table::refuse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Column {
    Length,
    Count,
    Prefix,
    Diffusion,
    ImageRuns,
}

/// In lower case, with only letters and digits, and without a plural s.
const NAMES: &[(Column, &[&str])] = &[
    (
        Column::Length,
        &[
            "length",
            "len",
            "seqlen",
            "seqlength",
            "sequencelength",
            "token",
            "numtoken",
            "ntoken",
            "tokencount",
            "tokenlength",
            "totaltoken",
            "totallength",
            "lengthtoken",
        ],
    ),
    (
        Column::Count,
        &["count", "frequency", "freq", "sequence", "numsequence", "sample", "numsample"],
    ),
    (Column::Prefix, &["p", "prefix", "prefixtoken"]),
    (Column::Diffusion, &["d", "diffusion", "diffusiontoken"]),
    (Column::ImageRuns, &["run", "imagerun", "condimagetokenlength"]),
];

impl Column {
    pub(super) fn named(name: &str) -> Option<Self> {
        let name: String = name
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
        let singular = name.strip_suffix('s').unwrap_or(&name);
        let &(column, _) = NAMES.iter().find(|(_, names)| names.contains(&singular))?;
        // In the singular these name a row's id, not how many rows there are.
        (!["sequence", "sample", "run"].contains(&name.as_str())).then_some(column)
    }
}

/// Where each column that counts stands in a row.
#[derive(Debug, Default)]
pub(super) struct Header {
    pub(super) names: Vec<String>,
    /// The length, or with `diffusion` the prefix before it.
    pub(super) length: usize,
    pub(super) count: Option<usize>,
    pub(super) diffusion: Option<usize>,
    pub(super) image_runs: Option<usize>,
}

impl Header {
    pub(super) fn read(names: Vec<String>, line: u64) -> Result<Self> {
        let find = |column| {
            let mut found = (0..names.len()).filter(|&i| Column::named(&names[i]) == Some(column));
            match (found.next(), found.next()) {
                (Some(one), Some(other)) => Err(refuse(
                    format!(
                        "Line {line}: the columns {} and {} could each be meant.",
                        quoted(&names[one]),
                        quoted(&names[other])
                    ),
                    "Rename the one that should be ignored.",
                )),
                (only, _) => Ok(only),
            }
        };
        let count = find(Column::Count)?;
        if let (Some(length), diffusion @ Some(_)) =
            (find(Column::Prefix)?, find(Column::Diffusion)?)
        {
            let image_runs = find(Column::ImageRuns)?;
            return Ok(Self { names, length, count, diffusion, image_runs });
        }
        let lone = (names.len() == 1 && count.is_none()).then_some(0);
        let length = find(Column::Length)?.or(lone).ok_or_else(|| {
            refuse(
                format!(
                    "Line {line}: no column of {} is named as a length.",
                    quoted(&names.join(", "))
                ),
                "Name the column of token counts length. For a histogram add count; for diffusion \
                 samples use P and D.",
            )
        })?;
        Ok(Self { names, length, count, ..Self::default() })
    }

    /// `from the columns “length” and “count”`.
    pub(super) fn describe(&self) -> String {
        let used = [Some(self.length), self.diffusion, self.image_runs, self.count];
        let mut names: Vec<_> =
            used.into_iter().flatten().map(|i| quoted(&self.names[i])).collect();
        match names.pop() {
            Some(last) if names.is_empty() => format!("from the column {last}"),
            last => {
                format!("from the columns {} and {}", names.join(", "), last.unwrap_or_default())
            }
        }
    }
}
