//! A model as the blocks that a pipeline deals out: its two ends, and its layers.

use std::sync::Arc;

use super::layers_per_chunk;
use crate::error::Result;
use crate::job::Settings;
use crate::model::ForwardPass;
use crate::model::operation::Operation;

/// The places in [`Blocks::operations`] of all that stands before the layers, and after them.
pub(crate) const FIRST: usize = 0;
pub(crate) const LAST: usize = 1;

pub(crate) struct Blocks {
    /// Of the two ends, and then of each distinct layer.
    pub(crate) operations: Vec<Vec<Operation>>,
    /// The place in `operations` of each layer in turn.
    pub(crate) layers: Vec<usize>,
    /// How many layers each chunk of the pipeline has.
    pub(crate) split: Vec<u32>,
}

impl Blocks {
    pub(crate) fn new(pass: &ForwardPass, settings: &Settings) -> Result<Self> {
        let modules = pass.prediction_modules.iter().flat_map(|module| module.iter());
        let first = [&pass.embedding].into_iter().chain(&pass.before_layers);
        let last = pass.after_layers.iter().chain([&pass.head]).chain(modules);
        let (mut kinds, mut layers) = (Vec::<&Arc<_>>::new(), Vec::new());
        for layer in &pass.layers {
            let known = kinds.iter().position(|kind| Arc::ptr_eq(kind, layer));
            layers.push(LAST + 1 + known.unwrap_or(kinds.len()));
            kinds.extend(known.is_none().then_some(layer));
        }
        let ends = [first.copied().collect(), last.copied().collect()];
        Ok(Self {
            operations: ends.into_iter().chain(kinds.iter().map(|kind| kind.to_vec())).collect(),
            split: layers_per_chunk(layers.len() as u32, settings)?,
            layers,
        })
    }
}

/// Deals `layers` to chunks of the sizes in `split`. Each gets the place of each of its blocks, and
/// how many times it has it.
pub(crate) fn chunks(mut layers: &[usize], split: &[u32]) -> Vec<Vec<(usize, f64)>> {
    let chunk = |&count: &u32| {
        let (own, mut blocks) = (layers.split_off(..count as usize), Vec::<(usize, f64)>::new());
        for &layer in own.unwrap_or_default() {
            match blocks.iter_mut().find(|(block, _)| *block == layer) {
                Some((_, count)) => *count += 1.0,
                None => blocks.push((layer, 1.0)),
            }
        }
        blocks
    };
    let mut chunks: Vec<_> = split.iter().map(chunk).collect();
    chunks[0].push((FIRST, 1.0));
    chunks[split.len() - 1].push((LAST, 1.0));
    chunks
}
