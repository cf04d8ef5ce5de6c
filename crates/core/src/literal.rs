//! A lenient reader of printed values: JSON, with or without comments, and what Python, NumPy and
//! torch print. No crate reads all of these, and a list of numbers has to stay compact.

use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A list of nothing but numbers.
    Numbers(Vec<f64>),
    List(Vec<Literal>),
    Map(Vec<(String, Literal)>),
}

impl Literal {
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    pub(crate) fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flaw {
    CutShort,
    /// `...` stands where values were left out.
    Elided,
    TooDeep,
    TooLarge,
    Expected(&'static str),
}

/// A flaw, and the byte at which it stands.
pub(crate) struct Parsed {
    pub(crate) value: Literal,
    /// The byte after it.
    pub(crate) end: usize,
}

#[derive(Debug)]
pub(crate) struct ParseError {
    pub(crate) flaw: Flaw,
    /// The byte at which it shows.
    pub(crate) at: usize,
}

/// The value that starts at byte `start`.
pub(crate) fn parse(text: &str, start: usize) -> Result<Parsed, ParseError> {
    let mut parser = Parser { text, at: start, depth: 0, numbers: 0, nodes: 0 };
    parser
        .value()
        .map(|value| Parsed { value, end: parser.at })
        .map_err(|flaw| ParseError { flaw, at: parser.at })
}

/// `Line 3, column 7`.
pub(crate) fn place(text: &str, at: usize, first_line: u64) -> String {
    let before = &text[..at];
    let line = first_line + before.matches('\n').count() as u64;
    format!(
        "Line {line}, column {}",
        before.rsplit('\n').next().unwrap_or_default().chars().count() + 1
    )
}

/// Where the name of the call begins, if the bracket at byte `bracket` opens one.
pub(crate) fn start_of_call(text: &str, bracket: usize) -> usize {
    let name = text[..bracket]
        .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    if text[bracket..].starts_with('(') { name.len() } else { bracket }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    numbers: usize,
    nodes: usize,
}

impl<'a> Parser<'a> {
    fn value(&mut self) -> Result<Literal, Flaw> {
        Ok(match self.peek().ok_or(Flaw::CutShort)? {
            '[' => self.nested(|parser| parser.list(']'))?,
            '(' => self.nested(|parser| parser.list(')'))?,
            '{' => self.nested(Self::map)?,
            '"' | '\'' | '“' | '”' | '„' | '‘' | '’' | '<' => {
                Literal::Text(self.string()?)
            }
            _ => match self.word()? {
                _ if self.rest().starts_with('(') => self.nested(Self::call)?,
                "true" | "True" | "TRUE" => Literal::Bool(true),
                "false" | "False" | "FALSE" => Literal::Bool(false),
                "null" | "None" | "NULL" => Literal::Null,
                word => number(word).map_or_else(|| Literal::Text(word.into()), Literal::Number),
            },
        })
    }

    fn nested(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<Literal, Flaw>,
    ) -> Result<Literal, Flaw> {
        if self.depth == limits::NESTING {
            return Err(Flaw::TooDeep);
        }
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        let value = inside(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Commas are optional, as NumPy prints none.
    fn list(&mut self, close: char) -> Result<Literal, Flaw> {
        let (mut numbers, mut items) = (Vec::new(), Vec::new());
        while !self.eat(close) {
            match self.value()? {
                Literal::Number(number) if items.is_empty() => {
                    self.numbers += 1;
                    numbers.push(number);
                }
                item => {
                    self.count_nodes(1 + numbers.len())?;
                    items.extend(numbers.drain(..).map(Literal::Number));
                    items.push(item);
                }
            }
            // Offsets are one more than their lengths.
            if self.numbers > limits::LISTED_LENGTHS + 1 {
                return Err(Flaw::TooLarge);
            }
            self.eat(',');
        }
        Ok(if items.is_empty() { Literal::Numbers(numbers) } else { Literal::List(items) })
    }

    fn map(&mut self) -> Result<Literal, Flaw> {
        let mut entries = Vec::new();
        while !self.eat('}') {
            let key = match self.value()? {
                Literal::Text(key) => key,
                Literal::Number(key) => key.to_string(),
                _ => return Err(Flaw::Expected("a key")),
            };
            self.require(':', "a colon")?;
            entries.push((key, self.value()?));
            self.count_nodes(2)?;
            if self.peek() != Some('}') {
                self.require(',', "a comma")?;
            }
        }
        Ok(Literal::Map(entries))
    }

    /// `tensor([1], device='cuda:0')` is its last plain argument, and `Args(dim=8)` its keywords.
    fn call(&mut self) -> Result<Literal, Flaw> {
        let (mut plain, mut keywords) = (None, Vec::new());
        while !self.eat(')') {
            match self.value()? {
                Literal::Text(key) if self.eat('=') => keywords.push((key, self.value()?)),
                value => plain = Some(value),
            }
            self.count_nodes(keywords.len().min(2))?;
            if self.peek() != Some(')') {
                self.require(',', "a comma")?;
            }
        }
        Ok(plain.unwrap_or(Literal::Map(keywords)))
    }

    /// Also Python's `<class 'int'>`. A word processor may have curled either quote either way.
    fn string(&mut self) -> Result<String, Flaw> {
        let mut chars = self.rest().chars();
        let ends: &[char] = match chars.next() {
            Some('"') => &['"'],
            Some('\'') => &['\''],
            Some('<') => &['>'],
            Some('‘' | '’') => &['‘', '’', '\''],
            _ => &['“', '”', '"'],
        };
        let mut string = String::new();
        loop {
            match chars.next().ok_or(Flaw::CutShort)? {
                c if ends.contains(&c) => break,
                '\\' => string.push(escaped(&mut chars).ok_or(Flaw::CutShort)?),
                c => string.push(c),
            }
        }
        self.at = self.text.len() - chars.as_str().len();
        Ok(string)
    }

    fn word(&mut self) -> Result<&'a str, Flaw> {
        let rest = self.rest();
        let end = rest.find(|c: char| {
            !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '+' | '-' | '$'))
        });
        match &rest[..end.unwrap_or(rest.len())] {
            word if word.contains("...") || rest.starts_with('…') => Err(Flaw::Elided),
            "" => Err(Flaw::Expected("a value")),
            word => {
                self.at += word.len();
                Ok(word)
            }
        }
    }

    fn count_nodes(&mut self, more: usize) -> Result<(), Flaw> {
        self.nodes += more;
        if self.nodes > limits::LITERAL_NODES { Err(Flaw::TooLarge) } else { Ok(()) }
    }

    fn require(&mut self, wanted: char, name: &'static str) -> Result<(), Flaw> {
        match self.peek() {
            _ if self.eat(wanted) => Ok(()),
            Some(_) => Err(Flaw::Expected(name)),
            None => Err(Flaw::CutShort),
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            let rest =
                self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{200b}');
            let comment = match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => 0,
            };
            self.at = self.text.len() - rest.len() + comment;
            if comment == 0 {
                return rest.chars().next();
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}

/// A leading zero is no number: it is the tail of one whose thousands mark was taken for a comma.
fn number(word: &str) -> Option<f64> {
    match word.as_bytes() {
        [b'0', b'0'..=b'9', ..] => None,
        [b'0'..=b'9', ..] if word.contains('_') => word.replace('_', "").parse().ok(),
        _ => word.parse().ok(),
    }
}

fn escaped(chars: &mut std::str::Chars) -> Option<char> {
    Some(match chars.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'u' => {
            let digits: String =
                chars.clone().take(4).take_while(char::is_ascii_hexdigit).collect();
            *chars = chars.as_str()[digits.len()..].chars();
            u32::from_str_radix(&digits, 16)
                .ok()
                .and_then(char::from_u32)
                .unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        other => other,
    })
}
