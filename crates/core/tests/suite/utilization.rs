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
