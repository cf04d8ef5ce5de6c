//! Changing one key of a config's text.

use serde_json::Value;

use super::reading::TEXT_CONFIG;
use super::{Object, formats};
use crate::error::Result;
use crate::number;

/// The model of `config`, read as by [`super::Model::read_as`], with `key` set to `typed`: a number,
/// `true`, `false`, or nothing for null. It is written as a `config.json`, whatever it was before.
///
/// Its other keys stay. Anything else that was typed is kept as text, for the reader to refuse.
///
/// # Errors
/// When no model can be found in `config`.
pub fn edit_config(config: &str, model_key: &str, key: &str, typed: &str) -> Result<String> {
    let mut whole = formats::read(config.as_bytes(), model_key)?.config;
    let value = match typed.trim() {
        "" => Value::Null,
        text => number::typed(text)
            .map(Value::from)
            .unwrap_or_else(|_| serde_json::from_str(text).unwrap_or_else(|_| text.into())),
    };
    // An outer tie_word_embeddings overrules the inner one, so it has to change too.
    if key == "tie_word_embeddings" && whole.contains_key(key) {
        whole.insert(key.into(), value.clone());
    }
    match whole.get_mut(TEXT_CONFIG) {
        Some(Value::Object(inner)) => inner.insert(key.into(), value),
        _ => whole.insert(key.into(), value),
    };
    Ok(one_key_per_line(&whole))
}

/// JSON in which a list of 80 layer types takes one line and not 80.
pub(super) fn one_key_per_line(config: &Object) -> String {
    let lines: Vec<_> = config
        .iter()
        .map(|(key, value)| {
            let value = match value {
                Value::Object(inner) if !inner.is_empty() => {
                    one_key_per_line(inner).replace('\n', "\n  ")
                }
                other => other.to_string(),
            };
            format!("  {}: {value}", Value::from(key.as_str()))
        })
        .collect();
    format!("{{\n{}\n}}", lines.join(",\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_reaches_the_text_backbone_and_keeps_the_rest() {
        let config =
            r#"{"vision_config": {"head_dim": 1}, "text_config": {"head_dim": 2}, "a": [1]}"#;
        let edited: Value =
            serde_json::from_str(&edit_config(config, "", "head_dim", "1k").unwrap()).unwrap();
        let expected = serde_json::json!({"vision_config": {"head_dim": 1}, "text_config": {"head_dim": 1024}, "a": [1]});
        assert_eq!(edited, expected);
    }
}
