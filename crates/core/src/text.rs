//! Bytes to text, whichever way an editor saved them or a chat tool wrapped them.

use std::borrow::Cow;

/// UTF-8 or UTF-16, without its byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match (utf16_unit(bytes), bytes) {
        (Some(unit), _) => {
            let units = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| unit(pair))
                .skip_while(|&unit| unit == 0xFEFF);
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
        (None, [0xEF, 0xBB, 0xBF, rest @ ..] | rest) => String::from_utf8_lossy(rest),
    }
}

/// How to read a code unit, if the bytes are UTF-16: by their mark, or by two characters of ASCII.
pub(crate) fn utf16_unit(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Lines that end in any of the three usual ways, each with its number.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// What is inside the Markdown code fences, with the prose blanked so that lines keep their numbers.
/// None if there is no fence.
pub(crate) fn fenced(text: &str) -> Option<String> {
    const FENCE: &str = "```";
    // One that stands within a cell or a string is data.
    let opens = |(_, line): &(u64, &str)| {
        line.split_once(FENCE).is_some_and(|(before, _)| {
            before.trim().is_empty()
                || before.trim_end().ends_with(':') && !before.contains(['"', '\''])
        })
    };
    let (first, _) = lines(text).find(opens)?;
    let (mut code, mut is_inside) = (String::new(), false);
    for (number, line) in lines(text) {
        for (place, piece) in line.split(FENCE).enumerate().filter(|_| number >= first) {
            is_inside ^= place > 0;
            if is_inside {
                code += if place > 0 { after_language(piece) } else { piece };
            }
        }
        code.push('\n');
    }
    Some(code)
}

/// What follows an opening fence, without the `json` or `python` that names its language.
fn after_language(piece: &str) -> &str {
    let piece = piece.trim_start_matches(['`', ' ']);
    let rest = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-".contains(c));
    let is_named = piece.starts_with(|c: char| c.is_ascii_alphabetic())
        && rest.chars().next().is_none_or(|c| " \t{[".contains(c));
    if is_named { rest } else { piece }
}
