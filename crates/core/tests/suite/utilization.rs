//! MFU, and the explanations of a reported one.

use flopsheet_core::input::Inputs;
use flopsheet_core::utilization::{Measurement, PublishedRun, RateUnit, Reported, Utilization};
use flopsheet_core::{Choice, Convention, Field, Model, Recompute, Result, Scenario, Settings};

use crate::inputs::texts;
use crate::listed;

/// A job's default hardware has an H100's peak.
fn on_eight_h100(unit: RateUnit, rate: &str) -> Measurement {
    Measurement::new(8, unit, rate)
}

fn scenario(model: Model, tokens: u32) -> Scenario {
    Scenario::new(model, listed(&[tokens]), Settings::new(tokens, 1))
}

fn llama(run: &Measurement, tokens: u32) -> Result<Utilization> {
    run.utilization(&scenario(Model::preset("llama-3.1-8b")?, tokens))
}

fn logged(text: &str) -> Option<Reported> {
    on_eight_h100(RateUnit::JobTokens, "").with(&texts(&[("reported", text)])).unwrap().reported
}

fn explained(reported: &str) -> Utilization {
    let reported = logged(reported);
    llama(&Measurement { reported, ..on_eight_h100(RateUnit::JobTokens, "50419.0") }, 8192).unwrap()
}

#[test]
fn each_preset_comes_near_its_papers_figure_under_its_convention() {
    for (preset, published) in PublishedRun::all().iter().zip([46.2, 41.5, 43.0]) {
        let run = preset.measurement();
        let figures = run.utilization(&scenario(Model::read(preset.config).unwrap(), 1)).unwrap();
        let theirs =
            figures.conventions.iter().find(|one| Some(one.convention) == run.tool).unwrap();
        assert!((theirs.mfu_percent - published).abs() < 0.5, "{}: {theirs:?}", preset.name);
    }
}

#[test]
fn tokens_count_once_under_context_and_tensor_parallelism() {
    let run = Measurement {
        tensor_parallel: 2,
        context_parallel: 4,
        ..on_eight_h100(RateUnit::StepSeconds, "0.75")
    };
    assert_eq!(format!("{:.2}", llama(&run, 32768).unwrap().mfu_percent), "39.10");
}

#[test]
fn timers_cover_all_of_a_steps_micro_batches() {
    let timed = on_eight_h100(RateUnit::Timers, "400,800 80");
    let figures = llama(
        &Measurement { gpus: 4, tensor_parallel: 2, micro_batch: 4, accumulation: 4, ..timed },
        128,
    )
    .unwrap();
    assert_eq!(
        format!("{:.3} {:.3}", figures.samples_per_second, figures.samples_per_second_by_deepspeed),
        "25.000 12.500"
    );
    assert_eq!(figures.micro_batch_ms, Some([100.0, 200.0, 320.0]));
}

#[test]
fn padding_is_left_out_and_recomputation_counts_only_in_hfu() {
    // A token costs 1 TFLOP forward, so 100 real tokens per second are 300 TFLOP/s.
    let run = Measurement { real_percent: 50.0, ..on_eight_h100(RateUnit::GpuTokens, "25.0") };
    let mut scenario = scenario(Model::from_cost(1_000_000_000_000, 0).unwrap(), 10);
    scenario.settings.hardware.peak_tflops = 100.0;
    scenario.settings.training.recompute = Recompute::Full;
    let figures = run.utilization(&scenario).unwrap();
    assert_eq!(
        format!(
            "{:.3} {:.3} {:.3}",
            figures.mfu_percent, figures.hfu_percent, figures.most_tokens_per_second
        ),
        "37.500 50.000 200.000"
    );
}

#[test]
fn an_a100s_peak_on_an_h100_explains_104_percent() {
    let all = explained("104%");
    assert!(
        all.explanations[0].causes[0].starts_with("peak:a100")
            && all.explanations[0].causes.len() == 1
    );
    assert!((all.explanations[0].factor - 989.0 / 312.0).abs() < 1e-9);
    assert!(all.explanations.is_sorted_by_key(|one| (one.solved, one.causes.len())));
    assert_eq!(explained("32.8").agrees, Some(true));
}

#[test]
fn a_named_tool_counts_in_its_own_way_whatever_else_is_wrong() {
    // torchtitan counts 1.125 times the FLOPs here, so an A100's peak makes it log 117% and not 104%.
    let first = |reported| {
        let run = Measurement {
            reported: logged(reported),
            tool: Convention::from_id("torchtitan"),
            ..on_eight_h100(RateUnit::JobTokens, "50419.0")
        };
        llama(&run, 8192).unwrap().explanations[0].causes.join("+")
    };
    assert_eq!(first("117"), "peak:a100-40-pcie+convention:torchtitan");
    assert!(first("104").contains("convention:torchtitan") && !first("104").contains("a100"));
    assert_eq!(explained("0.328").explanations[0].causes, ["fraction"]);
}

#[test]
fn a_layout_that_is_given_makes_ignored_accumulation_a_known_cause() {
    let reported = logged("4.10");
    let run =
        Measurement { reported, accumulation: 8, ..on_eight_h100(RateUnit::JobTokens, "50419.0") };
    let first = &llama(&run, 8192).unwrap().explanations[0];
    assert_eq!(
        (first.causes.join("+").as_str(), first.factor, first.solved),
        ("accumulation", 0.125, false)
    );
}

