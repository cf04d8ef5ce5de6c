use flopsheet_core::{Lengths, LengthsPreset, Model, Scenario, Settings, Training, count_flops};

use crate::lengths;

fn totals(text: &str) -> (u64, u128) {
    let report = lengths(text).report();
    (report.sequences, report.tokens.get())
}

#[test]
fn a_list_reads_the_same_however_it_is_written() {
    let expected = lengths("length\n512\n2048\n7\n");
    assert_eq!(totals("length\n512\n2048\n7\n"), (3, 2567));
    for text in [
        "512\n2048\n7",
        "\u{feff}512\r\n\r\n2,048\r\n7\r\n",
        "512\r2048\r7\r",
        "5.12e+02\n2.048e+03\n7.0\n",
        "512, 2048, 7",
        "512 2048  7\n",
        "512,\n2048,\n7,\n",
        "[512, 2048,\n 7]",
        r#"{"lengths": [512, 2048, 7]}"#,
        "Sequence length\n512\n2 048\n7\n",
        "# from run 3\nwhatever\n512\n2048\n7\n",
        "id,\"Num Tokens\",note\na,512,\"x, y\"\nb,\"2,048\",\nc,7,z\n",
        "Export of 2026\n\nsample;seq_len\n1;512\n2;2048\n3;7\n",
    ] {
        assert_eq!(Lengths::read(text.as_bytes()).as_ref(), Ok(&expected), "{text:?}");
    }
    let utf16: Vec<u8> = "\u{feff}512\n2048\n7".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(Lengths::read(&utf16[..]).unwrap(), expected);
}

#[test]
fn a_histogram_reads_the_same_in_any_order() {
    let expected = lengths("length,count\n100,3\n2000,1\n");
    assert_eq!(totals("length,count\n100,3\n2000,1\n"), (4, 2300));
    for text in [
        "Count\tLength\n1\t2,000\n3\t100\n",
        "length count\n100  2\n2000 1\n100 1\n50 0\n",
        r#"{"2000": 1, "100": 3}"#,
    ] {
        assert_eq!(Lengths::read(text.as_bytes()).as_ref(), Ok(&expected), "{text:?}");
    }
}

#[test]
fn a_histogram_is_never_expanded() {
    let huge = lengths("length,count\n134217728,9000000000000\n1,1000000000000\n");
    assert_eq!(huge.report().tokens.get(), (9_000_000_000_000 << 27) + 1_000_000_000_000);
    let mut settings = Settings::new(1 << 27, 4);
    settings.batch = Some(16);
    let report =
        Scenario::new(Model::preset("qwen3-0.6b").unwrap(), huge, settings).report().unwrap();
    assert_eq!((report.summary.steps, report.summary.steps_in_epoch), (64, 625_000_000_000));
    assert!(report.summary.sample);
}

#[test]
fn zeros_are_empty_rows_unless_they_start_offsets() {
    let report = lengths("130\n0\n20\n").report();
    assert_eq!((report.sequences, report.empty_rows, report.min), (2, 1, 20));
    assert_eq!(lengths("[0, 5, 12, 40]"), lengths("[5, 7, 28]"));
    assert_eq!(totals("length\n0\n5\n12\n40\n"), (3, 57));
}

#[test]
fn quantiles_are_nearest_ranks() {
    let report = lengths("uniform min=1 max=200 sequences=200").report();
    assert_eq!([report.min, report.p50, report.p99, report.max], [1, 100, 198, 200]);
    assert_eq!(report.buckets.iter().map(|bucket| bucket.sequences).sum::<u64>(), 200);
}

/// The lognormal totals are from SciPy's `norm.ppf` at the mid-quantiles.
#[test]
fn a_described_distribution_has_exact_totals() {
    for text in [
        "lognormal median=1000 sigma=1 cap=8192 sequences=20000",
        "LogNormal(1,000, 1.0), cap: 8k, n = 2e4",
        "cap=8k\nlog-normal sigma=1 median=1000 # typical\nsequences=20,000",
    ] {
        assert_eq!(totals(text), (20_000, 31_427_789), "{text}");
    }
    assert_eq!(totals("70% lognormal 900 0.8 + 30% fixed 4k sequences=1000"), (1000, 2_095_231));
    assert_eq!(
        totals("fixed length=2048 sequences=1e13"),
        (10_000_000_000_000, 20_480_000_000_000_000)
    );
    assert_eq!(totals("uniform 10 19 sequences=100"), (100, 1450));
    assert!(lengths("fixed 8").report().exact && !lengths("uniform 8 9").report().exact);
}

/// The mean length and mean squared length of each source.
#[test]
fn fitted_presets_follow_their_sources() {
    for (id, mean, mean_square) in [
        ("long-chat", 12_378.0, 403_487_961.0),
        ("chat", 1366.0, 3_080_844.0),
        ("code", 2076.0, 8_208_264.0),
        ("openchat", 1550.0, 2_789_290.0),
        ("wikipedia", 256.0, 98_826.0),
    ] {
        let fitted = lengths(LengthsPreset::find(id).unwrap().text);
        let (sequences, tokens) =
            (fitted.report().sequences as f64, fitted.report().tokens.to_f64());
        // Two FLOPs a pair come to n² + n.
        let pairs =
            count_flops(&Model::from_cost(0, 2).unwrap(), &fitted, &Training::default(), None)
                .unwrap();
        let squares = pairs.forward_flops.to_f64() - tokens;
        assert!((tokens / sequences / mean - 1.0).abs() < 0.006, "{id}");
        assert!((squares / sequences / mean_square - 1.0).abs() < 0.025, "{id}");
    }
}

#[test]
fn every_preset_is_recognised_even_after_a_link() {
    for preset in LengthsPreset::all() {
        let again = lengths(&lengths(preset.text).to_text());
        assert_eq!(again.report().preset.as_deref(), Some(preset.id));
    }
}

/// From a separate ChaCha8 in Python, popping `next_u64() % left` from the expanded histogram.
#[test]
fn a_seed_always_draws_the_same_order() {
    let mut settings = Settings::new(40, 1);
    (settings.batch, settings.seed) = (Some(1), 7);
    let histogram = lengths("length,count\n10,3\n20,2\n30,4\n40,1\n");
    let scenario = Scenario::new(Model::from_cost(1, 0).unwrap(), histogram, settings);
    let drawn: Vec<_> =
        scenario.steps().unwrap().map(|step| step.unwrap().figures.longest).collect();
    assert_eq!(drawn, [40, 30, 30, 10, 20, 10, 20, 30, 30, 10]);
}

#[test]
fn binning_keeps_the_sequences_and_says_how_far_they_moved() {
    let (binned, percent) = lengths("[10, 11, 1000, 1020, 5000]").binned().unwrap();
    assert_eq!(
        binned.to_text(),
        "# binned to within 1%\nlength,count\n10,1\n11,1\n1010,2\n5000,1\n"
    );
    assert_eq!((percent, lengths(&binned.to_text()).report().exact), (1.0, false));
}
