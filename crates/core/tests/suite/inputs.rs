//! Declared inputs: what follows from a declaration, and what a release has promised of them.

use flopsheet_core::input::{Inputs, Texts, ValueKind};
use flopsheet_core::rl::{Algorithm, RlStep};
use flopsheet_core::utilization::{Measurement, RateUnit};
use flopsheet_core::{Field, Model, Scenario, Settings};
use serde_json::{Value, json};

use crate::listed;

pub(crate) fn texts(pairs: &[(&str, &str)]) -> Texts {
    pairs.iter().map(|&(id, text)| (id.into(), text.into())).collect()
}

fn settings(pairs: &[(&str, &str)]) -> flopsheet_core::Result<Settings> {
    Settings::new(8, 2).with(&texts(pairs))
}

/// Every key of `released` has that value in `now`, which may have more.
fn assert_holds(now: &Value, released: &Value) {
    match released.as_object() {
        Some(keys) => {
            keys.iter().for_each(|(key, value)| assert_holds(now.get(key).expect(key), value))
        }
        None => assert_eq!(now, released),
    }
}

#[test]
fn released_keys_keep_their_defaults() {
    let released = json!({
        "capacity": 8, "ranks": 2, "gpus_per_rank": 1, "batch": null, "seed": 0, "steps": 64, "overlong": "truncate",
        "strategy": "prime-rl", "balance_by": "own", "sync": "microbatch", "max_length": null, "pad_multiple": 1,
        "micro_batches": null, "pack_first": false, "packer": "best", "buffer": null, "custom_cost": null, "score_by": "flops",
        "hardware": {"peak_tflops": 989.0, "percent_of_peak": 40.0},
        "training": {
            "mode": "full", "frozen": [], "lora_rank": 16, "lora_targets": ["q", "v"], "recompute": "none",
            "attention": "document", "pad": false, "mtp": false, "block_mask": false, "timestep_token": false,
        },
    });
    let read: Settings = serde_json::from_value(json!({"capacity": 8, "ranks": 2})).unwrap();
    assert_holds(&json!(read), &released);
    assert_eq!(serde_json::from_value::<Settings>(released).unwrap(), Settings::new(8, 2));
}

#[test]
fn no_two_inputs_of_a_form_share_an_id() {
    let (mut run, mut step) = (
        Measurement::new(1, RateUnit::JobTokens, "1"),
        RlStep::new(listed(&[1]), None, Vec::new()),
    );
    (run.hardware.own, step.hardware.own) = (Some(Default::default()), Some(Default::default()));
    let all: [&dyn Inputs; 4] =
        [&Settings::new(1, 1), &flopsheet_core::Questions::default(), &run, &step];
    let mut ids: Vec<String> =
        all.iter().flat_map(|inputs| inputs.all_states()).map(|state| state.id).collect();
    ids.sort();
    assert_eq!(ids.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn every_input_has_help_and_refuses_nonsense_under_its_own_id() {
    for state in Settings::new(8, 2).all_states() {
        assert!(state.declared.help.ends_with('.'), "{}", state.id);
        assert_eq!(settings(&[(&state.id, "nonsense")]).unwrap_err().input, state.id);
    }
}

#[test]
fn every_option_comes_back_from_its_text_and_from_json() {
    for state in Settings::new(8, 2).all_states() {
        let ValueKind::Choice(options) = &state.kind.value else { continue };
        for option in options {
            let set = settings(&[(&state.id, option.id)]).unwrap();
            let kept = set.all_states().into_iter().find(|one| one.id == state.id).unwrap();
            assert_eq!(kept.exact, option.id);
            assert_eq!(serde_json::from_value::<Settings>(json!(set)).unwrap(), set);
        }
    }
}

#[test]
fn an_empty_peak_is_the_devices_and_never_a_guess() {
    let peak = |device, precision| {
        settings(&[("device", device), ("precision", precision), ("peak_tflops", "")])
    };
    assert_eq!(peak("a100-80-sxm", "bf16").unwrap().hardware.peak_tflops, 312.0);
    assert_eq!(peak("h100-sxm", "fp8").unwrap().hardware.peak_tflops, 1979.0);
    assert_eq!(peak("v100-sxm", "bf16").unwrap_err().field, Field::Precision);
    assert!(peak("h100", "bf16").unwrap_err().advice.contains("h100-sxm"));
}

#[test]
fn the_jobs_device_serves_every_view_unless_one_has_its_own() {
    let on = |device| {
        let settings =
            settings(&[("device", device), ("peak_tflops", ""), ("bandwidth_gb_s", "")]).unwrap();
        Scenario::new(Model::preset("qwen3-0.6b").unwrap(), listed(&[8]), settings)
    };
    let shared = (
        Measurement::new(8, RateUnit::JobTokens, "1000"),
        RlStep::new(listed(&[8]), Some(listed(&[8])), Algorithm::Grpo.calls(1)),
    );
    let own = |scope: &str| {
        texts(&[("own_hardware", "true"), ("device", "h100-sxm"), ("peak_tflops", "")])
            .into_iter()
            .map(|(id, text)| (format!("{scope}{id}"), text))
            .collect()
    };
    let apart =
        (shared.0.clone().with(&own("run_")).unwrap(), shared.1.clone().with(&own("rl_")).unwrap());
    // How many times larger each figure is on an A100, with 312 TFLOP/s, than on an H100, with 989.
    let factors = |(run, step): &(Measurement, RlStep)| {
        let [a100, h100] = ["a100-80-sxm", "h100-sxm"].map(on).map(|job| {
            let time = job.step(0).unwrap().figures.time.unwrap();
            [
                // Its seconds at the peak.
                time.seconds * time.mfu_percent,
                run.utilization(&job).unwrap().mfu_percent,
                step.figures(&job).unwrap().calls[2].seconds,
            ]
        });
        [0, 1, 2].map(|view| format!("{:.2}", a100[view] / h100[view]))
    };
    assert_eq!(factors(&shared), ["3.17"; 3]);
    assert_eq!(factors(&apart), ["3.17", "1.00", "1.00"]);
}
