//! Context and pipeline parallelism, against answers from the trainers' own code.

use flopsheet_core::parallel::{dynamic_groups, megatron_split, runs_in, torchtitan_split};
use flopsheet_core::time::TimedRun;
use flopsheet_core::{Choice, Model, PpSchedule};
use flopsheet_solver::pipeline::{Kind, Passes, Pipeline, Shape};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::reference;
use crate::support::{self, one_row};

fn cases(kind: &str) -> Vec<Value> {
    let mut all: Vec<Value> = support::json(reference().join("parallel/cases.json"));
    all.retain(|case| case["kind"] == kind);
    assert!(!all.is_empty());
    all
}

fn get<T: DeserializeOwned>(case: &Value, key: &str) -> T {
    serde_json::from_value(case[key].clone()).unwrap()
}

pub(crate) fn every_row_is_sharded_as_upstream_shards_it() {
    for case in cases("context") {
        let heads = get::<Option<u32>>(&case, "heads").unwrap_or(8);
        let config = json!({
            "model_type": "llama", "num_hidden_layers": 2, "hidden_size": 8 * heads, "intermediate_size": 64, "vocab_size": 100,
            "num_attention_heads": heads, "num_key_value_heads": get::<Option<u32>>(&case, "kv_heads").unwrap_or(heads),
        });
        let words = format!(
            "cp={} cp_layout={}",
            case["degree"],
            get::<String>(&case, "layout").replace('_', "-")
        );
        let step = one_row(
            &Model::read(config.to_string()).unwrap(),
            &get::<Vec<u32>>(&case, "lengths"),
            &words,
        );
        assert_eq!(step.is_err(), case["refused"] == true, "{}", case["id"]);
        let Ok(step) = step else { continue };
        let expected: Vec<[u64; 3]> = get::<Vec<Value>>(&case, "shards")
            .iter()
            .map(|one| ["tokens", "padding", "pairs"].map(|key| get(one, key)))
            .collect();
        let found: Vec<[u64; 3]> = match step.shards.first() {
            Some(rank) => rank[0]
                .iter()
                .map(|one| [one.tokens, one.padding, one.pairs.get() as u64])
                .collect(),
            // One shard is the whole row.
            None => {
                let pairs = step.lengths[0][0]
                    .iter()
                    .map(|&tokens| u64::from(tokens) * u64::from(tokens + 1) / 2);
                vec![[step.figures.tokens.get() as u64, 0, pairs.sum()]]
            }
        };
        assert_eq!(found, expected, "{}", case["id"]);
        let ring = get::<Option<u64>>(&case, "ring_pairs").filter(|_| found.len() > 1);
        assert_eq!(step.ring_pairs(0, 0).map(|pairs| pairs.get() as u64), ring, "{}", case["id"]);
    }
}

pub(crate) fn dynamic_groups_are_megatrons() {
    for case in cases("dynamic") {
        let found = dynamic_groups(
            &get::<Vec<u32>>(&case, "lengths"),
            get(&case, "gpus"),
            get(&case, "tokens_per_gpu"),
        );
        let found = found.map(|all| {
            let groups = all.iter().map(|groups| {
                Value::from_iter(
                    groups
                        .iter()
                        .map(|one| json!({"degree": one.degree, "sequences": one.sequences})),
                )
            });
            Value::from_iter(groups)
        });
        assert_eq!(found.unwrap_or_default(), case["micro_batches"], "{}", case["id"]);
    }
}

/// Times are floats, which round the largest cases' whole numbers in their 16th digit.
const ROUNDING: f64 = 1e-14;

fn is_same(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= ROUNDING * expected
}

fn pipeline(case: &Value) -> (PpSchedule, Shape, Vec<Passes>) {
    let schedule = PpSchedule::from_id(&get::<String>(case, "schedule").replace('_', "-")).unwrap();
    let kind = [Kind::Gpipe, Kind::OneForwardOneBackward, Kind::Interleaved, Kind::ZeroBubble]
        [schedule as usize];
    let (stages, virtual_stages): (usize, usize) =
        (get(case, "stages"), get(case, "virtual_stages"));
    let micro_batches = case["forward"].as_array().unwrap().len();
    let group = get::<Option<usize>>(case, "group").unwrap_or(micro_batches);
    let chunks = stages * virtual_stages;
    let passes = |place: usize| {
        ["forward", "backward", "weight"]
            .map(|pass| case[pass][place / chunks][place % chunks].as_f64().unwrap_or(0.0))
    };
    let costs = (0..micro_batches * chunks).map(passes).collect();
    (schedule, Shape { kind, stages, virtual_stages, micro_batches, group }, costs)
}

