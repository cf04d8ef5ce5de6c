//! Numbers that need not be whole.

use super::{THOUSANDS, is_grouped};

/// Reads `37.5`, `37,5`, `1,979`, `1.234,5`, `1e6` or `50k`. Here `k` is 1,000, as in a speed.
pub fn read_real(text: &str) -> Option<f64> {
    let text = text.trim();
    let exponent = match text.chars().last()? {
        'k' | 'K' => "e3",
        'M' => "e6",
        _ => "",
    };
    let digits = text[..text.len() - usize::from(!exponent.is_empty())].trim_end();
    (bare(digits) + exponent).parse().ok().filter(|number: &f64| number.is_finite())
}

/// How many digits follow its decimal mark.
pub(crate) fn decimals(text: &str) -> usize {
    bare(text)
        .split_once('.')
        .map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count())
}

/// Just `N` numbers. Spaces or semicolons part them, and commas too if those alone give too few.
pub(crate) fn reals<const N: usize>(text: &str) -> Option<[f64; N]> {
    let parted = |at_commas: bool| {
        let words = text.split(|c: char| c.is_whitespace() || c == ';' || (at_commas && c == ','));
        let words = words.map(|word| word.trim_matches(',')).filter(|word| !word.is_empty());
        words.map(read_real).collect::<Option<Vec<f64>>>()?.try_into().ok()
    };
    parted(false).or_else(|| parted(true))
}

/// With nothing between thousands, and a dot before any decimals.
fn bare(text: &str) -> String {
    let units = |decimal_mark| text.split(decimal_mark).next().unwrap_or(text);
    if let Some(mark) = THOUSANDS.into_iter().find(|&mark| is_grouped(units('.'), mark)) {
        return text.replace(mark, "");
    }
    let groups = |&mark: &char| text.contains(',') && is_grouped(units(','), mark);
    let mark = THOUSANDS.into_iter().chain(['.']).find(groups);
    text.replace(|c| Some(c) == mark, "").replace(',', ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_read() {
        for text in
            ["1234.5", "1,234.5", "1 234,5", "1.234,5", "1234,5", "1.2345k", "1.2345e3", "1'234.5"]
        {
            assert_eq!(read_real(text), Some(1234.5), "{text}");
        }
        let read = ["1,979", "50k", "50 K", "0,125", "1.250", "2M"].map(read_real);
        assert_eq!(read, [1979.0, 5e4, 5e4, 0.125, 1.25, 2e6].map(Some));
        assert_eq!(["", "k", "1,2,3", "1 2", "inf", "NaN", "5m"].map(read_real), [None; 7]);
    }

    #[test]
    fn commas_part_numbers_only_where_spaces_do_not() {
        for text in
            ["1,200 2,400 80", "1,200, 2,400, 80", "1200,2400,80", "1200,2400 80", "1.2k; 2.4k; 80"]
        {
            assert_eq!(reals(text), Some([1200.0, 2400.0, 80.0]), "{text}");
        }
        assert_eq!(reals::<3>("1,200 80 1 2"), None);
    }
}
