//! What terminals, loggers and notebooks add to a line, taken off again before any format reads it.
//! Every line keeps its number.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use crate::{limits, text};

const LEVELS: [&str; 8] =
    ["INFO", "DEBUG", "WARNING", "WARN", "ERROR", "SUCCESS", "TRACE", "CRITICAL"];
const BARS: [char; 4] = ['│', '┆', '┃', '║'];
/// How the names of Polars' and DuckDB's types start. They print them under a table's header.
const TYPES: [&str; 22] = [
    "i8",
    "i16",
    "i32",
    "i64",
    "u8",
    "u16",
    "u32",
    "u64",
    "f32",
    "f64",
    "str",
    "bool",
    "list[",
    "cat",
    "date",
    "int",
    "uint",
    "bigint",
    "double",
    "float",
    "varchar",
    "timestamp",
];

/// All of a text: what is inside its fences, if it has any, with each line tidied.
pub(crate) fn whole(text: &str) -> String {
    let fenced = text::fenced(text);
    let text = fenced.as_deref().unwrap_or(text);
    let mut tidier = Tidier::of(text);
    text::lines(text).map(|(_, line)| tidier.line(line)).collect::<Vec<_>>().join("\n")
}

#[derive(Clone, Copy)]
pub(crate) struct Tidier {
    /// Whether the text is a table drawn in a box.
    is_boxed: bool,
    /// Whether that table's row of types may still come.
    awaits_types: bool,
}

impl Tidier {
    /// `head` is the start of the text.
    pub(crate) fn of(head: &str) -> Self {
        Self { is_boxed: head.contains(['┌', '┏', '╭']), awaits_types: false }
    }

    pub(crate) fn changes(mut self, head: &str) -> bool {
        text::lines(head).any(|(_, line)| self.line(line) != line)
    }

    pub(crate) fn line<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let plain = without_colours(line);
        let bare = without_prefix(&plain);
        let changed = self.unboxed(bare).or_else(|| narrowed(bare));
        match changed {
            Some(changed) => changed.into(),
            None if bare.len() == line.len() => line.into(),
            None => bare.to_owned().into(),
        }
    }

    /// A row of a box as a row of a Markdown table. Its rules, types and size are blanked.
    fn unboxed(&mut self, line: &str) -> Option<String> {
        let line = Some(line.trim()).filter(|_| self.is_boxed)?;
        if line.starts_with("shape: (") {
            return Some(String::new());
        }
        line.starts_with(|c| ('─'..='╿').contains(&c)).then_some(())?;
        let cells: Vec<&str> = line.trim_matches(BARS).split(BARS).map(str::trim).collect();
        let all = |holds: fn(&str) -> bool| cells.iter().all(|cell| holds(cell));
        let are_types =
            self.awaits_types && all(|cell| TYPES.iter().any(|name| cell.starts_with(name)));
        let is_a_rule = !line.starts_with(BARS);
        let is_the_size =
            matches!(cells[..], [only] if only.split_whitespace().nth(1) == Some("rows"));
        self.awaits_types = !is_a_rule;
        Some(match () {
            () if is_the_size && line.contains("shown") => "| … |".into(),
            () if is_a_rule || are_types || is_the_size => String::new(),
            () if all(|cell| ["·", "…"].contains(&cell)) => "| … |".into(),
            () => format!("| {} |", cells.join(" | ")),
        })
    }
}

/// A stream of lines, each tidied as it is read.
pub(crate) struct Tidied<R> {
    lines: R,
    tidier: Tidier,
    ready: io::Cursor<String>,
}

impl<R> Tidied<R> {
    pub(crate) fn new(lines: R, tidier: Tidier) -> Self {
        Self { lines, tidier, ready: io::Cursor::default() }
    }
}

impl<R: BufRead> Read for Tidied<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            let mut raw = Vec::new();
            if self.lines.by_ref().take(limits::LINE_BYTES).read_until(b'\n', &mut raw)? as u64
                == limits::LINE_BYTES
            {
                return Err(limits::line_too_long());
            }
            let raw = String::from_utf8_lossy(&raw);
            let lines =
                text::lines(&raw).map(|(_, line)| self.tidier.line(line).into_owned() + "\n");
            self.ready = io::Cursor::new(lines.collect());
        }
        self.ready.read(buffer)
    }
}

/// A copy from a terminal often loses the escape character, and keeps the `[36m`.
fn without_colours(line: &str) -> Cow<'_, str> {
    let (mut plain, mut kept) = (String::new(), 0);
    for (at, _) in line.match_indices('[') {
        let after = line[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        let escape = ["\u{1b}", "␛", "^["]
            .into_iter()
            .find(|escape| line[kept.min(at)..at].ends_with(escape));
        let is_a_code = match escape {
            Some(_) => after.starts_with(|c: char| c.is_ascii_alphabetic()),
            None => {
                after.len() < line.len() - at - 1
                    && after.strip_prefix('m').is_some_and(|rest| !rest.starts_with([',', ']']))
            }
        };
        if is_a_code {
            plain += &line[kept..at - escape.map_or(0, str::len)];
            kept = line.len() - after.len() + 1;
        }
    }
    if kept == 0 { line.into() } else { (plain + &line[kept..]).into() }
}

