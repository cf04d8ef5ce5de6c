//! The core, tested through its public functions. One binary, so that it links once.
#![allow(clippy::unwrap_used, reason = "helpers may panic like the tests that call them")]

mod best;
mod bounds;
mod comparisons;
mod configs;
mod conventions;
mod formats;
mod inputs;
mod layers;
mod lengths;
mod links;
mod models;
mod packers;
mod pastes;
mod plans;
mod properties;
mod refusals;
mod remembering;

mod rl;
#[path = "../support/mod.rs"]
mod support;
mod survival;
mod timings;
mod training;
mod utilization;

use std::path::{Path, PathBuf};

use flopsheet_core::SyncModel;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{flops_of_one, json, lengths, listed};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// The seed is fixed, so a failure repeats.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

/// The cheapest plan of all, found by trying every way to put each sample in a rank and a slot.
fn optimum(
    samples: &[(u32, u128)],
    capacity: u32,
    sync: SyncModel,
    grid: &mut Vec<Vec<(u32, u128)>>,
) -> u128 {
    let Some((&(tokens, cost), rest)) = samples.split_first() else {
        let slots =
            (0..grid[0].len()).map(|slot| grid.iter().map(|rank| rank[slot].1).max().unwrap());
        let ranks = grid.iter().map(|rank| rank.iter().map(|bin| bin.1).sum());
        return if sync == SyncModel::Step { ranks.max().unwrap() } else { slots.sum() };
    };
    let slots = grid[0].len();
    let opened = (0..slots).filter(|&slot| grid.iter().any(|rank| rank[slot].0 > 0)).count();
    let mut best = u128::MAX;
    for (rank, slot) in
        (0..grid.len()).flat_map(|rank| (0..slots.min(opened + 1)).map(move |slot| (rank, slot)))
    {
        let before = grid[rank][slot];
        if before.0 + tokens <= capacity {
            grid[rank][slot] = (before.0 + tokens, before.1 + cost);
            best = best.min(optimum(rest, capacity, sync, grid));
            grid[rank][slot] = before;
        }
    }
    best
}
