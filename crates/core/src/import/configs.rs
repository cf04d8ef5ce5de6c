//! The configs within a text: YAML, TOML, JSON or a printed dict, and Megatron's printed arguments.

use serde_json::Value;
use toml_span::value::ValueInner;

use super::log::Line;
use super::stated::Stated;
use crate::{literal, model};

/// How many of the lines it takes, and what they state. None if the first starts no such config.
type Reader = fn(&[Line]) -> Option<(usize, Result<Stated, String>)>;

const READERS: [Reader; 4] = [printed_arguments, yaml, toml, json];

#[derive(Default)]
pub(super) struct Configs {
    pub(super) found: Vec<Stated>,
    /// Why the first that could not be read was not.
    pub(super) fault: Option<String>,
}

impl Configs {
    /// Reads those in `lines`, and returns the other lines, which may be a script.
    pub(super) fn take<'a>(&mut self, mut lines: &'a [Line]) -> Vec<&'a Line> {
        let mut others: Vec<&Line> = Vec::new();
        while !lines.is_empty() {
            let is_continued = others.last().is_some_and(|last| {
                last.text.trim_end().ends_with('\\') && last.number + 1 == lines[0].number
            });
            let count = match READERS.iter().filter(|_| !is_continued).find_map(|read| read(lines))
            {
                Some((count, Ok(stated))) => {
                    self.found.push(stated);
                    count
                }
                Some((count, Err(fault))) => {
                    // A line or two of a log may look like a config too.
                    self.fault = self.fault.take().or((count > 3).then_some(fault));
                    count
                }
                None => {
                    let count = with_its_document(lines);
                    others.extend(&lines[..count]);
                    count
                }
            };
            lines = &lines[count..];
        }
        others
    }
}

/// The first line, and any here-document of its own. That is read once the shell has filled it in.
fn with_its_document(lines: &[Line]) -> usize {
    let end = lines[0].text.split_once("<<").and_then(|(_, rest)| {
        rest.trim_start_matches(['-', ' ', '\'', '"']).split(|c| !is_of_a_name(c)).next()
    });
    let last = end
        .filter(|end| !end.is_empty())
        .and_then(|end| lines.iter().take(500).position(|line| line.text.trim() == end));
    last.unwrap_or(0) + 1
}

fn is_of_a_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

/// What follows a name at the start of `text`.
fn after_name(text: &str) -> Option<&str> {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        .then(|| text.trim_start_matches(is_of_a_name))
}

fn indent(line: &Line) -> usize {
    line.text.len() - line.text.trim_start().len()
}

/// The first lines that are blank, comments, or such that `belongs` holds, less any comments at their end.
fn block(lines: &[Line], belongs: impl Fn(&Line) -> bool) -> &[Line] {
    let is_idle =
        |line: &Line| line.text.trim().is_empty() || line.text.trim_start().starts_with('#');
    let count = lines.iter().take_while(|line| is_idle(line) || belongs(line)).count();
    &lines[..lines[..count].iter().rposition(|line| !is_idle(line)).map_or(1, |last| last + 1)]
}

fn text(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{}\n", line.text)).collect()
}

/// `hidden_size ........ 4096`.
fn printed_arguments(lines: &[Line]) -> Option<(usize, Result<Stated, String>)> {
    let pair = |line: &Line| {
        let (name, rest) = line.text.trim().split_once(" ..")?;
        after_name(name)
            .filter(|rest| rest.is_empty())
            .map(|_| (name.to_owned(), rest.trim_start_matches('.').to_owned()))
    };
    pair(&lines[0])?;
    let (lines, mut stated) = (block(lines, |line| pair(line).is_some()), Stated::default());
    for (line, (name, value)) in lines.iter().filter_map(|line| Some((line, pair(line)?))) {
        stated.insert(&name, &value, line.file, line.number);
    }
    Some((lines.len(), Ok(stated)))
}

fn yaml(lines: &[Line]) -> Option<(usize, Result<Stated, String>)> {
    let is_a_key = |line: &Line| {
        after_name(line.text.trim())
            .is_some_and(|rest| rest == ":" || rest.starts_with(": ") || rest.starts_with(":\t"))
    };
    let depth = Some(indent(&lines[0])).filter(|_| is_a_key(&lines[0]))?;
    let lines = block(lines, |line| {
        indent(line) > depth
            || indent(line) == depth && (is_a_key(line) || line.text.trim().starts_with("- "))
    });
    let place = |fault: crate::error::Error| {
        format!("In the YAML that starts on line {}: {}", lines[0].number, fault.problem)
    };
    Some((
        lines.len(),
        model::tree_of_yaml(&text(lines)).map(|tree| flattened(&tree, lines)).map_err(place),
    ))
}

