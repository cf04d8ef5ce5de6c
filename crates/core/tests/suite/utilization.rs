//! MFU, and the explanations of a reported one.

use flopsheet_core::utilization::{
    Explanations, Measurement, Precision, Rate, Reported, Utilization,
};
use flopsheet_core::{Field, Model, Recompute, Result, Training};

use crate::listed;

fn on_eight_h100(rate: Rate) -> Measurement {
    Measurement {
        device: "h100-sxm".into(),
        precision: Precision::Bf16,
        peak_tflops: None,
        gpus: 8,
        row: None,
        rate,
        real_percent: 100.0,
        model_parallel: 1,
        micro_batch: 1,
        accumulation: 1,
        reported: None,
        tool: None,
        assumed_percent: 40.0,
    }
}

fn llama(run: &Measurement, tokens: u32) -> Result<Utilization> {
    run.utilization(&Model::preset("llama-3.1-8b")?, &listed(&[tokens]), &Training::default())
}

fn explained(reported: &str) -> Explanations {
    let reported = Some(Reported::read(reported).unwrap());
    llama(&Measurement { reported, ..on_eight_h100(Rate::TokensPerSecond(50419.0)) }, 8192)
        .unwrap()
        .explained
        .unwrap()
}

#[test]
fn tokens_count_once_under_context_and_tensor_parallelism() {
    let run = Measurement { model_parallel: 4 * 2, ..on_eight_h100(Rate::StepSeconds(0.75)) };
    assert_eq!(format!("{:.2}", llama(&run, 32768).unwrap().mfu_percent), "39.10");
}

#[test]
fn timers_cover_all_of_a_steps_micro_batches() {
    let timed = on_eight_h100(Rate::TimersMs([400.0, 800.0, 80.0]));
    let figures = llama(
        &Measurement { gpus: 4, model_parallel: 2, micro_batch: 4, accumulation: 4, ..timed },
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
    // A token costs 1 TFLOP forward, so 100 real tokens a second are 300 TFLOP/s.
    let run = Measurement {
        peak_tflops: Some(100.0),
        real_percent: 50.0,
        ..on_eight_h100(Rate::TokensPerSecondPerGpu(25.0))
    };
    let model = Model::from_cost(1_000_000_000_000, 0).unwrap();
    let mut training = Training::default();
    training.recompute = Recompute::Full;
    let figures = run.utilization(&model, &listed(&[10]), &training).unwrap();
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
    assert!(explained("32.8").agrees);
}

#[test]
fn an_impossible_run_is_flagged_and_not_clamped() {
    let run = on_eight_h100(Rate::TokensPerSecond(504_190.0));
    assert_eq!(
        llama(&run, 8192).unwrap().finding(&run).headline,
        "This run is impossible: its MFU would be 328%."
    );
}

#[test]
fn nothing_falls_back_on_a_default() {
    let run = || on_eight_h100(Rate::StepSeconds(1.0));
    let cases = [
        (Measurement { device: "h100".into(), ..run() }, Field::Device),
        (Measurement { device: "custom".into(), ..run() }, Field::PeakTflops),
        (Measurement { device: "v100-sxm".into(), ..run() }, Field::Precision),
        (Measurement { model_parallel: 3, ..run() }, Field::Gpus),
        (Measurement { model_parallel: 0, ..run() }, Field::ModelParallel),
        (Measurement { rate: Rate::StepSeconds(0.0), ..run() }, Field::Rate),
        (Measurement { rate: Rate::TokensPerSecond(f64::NAN), ..run() }, Field::Rate),
    ];
    for (run, field) in cases {
        assert_eq!(llama(&run, 8192).unwrap_err().field, field);
    }
}
