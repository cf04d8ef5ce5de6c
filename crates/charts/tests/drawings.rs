//! What has to hold of every drawing, from the smallest scenario to the largest.
#![allow(clippy::unwrap_used, reason = "helpers may panic like the tests that call them")]

use std::rc::Rc;

use flopsheet_charts::{
    AnyChart, AttentionChart, BarsChart, Bins, BinsChart, Chart, EnginesChart, FlopsChart,
    HistogramChart, LayersChart, Measure, RanksChart, RooflineChart, Scatter, StepsChart,
    SweepChart, standalone,
};
use flopsheet_core::rl::{Algorithm, RlStep};
use flopsheet_core::utilization::{Measurement, RateUnit};
use flopsheet_core::{Lengths, Model, Overlong, Part, Questions, Scenario, Settings, Timings};

fn scenario(model: Model, lengths: &str, capacity: u32, ranks: u32, batch: u64) -> Scenario {
    let mut settings = Settings::new(capacity, ranks);
    (settings.batch, settings.overlong, settings.steps) = (Some(batch), Overlong::Drop, Some(200));
    Scenario::new(model, Lengths::read(lengths.as_bytes()).unwrap(), settings)
}

fn charts(scenario: &Scenario) -> Vec<AnyChart> {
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
    let scatters = fits.chain(comparison.verdict.iter().map(Scatter::of_proxy)).map(AnyChart::from);
    let sweeps = comparison.sweeps.iter().map(|sweep| SweepChart(sweep.clone()).into());
    let overview: Vec<AnyChart> = vec![
        FlopsChart::new(&step.flops).into(),
        AttentionChart::new(scenario, &report.model, &report.lengths).unwrap().into(),
        HistogramChart::new(&report.lengths).into(),
        LayersChart::new(&report.model).into(),
        BinsChart::new(bins.clone(), Measure::Tokens).into(),
        BinsChart::new(bins, Measure::Cost).into(),
        RanksChart::new(step, scenario.settings.capacity).into(),
        StepsChart::new(&figures).into(),
    ];
    overview.into_iter().chain(scatters).chain(sweeps).collect()
}

/// Those of the Utilization and RL step views, with a call whose name is markup.
fn measured(scenario: &Scenario, responses: &str, gpus: u32) -> Vec<AnyChart> {
    let mut calls = Algorithm::Ppo.calls(gpus);
    calls[0].name = "</text><script>\" class=\"ink-text\" &\u{1}".into();
    let run = Measurement::new(8, RateUnit::JobTokens, "1e9");
    let [prompts, responses] =
        ["uniform 1 900", responses].map(|text| Lengths::read(text.as_bytes()).unwrap());
    let step = RlStep {
        prompts_per_step: Some(100),
        samples_per_prompt: Some(2),
        ..RlStep::new(prompts, Some(responses), calls)
    };
    let (run, step) = (run.utilization(scenario).unwrap(), step.figures(scenario).unwrap());
    let bars = [BarsChart::of_conventions(&run), BarsChart::of_gap(&run)]
        .into_iter()
        .chain(BarsChart::of_calls(&step));
    let engines = step.actor().and_then(EnginesChart::new).map(AnyChart::from);
    let roofline =
        step.actor().and_then(|call| RooflineChart::new(&step, call)).map(AnyChart::from);
    bars.map(AnyChart::from).chain(engines).chain(roofline).collect()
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

fn check(charts: &[AnyChart]) {
    let sent = postcard::to_allocvec(charts).unwrap();
    assert_eq!(postcard::from_bytes::<Vec<AnyChart>>(&sent).unwrap(), charts);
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
