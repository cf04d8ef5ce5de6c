//! Measured times, and planning by what is fitted to them.

use flopsheet_core::{
    BalanceBy, Field, Model, Saved, Scenario, ScoreBy, Settings, Strategy, Timings,
};

use crate::listed;

/// Exactly 2 ms + 10 µs·Σn + 1 µs·Σn².
const EXACT: &str = "ms,lengths\n13,100\n24,100 100\n44,200\n55,200 100\n95,300\n";

fn coefficients(text: &str) -> [f64; 3] {
    let fit = Timings::read(text).unwrap().calibration().fit;
    [fit.fixed_ms, fit.ms_per_token, fit.ms_per_token_squared]
}

fn assert_near(got: [f64; 3], expected: [f64; 3]) {
    assert!(
        got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= expected * 1e-9),
        "{got:?}"
    );
}

#[test]
fn an_exact_law_is_recovered_from_every_form() {
    for text in [
        EXACT,
        "13 100\n24 100 100\n44 200\n55 200 100\n95 300",
        "\u{feff}step,seq_lens,time_s\r\n1,[100],0.013\r\n2,\"[100, 100]\",0.024\r\n3,[200],0.044\r\n4,[200, 100],0.055\r\n5,[300],0.095\r\n",
        "Time (ms);Lengths\n13,0;100\n24,0;100 100\n44,0;200\n55,0;200 100\n95,0;300",
        "| us | lengths |\n|---|---|\n| 13000 | 100 |\n| 24000 | 100, 100 |\n| 44000 | 200 |\n| 55000 | 200, 100 |\n| 95000 | 300 |",
        "Timings, run 3 (ms)\n\nms,lengths\n13,100\n24,100,100\n,\nms,lengths\n44,200\n55,200,100\n95,300\n",
        "#seconds,lengths\n0.013,100\n0.024,100 100\n0.044,200\n0.055,200 100\n0.095,300",
        "2026 timings of our run\n13\t100\n24\t100\t100\n44\t200\n55\t200\t100\n95\t300",
        "Llama 8B, H100\n13,100\n24,100 100\n44,200\n55,200 100\n95,300",
        "Run 7 timings\n13 100 0\n24 100 100\n44 200\n55 200 100\n95 300",
        "Timings in ms by lengths\n2026, run 3\nms,lengths\n13,100\n24,100 100\n44,200\n55,200 100\n95,300",
        "#Seconds,Lengths\n0.013,100\n0.024,100 100\n0.044,200\n0.055,200 100\n0.095,300",
        "ms,lengths,note\n13,100,\n24,100,100,\n44,200,slow\n55,200,100,\n95,300,",
        "ms,lengths,,\n13,100,,\n24,100,100,\n44,200,,\n55,200,100,\n95,300,,",
        &("# a remark\n".repeat(30) + EXACT),
        r#"{"ms": 13, "lengths": [100]}
           {"ms": 24, "lengths": [100, 100]}
           {"lengths": [200], "ms": 44}
           {"ms": 55, "lengths": [200, 100]}
           {"ms": 95, "lengths": [300]}"#,
    ] {
        assert_near(coefficients(text), [2.0, 0.01, 0.001]);
    }
}

