//! Flopsheet's own planner.

use flopsheet_core::{
    AttentionSpan, BalanceBy, Choice, Model, Overlong, Scenario, Settings, Step, Strategy,
    SyncModel,
};
use proptest::prelude::{ProptestConfig, any, prop, prop_assert, prop_assert_eq, proptest};

use crate::{Plans, listed, seeded};

fn best(
    lengths: &[u32],
    capacity: u32,
    ranks: u32,
    change: impl FnOnce(&mut Settings),
) -> Scenario {
    let mut settings = Settings::new(capacity, ranks);
    settings.strategy = Strategy::BEST;
    change(&mut settings);
    Scenario::new(Model::from_cost(50, 1).unwrap(), listed(lengths), settings)
}

/// Each rank's bins as their tokens, ascending, under both models of waiting.
fn tokens(lengths: &[u32], capacity: u32, ranks: u32) -> [Vec<Vec<u32>>; 2] {
    [SyncModel::Microbatch, SyncModel::Step].map(|sync| {
        let step = best(lengths, capacity, ranks, |settings| settings.sync = sync).step(0).unwrap();
        let rank = |bins: &Vec<Vec<u32>>| {
            let mut tokens: Vec<u32> = bins.iter().map(|bin| bin.iter().sum()).collect();
            tokens.sort();
            tokens
        };
        step.lengths.iter().map(rank).collect()
    })
}

fn assert_valid(step: &Step, lengths: &[u32], capacity: u32) {
    let mut placed = vec![0; lengths.len()];
    for bin in step.ranks.iter().flatten() {
        assert!(bin.sequences.iter().map(|one| one.tokens + one.padding).sum::<u32>() <= capacity);
        bin.sequences.iter().for_each(|one| placed[one.index as usize] += one.tokens);
    }
    assert_eq!(placed, lengths);
    assert!(step.ranks.iter().all(|rank| rank.len() == step.ranks[0].len()));
    assert!(step.figures.lower_bound_at_this_count <= step.figures.step_cost);
}

#[test]
fn six_of_60_take_three_micro_batches_per_rank() {
    assert_eq!(tokens(&[60; 6], 100, 2), [[[60; 3]; 2]; 2]);
}

#[test]
fn lengths_that_fill_two_bins_get_two() {
    assert_eq!(
        tokens(&[30_000, 10_000, 10_000, 10_000, 10_000, 10_000], 40_000, 1),
        [[[40_000; 2]]; 2]
    );
    assert_eq!(tokens(&[40, 25, 40, 25], 65, 1), [[[65; 2]]; 2]);
}

#[test]
fn a_filler_is_shown_as_one_and_costs_nothing() {
    let step = best(&[70, 80, 90], 100, 2, |_| {}).step(0).unwrap();
    let fillers: Vec<_> =
        step.ranks.iter().flatten().filter(|bin| bin.sequences.is_empty()).collect();
    assert_eq!((step.figures.fillers, fillers.len(), fillers[0].cost.get()), (1, 1, 0));
    assert!(step.figures.finding().detail.contains("1 filler"));
}

#[test]
fn short_sequences_spread_over_all_ranks() {
    assert_eq!(tokens(&[5; 8], 100, 4), [[[10]; 4]; 2]);
}

#[test]
fn padding_to_a_multiple_takes_room_and_costs() {
    let step = best(&[30, 30, 34], 96, 1, |settings| settings.pad_multiple = 8).step(0).unwrap();
    assert_eq!((step.figures.bins, step.figures.tokens.get()), (2, 94));
    let cost = |n: u128| 50 * n + n * (n + 1) / 2;
    assert_eq!(step.figures.step_cost.get(), 2 * cost(32) + cost(40));
    assert_eq!(step.flops.useful_flops.get(), 3 * (2 * cost(30) + cost(34)));
}

#[test]
fn a_split_sequence_and_an_empty_row_are_accounted_for() {
    let report = best(&[130, 0, 20], 100, 1, |settings| settings.overlong = Overlong::Split)
        .report()
        .unwrap();
    let mut pieces = report.steps[0].lengths.concat().concat();
    pieces.sort();
    assert_eq!((pieces, report.lengths.empty_rows), (vec![20, 30, 100], 1));
}

