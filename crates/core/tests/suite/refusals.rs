//! Bad input, and the words that it gets. One more case is one more file in `tests/refusals`.

use flopsheet_core::{Error, Field, Lengths, Mode, Model, Overlong, Scenario, Settings};

use crate::{fixture, lengths};

/// Each file's name, and its refusal.
fn refusals(folder: &str, read: impl Fn(&[u8]) -> Option<Error>) -> String {
    let mut paths: Vec<_> =
        std::fs::read_dir(fixture(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let line = |path: &std::path::PathBuf| {
        let refusal =
            read(&std::fs::read(path).unwrap()).unwrap_or_else(|| panic!("{path:?} was accepted"));
        let ways: String = refusal
            .alternatives
            .iter()
            .map(|one| format!("  - {}: {}\n", one.id, one.label))
            .collect();
        format!(
            "{}\n  {}\n  {}\n{ways}",
            path.file_name().unwrap().display(),
            refusal.problem,
            refusal.advice
        )
    };
    paths.iter().map(line).collect()
}

#[test]
fn configs() {
    insta::assert_snapshot!(refusals("refusals/configs", |bytes| Model::read(bytes).err()));
}

#[test]
fn sequence_lengths() {
    insta::assert_snapshot!(refusals("refusals/lengths", |bytes| Lengths::read(bytes).err()));
}

#[test]
fn a_config_past_a_limit_is_told_the_limit() {
    let problem = |text: String| Model::read(text).unwrap_err().problem;
    assert!(problem(format!("{{\"a\": \"{}\"}}", "x".repeat(8 << 20))).contains("8 MB"));
    assert!(problem(format!("{{\"a\": {}", "[".repeat(100_000))).contains("64 levels"));
    let nested = format!(
        "{{\"model_type\": \"llama\", \"b\": \"{}\", \"a\": {}{}}}",
        "[".repeat(99),
        "[".repeat(63),
        "]".repeat(63)
    );
    assert!(Model::read(nested).is_ok());
}

#[test]
fn a_setting_is_refused_at_its_own_field() {
    type Change = fn(&mut Settings);
    let cases: [(Change, Field, &str); _] = [
        (|settings| settings.capacity = 0, Field::Capacity, "134,217,728"),
        (|settings| settings.capacity = (1 << 27) + 1, Field::Capacity, "134,217,728"),
        (|settings| settings.ranks = 65_537, Field::Ranks, "65,536"),
        (|settings| settings.gpus_per_rank = 0, Field::GpusPerRank, "from 1"),
        (|settings| settings.batch = Some(0), Field::Batch, "1,048,576"),
        (|settings| settings.batch = None, Field::Batch, "2^20"),
        (|settings| settings.steps = None, Field::Steps, "2^20"),
        (|settings| settings.overlong = Overlong::Refuse, Field::Capacity, "Raise it to 1,000,000"),
        (|settings| settings.overlong = Overlong::Drop, Field::Capacity, "all would be dropped"),
        (
            |settings| (settings.overlong, settings.capacity) = (Overlong::Split, 1),
            Field::Capacity,
            "pieces",
        ),
        (|settings| settings.hardware.peak_tflops = f64::NAN, Field::PeakTflops, "from 0.001"),
        (|settings| settings.hardware.percent_of_peak = 104.0, Field::PercentOfPeak, "100"),
        (
            |settings| (settings.training.mode, settings.training.lora_rank) = (Mode::Lora, 0),
            Field::LoraRank,
            "from 1",
        ),
        (
            |settings| {
                (settings.training.mode, settings.training.lora_targets) = (Mode::Lora, vec![])
            },
            Field::LoraTargets,
            "q or v",
        ),
    ];
    for (change, field, words) in cases {
        let mut settings = Settings::new(1000, 2);
        settings.batch = Some(4);
        change(&mut settings);
        let scenario = Scenario::new(
            Model::preset("qwen3-0.6b").unwrap(),
            lengths("fixed 1e6 sequences=1e9"),
            settings,
        );
        let refusal = scenario.step(0).unwrap_err();
        assert!(refusal.field == field && refusal.to_string().contains(words), "{refusal:?}");
    }
}

#[test]
fn a_diffusion_sample_is_never_cut() {
    let scenario = Scenario::new(
        Model::from_cost(1, 1).unwrap(),
        lengths("P,D\n50,60\n"),
        Settings::new(100, 1),
    );
    assert!(scenario.step(0).unwrap_err().problem.contains("cannot be cut"));
}

#[test]
fn a_count_past_128_bits_is_refused_and_never_wraps() {
    let model = Model::from_cost(1, 1 << 52).unwrap();
    let mut settings = Settings::new(1 << 27, 1);
    settings.batch = Some(2);
    let scenario = Scenario::new(model, lengths("fixed 128m sequences=1e13"), settings);
    assert!(scenario.input_flops().unwrap_err().problem.contains("128 bits"));
    assert!(scenario.step(0).unwrap_err().problem.contains("128 bits"));
}
