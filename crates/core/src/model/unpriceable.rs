//! Configs that look readable but would get a wrong count.

use serde_json::Value;

use super::Object;
use crate::error::{Error, Field, Result};

/// Keys that, when set, show that no family fits; then the reason.
const SIGNS: &[(&[&str], &str)] = &[
    (
        &["is_encoder_decoder", "num_decoder_layers", "decoder_layers", "add_cross_attention"],
        "it has an encoder and a decoder, so its cost needs two lengths for each sample",
    ),
    (
        &["compress_ratios", "compress_rates"],
        "its compressed attention fits none of the known masks",
    ),
    (&["hc_mult"], "its mixed residual streams fit none of the known layers"),
    (&["use_bidirectional_attention"], "its windows look both ways, which no known mask does"),
];

pub(super) fn check(config: &Object) -> Result<()> {
    for (keys, reason) in SIGNS {
        if let Some(key) = keys.iter().find(|key| config.get(**key).is_some_and(is_set)) {
            return Err(Error::new(
                Field::Model,
                format!("This model cannot be priced: {reason} (see {key})."),
                "If you know its cost, give {\"linear\": FLOPs per token, \"pair\": FLOPs per pair} \
                 in place of the config.",
            ));
        }
    }
    Ok(())
}

fn is_set(value: &Value) -> bool {
    // Gemma 4 says "vision" when only image tokens look both ways.
    !(value.is_null() || *value == false || *value == "vision")
}
