//! A count, a mean and quantiles, as `describe()` prints them or as someone types them.

use super::{Format, Input};
use crate::error::{Alternative, Result, quoted};
use crate::lengths::Lengths;
use crate::lengths::asked::Asked;
use crate::lengths::columns::Meaning;
use crate::lengths::ranges::{self, Statistics};
use crate::lengths::table::refuse;
use crate::{number, text};

pub(super) const FORMAT: Format = Format { recognises, read };

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Count,
    Mean,
    /// A deviation, or a count of missing values.
    Unused,
    Quantile(f64),
}

/// Each statistic with its value in each column, and the columns' names.
struct Stated {
    rows: Vec<(Statistic, Vec<f64>)>,
    names: Vec<String>,
    /// Lines of numbers that belong to no statistic, and so make this some other table.
    strays: usize,
}

fn recognises(head: &str) -> bool {
    let lines = text::lines(head).filter(|(_, line)| !line.trim().is_empty()).take(100).count();
    let Stated { rows: stated, strays, .. } = stated(head);
    let statistics = stated.iter().filter(|(statistic, _)| *statistic != Statistic::Count).count();
    statistics >= 2 && strays == 0 && lines <= 2 * stated.len() + 2
}

fn read(input: Input) -> Result<Lengths> {
    let asked = input.asked;
    read_text(&input.short_text()?, asked)
}

pub(super) fn read_text(text: &str, asked: &Asked) -> Result<Lengths> {
    let Stated { rows, names, .. } = stated(text);
    let width = rows.iter().map(|(_, values)| values.len()).min().unwrap_or(1);
    let name = |column: usize| {
        names
            .get(column)
            .filter(|_| names.len() == width)
            .cloned()
            .unwrap_or_else(|| format!("column {}", column + 1))
    };
    let offer = |column: usize| {
        Alternative::new(
            format!("length={}", column + 1),
            format!("lengths in {}", quoted(&name(column))),
        )
    };
    let is_wanted = |&column: &usize| match asked.column("length") {
        Some(wanted) => name(column) == wanted || (column + 1).to_string() == wanted,
        None => {
            width == 1 || matches!(Meaning::of(&name(column)), Meaning::Length | Meaning::Total)
        }
    };
    let &[column] = &(0..width).filter(is_wanted).collect::<Vec<_>>()[..] else {
        return Err(refuse(
            "No one column of this summary is named as a length.",
            "Say which it is.",
        )
        .offering((0..width.min(12)).map(offer)));
    };
    let footer = text.split_once("Name: ").and_then(|(_, rest)| rest.split(',').next());
    if let Some(name) = footer
        .map(String::from)
        .into_iter()
        .chain([name(column)])
        .find(|name| Meaning::of(name) == Meaning::OtherUnit)
    {
        return Err(refuse(
            format!("{} is not measured in tokens.", quoted(&name)),
            "Describe the number of tokens in each sequence.",
        ));
    }
    let statistics = collect(&rows, column);
    if statistics.quantiles.is_empty() {
        return Err(refuse(
            "A mean and a deviation do not fix the lengths.",
            "Add quantiles such as p50 and max, or write “lognormal median=1000 sigma=1”.",
        ));
    }
    let mut lengths = ranges::fit(Vec::new(), statistics, "from a summary of quantiles".into())?;
    if width > 1 {
        lengths.alternatives = [column]
            .into_iter()
            .chain((0..width.min(12)).filter(|&other| other != column))
            .map(offer)
            .collect();
    }
    Ok(lengths)
}

/// Those that stand among buckets.
pub(super) fn statistics(text: &str) -> Statistics {
    collect(&stated(text).rows, 0)
}

fn collect(rows: &[(Statistic, Vec<f64>)], column: usize) -> Statistics {
    let mut statistics = Statistics::default();
    for (statistic, values) in rows {
        match *statistic {
            Statistic::Count => statistics.count = Some(values[column]),
            Statistic::Mean => statistics.mean = Some(values[column]),
            Statistic::Quantile(share) => statistics.quantiles.push((share, values[column])),
            Statistic::Unused => {}
        }
    }
    statistics
}

