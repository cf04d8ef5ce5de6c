//! Format 1 stays as it was released, and format 2 holds whatever it cannot.

use flopsheet_core::input::{Inputs, ValueKind};
use flopsheet_core::utilization::{Measurement, RateUnit};
use flopsheet_core::{Model, Saved, Scenario, Settings};
use serde_json::{Value, json};

use crate::inputs::texts;
use crate::{fixture, listed};

fn saved(pairs: &[(&str, &str)]) -> Saved {
    let settings = Settings::new(8, 2).with(&texts(pairs)).unwrap();
    Scenario::new(Model::from_cost(1, 0).unwrap(), listed(&[5, 3]), settings).into()
}

fn file(saved: &Saved) -> Value {
    serde_json::from_str(&saved.to_file()).unwrap()
}

#[test]
fn what_a_release_wrote_is_written_again_in_format_1_and_loses_nothing() {
    for entry in std::fs::read_dir(fixture("links")).unwrap() {
        let path = entry.unwrap().path();
        let saved = Saved::open(std::fs::read(&path).unwrap()).unwrap();
        let again = saved.to_fragment().unwrap();
        assert_eq!(again[..2], path.file_name().unwrap().to_string_lossy()[..2], "{path:?}");
        assert_eq!(Saved::open(again).unwrap(), saved, "{path:?}");
    }
}

#[test]
fn only_what_format_1_lacks_goes_under_inputs() {
    assert_eq!(file(&saved(&[("seed", "7")])).get("inputs"), None);
    let on_a100 = saved(&[("device", "a100-80-sxm"), ("peak_tflops", ""), ("bandwidth_gb_s", "")]);
    let written = file(&on_a100);
    assert_eq!(written["flopsheet"], 2);
    assert_eq!(written["settings"]["hardware"]["peak_tflops"], 312.0);
    assert_eq!(written["inputs"], json!({"bandwidth_gb_s": "2039", "device": "a100-80-sxm"}));
    assert!(on_a100.to_fragment().unwrap().starts_with("v2."));
}

/// This covers a new setting too, with no new line here.
#[test]
fn a_link_keeps_every_option_and_every_number() {
    for state in Settings::new(8, 2).all_states() {
        let values = match &state.kind.value {
            ValueKind::Choice(options) => options.iter().map(|option| option.id).collect(),
            ValueKind::Whole | ValueKind::Real => vec!["2"],
            ValueKind::Switch => vec!["true", "false"],
            ValueKind::Text { .. } => vec!["3, 4"],
        };
        for value in values {
            let strategy = if state.id == "micro_batches" { "best" } else { "verl" };
            let one = saved(&[("strategy", strategy), ("gpus_per_rank", ""), (&state.id, value)]);
            assert_eq!(Saved::open(one.to_fragment().unwrap()), Ok(one), "{}={value}", state.id);
        }
    }
}

#[test]
fn a_run_keeps_sharing_the_jobs_hardware_through_a_link() {
    let mut one = saved(&[]);
    one.run = Some(Measurement::new(8, RateUnit::JobTokens, "5"));
    assert_eq!(Saved::open(one.to_file()).unwrap().run.unwrap().hardware.own, None);
}

#[test]
fn an_input_that_is_not_known_is_never_dropped() {
    for (version, inputs, words) in [
        (2, json!({"warp": "9"}), "newer release"),
        (2, json!({"device": "h900"}), "newer release"),
        (1, json!({"device": "h100-sxm"}), "format 1 has no"),
    ] {
        let mut written = file(&saved(&[]));
        (written["flopsheet"], written["inputs"]) = (json!(version), inputs);
        assert!(
            Saved::open(written.to_string()).unwrap_err().to_string().contains(words),
            "{written}"
        );
    }
}
