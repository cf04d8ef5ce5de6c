//! Context parallelism, against dealing a row out token by token.

use flopsheet_core::{Model, Scenario};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{one_row, settings};
use crate::{listed, seeded};

const WINDOW: u64 = 5;

fn tiny(more: Value) -> Model {
    let mut config = json!({
        "num_hidden_layers": 1, "hidden_size": 96, "intermediate_size": 64, "vocab_size": 100, "num_attention_heads": 12,
        "num_key_value_heads": 12,
    });
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Model::read(config.to_string()).unwrap()
}

/// A model with one kind of mask, and whether a query at one position sees a key at another.
fn masked(kind: usize) -> (Model, fn(u64, u64) -> bool) {
    let chunked = json!({
        "model_type": "llama4_text", "attention_chunk_size": WINDOW, "layer_types": ["chunked_attention"], "head_dim": 8,
        "intermediate_size_mlp": 64, "num_local_experts": 2, "num_experts_per_tok": 1,
    });
    match kind {
        0 => (tiny(json!({"model_type": "llama"})), |query, key| key <= query),
        1 => (tiny(json!({"model_type": "mistral", "sliding_window": WINDOW})), |query, key| {
            key <= query && query - key < WINDOW
        }),
        _ => (tiny(chunked), |query, key| key <= query && key / WINDOW == query / WINDOW),
    }
}

/// The shard of each place in a run of `tokens`, padding included.
fn dealt(tokens: usize, degree: usize, zigzags: bool) -> Vec<usize> {
    let pieces: Vec<usize> = (0..degree).chain((0..degree).rev().filter(|_| zigzags)).collect();
    pieces.iter().flat_map(|&shard| vec![shard; tokens.div_ceil(pieces.len())]).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn shards_hold_and_compute_what_their_tokens_do(
        documents in prop::collection::vec(1..30u32, 1..6),
        degree in 2..5usize,
        layout in prop::sample::select(&["contiguous", "zigzag-row", "zigzag-document"][..]),
        kind in 0..3usize,
        crosses in any::<bool>(),
    ) {
        let (model, sees) = masked(kind);
        let runs: Vec<&[u32]> = documents.chunks(if layout == "zigzag-document" { 1 } else { 99 }).collect();
        let (mut expected, mut owners) = (vec![[0u64; 3]; degree], Vec::new());
        for run in runs {
            let real = run.iter().sum::<u32>() as usize;
            for (place, shard) in dealt(real, degree, layout != "contiguous").into_iter().enumerate() {
                expected[shard][0] += 1;
                expected[shard][1] += u64::from(place >= real);
                owners.extend((place < real).then_some(shard));
            }
        }
        let spans = if crosses { vec![documents.iter().sum()] } else { documents.clone() };
        let (mut turns, mut rest) = (vec![vec![0u64; degree]; degree], &owners[..]);
        for tokens in spans {
            let own = rest.split_off(..tokens as usize).unwrap();
            for (query, &asking) in (0..).zip(own) {
                for (_, &holding) in (0..).zip(own).filter(|&(key, _)| sees(query, key)) {
                    expected[asking][2] += 1;
                    turns[(asking + degree - holding) % degree][asking] += 1;
                }
            }
        }
        let attention = if crosses { "attention=row" } else { "" };
        let step = one_row(&model, &documents, &format!("cp={degree} cp_layout={layout} {attention}")).unwrap();
        let found: Vec<_> = step.shards[0][0].iter().map(|one| [one.tokens, one.padding, one.pairs.get() as u64]).collect();
        prop_assert_eq!(found, expected);
        let ring: u64 = turns.iter().map(|turn| turn.iter().max().unwrap()).sum();
        prop_assert_eq!(step.ring_pairs(0, 0).unwrap().get(), ring.into());
    }

    #[test]
    fn dynamic_groups_keep_every_sequence_within_its_shards(documents in prop::collection::vec(1..=256u32, 1..40)) {
        let settings = settings("capacity=256 ranks=2 cp=4 cp_layout=dynamic device=h100-sxm");
        let step = Scenario::new(masked(0).0, listed(&documents), settings).step(0).unwrap();
        prop_assert_eq!(step.figures.sequences, documents.len() as u64);
        let real = step.shards.iter().flatten().flatten().map(|shard| shard.tokens - shard.padding);
        prop_assert_eq!(real.sum::<u64>(), documents.iter().map(|&tokens| u64::from(tokens)).sum::<u64>());
        prop_assert!(step.shards.iter().flatten().all(|shards| shards.len() == 4));
    }
}

#[test]
fn a_layout_that_cannot_run_is_refused_with_the_nearest_that_can() {
    // 28 heads, 4 key-value heads and 28 layers.
    let qwen = Model::read(
        r#"{"model_type": "qwen2", "num_hidden_layers": 28, "hidden_size": 3584, "intermediate_size": 18944,
        "num_attention_heads": 28, "num_key_value_heads": 4, "vocab_size": 152064}"#,
    );
    let qwen = qwen.unwrap();
    for (words, input, advice, mended) in [
        ("cp=8 cp_layout=ulysses", "cp", "context parallel 4,", "cp=4"),
        ("tp=8", "tp", "tensor parallel 7.", "tp=7"),
        ("pp=31", "pp", "at most 30 stages", "pp=30"),
        (
            "pp=4 virtual_stages=2 pp_schedule=1f1b",
            "virtual_stages",
            "interleaved",
            "pp_schedule=interleaved",
        ),
        ("pp=2 pp_split=14,15", "pp_split", "as in 14,14", "pp_split=14,14"),
        ("cp=6 cp_layout=dynamic", "cp", "context parallel 4.", "cp=4"),
        ("ep=2 ranks=2", "ep", "expert parallel 1.", "ep=1"),
        ("tp=2 cp=2 gpus_per_rank=8", "gpus_per_rank", "Leave them out", "gpus_per_rank=4"),
        ("ranks=6 sharding=zero3 shard_group=4", "shard_group", "Use 3.", "shard_group=3"),
    ] {
        let refusal = one_row(&qwen, &[4096], words).unwrap_err();
        assert!(refusal.input == input && refusal.advice.contains(advice), "{words}: {refusal:?}");
        one_row(&qwen, &[4096], &format!("{words} {mended} device=h100-sxm")).unwrap();
    }
}
