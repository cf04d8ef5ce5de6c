//! Pipelines: against the textbook, against every order, and as a trace.

use std::collections::BTreeMap;

use flopsheet_core::{Model, Scenario};
use flopsheet_solver::pipeline::{Kind, Passes, Pipeline, Shape};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::settings;
use crate::{lengths, listed, seeded};

fn llama(words: &str, tokens: &[u32]) -> Scenario {
    let words = format!("capacity=8192 device=h100-sxm sharding=zero1 {words}");
    Scenario::new(Model::preset("llama-3.1-8b").unwrap(), listed(tokens), settings(&words))
}

/// The least makespan of any order of the micro-batches from `first` on.
fn optimum(pipeline: &Pipeline, rows: &mut [Vec<Passes>], first: usize) -> f64 {
    let tried = (first..rows.len()).map(|other| {
        rows.swap(first, other);
        let least = optimum(pipeline, rows, first + 1);
        rows.swap(first, other);
        least
    });
    tried.reduce(f64::min).unwrap_or_else(|| pipeline.makespan(&rows.concat()))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn equal_micro_batches_take_what_the_textbook_says(stages in 1..7usize, rounds in 1..4usize, virtual_stages in 1..4usize) {
        let micro_batches = stages * rounds;
        for (kind, virtual_stages, group) in [
            (Kind::Gpipe, 1, micro_batches),
            (Kind::OneForwardOneBackward, 1, micro_batches),
            (Kind::Interleaved, virtual_stages, stages),
        ] {
            let shape = Shape { kind, stages, virtual_stages, micro_batches, group };
            let makespan = Pipeline::new(shape).unwrap().makespan(&vec![[1.0, 1.0, 1.0]; micro_batches * shape.chunks()]);
            prop_assert_eq!(makespan, 3.0 * (micro_batches * virtual_stages + stages - 1) as f64);
        }
    }

    #[test]
    fn a_few_micro_batches_get_the_best_of_all_orders(
        sizes in prop::collection::vec(1..50u32, 1..7),
        stages in 2..5usize,
        kind in prop::sample::select(&[Kind::Gpipe, Kind::OneForwardOneBackward, Kind::Interleaved, Kind::ZeroBubble][..]),
    ) {
        let virtual_stages = if matches!(kind, Kind::Interleaved | Kind::ZeroBubble) { 2 } else { 1 };
        let shape = Shape { kind, stages, virtual_stages, micro_batches: sizes.len(), group: sizes.len() };
        let passes = |size: u32, chunk: usize| [size, size + chunk as u32, size % 7].map(f64::from);
        let mut rows: Vec<Vec<Passes>> = sizes.iter().map(|&size| (0..shape.chunks()).map(|chunk| passes(size, chunk)).collect()).collect();
        let (pipeline, costs) = (Pipeline::new(shape).unwrap(), rows.concat());
        let found = pipeline.best_order(&costs, pipeline.quick_order(&costs), 0.0, 0);
        let ordered: Vec<_> = found.micro_batches.iter().flat_map(|&number| rows[number as usize].clone()).collect();
        prop_assert_eq!(pipeline.makespan(&ordered), optimum(&pipeline, &mut rows, 0));
    }
}

#[test]
fn a_four_stage_pipeline_of_six_micro_batches_idles_about_a_third() {
    let time = llama("pp=4", &[8192; 6]).step(0).unwrap().figures.time.unwrap();
    // 3 of 9 turns, and a little more for the stage with the head.
    assert!((0.33..0.42).contains(&(time.breakdown.bubble / time.seconds)), "{time:?}");
}

#[test]
fn the_suggested_split_spares_the_stage_with_the_head_and_is_faster() {
    let model = Model::preset("qwen3-8b").unwrap();
    let step = |split: &str| {
        let words = format!("capacity=4096 device=h100-sxm pp=4 pp_split={split}");
        Scenario::new(model.clone(), lengths(&"4096\n".repeat(32)), settings(&words))
            .step(0)
            .unwrap()
    };
    let even = step("9,9,9,9");
    let split = even.better_split().unwrap();
    assert!(split[3] < 9 && split.iter().sum::<u32>() == 36, "{split:?}");
    let better = step(&Vec::from_iter(split.iter().map(u32::to_string)).join(","));
    assert!(better.figures.step_seconds < even.figures.step_seconds);
    assert_eq!(
        even.other_layouts().iter().find(|one| one.input == "pp_split").unwrap().seconds,
        better.figures.step_seconds
    );
}

#[test]
fn in_a_trace_each_pass_follows_its_input_and_no_two_overlap() {
    let tokens = [8000, 300, 5000, 7000, 2000, 6100, 4000, 7900, 900, 6500, 3000, 8100];
    for schedule in
        ["gpipe", "1f1b", "interleaved virtual_stages=2", "zero-bubble virtual_stages=2"]
    {
        let step = llama(&format!("ranks=2 pp=2 pp_schedule={schedule}"), &tokens).step(0).unwrap();
        let trace: Value = serde_json::from_str(&step.trace().unwrap()).unwrap();
        let (mut spans, mut stages) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for event in
            trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X")
        {
            let [rank, stage, start, length] = ["pid", "tid", "ts", "dur"]
                .map(|key| (event[key].as_f64().unwrap() * 1e3).round() as u64);
            spans.insert(
                (rank, event["name"].as_str().unwrap().to_owned()),
                (start, start + length),
            );
            stages.entry((rank, stage)).or_default().push((start, start + length));
        }
        for own in stages.values_mut() {
            own.sort_unstable();
            assert!(own.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{schedule}");
            assert_eq!(own.last().unwrap().1, (step.figures.step_seconds * 1e9).round() as u64);
        }
        let last = step.timeline().unwrap().split().len() - 1;
        for number in 0..step.figures.micro_batches {
            let forward = (0..=last).map(|chunk| format!("F{number}.{chunk}"));
            let backward = (0..=last).rev().map(|chunk| format!("B{number}.{chunk}"));
            let path: Vec<_> = forward.chain(backward).map(|name| spans[&(0, name)]).collect();
            assert!(path.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{schedule}");
        }
        assert_eq!(spans.contains_key(&(0, "W0.0".into())), schedule.starts_with("zero"));
    }
}

#[test]
fn best_cuts_a_step_that_fits_one_bin_into_micro_batches_that_fill_the_pipeline() {
    let tokens = [2100, 1900, 2000, 2050, 1950, 2000, 2200, 1800];
    let seconds = |words: &str| {
        llama(&format!("pp=4 {words}"), &tokens).step(0).unwrap().figures.step_seconds
    };
    let one_each = seconds("capacity=2200 pack_first=true");
    assert!(one_each < seconds("capacity=16000") / 2.0);
    assert!(seconds("capacity=16000 strategy=best") <= one_each);
    assert!(seconds("capacity=16000 strategy=best micro_batches=8") <= one_each);
}

#[test]
fn a_count_of_micro_batches_that_only_the_other_stack_runs_is_noted() {
    let notes = |words: &str| {
        llama(&format!("pp=4 pack_first=true {words}"), &[8192; 3])
            .report()
            .unwrap()
            .layout_notes
            .join(" ")
    };
    assert!(notes("").contains("PyTorch does not run this schedule with 3 micro-batches"));
    assert!(notes("stack=megatron virtual_stages=2").contains("Megatron does not run"));
    assert!(!notes("stack=megatron").contains("does not run"));
}