/// A time alone may be a table's cell, so a prefix counts only if it has a level, a process or a rank.
fn without_prefix(line: &str) -> &str {
    let (mut rest, mut bare) = (line, line);
    while let Some((after, is_sure)) = prefix_part(rest.trim_start_matches(' ')) {
        rest = after.strip_prefix(':').unwrap_or(after);
        if is_sure || bare.len() < line.len() && is_a_logger(&bare[..bare.len() - rest.len()]) {
            bare = rest;
        }
    }
    // One space belongs to the prefix, and any more are the line's own indentation.
    if bare.len() < line.len() { bare.strip_prefix(' ').unwrap_or(bare) } else { line }
}

/// Whether what follows a sure prefix still belongs to it, as in `- `, `>> ` or `train.py:12 - `.
fn is_a_logger(between: &str) -> bool {
    between.ends_with(['>', ']'])
        || between.ends_with(" -") && (between == " -" || between.trim() != "-")
}

/// What follows one part of a prefix, and whether only a logger writes such a part.
fn prefix_part(text: &str) -> Option<(&str, bool)> {
    let close = match text.chars().next()? {
        '[' => "]",
        '(' => ")",
        _ => {
            let (word, rest) = text.split_at(text.find(' ')?);
            let (name, logger) = word.split_once(':').unwrap_or((word, ""));
            if LEVELS.contains(&name) {
                // As in `INFO:root:message`.
                let logger = logger.split_once(':').map_or(0, |(logger, _)| logger.len() + 1);
                return Some((&text[name.len() + logger..], true));
            }
            let is_a_time = word.starts_with(|c: char| c.is_ascii_digit())
                && word.contains(['-', ':'])
                && !word.ends_with(':')
                && word.chars().all(|c| c.is_ascii_digit() || "-:.,/TZ".contains(c));
            let is_a_name = rest.starts_with(" - ")
                && !word.starts_with(|c: char| c.is_ascii_digit())
                && (!word.contains([':', '='])
                    || word.contains(".py:")
                    || word.matches(':').count() == 2);
            return (is_a_time || is_a_name || ["-", "|", ">>"].contains(&word))
                .then_some((rest, false));
        }
    };
    let (inside, rest) = text[1..text.floor_char_boundary(100)].split_once(close)?;
    let rest = &text[text.floor_char_boundary(100) - rest.len()..];
    let lower = inside.to_ascii_lowercase();
    let is_a_rank = ["rank", "default"].iter().any(|word| {
        lower.strip_prefix(word).is_some_and(|rank| rank.trim().parse::<u32>().is_ok())
    });
    let is_a_time = inside.matches(':').count() >= 2
        && inside.starts_with(|c: char| c.is_ascii_digit())
        && !inside.contains(", ");
    let is_sure = inside.contains(" pid=")
        || close == "]"
            && (is_a_rank || is_a_time || LEVELS.iter().any(|level| inside.starts_with(level)));
    let is_a_name = close == "]"
        && inside.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !inside.contains([' ', ','])
        && !rest.trim().is_empty();
    (is_sure || is_a_name).then_some((rest, is_sure))
}

/// Full-width digits and marks as ASCII. In a line that has its own separators they are a cell's text.
fn narrowed(line: &str) -> Option<String> {
    let is_wide = |c| ('！'..='～').contains(&c) || ['、', '\u{3000}'].contains(&c);
    if line.is_ascii()
        || !line.contains(is_wide)
        || line.contains(['\t', '"'])
        || line.contains(',') && line.contains(char::is_alphabetic)
    {
        return None;
    }
    let narrow = |c: char| match c {
        // Such a comma never marks thousands, which the space makes plain.
        '，' | '、' => ", ".into(),
        '\u{3000}' => " ".into(),
        '！'..='～' => char::from((u32::from(c) - 0xFEE0) as u8).to_string(),
        _ => c.to_string(),
    };
    Some(line.chars().map(narrow).collect())
}

#[cfg(test)]
mod tests {
    use super::whole;

    #[test]
    fn prefixes_and_colours_go() {
        for prefix in [
            "\u{1b}[36m(Worker pid=12, ip=10.0.0.1)\u{1b}[0m [rank3]: ",
            "[36m(Worker pid=12)[0m ",
            "2026-01-02 10:11:12,345 - root - INFO - ",
            "[rank0]:[titan] 2026-01-02 10:11:12,345 - root - INFO - ",
            "[INFO|trainer.py:12] 2026-01-02 10:11:12,345 >> ",
            "[2026-01-02 10:11:12,345] [INFO] [config.py:1013:print] ",
            "10:11:12    INFO ",
            "INFO:root:",
            "2026-01-02 10:11:12.345 | INFO     | __main__:run:12 - ",
        ] {
            assert_eq!(whole(&format!("{prefix}size 5\n")), "size 5", "{prefix}");
        }
    }

    #[test]
    fn data_stays() {
        for line in [
            "2026-01-02 10:11:12,512",
            "[1m, 2m]",
            "[512] ",
            "[model]",
            "(0, 512] 3",
            "| 512 | 3 |",
            "- 512",
            "7,你好，世界",
        ] {
            assert_eq!(whole(line), line);
        }
    }
}
