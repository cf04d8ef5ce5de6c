//! The numbers in a table of timings. One cell seldom shows what its commas are, so its column decides.

use super::{EXAMPLE, Timing, refuse};
use crate::error::{Error, Result, quoted};
use crate::limits;
use crate::number::{self, Commas, is_grouped, read_real};

/// Two times within this factor are of one size. The two readings of a comma differ by 1,000.
const NEAR: f64 = 10.0;

/// One micro-batch, as text.
pub(super) struct Row {
    /// As in `Line 3`.
    pub(super) place: String,
    pub(super) time: String,
    pub(super) lengths: String,
    /// Whether commas that part the table's cells also cut its lengths.
    pub(super) is_cut: bool,
}

pub(super) fn timings(rows: &[Row], unit_ms: f64) -> Result<Vec<Timing>> {
    let lengths_group = lengths_group(rows)?;
    let has_decimal_commas = has_decimal_commas(rows, lengths_group)?;
    let timing = |Row { place, time, lengths, .. }: &Row| {
        let digits =
            if has_decimal_commas { &time.replace('.', "").replace(',', ".") } else { time };
        let not_a_time = || refuse(format!("{place}: {} is not a time.", quoted(time)), EXAMPLE);
        let ms = read_real(digits).ok_or_else(not_a_time)? * unit_ms;
        let parts =
            |c: char| c.is_whitespace() || ";|+[]()".contains(c) || (c == ',' && !lengths_group);
        let words =
            lengths.split(parts).map(|word| word.trim_matches(',')).filter(|word| !word.is_empty());
        let length = |word: &str| match number::plain(word) {
            Ok(_) if word.len() == 3 && word.starts_with('0') => Err(in_doubt(place, lengths)),
            Ok(tokens) => Ok(tokens.try_into().unwrap_or(u32::MAX)),
            Err(fault) => Err(refuse(
                format!("{place}: the length {} {}.", quoted(word), fault.describe()),
                EXAMPLE,
            )),
        };
        let timing = Timing { ms, lengths: words.map(length).collect::<Result<_>>()? };
        timing.check(place).map(|()| timing)
    };
    rows.iter().map(timing).collect()
}

/// Whether the commas among the lengths mark thousands.
fn lengths_group(rows: &[Row]) -> Result<bool> {
    let column: String = rows.iter().flat_map(|row| [&row.lengths, "\n"]).collect();
    let (commas, is_spaced) = (Commas::of(&column), Commas::is_spaced(&column));
    // A comma that cuts a row may be the time's own, unless commas part all lengths.
    let may_cut_the_time = |row: &&Row| {
        let first = row.lengths.split(',').next().unwrap_or_default();
        row.is_cut && is_grouped(&format!("{},{first}", row.time), ',')
    };
    if let Some(row) =
        rows.iter().find(may_cut_the_time).filter(|_| is_spaced || commas == Commas::MarkThousands)
    {
        return Err(in_doubt(&row.place, &format!("{},{}", row.time, row.lengths)));
    }
    let is_listed = |row: &Row| row.lengths.starts_with(['[', '(']) || (row.is_cut && !is_spaced);
    let is_no_length = |word| number::plain(word).is_ok_and(|one| one > limits::TOKENS.into());
    match (commas, rows.iter().find(|row| Commas::of(&row.lengths) == Commas::InDoubt)) {
        (Commas::InDoubt, _) if column.split_whitespace().any(is_no_length) => Ok(false),
        (Commas::MarkThousands, _) => Ok(true),
        (Commas::InDoubt, Some(row)) if !is_listed(row) => {
            is_spaced.then_some(true).ok_or_else(|| in_doubt(&row.place, &row.lengths))
        }
        _ => Ok(false),
    }
}

fn has_decimal_commas(rows: &[Row], lengths_group: bool) -> Result<bool> {
    let times = || rows.iter().map(|row| &row.time[..]);
    let may_group = |time: &str| is_grouped(time.split('.').next().unwrap_or(time), ',');
    if times().any(|time| time.contains(',') && !may_group(time)) {
        return Ok(!times().any(|time| {
            time.contains('.') && !is_grouped(time.split(',').next().unwrap_or(time), '.')
        }));
    }
    // With decimal commas, no time would have a dot, and those with a comma would be near the others.
    let values = |with_comma| {
        times().filter(move |time| time.contains(',') == with_comma).filter_map(read_real)
    };
    let (least, largest_bare) =
        (values(true).fold(f64::MAX, f64::min), values(false).fold(0.0, f64::max));
    let shows_thousands = least < largest_bare * NEAR
        || times().any(|time| time.contains('.') || time.matches(',').count() > 1);
    match rows.iter().find(|row| may_group(&row.time)) {
        Some(row) if !lengths_group && !shows_thousands => Err(refuse(
            format!(
                "{}: the comma in {} could mark thousands, or decimals.",
                row.place,
                quoted(&row.time)
            ),
            "Write the times with no comma, as in 1250 or 1.25.",
        )),
        _ => Ok(false),
    }
}

fn in_doubt(place: &str, text: &str) -> Error {
    refuse(
        format!("{place}: a comma in {} could mark thousands, or part two numbers.", quoted(text)),
        "Write the numbers with no commas inside them, and part the lengths with spaces.",
    )
}