fn stated(text: &str) -> Stated {
    let mut stated = Stated { rows: Vec::new(), names: Vec::new(), strays: 0 };
    let mut heading: Vec<Statistic> = Vec::new();
    for (_, line) in text::lines(text)
        .take(2 * crate::limits::BUCKETS)
        .filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        let words = words(line);
        let values: Vec<f64> = words.iter().filter_map(|word| value(word)).collect();
        let statistics: Vec<Statistic> = words.iter().filter_map(|word| statistic(word)).collect();
        if let Some(share) = share(&words, &values, &stated) {
            stated.rows.push((Statistic::Quantile(share), values[1..].to_vec()));
        } else if values.is_empty() {
            if stated.rows.is_empty() && !words.is_empty() && !line.contains("--") {
                (heading, stated.names) = (statistics, words);
                stated.names.retain(|name| !["statistic", "summary"].contains(&&name[..]));
            }
        } else if statistics.is_empty()
            && heading.len() > 1
            // Each further row is another column's, and starts with its name.
            && if stated.rows.is_empty() { heading.len() + 1 >= stated.names.len() } else { values.len() < words.len() }
            && (heading.len()..=heading.len() + 1).contains(&values.len())
        {
            // Across the page: the names on one line, and their values under them.
            if stated.rows.is_empty() {
                stated.rows = heading.iter().map(|&statistic| (statistic, Vec::new())).collect();
                stated.names.clear();
            }
            let values = &values[values.len() - heading.len()..];
            stated.rows.iter_mut().zip(values).for_each(|((_, row), &value)| row.push(value));
            stated.names.push(words[..words.len() - values.len()].join(" "));
        } else if statistics.is_empty() {
            let is_a_title = stated.rows.is_empty() && values.len() < words.len();
            stated.strays += usize::from(!is_a_title);
        } else {
            let each = words.chunk_by(|_, next| statistic(next).is_none());
            let each = each.filter_map(|run| {
                Some((
                    statistic(&run[0])?,
                    run[1..].iter().filter_map(|word| value(word)).collect::<Vec<_>>(),
                ))
            });
            stated.rows.extend(each.filter(|(_, values)| !values.is_empty()));
        }
    }
    stated.rows.truncate(256);
    stated
}

/// The share that starts a line of `quantile()`, such as `0.25  193`. The shares have to rise.
fn share(words: &[String], values: &[f64], stated: &Stated) -> Option<f64> {
    let (&share, others) = values.split_first()?;
    let is_next = match stated.rows.last() {
        Some(&(Statistic::Quantile(last), _)) => last < share,
        Some(_) => false,
        None => stated.names.len() <= others.len(),
    };
    let is_a_share = words[0].contains('.') && (0.0..=1.0).contains(&share);
    (is_next && is_a_share && !others.is_empty() && words.len() == values.len()).then_some(share)
}

/// `400±313` as `mean 400 std 313`.
fn with_named_mean(line: String) -> String {
    let Some((before, after)) = line.split_once('±').or(line.split_once("+/-")) else {
        return line;
    };
    let before = before.trim_end();
    let name = before.trim_end_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
    format!("{name} mean {} std {after}", &before[name.len()..])
}

/// A comma parts words unless it groups the digits of one.
fn words(line: &str) -> Vec<String> {
    let line = with_named_mean(line.to_lowercase())
        .replace("th percentile", "%")
        .replace("1st qu.", "q1")
        .replace("3rd qu.", "q3");
    let is_spreadsheet = line.contains(';');
    let words = line
        .split(|c: char| c.is_whitespace() || "=:;|\"'()".contains(c))
        .map(|word| word.trim_matches(','));
    let split = |word: &str| -> Vec<String> {
        let units = word.split('.').next().unwrap_or_default();
        match word.split_once(',') {
            _ if number::is_grouped(units, ',') => vec![word.replace(',', "")],
            Some((units, _))
                if is_spreadsheet && units.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                vec![word.replace('.', "").replace(',', ".")]
            }
            _ => word.split(',').filter(|part| !part.is_empty()).map(String::from).collect(),
        }
    };
    words.flat_map(split).collect()
}

fn statistic(word: &str) -> Option<Statistic> {
    let bare = ["_length", "_len", "_tokens"]
        .iter()
        .fold(word.trim_end_matches('.'), |word, ending| word.trim_end_matches(ending));
    Some(match bare.rsplit(['/', '_']).next()? {
        _ if word == "null_count" => Statistic::Unused,
        _ if word == "size" => Statistic::Count,
        "count" | "n" | "sequences" | "samples" | "examples" => Statistic::Count,
        "mean" | "avg" | "average" => Statistic::Mean,
        "std" | "stdev" | "stddev" | "sd" => Statistic::Unused,
        "min" | "minimum" => Statistic::Quantile(0.0),
        "q1" => Statistic::Quantile(0.25),
        "median" => Statistic::Quantile(0.5),
        "q3" => Statistic::Quantile(0.75),
        "max" | "maximum" => Statistic::Quantile(1.0),
        other => {
            let percent: f64 = other.strip_prefix('p').or(other.strip_suffix('%'))?.parse().ok()?;
            Statistic::Quantile(Some(percent / 100.0).filter(|share| (0.0..=1.0).contains(share))?)
        }
    })
}

fn value(word: &str) -> Option<f64> {
    // As in any length, k is 1,024.
    let (digits, scale) = word.strip_suffix('k').map_or((word, 1.0), |digits| (digits, 1024.0));
    crate::number::read_real(digits).map(|value| value * scale).filter(|value| value.is_finite())
}
