//! Megatron-LM, as its papers counted and as its code does.

use super::{Case, Convention, Figures};
use crate::count::Count;
use crate::error::Result;
use crate::model::Component;

pub(super) const MEGATRON_2021: Convention = Convention {
    id: "megatron-2021",
    label: "Megatron papers",
    meaning: "It takes every model for GPT: no grouped queries or experts, an MLP of 4h, and the full square.",
    source: "Narayanan et al. 2021, arXiv:2104.04473, equation 3; Korthikanti et al. 2022, arXiv:2205.05198",
    counts_training: true,
    count: |case, figures| {
        let (model, batch) = (case.symbols()?, case.batch()?);
        // Selective is as printed in 2022, though one more forward pass of the scores would give 16.
        let [dense, attention]: [u8; 2] = [[72, 12], [72, 24], [96, 16]]
            [case.keys.word("recompute", &["none", "selective", "full"])?];
        let layer =
            (batch.tokens() * model.hidden * dense + batch.squares() * attention) * model.hidden;
        figures.put("train_flops", layer * model.layers + model.head * batch.tokens() * 6u8);
        Ok(())
    },
};

pub(super) const MEGATRON: Convention = Convention {
    id: "megatron",
    label: "Megatron-LM",
    meaning: "It ignores windows and the router, and is otherwise all but exact.",
    source: "NVIDIA/Megatron-LM at d98e8a64dd, num_floating_point_operations",
    counts_training: true,
    count,
};

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let (model, batch, modules) =
        (case.symbols()?, case.batch()?, case.keys.whole_or("mtp_layers", 0, 0)?);
    let in_one = |component, layers: u64| {
        Count::from(model.weights(component).get() / u128::from(layers.max(1)))
    };
    // It counts the two norms inside latent attention as weights.
    let norms = model.latent.map_or(0, |ranks| ranks.query.unwrap_or(0) + ranks.key_value);
    let last_mlp = match model.ends_sparse {
        true => in_one(Component::Experts, model.sparse_layers),
        false => in_one(Component::DenseMlp, model.layers - model.sparse_layers),
    };
    let joining = Count::from(model.hidden) * (3 + 2 * model.hidden);
    let module = in_one(Component::AttentionProjections, model.layers)
        + norms
        + last_mlp
        + joining
        + model.head;
    let token = model.block.excess_over(model.weights(Component::Router))
        + Count::from(norms) * model.layers
        + model.head
        + module * modules;
    let pairs = model.pairs() + model.pair * modules;
    figures.put("train_flops", token * batch.tokens() * 6u8 + pairs * batch.squares() * 3u8);
    Ok(())
}
