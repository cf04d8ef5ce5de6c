//! A head that gives scores, as a reward model's or a classifier's does, in place of the vocabulary's logits.

use serde_json::Value;

use super::Object;
use super::keys::Keys;
use crate::error::Result;

/// The key that names the model's class.
pub(super) const CLASSES: &str = "architectures";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ScoreHead {
    pub(super) class: String,
    pub(super) labels: u64,
    pub(super) biased: bool,
    /// Whether it is the one matrix that transformers puts on a decoder.
    pub(super) is_known: bool,
}

impl ScoreHead {
    /// None for a language model. `whole` is the config around the text backbone, whose `keys` these are.
    pub(super) fn of(whole: &Object, keys: &Keys, family: &str) -> Result<Option<Self>> {
        let class =
            whole.get(CLASSES).and_then(|classes| classes.get(0)?.as_str()).unwrap_or_default();
        let [of_sequences, of_tokens] = ["ForSequenceClassification", "ForTokenClassification"]
            .map(|kind| class.ends_with(kind));
        if !(of_sequences || of_tokens || class.contains("Reward") || class.contains("ForScore")) {
            return Ok(None);
        }
        let named = whole
            .get("id2label")
            .and_then(Value::as_object)
            .map(|labels| labels.len().max(1) as u64);
        // A config is saved without its labels when it has transformers' default of two.
        let usual = if of_sequences || of_tokens { 2 } else { 1 };
        Ok(Some(Self {
            class: class.chars().take(80).collect(),
            labels: keys.size_or("num_labels", named.unwrap_or(usual))?,
            biased: of_tokens,
            is_known: of_tokens || of_sequences && family != "bert",
        }))
    }
}
