//! B beside A, and Markdown.

use flopsheet_core::display::{duration, memory};
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::input::{InputState, Inputs, ValueKind};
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
        let markdown = comment(&one, "https://example.org/").unwrap().text;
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
    let markdown = comment(&one, "https://example.org/a/#old").unwrap().text;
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

#[test]
fn markdown_of_a_verdict_has_the_wrongly_ranked_pair_and_the_jobs_seconds_memory_and_hours() {
    let mut one = crate::llama(
        View::Compare,
        "device=h100-sxm capacity=2500 ranks=3 batch=9 steps=2 recompute=full",
    );
    // By n² the 2,100 is more than a bin of five 500s, although that has more tokens.
    one.scenario.lengths = crate::listed(&[2100, 500, 500, 500, 500, 500, 500, 500, 500].repeat(4));
    let (markdown, report) =
        (comment(&one, "https://example.org/").unwrap().text, one.scenario.report().unwrap());
    let seconds = report.summary.step_seconds.unwrap().mean;
    for part in [
        "ranks a bin that costs".into(),
        format!(
            "a step takes ≈ {}, and an epoch ≈ {}, or",
            duration(seconds),
            duration(4.0 * seconds)
        ),
        format!("Peak memory is ≈ {}", memory(report.memory.unwrap().fullest.peak_bytes.to_f64())),
    ] {
        assert!(
            markdown.replace('\u{a0}', " ").contains(&part.replace('\u{a0}', " ")),
            "{part} in {markdown}"
        );
    }
}

#[test]
fn a_name_or_an_issues_number_refers_to_nothing_on_github() {
    let mut one = saved(&[5], 1);
    one.title = "@name, #12 and GH-3".into();
    let markdown = comment(&one, "https://example.org/").unwrap().text;
    assert!(
        markdown.starts_with("### \\@\u{2060}name, \\#\u{2060}12 and GH-\u{2060}3\n"),
        "{markdown}"
    );
}

#[test]
fn a_comment_knows_whether_it_holds_the_link() {
    let has_link = |count: u32| {
        let lengths: Vec<u32> = (0..count)
            .map(|place| 1 + place.wrapping_mul(place).wrapping_mul(2_654_435_761) % 4001)
            .collect();
        let comment = comment(&saved(&lengths, 1), "https://example.org/").unwrap();
        (comment.has_link, comment.text.contains("#v1."))
    };
    assert_eq!([has_link(10), has_link(60_000)], [(true, true), (false, false)]);
}

#[test]
fn b_beside_a_leads_with_the_mean_over_the_steps_and_its_interval() {
    // The first step is the same on one rank and on two, and the others take half as long.
    let [a, b] = [1, 2].map(|ranks| {
        let mut one = saved(&[4000, 0, 3000, 3000, 4000, 4000], ranks);
        one.scenario.settings.batch = Some(2);
        // A token takes 1 ms.
        one.scenario.model = Model::from_cost(1_000_000_000, 0).unwrap();
        let hardware = &mut one.scenario.settings.hardware;
        (hardware.peak_tflops, hardware.percent_of_peak) = (3.0, 100.0);
        one
    });
    let changes = changes(&beside(a, b));
    // The differences are 0, −3 and −4 s: a mean of −2.33 s ± 4.303 × 1.202 s, against 6 s.
    let expected = "Over 3 steps, the mean step time goes from 6.00 s to 3.67 s: −38.9% (95% interval −125% to +47.3%). That may be chance.";
    assert_eq!(changes.finding.unwrap(), expected);
    assert_eq!(changes.figures.iter().find(|one| one.key == "step_cost").unwrap().change, "same");
}

#[test]
fn no_input_changes_a_figure_without_being_listed() {
    let others = |state: &InputState| match &state.kind.value {
        ValueKind::Switch => vec![(state.text != "true").to_string()],
        ValueKind::Choice(options) => {
            options.iter().rev().take(2).map(|one| one.id.into()).collect()
        }
        _ => vec!["2".into(), "2048".into()],
    };
    let mut effective = 0;
    for (view, base) in [
        (View::Overview, ""),
        (View::Overview, "pack_first=true mode=lora"),
        (View::Utilization, ""),
        (View::Utilization, "seq_len= rate_unit=step-seconds rate=2 gpus=2"),
        (View::RlStep, "device=h100-sxm"),
    ] {
        let a = llama(view, base);
        let own = [a.run.as_ref().unwrap().all_states(), a.rl_step.as_ref().unwrap().all_states()];
        for state in a.scenario.settings.all_states().iter().chain(own.iter().flatten()) {
            for line in others(state).iter().map(|text| format!("{base} {}={text}", state.id)) {
                let both = beside(a.clone(), llama(view, &line));
                let Ok(Some(changes)) = Changes::of(&both, &Evaluator::default()) else { continue };
                let has_effect = changes.figures.iter().any(|one| one.change != "same");
                assert!(!has_effect || !changes.inputs.is_empty(), "{view:?}: {line}");
                effective += usize::from(has_effect);
            }
        }
    }
    assert!(effective > 50, "{effective}");
}