#[test]
fn commas_that_mark_thousands_are_read_as_such() {
    let clean =
        Timings::read("ms,lengths\n1250,4096 4096\n640,4096\n2500,12500 900\n80,512").unwrap();
    for text in [
        "ms\tlengths\n1,250\t4,096 4,096\n640\t4,096\n2,500\t12,500 900\n80\t512",
        "ms,lengths\n\"1,250\",\"4,096 4,096\"\n640,\"4,096\"\n\"2,500\",\"12,500, 900\"\n80,512",
        "ms lengths\n1,250 4,096 4,096\n640 4,096\n2,500.0 12,500 900\n80 512",
        "1,250 4,096 4,096\n640 4,096\n2,500 12,500 900\n80 512",
        "ms,lengths\n1250,4,096 4,096\n640,4,096\n2500,12,500 900\n80,512",
        "seconds;lengths\n1,250;4096 4096\n0,640;4096\n2,500;12500 900\n0,080;512",
    ] {
        assert_eq!(Timings::read(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn commas_part_lengths_that_would_be_too_long_as_one() {
    let read = |rows: &str| Timings::read(format!("ms\tlengths\n{rows}\n2\t20\n3\t30"));
    assert_eq!(read("9\t830,260,219\n5\t100,200"), read("9\t830 260 219\n5\t100 200"));
    assert!(read("9\t830,260,219\n5\t100,200").is_ok());
}

/// The free fit is −10 + 0.2·n. Held at 0, the slope is Σn·t ÷ Σn², by hand.
#[test]
fn no_coefficient_is_negative() {
    let ones = |count: usize| vec!["1"; count].join(" ");
    let text: String =
        [100, 200, 300, 400].map(|n| format!("{},{}\n", n / 5 - 10, ones(n))).concat();
    assert_near(coefficients(&text), [0.0, 50_000.0 / 300_000.0, 0.0]);
    assert!(
        Timings::read(text).unwrap().calibration().warnings[0]
            .contains("cannot tell the three terms apart")
    );
}

#[test]
fn a_bad_row_is_refused_with_its_place() {
    for (text, problem) in [
        ("", "empty"),
        ("ms,lengths\n1,10\n2,20\n", "2 rows cannot settle"),
        ("time,lengths\n1,10\n", "a time with its unit"),
        ("fwd_ms,bwd_ms,lengths\n1,2,10\n", "Several columns"),
        ("ms,tokens\n1,10\n", "named lengths"),
        ("ms,lengths\n1,10\nnan,20\n", "Line 3: “nan” is not a time"),
        ("ms,lengths\n1,10\n-2,20\n", "Line 3: the time"),
        ("ms,lengths\n1,10\n2,20 x\n", "Line 3: the length “x”"),
        ("ms,lengths\n1,10\n2\n", "Line 3: a value is missing"),
        ("1,10\n1,20\n1,30\n1,40\n", "the same time"),
        ("# a comment\nms,lengths\n#N/A,10\n", "Line 3: “#N/A”"),
        ("[1, 2]", "Item 1"),
        ("1x,10\n2,20\n", "Line 1: “1x” is not a time"),
        ("1,x\n2,20\n", "Line 1: the length “x”"),
        ("ms,lengths\n1,10\n#SPILL!,20\n", "Line 3: “#SPILL!”"),
        ("Step time in seconds\n1,10\n", "Line 1 speaks of seconds"),
        ("# time (us), then lengths\n1,10\n", "Line 1 speaks of microseconds"),
        ("ms;lengths\n66,712;100\n120;200\n", "Line 2: the comma in “66,712”"),
        (
            "ms;lengths\n1,250;100\n2,500;200\n",
            "Line 2: the comma in “1,250” could mark thousands, or decimals",
        ),
        ("ms,lengths\n900,100 200\n1,250,4096\n", "Line 3: a comma in “1,250,4096” could mark"),
        ("ms,lengths\n1,250,4,096 4,096\n", "Line 2: a comma"),
        ("ms\tlengths\n9\t100,200\n", "Line 2: a comma in “100,200” could mark"),
    ] {
        let refusal = Timings::read(text).unwrap_err();
        assert!(
            refusal.field == Field::Timings && refusal.problem.contains(problem),
            "{text}: {refusal}"
        );
    }
}

fn timed(lengths: &[u32], change: impl FnOnce(&mut Settings)) -> Scenario {
    let mut settings = Settings::new(1000, 2);
    (settings.strategy, settings.score_by) = (Strategy::BEST, ScoreBy::Time);
    change(&mut settings);
    let mut scenario = Scenario::new(Model::from_cost(1, 0).unwrap(), listed(lengths), settings);
    scenario.timings = Some(Timings::read(EXACT).unwrap());
    scenario
}

#[test]
fn a_plan_is_made_and_scored_by_the_fitted_time() {
    let lengths = [300, 100, 100, 100, 100, 100];
    // By time the 300 runs alone, in 95 ms. By FLOPs, which here are tokens, a 100 joins it.
    let by = |balance_by| {
        timed(&lengths, |settings| settings.balance_by = balance_by).step(0).unwrap().figures
    };
    let (own, flops) = (by(BalanceBy::Own), by(BalanceBy::Flops));
    assert_eq!(
        [own.step_cost.get(), flops.step_cost.get()],
        [95, 106].map(|ms| ms * 10u128.pow(12))
    );
    assert_eq!((own.step_seconds, own.lower_bound), (0.095, own.step_cost));
    assert_eq!(own.idle_share, (95.0 - 57.0) / 190.0);
}

#[test]
fn timings_travel_in_the_link_and_are_needed_to_score_by_time() {
    let mut scenario = timed(&[5, 6], |_| {});
    let saved = Saved::new(scenario.clone(), &scenario.step(0).unwrap().figures);
    assert_eq!(Saved::open(saved.to_fragment().unwrap()).unwrap(), saved);
    assert_eq!(scenario.timings.take().unwrap().to_text(), EXACT);
    assert_eq!(scenario.step(0).unwrap_err().field, Field::Timings);
}
