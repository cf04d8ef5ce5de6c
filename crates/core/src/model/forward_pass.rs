//! A model as the layers that a token passes through, in their order.

use std::sync::Arc;

use super::operation::Operation;

/// One layer's operations, in the order that formulas list them. Equal layers share one list.
pub(crate) type LayerOperations = Arc<[Operation]>;

/// The fields are in the order that they run.
#[derive(Clone, Debug)]
pub(crate) struct ForwardPass {
    pub(crate) embedding: Operation,
    pub(crate) before_layers: Vec<Operation>,
    pub(crate) layers: Vec<LayerOperations>,
    pub(crate) after_layers: Vec<Operation>,
    pub(crate) head: Operation,
    /// The multi-token-prediction modules that run.
    pub(crate) prediction_modules: Vec<LayerOperations>,
}

/// Each distinct operation of some layers, once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals(Vec<Repeated>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Repeated {
    pub(crate) operation: Operation,
    /// How many times it occurs, which for most is the number of layers that have it.
    pub(crate) layers: u64,
}

impl ForwardPass {
    /// All its operations, with those that every model has before a family's own.
    pub(crate) fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        totals.add(&[self.embedding], 1);
        totals.add_layers(&self.layers);
        totals.add(&[self.head], 1);
        totals.add(&self.before_layers, 1);
        totals.add(&self.after_layers, 1);
        totals.add_layers(&self.prediction_modules);
        totals
    }
}

impl Totals {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Repeated> {
        self.0.iter().copied()
    }

    fn add_layers(&mut self, layers: &[LayerOperations]) {
        for run in layers.chunk_by(Arc::ptr_eq) {
            self.add(&run[0], run.len() as u64);
        }
    }

    fn add(&mut self, operations: &[Operation], layers: u64) {
        for &operation in operations {
            match self.0.iter_mut().find(|known| known.operation == operation) {
                Some(known) => known.layers += layers,
                None => self.0.push(Repeated { operation, layers }),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::operation::{Cache, Norm, Scores};
    use crate::model::{Mask, Model, Shape};

    fn forward_pass(config: &str) -> ForwardPass {
        let Shape::Config(reading) = Model::read(config).unwrap().0 else { unreachable!() };
        reading.forward_pass(false)
    }

    /// Each product as `name inputs→outputs`.
    fn products(operations: &[Operation]) -> Vec<String> {
        let describe = |operation: &Operation| match operation {
            Operation::Product(one) => Some(format!("{} {}→{}", one.name, one.inputs, one.outputs)),
            _ => None,
        };
        operations.iter().filter_map(describe).collect()
    }

    #[test]
    fn a_hybrid_model_keeps_the_order_of_its_pattern() {
        let pass = forward_pass(
            r#"{"model_type": "nemotron_h", "hybrid_override_pattern": "M-M*-", "hidden_size": 8,
            "intermediate_size": 20, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 3,
            "mamba_num_heads": 2, "mamba_head_dim": 5, "n_groups": 1, "ssm_state_size": 7}"#,
        );
        // Mamba-2 projects to a gate and an input of 2 × 5 each, B and C of 7 each, and a step per head.
        let mamba = vec!["Mamba in 8→36", "Mamba out 10→8"];
        let mlp = vec!["MLP up 8→20", "MLP down 20→8"];
        let attention = vec![
            "Query projection 8→12",
            "Key projection 8→6",
            "Value projection 8→6",
            "Output projection 12→8",
        ];
        let layers: Vec<_> = pass.layers.iter().map(|layer| products(layer)).collect();
        assert_eq!(layers, [mamba.clone(), mlp.clone(), mamba, attention, mlp]);
        assert!(pass.layers[3].contains(&Operation::Scores(Scores {
            name: "Scores and values",
            heads: 4,
            key_width: 3,
            value_width: 3,
            mask: Mask::Causal,
            cache: Cache::Heads(2),
        })));
    }

    #[test]
    fn operations_outside_the_layers_are_on_the_side_where_they_run() {
        let pass = forward_pass(r#"{"model_type": "opt", "word_embed_proj_dim": 512}"#);
        assert_eq!(products(&pass.before_layers), ["Out of the embedding's width 512→768"]);
        assert_eq!(products(&pass.after_layers), ["Into the head's width 768→512"]);
        assert_eq!(products(&[pass.head]), ["LM head 512→50272"]);
        assert_eq!(pass.after_layers[0], Norm::biased(768).into());
    }
}
