//! Numbers as people type them. Every field and every box reads them here.

mod commas;
mod real;

pub(crate) use self::commas::Commas;
pub use self::real::read_real;
pub(crate) use self::real::{decimals, reals};
use crate::display::grouped;
use crate::error::{Error, Field, Result, quoted};

/// What may stand between thousands. A dot may too, but only a whole table can show that.
const THOUSANDS: [char; 8] = [',', '_', ' ', '\'', '’', '\u{a0}', '\u{2009}', '\u{202f}'];

/// Reads a setting typed as `8192`, `131,072`, `128k` or `1e6`.
///
/// `k` is 1,024 and `m` is 1,024², as in a context length.
///
/// # Errors
/// When the text is not a whole number that fits `T`. The refusal points at `field`.
pub fn read_number<T: TryFrom<u64>>(text: &str, field: Field) -> Result<T> {
    let text = text.trim();
    let refuse = |problem: String| {
        Error::new(field, problem, "Type a whole number, such as 8192, 128k or 1e6.")
    };
    match typed(text) {
        Ok(number) => T::try_from(number).map_err(|_| {
            Error::new(field, format!("{} is too large.", grouped(number)), "Use a smaller number.")
        }),
        Err(_) if text.is_empty() => Err(refuse("This is empty.".into())),
        Err(fault) => Err(refuse(format!("{} {}.", quoted(text), fault.describe()))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    NotANumber,
    Negative,
    Fractional,
    DotMayGroup,
    TooLarge,
}

impl Fault {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::NotANumber => "is not a number",
            Self::Negative => "is negative",
            Self::Fractional => "is not a whole number",
            Self::DotMayGroup => "has a dot that could mark decimals or thousands",
            Self::TooLarge => "is too large",
        }
    }
}

/// A number in a setting or a description, where a suffix may scale it.
pub(crate) fn typed(text: &str) -> std::result::Result<u64, Fault> {
    let scale = match text.chars().last() {
        Some('k' | 'K') => 1024.0,
        Some('m' | 'M') => 1024.0 * 1024.0,
        _ => return plain(text),
    };
    let digits = text[..text.len() - 1].trim_end();
    whole(digits.parse::<f64>().map_err(|_| Fault::NotANumber)? * scale)
}

/// A number among lengths, which may be typed as `4k`.
pub(crate) fn length(text: &str) -> std::result::Result<u64, Fault> {
    if text.ends_with(['k', 'K']) { typed(text) } else { plain(text) }
}

/// A number in data: digits, grouped or not, or a float that is whole, as NumPy writes them.
pub(crate) fn plain(text: &str) -> std::result::Result<u64, Fault> {
    if let Ok(number) = text.parse() {
        return Ok(number);
    }
    if let Some(mark) = THOUSANDS.into_iter().find(|&mark| is_grouped(text, mark)) {
        return text.replace(mark, "").parse().map_err(|_| Fault::TooLarge);
    }
    if is_grouped(text, '.') {
        return Err(Fault::DotMayGroup);
    }
    match text.split_once('.') {
        Some((units, zeros))
            if is_grouped(units, ',') && zeros.bytes().all(|byte| byte == b'0') =>
        {
            plain(units)
        }
        _ => whole(text.parse().map_err(|_| Fault::NotANumber)?),
    }
}

pub(crate) fn whole(number: f64) -> std::result::Result<u64, Fault> {
    match number {
        n if !n.is_finite() => Err(Fault::NotANumber),
        n if n < 0.0 => Err(Fault::Negative),
        n if n.fract() != 0.0 => Err(Fault::Fractional),
        n if n > (1u64 << 53) as f64 => Err(Fault::TooLarge),
        n => Ok(n as u64),
    }
}

/// Whether `mark` parts the digits into thousands, as in `1,024`.
pub(crate) fn is_grouped(text: &str, mark: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && digits(group))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read() {
        for text in ["131072", "131,072", "131 072", "131_072", "128k", "128 K", "1.31072e5"] {
            assert_eq!(typed(text), Ok(131_072), "{text}");
        }
        assert_eq!(typed("1.5k"), Ok(1536));
        assert_eq!(typed("1M"), Ok(1_048_576));
    }

    #[test]
    fn nothing_doubtful_is_read() {
        assert_eq!(typed("1.000"), Err(Fault::DotMayGroup));
        assert_eq!(typed("1,5"), Err(Fault::NotANumber));
        assert_eq!(typed("2.5"), Err(Fault::Fractional));
        assert_eq!(typed("-8"), Err(Fault::Negative));
        assert_eq!(typed("NaN"), Err(Fault::NotANumber));
        assert_eq!(typed("1e30"), Err(Fault::TooLarge));
    }
}