#[test]
fn padding_to_the_capacity_is_no_useful_work_and_says_so() {
    let run = on_eight_h100(RateUnit::JobTokens, "50419.0");
    let mut padded = scenario(Model::preset("llama-3.1-8b").unwrap(), 8192);
    (padded.settings.training.pad, padded.settings.capacity) = (true, 10_000);
    let figures = run.utilization(&padded).unwrap();
    assert_eq!(format!("{:.4}", figures.mfu_percent), "32.7999");
    assert!(figures.assumptions.concat().contains("Padding to the capacity"));
}

#[test]
fn an_impossible_run_is_flagged_and_not_clamped() {
    let run = on_eight_h100(RateUnit::JobTokens, "504190.0");
    assert_eq!(llama(&run, 8192).unwrap().mfu_percent.round(), 328.0);
}

#[test]
fn nothing_falls_back_on_a_default() {
    let run = || on_eight_h100(RateUnit::StepSeconds, "1.0");
    let cases = [
        (Measurement { tensor_parallel: 3, ..run() }, Field::Gpus),
        (Measurement { pipeline_parallel: 0, ..run() }, Field::PipelineParallel),
        (Measurement { rate: "0".into(), ..run() }, Field::Rate),
        (Measurement { rate: "NaN".into(), ..run() }, Field::Rate),
    ];
    for (run, field) in cases {
        assert_eq!(llama(&run, 8192).unwrap_err().field, field);
    }
}

fn first_causes(figures: &Utilization) -> Vec<String> {
    figures.explanations.iter().map(|one| one.causes.join("+")).collect()
}

#[test]
fn six_times_all_parameters_explains_a_mixture_of_experts() {
    // 45,000 × 6 × 30.53e9 ÷ (8 × 989e12) is 104.2%.
    let explained = |reported| {
        let run =
            Measurement { reported: logged(reported), ..on_eight_h100(RateUnit::JobTokens, "45k") };
        run.utilization(&scenario(Model::preset("qwen3-30b-a3b").unwrap(), 4096)).unwrap()
    };
    let fitting = explained("104.2");
    assert_eq!((&first_causes(&fitting)[0][..], fitting.near_miss), ("6n-all-parameters", None));
    // With attention too it is 105.8%, or 107% if the speed was really 45,500.
    assert_eq!(explained("107").near_miss.unwrap().causes, ["all-experts"]);
}

#[test]
fn both_mistakes_of_context_parallelism_are_found_whether_or_not_its_size_is_given() {
    // The MFU is 39.10%. At 8,192 tokens a token costs 51.47 GFLOP, and at 32,768 it costs 70.80.
    for (reported, cause) in [("28.43", "shard-length"), ("9.775", "divided-by-cp")] {
        for context_parallel in [4, 1] {
            let rate = on_eight_h100(RateUnit::JobTokens, "43690.7");
            let run = Measurement {
                context_parallel,
                seq_len: Some(32768),
                reported: logged(reported),
                ..rate
            };
            let all = llama(&run, 32768).unwrap().explanations;
            let found = all
                .iter()
                .find(|one| one.causes == [cause])
                .unwrap_or_else(|| panic!("{cause}: {all:?}"));
            assert!(
                found.solved == (context_parallel == 1)
                    && found.name().contains("4 context-parallel shards")
            );
        }
    }
}

#[test]
fn a_pair_is_listed_only_if_that_tool_could_make_it() {
    // torchtitan counts 1.125 times the FLOPs, and PaLM's formula does too. Recomputation adds a third.
    let causes = |tool| {
        let run = Measurement {
            reported: logged("49.2"),
            tool: Convention::from_id(tool),
            ..on_eight_h100(RateUnit::JobTokens, "50419")
        };
        first_causes(&llama(&run, 8192).unwrap())
    };
    assert!(causes("palm").contains(&"recompute+convention:palm".into()));
    assert!(!causes("torchtitan").concat().contains("recompute"));
}

#[test]
fn a_step_of_packed_rows_is_given_in_rows_or_tokens() {
    let mut packed = scenario(Model::from_cost(1_000_000_000, 0).unwrap(), 100);
    packed.settings.capacity = 1000;
    let run = || on_eight_h100(RateUnit::StepSeconds, "4");
    let in_sequences = run().utilization(&packed).unwrap();
    assert_eq!((in_sequences.tokens_per_second, in_sequences.suggested_rows), (200.0, Some(8)));
    assert!(in_sequences.warnings[0].contains("8 rows of 1,000 tokens"));
    for run in [
        Measurement { step_rows: Some(8), ..run() },
        Measurement { step_tokens: Some(8000), ..run() },
    ] {
        let figures = run.utilization(&packed).unwrap();
        assert_eq!(
            (figures.tokens_per_second, figures.samples_per_second, figures.warnings.len()),
            (2000.0, 20.0, 0)
        );
    }
    assert!(Measurement { step_rows: Some(8), step_tokens: Some(1), ..run() }.check().is_err());
}

#[test]
fn only_a_run_on_the_jobs_gpus_takes_its_idle_share() {
    let job = Scenario::new(Model::from_cost(1, 0).unwrap(), listed(&[100]), Settings::new(100, 4));
    let idle = |gpus| {
        Measurement::new(gpus, RateUnit::JobTokens, "1").utilization(&job).unwrap().gap.idle_ranks
    };
    assert_eq!([idle(4), idle(8)], [75.0, 0.0]);
}