pub(crate) fn every_pipeline_runs_as_upstream_runs_it() {
    for case in cases("pipeline") {
        let (id, (schedule, shape, costs)) = (&case["id"], pipeline(&case));
        let runs = runs_in(schedule, shape.stages, shape.micro_batches, shape.group);
        let expected = get::<Option<Vec<String>>>(&case, "runs_in").unwrap_or_default();
        let expected = ["torch", "megatron"].map(|name| expected.iter().any(|one| one == name));
        assert_eq!([runs.torch, runs.megatron], expected, "{id}");
        assert_eq!(!runs.torch && !runs.megatron, case["refused"] == true, "{id}");
        if case["refused"] == true {
            continue;
        }
        assert!(
            is_same(Pipeline::new(shape).unwrap().makespan(&costs), get(&case, "makespan")),
            "{id}"
        );
        let in_flight = Value::from_iter((0..shape.stages).map(|stage| shape.in_flight(stage)));
        assert_eq!(in_flight, case["in_flight"], "{id}");
        for (stage, order) in case["order"].as_array().into_iter().flatten().enumerate() {
            let names =
                Vec::from_iter(shape.actions(stage).into_iter().map(|action| action.name()));
            assert_eq!(Value::from(names), *order, "{id}");
        }
    }
}

pub(crate) fn layers_are_split_as_upstream_splits_them() {
    for case in cases("layers") {
        let split = if case["trainer"] == "megatron" { megatron_split } else { torchtitan_split };
        let chunks = get::<u32>(&case, "stages") * get::<u32>(&case, "virtual_stages");
        let found = split(
            get(&case, "layers"),
            chunks,
            ["embedding_weight", "head_weight"].map(|key| get(&case, key)),
        );
        assert_eq!(found, get::<Option<Vec<u32>>>(&case, "split"), "{}", case["id"]);
    }
}

pub(crate) fn orders_are_optimal_or_near_the_best_known() {
    for case in cases("order") {
        let (_, shape, costs) = pipeline(&case);
        let (pipeline, of) = (Pipeline::new(shape).unwrap(), |key| get::<f64>(&case, key));
        assert!(is_same(pipeline.makespan(&costs), of("given_makespan")), "{}", case["id"]);
        let quick = pipeline.quick_order(&costs);
        assert!(
            is_same(quick.makespan, of("given_makespan").min(of("small_ends_makespan"))),
            "{}",
            case["id"]
        );
        // As much work as one of 32 ranks gets.
        let found = pipeline.best_order(&costs, quick, 0.0, 250_000).makespan;
        let slack = if shape.micro_batches <= 8 { 1.0 + ROUNDING } else { 1.01 };
        println!("{}: {} of the best known", case["id"], found / of("best_known_makespan"));
        assert!(
            (of("lower_bound")..=of("best_known_makespan") * slack).contains(&found),
            "{}",
            case["id"]
        );
    }
}

pub(crate) fn the_kept_runs_are_the_published_ones() {
    let published: Value = support::json(reference().join("time/runs.json"));
    let figures = |run: &Value| {
        (get(run, "step_seconds"), get(run, "gpus"), get(run, "seq_len"), get(run, "global_batch"))
    };
    let published: Vec<(f64, u32, u32, u32)> =
        published["runs"].as_array().unwrap().iter().map(figures).collect();
    let kept = TimedRun::all().iter().map(
        |TimedRun { seconds, settings, tokens_per_sequence: tokens, .. }| {
            let batch =
                settings.capacity / tokens * settings.ranks * settings.micro_batches.unwrap();
            (*seconds, settings.ranks * settings.gpus_per_rank, *tokens, batch)
        },
    );
    assert_eq!(Vec::from_iter(kept), published);
}
