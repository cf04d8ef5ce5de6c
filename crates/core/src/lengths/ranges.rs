//! What buckets and quantiles say: so many sequences between such lengths, and perhaps their mean.

use super::Lengths;
use super::table::{refuse, too_long, too_many};
use crate::display::grouped;
use crate::error::Result;
use crate::limits;

/// For shares and quantiles that come with no count.
pub(super) const ASSUMED_SEQUENCES: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ranges {
    /// Ascending. Neighbours may share an end.
    pub(crate) spans: Vec<Span>,
    pub(crate) mean: Option<f64>,
}

/// Both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub(crate) from: u64,
    pub(crate) to: u64,
    pub(crate) count: u64,
}

/// The figures of a summary.
#[derive(Debug, Default)]
pub(super) struct Statistics {
    pub(super) count: Option<f64>,
    pub(super) mean: Option<f64>,
    /// A share from 0 to 1, and the length that it does not pass.
    pub(super) quantiles: Vec<(f64, f64)>,
}

/// Buckets that each hold their lower edge, as NumPy's do. The last holds its upper edge too.
pub(super) fn between_edges(edges: &[f64], counts: &[f64]) -> Result<Vec<Span>> {
    let wholes =
        counts.iter().map(|&count| crate::number::whole(count).ok()).collect::<Option<Vec<_>>>();
    let counts = wholes.ok_or_else(|| {
        refuse("The histogram's counts are not whole numbers.", "Give counts, not densities.")
    })?;
    if edges.len() != counts.len() + 1
        || !edges.is_sorted()
        || edges.iter().any(|edge| !edge.is_finite())
    {
        return Err(refuse(
            "The histogram's edges do not fit its counts.",
            "It needs one more edge than counts, ascending.",
        ));
    }
    let span = |(index, count): (usize, u64)| {
        let (from, end) = ((edges[index].ceil() as u64).max(1), edges[index + 1]);
        let to = if index + 2 == edges.len() { end.floor() } else { end.ceil() - 1.0 };
        Span { from, to: (to as u64).max(from), count }
    };
    Ok(counts.into_iter().enumerate().map(span).collect())
}

/// Lengths that honour `spans` and `statistics`, either of which may say nothing.
pub(super) fn fit(
    mut spans: Vec<Span>,
    mut statistics: Statistics,
    mut format: String,
) -> Result<Lengths> {
    crate::order::sort(&mut statistics.quantiles, |one, other| one.0.total_cmp(&other.0));
    let Statistics { count, mean, quantiles } = statistics;
    let in_range = |&(_, length): &(f64, f64)| (0.0..=f64::from(limits::TOKENS)).contains(&length);
    if !quantiles.iter().all(in_range) || !quantiles.is_sorted_by(|one, next| one.1 <= next.1) {
        return Err(refuse(
            "The quantiles do not rise from 0 to at most 2^27.",
            "Check min, the percentiles and max.",
        ));
    }
    spans.retain(|span| span.count > 0);
    let mut open_end = None;
    if let (true, Some(&(share, highest))) = (spans.is_empty(), quantiles.last()) {
        if count.is_none() {
            format += &format!("; {} sequences assumed", grouped(ASSUMED_SEQUENCES));
        }
        let count = count.map_or(ASSUMED_SEQUENCES, |count| count.round() as u64);
        let to = (highest.round() as u64).max(1);
        open_end = (share < 1.0).then_some(2 * to);
        spans.push(Span { from: 1, to: open_end.unwrap_or(to).min(limits::TOKENS.into()), count });
    }
    let mut ranges = Ranges { spans, mean: None };
    ranges.check()?;
    quantiles.into_iter().for_each(|(share, length)| ranges.pin(share, length.round() as u64));
    ranges.mean = mean;
    if open_end.is_some() {
        format +=
            &format!("; the longest assumed to be at most {}", grouped(ranges.stretch_to_mean()));
    }
    Lengths::ranged(ranges, &format)
}

/// What the lengths within some ranges come to at the least, and at the most.
pub(crate) struct Ends<T> {
    pub(crate) least: T,
    pub(crate) most: T,
}