#[test]
fn capacities_around_every_power_of_two_are_hard_limits() {
    for capacity in
        (1..=27).flat_map(|k| [(1 << k) - 1, 1 << k, (1u32 << k) + 1]).filter(|&one| one <= 1 << 27)
    {
        let (half, third) = (capacity / 2, capacity / 3);
        let lengths =
            [capacity, capacity - 1, 1, half, half + 1, capacity - half, third, third, third + 1]
                .map(|n| n.max(1));
        for (multiple, sync) in [(1, SyncModel::Microbatch), (8, SyncModel::Step)] {
            let scenario = best(&lengths, capacity, 2, |settings| {
                (settings.pad_multiple, settings.sync) = (multiple, sync)
            });
            assert_valid(&scenario.step(0).unwrap(), &lengths, capacity);
        }
        // Each pair fills a bin to the last token.
        if capacity > 1 {
            assert_eq!(
                tokens(&[capacity - 1, 1, half, capacity - half], capacity, 1),
                [[[capacity; 2]]; 2]
            );
        }
    }
}

#[test]
fn it_runs_as_many_micro_batches_as_it_is_told_if_it_can() {
    let told = |slots| best(&[60; 6], 100, 2, |settings| settings.micro_batches = Some(slots));
    assert_eq!(told(5).step(0).unwrap().figures.micro_batches, 5);
    assert!(told(2).step(0).unwrap().refused.unwrap().contains("needs 3 micro-batches"));
    assert!(told(2).report().is_err());
}

/// First-fit and best-fit decreasing both need a third bin here.
#[test]
fn it_saves_a_micro_batch_that_greedy_packing_cannot() {
    assert_eq!(tokens(&[44, 44, 32, 32, 24, 24], 100, 1), [[[100; 2]]; 2]);
}

#[test]
fn it_weighs_attention_across_a_row_by_the_row() {
    // Alone, 60 costs more than four of 20 do. Across a row, only tokens count.
    let scenario = best(&[60, 20, 20, 20, 20, 20], 200, 2, |settings| {
        settings.training.attention = AttentionSpan::Row
    });
    assert_eq!(scenario.step(0).unwrap().figures.step_cost.get(), 50 * 80 + 80 * 81 / 2);
}

#[test]
fn it_is_not_behind_areal_on_a_large_step_with_attention_across_rows() {
    let lengths: Vec<u32> = (0..4096).map(|place| 2731 + place * 7919 % 5461).collect();
    let [ours, theirs] = ["best", "areal"].map(|id| {
        let scenario = best(&lengths, 8192, 512, |settings| {
            settings.strategy = Strategy::from_id(id).unwrap();
            settings.training.attention = AttentionSpan::Row;
        });
        scenario.step(0).unwrap().figures
    });
    assert_eq!(ours.micro_batches, theirs.micro_batches);
    assert!(ours.step_cost <= theirs.step_cost);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..seeded() })]

    #[test]
    fn it_finds_the_optimum_of_a_tiny_step(lengths in prop::collection::vec(1..=100u32, 1..8), ranks in 1..4u32) {
        let samples: Vec<_> = lengths.iter().map(|&n| (n, u128::from(50 * n + n * (n + 1) / 2))).collect();
        for &sync in SyncModel::ALL {
            let figures = best(&lengths, 100, ranks, |settings| settings.sync = sync).step(0).unwrap().figures;
            let at = |slots| Plans::additive(100, sync).optimum(&samples, ranks, slots);
            let slots = figures.micro_batches as usize;
            prop_assert_eq!(figures.step_cost.get(), at(slots));
            prop_assert!(figures.lower_bound_at_this_count <= figures.step_cost);
            prop_assert!(slots == 1 || at(slots - 1) == u128::MAX, "fewer micro-batches would do");
        }
    }

    #[test]
    fn it_keeps_the_rules_and_is_behind_no_trainer(
        lengths in prop::collection::vec(1..=300u32, 1..60),
        ranks in 1..7u32,
        sync in prop::sample::select(SyncModel::ALL),
        [pad, across] in any::<[bool; 2]>(),
    ) {
        let attention = if across { AttentionSpan::Row } else { AttentionSpan::Document };
        let mut scenario = best(&lengths, 300, ranks, |settings| {
            (settings.sync, settings.training.pad, settings.training.attention) = (sync, pad, attention);
        });
        let step = scenario.step(0).unwrap();
        assert_valid(&step, &lengths, 300);
        prop_assert_eq!(&scenario.step(0).unwrap().ranks, &step.ranks);
        for &strategy in Strategy::ALL.iter().filter(|strategy| !strategy.is_ours()) {
            (scenario.settings.strategy, scenario.settings.balance_by) = (strategy, BalanceBy::Own);
            let theirs = scenario.step(0).unwrap().figures;
            if theirs.faults.is_empty() {
                prop_assert!(step.figures.micro_batches <= theirs.micro_batches, "{:?}", strategy);
                prop_assert!(step.figures.micro_batches < theirs.micro_batches || step.figures.step_cost <= theirs.step_cost, "{:?}", strategy);
            }
        }
    }
}
