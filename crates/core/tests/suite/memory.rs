//! Peak memory, against PyTorch, published readings, and figures worked by hand.

use std::collections::BTreeMap;

use flopsheet_core::evidence::Errors;
use flopsheet_core::memory::{FRAGMENTATION, MemoryReading, WORST_RESERVED};
use flopsheet_core::{Count, MemoryFit, Model, Moment, Saved, Scenario, StepMemory};
use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::settings;
use crate::{fixture, json, listed, seeded};

/// Llama 3.1 8B's matrices: those of its 32 layers, and its embedding or its head.
const LAYERS: f64 = 32.0 * (2.0 * 4096.0 * (4096.0 + 1024.0) + 3.0 * 4096.0 * 14_336.0);
const TABLE: f64 = 128_256.0 * 4096.0;
const ALL: f64 = LAYERS + 2.0 * TABLE;

/// Each of `rows` is one sequence. They fill micro-batches in turn, and those are dealt to the ranks.
fn job(model: Model, rows: &[u32], words: &str) -> Scenario {
    let capacity = rows.iter().max().unwrap();
    let words =
        format!("capacity={capacity} device=h100-sxm pack_first=true packer=next-fit {words}");
    Scenario::new(model, listed(rows), settings(&words))
}

fn fullest(model: Model, rows: &[u32], words: &str) -> StepMemory {
    job(model, rows, words).step(0).unwrap().figures.memory.unwrap()
}

fn llama(rows: &[u32], words: &str) -> StepMemory {
    fullest(Model::preset("llama-3.1-8b").unwrap(), rows, words)
}

fn state(gpu: &StepMemory) -> [f64; 3] {
    [gpu.breakdown.parameters, gpu.breakdown.gradients, gpu.breakdown.optimizer].map(Count::to_f64)
}

#[test]
fn a_family_saves_what_pytorch_does_or_is_marked_rough() {
    let measured: BTreeMap<String, f64> = json(fixture("memory/saved.json"));
    let mut close = 0;
    for (family, bytes) in measured {
        let mut config = json::<Value>(fixture(&format!("models/{family}.json")))["config"].take();
        // Then the peak is at the loss, when all that is saved is alive.
        config["vocab_size"] = json!(1_000_000);
        let gpu = fullest(
            Model::read(config.to_string()).unwrap(),
            &[1000],
            "fusion=none master_weights=bf16",
        );
        let error = gpu.breakdown.activations.to_f64() / 1000.0 / bytes - 1.0;
        let is_rough = gpu.rough.concat().contains("this family");
        assert!(
            gpu.peak_at == Moment::Loss && (error.abs() <= 0.05 || is_rough),
            "{family}: {error}"
        );
        close += usize::from(!is_rough);
    }
    // Granite counts as Llama. Every other family that is not rough has one measurement.
    assert_eq!(close, 28);
}

