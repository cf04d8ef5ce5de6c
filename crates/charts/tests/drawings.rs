//! What has to hold of every drawing, from the smallest scenario to the largest.
#![allow(clippy::unwrap_used, reason = "helpers may panic like the tests that call them")]

use std::rc::Rc;

use flopsheet_charts::{
    AttentionChart, Bins, BinsChart, Chart, FlopsChart, HistogramChart, LayersChart, Measure,
    RanksChart, Scatter, StepsChart, SweepChart, of_view, standalone,
};
use flopsheet_core::rl::{Algorithm, RlStep};
use flopsheet_core::utilization::{Accelerator, Measurement, Precision, Rate};
use flopsheet_core::{
    Lengths, Model, Overlong, Part, Questions, Saved, Scenario, Settings, Timings, View,
};

fn scenario(model: Model, lengths: &str, capacity: u32, ranks: u32, batch: u64) -> Scenario {
    let mut settings = Settings::new(capacity, ranks);
    (settings.batch, settings.overlong, settings.steps) = (Some(batch), Overlong::Drop, Some(200));
    Scenario::new(model, Lengths::read(lengths.as_bytes()).unwrap(), settings)
}

fn charts(scenario: &Scenario) -> Vec<Box<dyn Chart>> {
    let report = scenario.report().unwrap();
    let step = &report.steps[0];
    let bins = Rc::new(Bins::new(step, scenario.settings.capacity, &report.lengths));
    let figures: Vec<_> = report.steps.iter().map(|step| step.figures.clone()).collect();
    let mut few = scenario.clone();
    (few.settings.steps, few.settings.batch) =
        (Some(2), scenario.settings.batch.map(|batch| batch.min(200)));
    few.settings.ranks = few.settings.ranks.min(16);
    let comparison = few.compare(&Questions::default(), &[Part::Verdict, Part::Sweeps]).unwrap();
    let timed =
        Timings::read("13,100\n24,100 100\n44,200\n9000,200 100\n95,300").unwrap().calibration();
    let rows: Vec<_> = (0..).zip(timed.measured).collect();
    let fits = Scatter::of_fits(&[timed.fit, timed.tokens_alone], &rows).into_iter().flatten();
    let scatters = fits
        .chain(comparison.verdict.iter().map(Scatter::of_proxy))
        .map(|one| Box::new(one) as Box<dyn Chart>);
    let sweeps =
        comparison.sweeps.iter().map(|sweep| Box::new(SweepChart(sweep.clone())) as Box<dyn Chart>);
    let overview: Vec<Box<dyn Chart>> = vec![
        Box::new(FlopsChart::new(&step.flops)),
        Box::new(AttentionChart::new(scenario, &report.model, &report.lengths).unwrap()),
        Box::new(HistogramChart::new(&report.lengths)),
        Box::new(LayersChart::new(&report.model)),
        Box::new(BinsChart(bins.clone(), Measure::Tokens)),
        Box::new(BinsChart(bins, Measure::Cost)),
        Box::new(RanksChart::new(step, scenario.settings.capacity)),
        Box::new(StepsChart::new(&figures)),
    ];
    overview.into_iter().chain(scatters).chain(sweeps).collect()
}

/// Those of the Utilization and RL step views, with a call whose name is markup.
fn measured(scenario: &Scenario, responses: &str, gpus: u32) -> Vec<Box<dyn Chart>> {
    let mut saved = Saved::new(scenario.clone(), &scenario.step(0).unwrap().figures);
    let mut calls = Algorithm::Ppo.calls(gpus);
    calls[0].name = "</text><script>\" class=\"ink-text\" &\u{1}".into();
    saved.run = Some(Measurement::new("h100-sxm", 8, Rate::TokensPerSecond(1e9)));
    saved.rl_step = Some(RlStep {
        accelerator: Accelerator {
            device: "h100-sxm".into(),
            precision: Precision::Bf16,
            peak_tflops: None,
        },
        bandwidth_gb_s: None,
        prompts: Lengths::read("uniform 1 900".as_bytes()).unwrap(),
        responses: Lengths::read(responses.as_bytes()).ok(),
        prompts_per_step: Some(100),
        samples_per_prompt: 2,
        percent_of_peak: 40.0,
        percent_of_roofline: 60.0,
        calls,
    });
    let mut of = |view| {
        saved.view = view;
        of_view(&saved).unwrap()
    };
    [View::Utilization, View::RlStep].map(&mut of).into_iter().flatten().collect()
}