impl Ranges {
    pub(super) fn sequences(&self) -> u64 {
        self.spans.iter().map(|span| span.count).sum()
    }

    /// The tokens if every sequence is as short as it can be, and as long.
    pub(super) fn token_bounds(&self) -> Ends<u128> {
        let total = |end: fn(&Span) -> u64| {
            self.spans.iter().map(|span| u128::from(end(span)) * u128::from(span.count)).sum()
        };
        Ends { least: total(|span| span.from), most: total(|span| span.to) }
    }

    /// The tokens that the mean asks for.
    pub(super) fn tokens(&self) -> Option<u128> {
        let Ends { least, most } = self.token_bounds();
        Some(((self.mean? * self.sequences() as f64).round() as u128).clamp(least, most))
    }

    pub(super) fn check(&self) -> Result<()> {
        let sequences: u128 = self.spans.iter().map(|span| u128::from(span.count)).sum();
        if sequences > limits::SEQUENCES.into() {
            return Err(too_many(sequences));
        }
        if self.spans.len() > limits::BUCKETS {
            return Err(refuse(
                "There are more buckets than the limit of 4,096.",
                "Give the lengths themselves.",
            ));
        }
        if let Some(span) = self.spans.iter().find(|span| span.to > limits::TOKENS.into()) {
            return Err(too_long("A bucket's end", span.to));
        }
        if self.spans.is_empty() || self.spans.iter().any(|span| span.count == 0) {
            return Err(refuse("There are no sequences in this summary.", "Give a count above 0."));
        }
        let is_sound = |span: &Span| (1..=span.to).contains(&span.from);
        if !self.spans.iter().all(is_sound)
            || !self.spans.is_sorted_by(|one, next| one.to <= next.from)
        {
            return Err(refuse(
                "The buckets overlap, or one ends before it starts.",
                "Give each length one bucket.",
            ));
        }
        let Ends { least, most } = self.token_bounds();
        let [least, most] = [least, most].map(|tokens| tokens as f64 / sequences as f64);
        // Quantiles are rounded to whole lengths, and a mean as it was printed.
        match self.mean.filter(|mean| !(least * 0.99 - 1.0..=most * 1.01 + 1.0).contains(mean)) {
            Some(mean) => Err(refuse(
                format!(
                    "The mean is {mean}, but the other figures allow only {least:.0} to {most:.0}."
                ),
                "Check that they all describe the same column.",
            )),
            None => Ok(()),
        }
    }

    /// Fixes the sequences at a quantile, whether that is taken by nearest rank or by interpolation.
    fn pin(&mut self, share: f64, length: u64) {
        let all = self.sequences();
        let between = share * (all - 1) as f64;
        let nearest = ((share * all as f64).ceil() as u64).saturating_sub(1);
        let pinned = nearest.min(between as u64)..nearest.max(between.ceil() as u64) + 1;
        let mut start = 0;
        let split = |span: &Span| {
            let [first, end] = [pinned.start, pinned.end]
                .map(|rank| rank.clamp(start, start + span.count) - start);
            start += span.count;
            let at = length.clamp(span.from, span.to);
            [
                Span { to: at, count: first, ..*span },
                Span { from: at, to: at, count: end - first },
                Span { from: at, count: span.count - end, ..*span },
            ]
        };
        self.spans = self.spans.iter().flat_map(split).filter(|span| span.count > 0).collect();
    }

    /// Doubles an assumed upper end until the mean fits well inside it, and returns that end.
    fn stretch_to_mean(&mut self) -> u64 {
        loop {
            let Ends { least, most } = self.token_bounds();
            let is_tight = self.mean.is_some_and(|mean| {
                mean * self.sequences() as f64 > (least + (most - least) * 3 / 4) as f64
            });
            match self.spans.last_mut() {
                Some(last) if is_tight && 2 * last.to <= limits::TOKENS.into() => last.to *= 2,
                last => return last.map_or(0, |last| last.to),
            }
        }
    }
}