#[test]
fn published_readings_are_within_the_targets_and_give_the_margins() {
    let all = MemoryReading::all();
    let errors = Errors::of(all.iter().map(|one| one.estimate() / one.bytes)).unwrap();
    assert!(errors.runs == 41 && errors.median <= 0.10 && errors.ninth <= 0.28, "{errors:?}");
    // Of a pipeline, the first stage was read.
    assert!(all.iter().all(|one| one.memory().stage == 0));

    let reserved = all.iter().filter(|one| one.is_reserved);
    let mut ratios: Vec<f64> =
        reserved.map(|one| one.bytes / one.memory().peak_bytes.to_f64()).collect();
    ratios.sort_by(f64::total_cmp);
    let (median, worst) = (ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    println!("{errors:?}; reserved ÷ live: {median}, {worst}");
    assert!((median - FRAGMENTATION).abs() < 0.005, "{median}");
    assert!((WORST_RESERVED - 0.01..=WORST_RESERVED).contains(&worst), "{worst}");
}

#[test]
fn each_sharding_divides_its_own_part_of_sixteen_bytes_a_parameter() {
    let of = |words: &str| {
        state(&llama(&[16_384; 16], &format!("ranks=8 {words}"))).map(|bytes| bytes / ALL)
    };
    assert_eq!(of("sharding=ddp"), [4.0, 4.0, 8.0]);
    assert_eq!(of("sharding=zero1"), [2.0, 4.0, 12.0 / 8.0]);
    assert_eq!(of("sharding=zero3"), [0.5, 0.5, 1.0]);
    assert_eq!(of("sharding=zero3 shard_group=2"), [2.0, 2.0, 4.0]);
    assert_eq!(of("sharding=zero3 master_weights=bf16"), [0.25, 0.25, 0.5]);
    assert_eq!(of("sharding=zero3 optimizer=sgd"), [0.5, 0.5, 0.0]);
    assert_eq!(of("sharding=zero3 optimizer=adamw-offload"), [0.25, 0.25, 0.0]);
    assert_eq!(of("sharding=zero3 tp=2 cp=2"), [0.125, 0.125, 0.25]);
}

#[test]
fn gradients_are_held_from_the_second_micro_batch_on_and_always_on_megatron() {
    let gradients = |rows: &[u32], words| llama(rows, words).breakdown.gradients.to_f64() / ALL;
    let all = [
        gradients(&[32_768], ""),
        gradients(&[32_768; 2], ""),
        gradients(&[32_768], "stack=megatron"),
    ];
    assert_eq!(all, [0.0, 4.0, 4.0]);
}

#[test]
fn a_fused_loss_holds_the_logits_of_1024_tokens() {
    let wide = r#"{"model_type": "llama", "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "vocab_size": 100000}"#;
    let logits = |words| fullest(Model::read(wide).unwrap(), &[4096], words).breakdown.logits.get();
    assert_eq!(
        [logits(""), logits("loss=chunked"), logits("tp=2")],
        [12 * 4096, 6 * 1024, 8 * 4096].map(|bytes| bytes * 100_000)
    );
}

#[test]
fn qlora_keeps_its_layers_in_four_and_a_half_bits() {
    let gpu = llama(&[4096; 2], "mode=lora lora_rank=8 frozen_weights=4bit");
    let adapters = 32.0 * 8.0 * (4096.0 + 4096.0 + 4096.0 + 1024.0);
    assert_eq!(
        state(&gpu),
        [LAYERS * 4.5 / 8.0 + 4.0 * TABLE + 4.0 * adapters, 4.0 * adapters, 8.0 * adapters]
    );
    assert!(gpu.rough[0].contains("4-bit"));
    assert_eq!(llama(&[4096], "frozen_weights=4bit"), llama(&[4096], ""));
}

#[test]
fn experts_that_are_spread_are_held_once() {
    let mixtral = || Model::read(r#"{"model_type": "mixtral"}"#).unwrap();
    let weights =
        |ep| state(&fullest(mixtral(), &[1024; 8], &format!("ranks=8 sharding=ddp ep={ep}")))[0];
    assert_eq!(weights(1) - weights(8), 4.0 * 32.0 * 7.0 * 3.0 * 4096.0 * 14_336.0);
}

#[test]
fn a_first_stage_holds_the_micro_batches_that_its_schedule_has_in_flight() {
    let words = "pp=4 pp_split=12,8,8,4 sharding=zero1 recompute=full loss=chunked";
    let first_stage = |rows: &[u32], more: &str| {
        let gpu = llama(rows, &format!("{words} {more}"));
        assert_eq!(gpu.stage, 0);
        (gpu.in_flight, gpu.breakdown.activations.get())
    };
    // Each of its twelve layers keeps its input, of 4,096 values.
    let each = 12 * 2 * 4096 * 65_536;
    let (in_flight, of_four) = first_stage(&[65_536; 8], "");
    assert_eq!(
        (in_flight, first_stage(&[65_536; 8], "pp_schedule=gpipe stack=megatron")),
        (4, (8, of_four + 4 * each))
    );
    // One full micro-batch beside three of three quarters.
    let uneven = first_stage(&[65_536, 49_152, 49_152, 49_152], "stack=megatron pp_schedule=gpipe");
    assert!(uneven.1 <= of_four - 3 * each / 4, "{uneven:?}");
}

#[test]
fn a_bin_that_verl_overflows_counts_in_full_in_its_own_step() {
    let words = "capacity=10000 batch=3 strategy=verl device=h100-sxm recompute=full mode=lora";
    let lengths = listed(&[3000, 3000, 3000, 6000, 6000, 6000, 100, 100, 100]);
    let report = Scenario::new(Model::preset("llama-3.1-8b").unwrap(), lengths, settings(words))
        .report()
        .unwrap();
    let memory = report.memory.unwrap();
    assert_eq!((memory.step, memory.fullest.tokens, memory.full_bin.tokens), (1, 12_000, 10_000));
    assert_eq!(memory.fullest.breakdown.logits.get(), 12 * 128_256 * 12_000);
    assert_eq!(report.steps[1].lengths[0][memory.fullest.micro_batch as usize], [6000, 6000]);
}

#[test]
fn the_verdict_turns_at_the_reserved_bytes_and_at_the_margin() {
    let peak = llama(&[4096], "").peak_bytes.to_f64() / f64::from(1 << 30);
    let fit = |gib: f64| llama(&[4096], &format!("memory_gib={gib}")).fit().unwrap();
    let edges = [1.14 * peak + 0.69, 1.14 * peak + 0.71, 1.43 * peak + 0.69, 1.43 * peak + 0.71];
    assert_eq!(
        edges.map(fit),
        [MemoryFit::DoesNotFit, MemoryFit::Tight, MemoryFit::Tight, MemoryFit::Fits]
    );
}

#[test]
fn what_is_not_known_gets_no_verdict() {
    let unknown = llama(&[4096], "device=ascend-910b");
    assert_eq!((unknown.total_bytes, unknown.fits, unknown.tight), (None, None, false));
    assert!(job(Model::from_cost(1, 1).unwrap(), &[9], "").report().unwrap().memory.is_none());
    assert!(
        job(Model::preset("llama-3.1-8b").unwrap(), &[9], "device=")
            .report()
            .unwrap()
            .memory
            .is_none()
    );
}

#[test]
fn a_link_keeps_an_activation_that_changes_the_memory() {
    let neox = |function| {
        Model::read(json!({"model_type": "gpt_neox", "hidden_act": function}).to_string()).unwrap()
    };
    let reopened = |function| {
        Saved::open(Saved::from(job(neox(function), &[4096], "fusion=none")).to_link("").unwrap())
            .unwrap()
    };
    let saved =
        |function| reopened(function).scenario.step(0).unwrap().figures.memory.unwrap().peak_bytes;
    assert!(saved("gelu_fast") > saved("gelu"));
    assert!(!neox("gelu").to_text().contains("hidden_act"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn more_tokens_never_take_less_and_the_largest_capacity_is_the_edge(
        model in select(vec!["llama-3.1-8b", "qwen3-30b-a3b"]),
        layout in select(vec!["", "tp=2", "cp=2", "pp=2", "pp=2 virtual_stages=2", "pp=2 pp_schedule=zero-bubble"]),
        way in select(vec!["", "recompute=full", "loss=chunked", "mode=lora", "mode=forward", "fusion=full"]),
        tokens in 1u32..40_000,
    ) {
        let of = |tokens: u32| {
            let words = format!("ranks=16 device=b200 {layout} {way}");
            job(Model::preset(model).unwrap(), &[4 * tokens; 64], &words).report().unwrap().memory.unwrap()
        };
        let (own, more) = (of(tokens), of(tokens + 1));
        let parts: Count = own.fullest.breakdown.parts().iter().map(|part| part.bytes).sum();
        prop_assert_eq!(parts, own.fullest.peak_bytes);
        prop_assert_eq!(&own.fullest, &own.full_bin);
        prop_assert!(more.fullest.peak_bytes >= own.fullest.peak_bytes);
        if let Some(most) = own.largest_capacity.filter(|_| !layout.contains("pp")) {
            prop_assert_eq!(of(most / 4).fullest.fit(), Some(MemoryFit::Fits));
            prop_assert!(of((most + 1024) / 4).fullest.fit() > Some(MemoryFit::Fits));
        }
    }
}