fn number(node: roxmltree::Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

#[test]
fn every_mark_is_inside_its_drawing_and_has_detail() {
    let preset = |id| Model::preset(id).unwrap();
    for scenario in [
        scenario(preset("llama-3.1-8b"), "lognormal 3000 1 sequences=2000", 32_768, 8, 10),
        scenario(preset("mistral-7b-v0.1"), "1", 1, 1, 1),
        scenario(preset("gemma-3-27b"), "[500, 5]", 100, 4, 1),
        scenario(
            preset("nemotron-3-nano-30b-a3b"),
            "uniform 1 900 sequences=30000",
            1000,
            3000,
            30_000,
        ),
        scenario(preset("deepseek-v3"), "uniform 1 128m sequences=5000", 1 << 27, 2, 5000),
        scenario(Model::from_cost(0, 1).unwrap(), "P,D\n3,4\n1,0", 1 << 20, 2, 9),
    ] {
        check(&charts(&scenario));
    }
    for (model, responses, gpus) in [
        ("llama-3.1-8b", "lognormal 900 1", 8),
        ("deepseek-v3", "fixed 1", 1),
        ("qwen3-0.6b", "uniform 1 128m", 4096),
    ] {
        check(&measured(&scenario(preset(model), "5", 5, 1, 1), responses, gpus));
    }
}

fn check(charts: &[Box<dyn Chart>]) {
    for (chart, width) in charts.iter().flat_map(|chart| [(chart, 320.0), (chart, 1100.0)]) {
        let (svg, title) = (chart.draw(width), chart.title());
        let words = format!("{svg} {title} {:?}", chart.table());
        assert!(
            !words.contains("NaN")
                && !words.replace("inference", "").replace("unfinished", "").contains("inf"),
            "{title}"
        );
        let file = standalone(&**chart);
        let is_unpainted =
            |node: roxmltree::Node| node.has_attribute("class") || node.has_tag_name("script");
        assert!(
            !roxmltree::Document::parse(&file).unwrap().descendants().any(is_unpainted),
            "{title}"
        );
        let document = roxmltree::Document::parse(&svg).unwrap();
        let marks: Vec<_> =
            document.descendants().filter(|node| node.has_attribute("data-mark")).collect();
        assert!(marks.len() <= 64 * 65, "{title}");
        for mark in marks {
            let (left, right) = match mark.has_attribute("cx") {
                true => {
                    (number(mark, "cx") - number(mark, "r"), number(mark, "cx") + number(mark, "r"))
                }
                false => (number(mark, "x"), number(mark, "x") + number(mark, "width")),
            };
            assert!(0.0 <= left && left <= right && right <= width + 0.01, "{title}");
            assert!(chart.detail(number(mark, "data-mark") as usize).is_some(), "{title}");
        }
    }
}

#[test]
fn a_block_is_as_wide_as_its_cost() {
    let step = scenario(Model::from_cost(1, 0).unwrap(), "[100, 25]", 100, 2, 2).step(0).unwrap();
    let svg = RanksChart::new(&step, 100).draw(500.0);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let width = |class| {
        number(
            document.descendants().find(|node| node.attribute("class") == Some(class)).unwrap(),
            "width",
        )
    };
    // Each block gives up one pixel to part it from the next.
    let whole = width("ink-hatch");
    assert_eq!([width("ink-accent") + 1.0, width("ink-neutral") + 1.0], [whole, whole / 4.0]);
}
