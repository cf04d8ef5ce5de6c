//! BERT, with its masked-language-model head and no pooler.

use super::gpt;
use super::{Family, MLP, TIED, shape};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::keys::{Defaults, Keys};
use crate::model::operation::{Operation, Product};
use crate::model::{Component, Mask};

pub(super) const BERT: Family = Family {
    types: &["bert"],
    defaults: Defaults {
        sizes: &[
            &shape(768, 12, 12, 30_522),
            &[(MLP, 3072), ("max_position_embeddings", 512), ("type_vocab_size", 2)],
        ],
        switched_on: &[TIED],
    },
    build,
};

fn build(keys: &Keys) -> Result<Architecture> {
    let mask = if keys.switch("is_decoder")? { Mask::Causal } else { Mask::Bidirectional };
    let attention = Attention::read_classic(keys)?.biased(true).masked(mask);
    let model = gpt::classic(keys, attention, gpt::mlp(keys)?.biased(true))?;
    let mut model = gpt::with_positions(keys, model, 0)?;
    // The final norm is the one in the head's transform.
    model.has_embedding_norm = true;
    let (hidden, vocabulary) = (model.hidden, model.vocabulary);
    // An untied head has a second set of biases.
    let biases = if keys.switch(TIED)? { vocabulary } else { 2 * vocabulary };
    Ok(model
        .before_layers(Operation::lookup("Token types", keys.count("type_vocab_size")?, hidden))
        .after_layers(
            Product::new("Head transform", Component::LmHead, hidden, hidden).biased(true),
        )
        .after_layers(Operation::elementwise(biases)))
}
