//! Ranges of lengths with counts or shares: typed, from `pd.cut`, or as running totals.

mod line;

use self::line::Bucket;
use super::{Format, Input, summary};
use crate::display::grouped;
use crate::error::{Result, quoted};
use crate::lengths::Lengths;
use crate::lengths::columns::{Meaning, elided};
use crate::lengths::ranges::{self, ASSUMED_SEQUENCES, Span};
use crate::lengths::table::refuse;
use crate::text;

pub(super) const FORMAT: Format =
    Format { recognises, read: |input: Input| read_text(&input.short_text()?) };

const EXAMPLE: &str = "Give one range a line with its count, as in “512-1024 300”.";

/// Most lines that have a digit are buckets.
fn recognises(head: &str) -> bool {
    let with_digits = text::lines(head)
        .map(|(_, line)| line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let lines: Vec<&str> =
        with_digits.filter(|line| !line.trim_start().starts_with('#')).take(40).collect();
    let is_printed = lines.iter().any(|line| {
        line.contains('{')
            || line.matches(['[', '(']).count() > 2
            || line.contains("[[")
            || line.contains("[(")
    });
    let buckets = lines
        .iter()
        .filter(|line| line::read(line, true, None).or(line::read(line, false, None)).is_some())
        .count();
    !is_printed && buckets > 0 && 2 * buckets >= lines.len()
}

pub(super) fn read_text(text: &str) -> Result<Lengths> {
    // In `0-512,256` the comma parts two cells, which shows when grouping makes nonsense.
    read_lines(text, true).or_else(|refusal| read_lines(text, false).map_err(|_| refusal))
}

fn read_lines(text: &str, commas_group: bool) -> Result<Lengths> {
    let (mut buckets, mut others, mut column) = (Vec::new(), String::new(), None);
    for (number, line) in text::lines(text).filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        let bare = line.trim_matches(|c: char| c.is_whitespace() || "|\"',;".contains(c));
        if buckets.is_empty() {
            column = count_column(bare).or(column);
        }
        match line::read(line, commas_group, column) {
            Some(bucket) if bucket.is_doubtful => {
                let problem = format!("Line {number}: there are several numbers beside the range.");
                return Err(refuse(
                    problem,
                    "Add a header that names one of them count, or remove the others.",
                ));
            }
            Some(bucket) => buckets.push(bucket),
            None if bare.starts_with("..") || bare.starts_with('…') => {
                return Err(elided(&format!("Line {number}")));
            }
            // A title may start with anything, but among the buckets such a line is a broken one.
            None if bare.starts_with(|c: char| c.is_ascii_digit() || "([<>".contains(c))
                && (!buckets.is_empty() || !bare.contains(char::is_alphabetic)) =>
            {
                return Err(refuse(
                    format!("Line {number}: {} is not a range with a count.", quoted(bare)),
                    EXAMPLE,
                ));
            }
            None if buckets.is_empty()
                && !bare.contains([':', '='])
                && bare.split_whitespace().count() > 2 => {}
            None => others += &format!("{line}\n"),
        }
    }
    let statistics = summary::statistics(&others);
    let mut format = format!("from {}", crate::display::counted(buckets.len() as u64, "bucket"));
    let key = |bucket: &Bucket| {
        bucket.from.or(bucket.to).map_or(0.0, |(value, _)| value)
            - f64::from(bucket.from.is_none()) / 2.0
    };
    crate::order::sort(&mut buckets, |one, other| key(one).total_cmp(&key(other)));
    let counts = counts(&buckets, statistics.count, &mut format)?;
    let spans = spans(&buckets, &counts, &mut format);
    ranges::fit(spans, statistics, format)
}

/// Which of the columns after the range a header names as the count.
fn count_column(header: &str) -> Option<usize> {
    let marks: &[char] =
        if header.contains([',', ';', '\t', '|']) { &[',', ';', '\t', '|'] } else { &[' '] };
    let names = header.split(marks).filter(|name| !name.trim().is_empty());
    names.skip(1).position(|name| Meaning::of(name) == Meaning::Count)
}

/// Counts win over shares, which are rounded.
fn counts(buckets: &[Bucket], stated: Option<f64>, format: &mut String) -> Result<Vec<u64>> {
    let all = |of: fn(&Bucket) -> Option<f64>| buckets.iter().map(of).collect::<Option<Vec<f64>>>();
    let (mut amounts, are_percents) =
        match (all(|bucket| bucket.amount), all(|bucket| bucket.percent)) {
            (Some(amounts), _) => (amounts, false),
            (None, Some(percents)) => (percents, true),
            (None, None) => {
                return Err(refuse("Some buckets have a count, and others only a share.", EXAMPLE));
            }
        };
    let below = buckets.iter().take_while(|bucket| bucket.from.is_none()).count();
    let above = buckets.iter().filter(|bucket| bucket.to.is_none()).count();
    if above > 1 {
        return Err(refuse("Several buckets have no upper end.", EXAMPLE));
    }
    if below > 1 && amounts[..below].is_sorted() {
        *format += " of running totals";
        (1..below).rev().for_each(|place| amounts[place] -= amounts[place - 1]);
    }
    let whole: f64 = amounts.iter().sum();
    if !are_percents && amounts.iter().all(|amount| amount.fract() == 0.0) {
        return Ok(amounts.into_iter().map(|amount| amount as u64).collect());
    }
    if !((98.0..=102.0).contains(&whole) || (!are_percents && (0.98..=1.02).contains(&whole))) {
        return Err(refuse(
            format!("The buckets' shares add up to {whole:.1}, not 100%."),
            "Give whole counts, or add the bucket that is missing.",
        ));
    }
    if stated.is_none() {
        *format += &format!("; {} sequences assumed", grouped(ASSUMED_SEQUENCES));
    }
    let (sequences, mut share, mut placed) = (stated.unwrap_or(ASSUMED_SEQUENCES as f64), 0.0, 0);
    let count = |amount: f64| {
        share += amount;
        let until = ((sequences * share / whole).round() as u64).max(placed);
        until - std::mem::replace(&mut placed, until)
    };
    Ok(amounts.into_iter().map(count).collect())
}

fn spans(buckets: &[Bucket], counts: &[u64], format: &mut String) -> Vec<Span> {
    let mut next = 1;
    let span = |(bucket, &count): (&Bucket, &u64)| {
        let from = match bucket.from {
            Some((from, Some(false))) => (from.floor() as u64).saturating_add(1),
            // In `0-512, 512-1k` a length of 512 goes to the first.
            Some((from, None)) if (from as u64).saturating_add(1) == next => next,
            Some((from, _)) => from.ceil() as u64,
            None => next,
        };
        let to = match bucket.to {
            Some((to, Some(false))) => (to.ceil() as u64).saturating_sub(1),
            Some((to, _)) => to as u64,
            None => {
                let end =
                    bucket.from.map_or(0, |(from, _)| from as u64).saturating_mul(2).max(from);
                *format += &format!("; the last assumed to end at {}", grouped(end));
                end
            }
        };
        next = to.saturating_add(1);
        Span { from: from.max(1), to, count }
    };
    buckets.iter().zip(counts).map(span).collect()
}
