//! B beside A, and Markdown.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::rl::{Call, CallKind};
use flopsheet_core::{BalanceBy, Model, Saved, Scenario, Settings, View, edit_config};
use flopsheet_views::requests::{Request, Run};
use flopsheet_views::review::{Changes, comment};
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{listed, llama};

/// A token costs 1, so the critical path is the fullest bin.
fn saved(lengths: &[u32], ranks: u32) -> Saved {
    let scenario =
        Scenario::new(Model::from_cost(1, 0).unwrap(), listed(lengths), Settings::new(4096, ranks));
    let shown = scenario.step(0).unwrap().figures;
    Saved::new(scenario, &shown)
}

fn beside(a: Saved, mut b: Saved) -> Saved {
    b.pinned = Some(Box::new(a));
    b
}

fn changes(both: &Saved) -> Changes {
    Changes::of(both, &Evaluator::default()).unwrap().unwrap()
}

fn inputs(both: &Saved) -> Vec<String> {
    changes(both)
        .inputs
        .iter()
        .map(|one| format!("{}: {}", one.name, one.shown.join(" → ")))
        .collect()
}

#[test]
fn the_inputs_that_differ_and_each_figures_change_are_listed() {
    let both = beside(saved(&[3000, 1000, 1000, 1000], 1), saved(&[3000, 1000, 1000, 1000], 2));
    assert_eq!(inputs(&both), ["Ranks: 1 → 2"]);
    let figures = changes(&both).figures;
    let change = |key: &str| {
        figures
            .iter()
            .find(|one| one.key == key)
            .map(|one| (one.values, one.change.as_str()))
            .unwrap()
    };
    assert_eq!(change("step_cost"), ([Some(6000.0), Some(4000.0)], "−33.3%"));
    assert_eq!(change("idle_share"), ([Some(0.0), Some(0.25)], "+25.0 points"));
    assert_eq!(change("train_flops").1, "same");
}

#[test]
fn inputs_that_read_alike_are_still_told_apart() {
    let reordered = inputs(&beside(saved(&[1, 2, 3], 1), saved(&[3, 2, 1], 1)));
    assert!(reordered.len() == 1 && reordered[0].ends_with("but not the same"), "{reordered:?}");

    let windowed = |window| {
        let mut one = saved(&[5], 1);
        one.scenario.model = Model::read(
            edit_config(
                &Model::preset("mistral-7b-v0.1").unwrap().to_text(),
                "",
                "sliding_window",
                window,
            )
            .unwrap(),
        )
        .unwrap();
        one
    };
    assert_eq!(inputs(&beside(windowed("100"), windowed("200"))), ["sliding_window: 100 → 200"]);
}

#[test]
fn a_declared_input_has_its_line_under_its_label() {
    let differing = |view, line| inputs(&beside(llama(view, ""), llama(view, line)));
    assert_eq!(differing(View::Overview, "pad_multiple=64"), ["Pad each to a multiple of: 1 → 64"]);
    assert_eq!(differing(View::Compare, "proxy=tokens"), ["Proxy in question: Sum of n² → Tokens"]);
    assert_eq!(differing(View::Utilization, "accumulation=4 seed=3"), ["Accumulation: 1 → 4"]);
    assert_eq!(
        differing(View::RlStep, "percent_of_roofline=50"),
        ["Generation reaches: 60% of roofline → 50% of roofline"]
    );
}

#[test]
fn a_calls_name_hides_no_input_from_a_comparison() {
    let [mut a, b] = ["", "mode=forward"].map(|line| {
        let mut saved = llama(View::RlStep, line);
        saved.rl_step.as_mut().unwrap().calls = vec![Call::new("Mode", CallKind::Inference, 1)];
        saved
    });
    // A is compared in B's view, whichever it names.
    a.view = View::Overview;
    assert_eq!(inputs(&beside(a.clone(), b.clone())), ["Mode: Full training → Forward only"]);
    a.rl_step = None;
    assert!(changes(&beside(a, b)).refused.is_some());
}

#[test]
fn one_link_holds_both_and_their_shared_lengths_once() {
    let lengths: Vec<u32> = (0..20_000).map(|place| 1 + place * 7919 % 4001).collect();
    let mut both = beside(saved(&lengths, 1), saved(&lengths, 2));
    (both.title, both.note) = ("Two ranks?".into(), "See <b>\nthis</b>.".into());
    assert_eq!(Saved::open(both.to_fragment().unwrap()).unwrap(), both);
    assert!(both.to_file().len() < saved(&lengths, 2).to_file().len() + 2000);

    let nested = beside(beside(saved(&[1], 1), saved(&[1], 2)), saved(&[1], 3));
    assert!(Saved::open(nested.to_file()).unwrap_err().problem.contains("cannot pin another"));
}

#[test]
fn a_question_with_no_answer_leaves_the_plan_in_the_report() {
    let mut one = saved(&[3000, 1000], 2);
    (one.view, one.questions.proxy) = (View::Compare, BalanceBy::Custom);
    let report: serde_json::Value = serde_json::from_str(&Run(one).json().unwrap()).unwrap();
    assert!(report["steps"][0]["step_cost"] == 3000 && report["comparison_refused"].is_string());
}

#[test]
fn a_title_and_a_note_stay_text_in_markdown() {
    let hostile = [
        "<img src=x onerror=alert(1)>",
        "[a](https://example.org) ![b](c)",
        "# **b** _c_ `d` ~~e~~ $f$ &amp; \\",
        "- one",
        "1. two",
        "| a | b |",
        "===",
        "+ 3",
        "> q",
    ];
    for text in hostile {
        let mut one = saved(&[5], 1);
        (one.title, one.note) = (text.into(), format!("first\n{text}"));
        let markdown = comment(&one, "https://example.org/").unwrap();
        let (mut texts, mut own) = (Vec::new(), String::new());
        for event in Parser::new_ext(
            &markdown,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
        )
        .take_while(|event| *event != Event::Start(Tag::Strong))
        {
            match event {
                Event::Text(piece) => own += &piece,
                Event::End(_) if !own.is_empty() => texts.push(std::mem::take(&mut own)),
                Event::End(_)
                | Event::Start(Tag::Heading { .. } | Tag::BlockQuote(_) | Tag::Paragraph) => {}
                other => panic!("{other:?} from {text}"),
            }
        }
        assert_eq!(texts, [text, "first", text]);
    }
}

#[test]
fn markdown_has_the_finding_a_table_the_assumptions_and_a_link_that_opens() {
    let mut one = saved(&[3000, 1000, 1000, 1000], 2);
    one.step = u64::MAX;
    let markdown = comment(&one, "https://example.org/a/#old").unwrap();
    for part in [
        "**Ranks sit idle for 25.0% of this step.**",
        "| Critical path | 4.00 kFLOP |",
        "- Ranks: 2\n",
        "- Step shown: 1\n",
        "not measured time",
    ] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    let link = markdown.rsplit_once("](").unwrap().1;
    assert!(link.starts_with("https://example.org/a/#v1."));
    assert_eq!(Saved::open(link).unwrap(), one);
}
