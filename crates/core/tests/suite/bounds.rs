//! No plan gets below a floor, and `best` comes near them.

use flopsheet_core::{
    AttentionSpan, Choice, Lengths, LengthsPreset, Model, Scenario, Settings, StepFigures,
    Strategy, SyncModel,
};
use proptest::prelude::{ProptestConfig, any, prop, prop_assert, proptest};

use crate::{Plans, Sample, listed, seeded};

const CAPACITY: u32 = 100;

/// What a token costs. Attention is cheap beside one, and expensive beside the other.
const LINEARS: [u128; 2] = [50, 2];

fn pairs(tokens: u32) -> u128 {
    u128::from(tokens * (tokens + 1) / 2)
}

fn planned(
    lengths: &[u32],
    linear: u128,
    ranks: u32,
    change: impl FnOnce(&mut Settings),
) -> StepFigures {
    let mut settings = Settings::new(CAPACITY, ranks);
    settings.strategy = Strategy::BEST;
    change(&mut settings);
    let model = Model::from_cost(linear as u64, 1).unwrap();
    Scenario::new(model, listed(lengths), settings).step(0).unwrap().figures
}

/// Over the planned steps of Llama 3.1 8B, on 8 ranks.
fn mean_above_bound(preset: &str, capacity: u32, change: impl FnOnce(&mut Settings)) -> f64 {
    let mut settings = Settings::new(capacity, 8);
    (settings.strategy, settings.batch) = (Strategy::BEST, Some(256));
    change(&mut settings);
    let lengths = Lengths::read(LengthsPreset::find(preset).unwrap().text.as_bytes()).unwrap();
    let scenario = Scenario::new(Model::preset("llama-3.1-8b").unwrap(), lengths, settings);
    let steps = scenario.steps().unwrap().figures().unwrap();
    steps.iter().map(|step| step.above_bound().unwrap()).sum::<f64>() / steps.len() as f64
}

#[test]
fn best_is_near_the_bound_with_padding_and_with_attention_across_rows() {
    for (preset, capacity) in [("chat", 32 << 10), ("long-chat", 128 << 10)] {
        let padded = mean_above_bound(preset, capacity, |settings| settings.training.pad = true);
        let across = mean_above_bound(preset, capacity, |settings| {
            settings.training.attention = AttentionSpan::Row
        });
        assert!(padded <= 0.01 && across <= 0.03, "{preset}: {padded} and {across}");
    }
}

#[test]
fn a_saving_that_takes_more_micro_batches_says_so() {
    let figures = planned(&[20, 20, 20, 20, 10], 2, 2, |settings| {
        settings.training.attention = AttentionSpan::Row
    });
    // At best 45 tokens on each rank, against 50 on one: 1 − (90 + 1035) ÷ (100 + 1275).
    let detail = figures.finding().detail;
    assert!(detail.contains("With as many micro-batches, by at most 18.2%."), "{detail}");
}

#[test]
fn one_sequence_is_not_blamed_for_a_step_that_several_fill() {
    let detail = |lengths: &[u32]| planned(lengths, 50, 4, |_| {}).finding().detail;
    assert!(detail(&[100, 30, 30, 30]).starts_with("One sequence takes the whole step"));
    assert!(detail(&[100, 150, 400, 30]).starts_with("Each of 3 sequences takes the whole step"));
}

#[test]
fn of_equally_fast_plans_best_takes_one_that_is_fast_if_ranks_wait_once() {
    // The slots cost 100 and 90 whatever the plan. The 100 then needs to share its rank with nothing.
    let mut settings = Settings::new(CAPACITY, 4);
    settings.strategy = Strategy::BEST;
    let lengths = [100, 90, 90, 90, 90, 5, 5, 5, 5, 5, 5, 5, 5];
    let scenario = Scenario::new(Model::from_cost(1, 0).unwrap(), listed(&lengths), settings);
    let by_sync = scenario.step(0).unwrap().figures.by_sync;
    assert_eq!([by_sync.microbatch.step_cost.get(), by_sync.step.step_cost.get()], [190, 180]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..seeded() })]

    #[test]
    fn no_plan_gets_below_the_bound_at_its_count(
        lengths in prop::collection::vec(1..=CAPACITY, 1..8),
        ranks in 1..4u32,
        linear in prop::sample::select(&LINEARS[..]),
        [pad, across, one_more] in any::<[bool; 3]>(),
    ) {
        let cost = |bin: &[Sample]| {
            let tokens: u32 = bin.iter().map(|(tokens, _)| tokens).sum();
            let padding = if pad { CAPACITY - tokens } else { 0 };
            let scores = match across {
                true => pairs(tokens + padding),
                false => bin.iter().map(|(_, pairs)| pairs).sum::<u128>() + pairs(padding),
            };
            linear * u128::from(tokens + padding) + scores
        };
        for &sync in SyncModel::ALL {
            let figures = planned(&lengths, linear, ranks, |settings| {
                (settings.sync, settings.training.pad) = (sync, pad);
                settings.training.attention = if across { AttentionSpan::Row } else { AttentionSpan::Document };
                settings.strategy = Strategy::from_id(if one_more { "best-plus-one" } else { "best" }).unwrap();
            });
            let samples: Vec<_> = lengths.iter().map(|&tokens| (tokens, pairs(tokens))).collect();
            let least = Plans { capacity: CAPACITY, sync, cost: &cost }.optimum(&samples, ranks, figures.micro_batches as usize);
            let bound = figures.lower_bound_at_this_count.get();
            prop_assert!(bound <= least, "{sync:?}: {bound} is above {least}");
            prop_assert!(pad || across || bound == least, "{sync:?}: {bound} is not {least}");
        }
    }
}
