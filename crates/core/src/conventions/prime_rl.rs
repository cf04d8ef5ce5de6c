//! prime-rl's throughput counter, and the two costs that it has balanced bins by.

use super::papers::for_each_token;
use super::{Batch, Case, Convention, Figures};
use crate::cost::{Polynomial, prime_rl_estimate};
use crate::count::Count;
use crate::error::{Error, Field, Result};
use crate::model::Shape;

pub(super) const PRIME_RL: Convention = Convention {
    id: "prime-rl",
    label: "prime-rl",
    meaning: "A packed row is one sequence, with the full square. Heads are h/H wide, and shared experts are missed.",
    source: "PrimeIntellect-ai/prime-rl at 559b44772e, src/prime_rl/trainer/perf.py",
    counts_training: true,
    count,
};

pub(super) const PRIME_RL_PACKING: Convention = Convention {
    id: "prime-rl-packing",
    label: "prime-rl's bin cost",
    meaning: "Forward only, with a square output projection and no router, shared experts or windows.",
    source: "PrimeIntellect-ai/prime-rl at 559b44772e, src/prime_rl/trainer/batch.py",
    counts_training: false,
    count: |case, figures| {
        if let Shape::Config(reading) = &case.symbols()?.model.0 {
            let Polynomial { linear, quadratic } = prime_rl_estimate(reading);
            figures.put("linear", linear);
            figures.put("quadratic", quadratic);
            figures.list(
                "bin_costs",
                case.bins()?.iter().map(|bin| linear * bin.tokens() + quadratic * bin.squares()),
            );
        }
        Ok(())
    },
};

pub(super) const SUM_OF_SQUARES: Convention = Convention {
    id: "sum-of-squares",
    label: "Sum of n²",
    meaning: "It has no term for tokens, so it can misrank bins that are not equally full.",
    source: "PrimeIntellect-ai/prime-rl, pull request 2726 at a32fb9d595",
    counts_training: false,
    count: |case, figures| {
        figures.list("bin_costs", case.bins()?.iter().map(Batch::squares));
        Ok(())
    },
};

fn count(case: &Case, figures: &mut Figures) -> Result<()> {
    let model = case.symbols()?;
    if model.latent.is_some_and(|ranks| ranks.query.is_none()) {
        return Err(Error::new(
            Field::Model,
            "prime-rl's counter fails when q_lora_rank is null.",
            "Use another convention for this model.",
        ));
    }
    let weights = (model.block + model.head).excess_over(model.shared_expert_weights);
    let attention = Count::from(model.hidden / model.heads * model.heads)
        * model.layers
        * case.batch()?.row()?
        * 12u8;
    let linear = match case.keys.whole_or("lora_params", 0, 0)? {
        0 => weights * 6u8,
        adapters => {
            weights * 4u8
                + Count::from(case.keys.whole_or("trainable_params", 0, 0)?) * 2u8
                + Count::from(adapters) * 6u8
        }
    };
    for_each_token(linear + attention, case, figures)
}
