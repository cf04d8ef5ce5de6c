//! One line that gives a range of lengths, and how many sequences are in it.

/// An end of a range, and whether the range includes it. None where the writer left that unsaid.
pub(super) type End = (f64, Option<bool>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bucket {
    pub(super) from: Option<End>,
    pub(super) to: Option<End>,
    pub(super) amount: Option<f64>,
    pub(super) percent: Option<f64>,
    /// Whether another number beside it could have been its amount.
    pub(super) is_doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Number(f64),
    Percent(f64),
    Mark(char),
    Word,
}

use Token::{Mark, Number, Percent};

/// `commas_group` says whether a comma before three digits marks thousands. `column` says which of
/// the values beside the range is its amount, if a header does.
pub(super) fn read(line: &str, commas_group: bool, column: Option<usize>) -> Option<Bucket> {
    let tokens = tokens(line, commas_group).filter(|_| !line.contains("..."))?;
    let (at, taken, from, to) = (0..tokens.len()).find_map(|at| {
        range(&tokens[at..]).map(|Range { taken, from, to }| (at, taken, from, to))
    })?;
    let (before, after) = (&tokens[..at], &tokens[at + taken..]);
    let is_a_date =
        matches!(after, [Mark('-'), Number(_), ..]) || matches!(before, [.., Number(_), Mark('-')]);
    // Amounts follow the range, or else lead the line; a number before a range is then a row's own.
    let beside = if after.iter().any(|token| matches!(token, Number(_) | Percent(_))) {
        after
    } else {
        before
    };
    let values = || beside.iter().filter(|token| matches!(token, Number(_) | Percent(_)));
    let number = |token: &Token| if let Number(number) = token { Some(*number) } else { None };
    let named = column.and_then(|column| values().nth(column)).and_then(number);
    let amount = named.or(values().find_map(number));
    let is_doubtful = named.is_none() && values().filter_map(number).count() > 1;
    let percent = beside
        .iter()
        .find_map(|token| if let Percent(percent) = token { Some(*percent) } else { None });
    (!is_a_date && amount.or(percent).is_some()).then_some(Bucket {
        from,
        to,
        amount,
        percent,
        is_doubtful,
    })
}

struct Range {
    /// How many tokens it is written in.
    taken: usize,
    from: Option<End>,
    to: Option<End>,
}

/// The range that `tokens` start with.
fn range(tokens: &[Token]) -> Option<Range> {
    let finite = |end: End| Some(end).filter(|(value, _)| value.is_finite());
    let (taken, from, to) = match *tokens {
        [
            Mark(open @ ('(' | '[')),
            Number(from),
            Mark(','),
            Number(to),
            Mark(close @ (')' | ']')),
            ..,
        ] => (5, Some((from, Some(open == '['))), finite((to, Some(close == ']')))),
        [
            Mark(open @ ('(' | '[')),
            Mark('-'),
            Number(_),
            Mark(','),
            Number(to),
            Mark(close @ (')' | ']')),
            ..,
        ] => (6, Some((0.0, Some(open == '['))), finite((to, Some(close == ']')))),
        [Number(from), Mark('-'), Number(to), ..] if from <= to => {
            (3, Some((from, None)), finite((to, None)))
        }
        [Number(from), Mark('+'), ..] => (2, Some((from, None)), None),
        [Mark('>'), Mark('='), Number(from), ..] => (3, Some((from, Some(true))), None),
        [Mark('>'), Number(from), ..] => (2, Some((from, Some(false))), None),
        [Mark('<'), Mark('='), Number(to), ..] => (3, None, Some(finite((to, Some(true)))?)),
        [Mark('<'), Number(to), ..] => (2, None, Some(finite((to, Some(false)))?)),
        _ => return None,
    };
    Some(Range { taken, from, to })
}

/// None if a word holds digits, as an id or a file name does.
fn tokens(line: &str, commas_group: bool) -> Option<Vec<Token>> {
    let spellings = [
        ("≤", "<="),
        ("≥", ">="),
        ("up to", "<="),
        ("under", "<"),
        ("over", ">"),
        (" to ", "-"),
        ("..", "-"),
        ("->", ":"),
        ("=>", ":"),
        ("∞", "inf"),
    ];
    let line = spellings
        .iter()
        .fold(line.get(..line.floor_char_boundary(400))?.to_lowercase(), |line, (one, other)| {
            line.replace(one, other)
        });
    let (mut tokens, mut rest) = (Vec::new(), line.as_str());
    while let Some(c) = rest.chars().next() {
        let (token, after) = match c {
            '0'..='9' => number(rest, commas_group, !line.contains(['(', '[']))?,
            'a'..='z' | '_' => {
                let after = rest.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
                let token = if rest.len() - after.len() == 3 && rest.starts_with("inf") {
                    Number(f64::INFINITY)
                } else {
                    Token::Word
                };
                (!after.starts_with(|c: char| c.is_ascii_digit()))
                    .then_some((Some(token), after))?
            }
            '-' | '–' | '—' | '−' | '~' => (Some(Mark('-')), &rest[c.len_utf8()..]),
            _ => ("()[]<>=+,:".contains(c).then_some(Mark(c)), &rest[c.len_utf8()..]),
        };
        tokens.extend(token);
        rest = after;
    }
    Some(tokens)
}

/// Dots group only outside the intervals that pandas prints, whose ends have three decimals.
fn number(text: &str, commas_group: bool, dots_group: bool) -> Option<(Option<Token>, &str)> {
    let run =
        text.trim_start_matches(|c: char| c.is_ascii_digit() || ".,'’\u{a0}\u{202f}".contains(c));
    let whole = text[..text.len() - run.len()].trim_end_matches(|c: char| !c.is_ascii_digit());
    let is_percent = run.trim_start().starts_with('%');
    let digits = match whole.split_once(',') {
        // A decimal comma.
        Some((_, decimals))
            if is_percent && commas_group && !decimals.contains([',', '.']) && whole.len() <= 5 =>
        {
            whole
        }
        Some(_) if commas_group && crate::number::is_grouped(whole, ',') => whole,
        Some((first, _)) => first,
        None => whole,
    };
    let after = &text[digits.len()..];
    let value: f64 = match digits {
        _ if is_percent && digits == whole => digits.replace(',', ".").parse().ok()?,
        _ if dots_group
            && crate::number::is_grouped(digits, '.')
            && !after.starts_with('k')
            && !digits.ends_with(".000") =>
        {
            digits.replace('.', "").parse().ok()?
        }
        _ => digits.replace(|c: char| !c.is_ascii_digit() && c != '.', "").parse().ok()?,
    };
    let is_word = |after: &str| after.starts_with(|c: char| c.is_ascii_alphabetic());
    Some(
        match (
            after.trim_start().strip_prefix('%'),
            after.strip_prefix('k'),
            after.strip_prefix('m'),
        ) {
            (Some(after), ..) => (Some(Percent(value)), after),
            (_, Some(after), _) if !is_word(after) => (Some(Number(value * 1024.0)), after),
            (.., Some(after)) if !is_word(after) => (Some(Number(value * 1024.0 * 1024.0)), after),
            _ if is_word(after) => return None,
            _ => (Some(Number(value)), after),
        },
    )
}
