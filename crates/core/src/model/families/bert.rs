//! BERT, with its masked-language-model head and no pooler.

use super::gpt;
use super::{Family, MLP, TIED, shape};
use crate::cost::{Component, Mask};
use crate::error::Result;
use crate::model::architecture::Architecture;
use crate::model::attention::Attention;
use crate::model::keys::{Defaults, Keys};
use crate::model::parts::{Matrix, Part};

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
    // One follows the embedding, and one the head's transform.
    model.outer_norms = 2;
    let (hidden, vocabulary) = (model.hidden, model.vocabulary);
    // An untied head has a second set of biases.
    let biases = if keys.switch(TIED)? { vocabulary } else { 2 * vocabulary };
    Ok(model
        .with(Part::Table("Token types", keys.count("type_vocab_size")?, hidden))
        .with(Matrix::new("Head transform", Component::LmHead, hidden, hidden).biased(true))
        .with(Part::loose(biases)))
}
