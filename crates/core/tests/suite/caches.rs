//! An engine's KV cache, against figures worked by hand.

use flopsheet_core::rl::{Call, CallFigures, CallKind, KvCache, RlStep};
use flopsheet_core::{Model, Scenario};
use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, prop_assert, proptest};

use crate::support::settings;
use crate::{listed, seeded};

const GIB: f64 = (1u64 << 30) as f64;
/// Llama 3.1 8B in 16 bits. A token caches 32 layers × 8 heads × 256 values.
const WEIGHTS: f64 = 2.0 * 8_030_261_248.0;
const TOKEN: f64 = 2.0 * 32.0 * 8.0 * 256.0;

fn generate(
    model: Model,
    prompts: &[u32],
    responses: &[u32],
    gpus: u32,
    words: &str,
) -> CallFigures {
    let call = Call { gpus_per_engine: gpus, ..Call::new("Rollout", CallKind::Generate, gpus) };
    let step = RlStep {
        samples_per_prompt: Some((responses.len() / prompts.len()) as u32),
        engine_memory_percent: 100.0,
        ..RlStep::new(listed(prompts), Some(listed(responses)), vec![call])
    };
    let scenario =
        Scenario::new(model, listed(&[1]), settings(&format!("device=h100-sxm {words}")));
    step.figures(&scenario).unwrap().calls.remove(0)
}

/// On one GPU whose cache holds `room` tokens.
fn with_room(room: f64, prompts: &[u32], responses: &[u32]) -> KvCache {
    let gib = (WEIGHTS + (room + 0.5) * TOKEN) / GIB + 0.7;
    generate(
        Model::preset("llama-3.1-8b").unwrap(),
        prompts,
        responses,
        1,
        &format!("memory_gib={gib}"),
    )
    .cache
    .unwrap()
}

#[test]
fn responses_share_their_prompt() {
    let cache = with_room(12_000.0, &[2000; 2], &[1000; 8]);
    assert_eq!((cache.mean_at_once.get(), cache.longest_at_once.get()), (8, 4));
    assert_eq!((cache.slowdown, cache.preemptions), (Some(1.0), 0));
}

#[test]
fn half_the_room_reads_the_weights_twice() {
    // Prompts take nearly all the room, so the responses run in two waves, each bound by the weights' bytes.
    let cache = with_room(4.0 * 1032.0, &[1000; 8], &[32; 8]);
    let (peak, bandwidth) = (989e12, 3350e9);
    let prefill = 8000.0 * 14.2e9 / peak;
    let decoding = |waves: f64| 31.0 * (waves * 15.01e9 + 8.0 * 1016.0 * TOKEN) / bandwidth;
    let expected = (prefill + decoding(2.0)) / (prefill + decoding(1.0));
    assert!((cache.slowdown.unwrap() / expected - 1.0).abs() < 0.01, "{cache:?} {expected}");
    assert_eq!((cache.mean_at_once.get(), cache.preemptions), (4, 0));
}

#[test]
fn responses_that_outgrow_the_cache_are_stopped() {
    let cache = with_room(2100.0, &[10; 4], &[1000; 4]);
    assert!(cache.preemptions >= 2 && (1.3..2.0).contains(&cache.slowdown.unwrap()), "{cache:?}");
}

#[test]
fn a_sequence_that_does_not_fit_alone_has_no_time() {
    assert_eq!(
        [1999.0, 2000.0].map(|room| with_room(room, &[1000], &[1000]).seconds.is_some()),
        [false, true]
    );
    assert_eq!(with_room(-9000.0, &[1], &[1]).cache_bytes.get(), 0);
}

#[test]
fn a_window_bounds_a_cache_and_more_gpus_than_heads_copy_it() {
    let size = |config: &str, gpus| {
        let cache = generate(Model::read(config).unwrap(), &[1], &[8191], gpus, "").cache.unwrap();
        cache.cache_bytes.to_f64() / cache.longest_at_once.to_f64() / TOKEN
    };
    let (windowed, whole) =
        (r#"{"model_type": "mistral"}"#, r#"{"model_type": "mistral", "sliding_window": null}"#);
    for (tokens, expected) in
        [(size(windowed, 8), 4097.0), (size(whole, 8), 8192.0), (size(whole, 16), 16_384.0)]
    {
        assert!((tokens / expected - 1.0).abs() < 0.005, "{tokens}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn a_limited_cache_is_no_faster_than_none_and_no_slower_than_one_at_a_time(
        responses in vec(1u32..2000, 12), prompt in 0u32..500, room in 2500.0..9000.0,
    ) {
        let prompts = [prompt.max(1); 4];
        let [limited, free] = [room, 1e6].map(|room| with_room(room, &prompts, &responses).seconds.unwrap());
        let alone: f64 = responses.iter().map(|&one| with_room(1e6, &prompts[..1], &[one]).seconds.unwrap()).sum();
        prop_assert!(free <= limited && limited <= 1.05 * alone, "{free} {limited} {alone}");
    }
}