fn json(lines: &[Line]) -> Option<(usize, Result<Stated, String>)> {
    let start = lines[0].text.trim();
    // A dict on one line is a log's figures, unless it is a whole DeepSpeed config.
    if !start.starts_with('{')
        || start.matches('{').count() == start.matches('}').count() && !start.contains("batch_size")
    {
        return None;
    }
    let mut level = 0;
    let last = lines.iter().take(5000).position(|line| {
        level += line.text.matches('{').count() as i64 - line.text.matches('}').count() as i64;
        level <= 0
    });
    let lines = &lines[..=last?];
    let tree = model::tree_of_literal(literal::parse(&text(lines), 0).ok()?.value);
    Some((lines.len(), Ok(flattened(&tree, lines))))
}

/// A tree has no lines, so each key's is looked for in the text, onward from the key before it.
fn flattened(tree: &Value, lines: &[Line]) -> Stated {
    fn visit(value: &Value, path: &str, lines: &[Line], place: &mut usize, stated: &mut Stated) {
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let text = match value {
            Value::Object(_) => "true".into(),
            Value::Array(items) => items.iter().map(word).collect::<Vec<_>>().join(","),
            other => word(other),
        };
        // DeepSpeed leaves what is "auto" to the trainer's own settings.
        if text != "auto" && !path.is_empty() {
            stated.insert(path, &text, lines[*place].file, lines[*place].number);
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            let names_it = |line: &Line| {
                line.text
                    .split('#')
                    .next()
                    .unwrap_or_default()
                    .split(|c| !is_of_a_name(c))
                    .any(|word| word == key)
            };
            *place += lines[*place..].iter().take(200).position(names_it).unwrap_or(0);
            visit(inner, &within(path, key), lines, place, stated);
        }
    }
    let mut stated = Stated::default();
    visit(tree, "", lines, &mut 0, &mut stated);
    stated
}

fn within(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

fn toml(lines: &[Line]) -> Option<(usize, Result<Stated, String>)> {
    let is_a_table = |line: &Line| {
        let name = line
            .text
            .trim()
            .strip_prefix('[')
            .and_then(|rest| after_name(rest.trim_start_matches('[')));
        name.is_some_and(|rest| {
            rest.starts_with(']')
                && rest.trim_start_matches([']', ' ']).chars().next().is_none_or(|c| c == '#')
        })
    };
    let rest = |line: &Line| after_name(line.text.trim()).map(String::from).unwrap_or_default();
    // In a shell no space may stand before the sign.
    let is_spaced =
        rest(&lines[0]).starts_with(' ') && rest(&lines[0]).trim_start().starts_with("= ");
    if !is_a_table(&lines[0]) && !is_spaced {
        return None;
    }
    let is_a_pair = |line: &Line| {
        rest(line).trim_start().starts_with('=')
            && !line.text.trim().starts_with(|c: char| c.is_ascii_uppercase())
    };
    let lines = block(lines, |line| {
        is_a_table(line) || is_a_pair(line) || indent(line) > 0 || line.text.starts_with([']', '}'])
    });
    let (text, mut stated) = (text(lines), Stated::default());
    let starts: Vec<usize> = lines
        .iter()
        .scan(0, |at, line| Some(std::mem::replace(at, *at + line.text.len() + 1)))
        .collect();
    let line_at = |at: usize| &lines[starts.partition_point(|&start| start <= at).max(1) - 1];
    // The parser and the tree recurse.
    let is_shallow = lines.iter().all(|line| line.text.matches('.').count() < 200)
        && text.matches(['[', '{']).count() < 400;
    let root = match toml_span::parse(if is_shallow { &text } else { "" }) {
        Ok(root) => root,
        Err(fault) => {
            return Some((
                lines.len(),
                Err(format!("Line {}: this is not valid TOML.", line_at(fault.span.start).number)),
            ));
        }
    };
    let mut open = vec![(String::new(), &root)];
    while let Some((path, table)) = open.pop() {
        for (key, value) in table.as_table().into_iter().flatten() {
            let (path, line) = (within(&path, &key.name), line_at(key.span.start));
            stated.insert(&path, &toml_text(value), line.file, line.number);
            open.push((path, value));
        }
    }
    Some((lines.len(), Ok(stated)))
}

fn toml_text(value: &toml_span::Value) -> String {
    match value.as_ref() {
        ValueInner::String(text) => text.to_string(),
        ValueInner::Integer(number) => number.to_string(),
        ValueInner::Float(number) => number.to_string(),
        ValueInner::Boolean(truth) => truth.to_string(),
        ValueInner::Array(items) => items.iter().map(toml_text).collect::<Vec<_>>().join(","),
        ValueInner::Table(_) => "true".into(),
    }
}
