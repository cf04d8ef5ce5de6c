//! What there is to say about lengths on their own.

use serde::{Deserialize, Serialize};

use super::{LengthCount, Lengths, LengthsPreset, Origin};
use crate::count::Count;
use crate::display::{counted, grouped};
use crate::error::Alternative;
use crate::formula::{Formula, Term, nearest_rank};

/// How lengths were read, and their totals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LengthsReport {
    /// Sequences with at least one token.
    pub sequences: u64,
    /// Their tokens.
    pub tokens: Count,
    /// False when the lengths stand for a distribution, buckets or quantiles, or were binned.
    pub exact: bool,
    /// For buckets and quantiles, the fewest and the most tokens that they allow.
    pub tokens_range: Option<[Count; 2]>,
    /// The tokens that are prompts, if prompts and responses were given apart.
    pub prompt_tokens: Option<Count>,
    /// What the text was taken to be.
    pub read_as: String,
    /// The ways to read the same text, if there are several. The first was taken.
    pub alternatives: Vec<Alternative>,
    /// Why the reading that was taken may be the wrong one. Any of `alternatives` settles it.
    #[serde(default)]
    pub doubt: Option<String>,
    /// The id of the preset that has these lengths.
    pub preset: Option<String>,
    /// Whether they are a list, whose order the steps follow.
    pub ordered: bool,
    /// Whether they have columns for diffusion tokens or image runs.
    pub multimodal: bool,
    /// Whether they have a column of the user's own costs.
    #[serde(default)]
    pub has_costs: bool,
    /// Rows of length 0, which no step holds.
    pub empty_rows: u64,
    /// The shortest length.
    pub min: u32,
    /// The median length.
    pub p50: u32,
    /// The length that 99% do not pass.
    pub p99: u32,
    /// The longest length.
    pub max: u32,
    /// Sequences by length, in buckets of equal ratio from `min` to `max`.
    pub buckets: Vec<Bucket>,
}

/// The sequences in a range of lengths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bucket {
    /// The shortest length in the range.
    pub from: u32,
    /// The longest length in the range.
    pub to: u32,
    /// How many sequences it has.
    pub sequences: u64,
}

impl Lengths {
    /// Their totals and quantiles.
    pub fn report(&self) -> LengthsReport {
        let table = &self.table;
        let summary = table.summary();
        let (distinct, sequences) = (&summary.lengths, summary.sequences);
        let percentile = |percent: u64| {
            let (rank, mut seen) = (nearest_rank(sequences, percent), 0);
            let reached = distinct.iter().find(|one| {
                seen += one.count;
                seen >= rank
            });
            reached.map_or(0, |one| one.tokens)
        };
        let (min, max) = (percentile(0), percentile(100));
        LengthsReport {
            sequences,
            tokens: tokens(distinct),
            exact: match &self.origin {
                Origin::Given => true,
                Origin::Binned(_) | Origin::Ranged(_) => false,
                Origin::Described(distribution) => distribution.is_fixed(),
            },
            tokens_range: self.extremes().map(|ends| {
                [ends.least, ends.most].map(|end| tokens(&end.table.summary().lengths))
            }),
            has_costs: !table.cost.is_empty(),
            prompt_tokens: summary.prompt_tokens,
            read_as: self.read_as.clone(),
            alternatives: self.alternatives.clone(),
            doubt: self.doubt.clone(),
            preset: LengthsPreset::matching(self).map(|preset| preset.id.into()),
            ordered: !table.has_counts(),
            multimodal: table.is_multimodal(),
            empty_rows: summary.empty_rows,
            min,
            p50: percentile(50),
            p99: percentile(99),
            max,
            buckets: buckets(distinct, min, max),
        }
    }

    /// The working behind `report`, which is that of these lengths.
    pub fn formulas(&self, report: &LengthsReport) -> Vec<Formula> {
        let distinct = &self.table.summary().lengths;
        let decades = distinct.chunk_by(|one, other| one.tokens.ilog10() == other.tokens.ilog10());
        let terms: Vec<Term> = decades
            .map(|run| {
                let sequences = counted(run.iter().map(|one| one.count).sum::<u64>(), "sequence");
                let (from, to) = (grouped(run[0].tokens), grouped(run[run.len() - 1].tokens));
                Term::new(format!("{sequences} of {from} to {to}")).times(tokens(run), "tokens")
            })
            .collect();
        let rule = "The lengths of the whole input, before any is cut.";
        let quantiles =
            [("p50", 50, report.p50), ("p99", 99, report.p99), ("max", 100, report.max)];
        let quantiles = quantiles.map(|(name, percent, length)| {
            let (rank, all) =
                (nearest_rank(report.sequences, percent), counted(report.sequences, "sequence"));
            let working = format!("number {} of {all}, shortest first", grouped(rank));
            Formula::single(name, &format!("Length, {name}"), rule, working, grouped(length))
        });
        [Formula::sum("tokens", "Tokens", rule, &terms)].into_iter().chain(quantiles).collect()
    }
}

fn tokens(distinct: &[LengthCount]) -> Count {
    distinct.iter().map(|one| Count::from(one.tokens) * one.count).sum()
}

fn buckets(distinct: &[LengthCount], min: u32, max: u32) -> Vec<Bucket> {
    const BUCKETS: u32 = 48;
    let span = f64::from(max + 1) / f64::from(min);
    let edge =
        |i| libm::round(f64::from(min) * libm::pow(span, f64::from(i) / f64::from(BUCKETS))) as u32;
    let mut edges: Vec<u32> = (0..=BUCKETS).map(edge).collect();
    edges.dedup();
    let below = |edge| distinct.partition_point(|one| one.tokens < edge);
    let bucket = |ends: &[u32]| Bucket {
        from: ends[0],
        to: ends[1] - 1,
        sequences: distinct[below(ends[0])..below(ends[1])].iter().map(|one| one.count).sum(),
    };
    edges.windows(2).map(bucket).collect()
}
