//! YAML, with its anchors and merges.

use std::collections::BTreeMap;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::Value;

use super::{Format, PASTE, number, refuse, too_deep};
use crate::error::Result;
use crate::limits;
use crate::model::Object;

pub(super) const FORMAT: Format =
    Format { name: |_| "YAML", recognises: |text| text.contains(':'), read };

/// Aliases can make a small text stand for a huge tree. This is roughly its size in bytes.
const MOST_WEIGHT: usize = 256 << 20;
const NODE_WEIGHT: usize = 80;

/// A value, with how deep and how large it is.
#[derive(Clone, Default)]
struct Node {
    value: Value,
    depth: usize,
    weight: usize,
}

/// A list or a map that has begun.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<String>,
}

pub(crate) fn read(text: &str) -> Result<Value> {
    let text = text.replace('\u{a0}', " ").replace(['“', '”'], "\"").replace(['‘', '’'], "'");
    let (mut open, mut anchors, mut documents, mut weight) =
        (Vec::<Open>::new(), BTreeMap::<usize, Node>::new(), Vec::new(), 0);
    for event in Parser::new_from_str(&text) {
        let (event, _) = event.map_err(|fault| {
            let (line, column) = (fault.marker().line(), fault.marker().col() + 1);
            refuse(
                format!(
                    "Line {line}, column {column}: this is neither JSON nor YAML ({}).",
                    fault.info()
                ),
                PASTE,
            )
        })?;
        let begun = |value, anchor| Open {
            node: Node { value, depth: 1, weight: NODE_WEIGHT },
            anchor,
            key: None,
        };
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let is_list = matches!(event, Event::SequenceStart(..));
                open.push(begun(
                    if is_list { Value::Array(Vec::new()) } else { Object::new().into() },
                    anchor,
                ));
                weight += NODE_WEIGHT;
                if open.len() > limits::NESTING {
                    return Err(too_deep());
                }
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                open.pop().map(|done| (done.node, done.anchor)).unwrap_or_default()
            }
            Event::Scalar(text, style, anchor, _) => {
                weight += NODE_WEIGHT;
                (
                    Node {
                        value: scalar(&text, style),
                        depth: 0,
                        weight: NODE_WEIGHT + text.len(),
                    },
                    anchor,
                )
            }
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).cloned().unwrap_or_default();
                weight += node.weight;
                (node, 0)
            }
            _ => continue,
        };
        if anchor > 0 {
            weight += node.weight;
            anchors.insert(anchor, node.clone());
        }
        if node.depth + open.len() > limits::NESTING {
            return Err(too_deep());
        }
        if weight > MOST_WEIGHT {
            return Err(refuse("The YAML unfolds to far more than the limit of 8 MB.", PASTE));
        }
        match open.last_mut() {
            Some(parent) => parent.add(node),
            None => documents.push(node.value),
        }
    }
    Ok(if documents.len() == 1 { documents.remove(0) } else { documents.into() })
}

impl Open {
    fn add(&mut self, Node { value, depth, weight }: Node) {
        (self.node.depth, self.node.weight) =
            (self.node.depth.max(depth + 1), self.node.weight + weight);
        match (&mut self.node.value, self.key.take(), value) {
            (Value::Array(items), _, value) => items.push(value),
            (_, None, Value::String(key)) => self.key = Some(key),
            (_, None, other) => self.key = Some(other.to_string()),
            (Value::Object(map), Some(key), merged) if key == "<<" => {
                let sources =
                    if let Value::Array(sources) = merged { sources } else { vec![merged] };
                for (key, value) in sources.iter().filter_map(Value::as_object).flatten() {
                    map.entry(key).or_insert_with(|| value.clone());
                }
            }
            (Value::Object(map), Some(key), value) => drop(map.insert(key, value)),
            _ => {}
        }
    }
}

/// By YAML 1.1, which PyYAML reads and writes.
fn scalar(text: &str, style: ScalarStyle) -> Value {
    // What is left of a JSON fragment, pasted without its braces.
    let bare = text.trim_end_matches(',');
    match bare.to_ascii_lowercase().as_str() {
        _ if style != ScalarStyle::Plain => text.into(),
        "" | "~" | "null" | "none" => Value::Null,
        "true" | "yes" | "on" => true.into(),
        "false" | "no" | "off" => false.into(),
        word if word.starts_with(|c: char| c.is_ascii_alphabetic()) => bare.into(),
        word => word
            .replace(if crate::number::is_grouped(word, ',') { ',' } else { '_' }, "")
            .parse()
            .map_or_else(|_| bare.into(), number),
    }
}
