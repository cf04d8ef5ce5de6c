//! What each view says, and what holds of every document.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::input::Inputs;
use flopsheet_core::{Model, Saved, View};
use flopsheet_views::document::{Action, Block, Progress, Span, Table, Text, Value};
use flopsheet_views::render::{markdown, terminal};
use flopsheet_views::{Document, document};

use crate::{listed, llama, whole};

const VIEWS: [View; 4] = [View::Overview, View::Compare, View::Utilization, View::RlStep];

/// A token costs 1, so the critical path is the fullest bin.
fn by_tokens(view: View, lengths: &[u32], line: &str) -> Saved {
    let mut saved = llama(view, line);
    (saved.scenario.model, saved.scenario.lengths) =
        (Model::from_cost(1, 0).unwrap(), listed(lengths));
    saved
}

fn blocks(document: &Document) -> Vec<&Block> {
    [Block::flattened(&document.lead.blocks), document.blocks()].concat()
}

/// Those that have a name for scripts.
fn figures(document: &Document) -> Vec<Value> {
    let within = |text: &Text| -> Vec<Value> {
        text.0
            .iter()
            .filter_map(
                |span| if let Span::Value(value) = span { Some(value.clone()) } else { None },
            )
            .collect()
    };
    let of = |block: &Block| match block {
        Block::Tiles(tiles) => tiles
            .iter()
            .flat_map(|tile| [vec![tile.value.clone()], within(&tile.note)].concat())
            .collect(),
        Block::Table(table) => {
            table.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.value.clone()).collect()
        }
        Block::Foot(foot) => within(&foot.text),
        Block::Notice { text, .. } => within(text),
        _ => Vec::new(),
    };
    blocks(document)
        .into_iter()
        .flat_map(of)
        .chain(within(&document.lead.finding.detail))
        .filter(|value| value.key.is_some())
        .collect()
}

fn exact(document: &Document, key: &str) -> f64 {
    figures(document)
        .iter()
        .find(|value| value.key.as_deref() == Some(key))
        .and_then(Value::to_f64)
        .expect(key)
}

fn table<'a>(document: &'a Document, id: &str) -> &'a Table {
    blocks(document)
        .into_iter()
        .find_map(|block| {
            if let Block::Table(table) = block {
                Some(table).filter(|table| table.id == id)
            } else {
                None
            }
        })
        .expect(id)
}

/// `saved`, once `actions` are typed into it.
fn after(mut saved: Saved, actions: &[Action]) -> Saved {
    let typed = actions.iter().filter_map(|action| {
        if let Action::Set { input, text } = action {
            Some((input.clone(), text.clone()))
        } else {
            None
        }
    });
    saved.scenario.settings = saved.scenario.settings.with(&typed.collect()).unwrap();
    saved.view = View::Overview;
    saved
}

#[test]
fn the_overview_holds_its_figures_as_values() {
    let overview = whole(&by_tokens(View::Overview, &[3000, 1000, 1000, 1000], ""));
    assert_eq!(
        overview.lead.finding.headline.to_string(),
        "Ranks sit idle for 25.0% of this step."
    );
    assert_eq!(
        ["step_cost", "lower_bound", "idle_share", "train_flops"].map(|key| exact(&overview, key)),
        [4000.0, 3000.0, 0.25, 18_000.0]
    );
}

#[test]
fn the_offered_plan_is_one_button_away() {
    let saved = by_tokens(View::Overview, &[3000, 1000, 1000, 1000], "");
    let offer = |document: &Document| {
        let buttons = blocks(document).into_iter().filter_map(|block| {
            if let Block::Notice { buttons, .. } = block { Some(buttons) } else { None }
        });
        buttons.flatten().find(|button| button.label == "Show it").cloned()
    };
    let better = whole(&after(saved.clone(), &offer(&whole(&saved)).unwrap().actions));
    assert_eq!((exact(&better, "step_cost"), offer(&better)), (3000.0, None));
}

#[test]
fn compare_gives_a_verdict_and_a_setup_can_be_used() {
    let verdict = whole(&by_tokens(
        View::Compare,
        &[40, 10, 10, 10, 10, 10, 10],
        "capacity=100 strategy=best",
    ));
    assert_eq!(
        verdict.lead.finding.headline.to_string(),
        "Sum of n² is not good enough in this one step: it is 20.0% longer."
    );
    let saved = by_tokens(
        View::Compare,
        &[50; 64],
        "capacity=100 max_lengths=25 capacities=100 packers=bfd",
    );
    let compared = whole(&saved);
    let button = table(&compared, "setups").rows[0].cells.last().unwrap().button.as_ref().unwrap();
    assert_eq!(after(saved, &button.actions).scenario.step(0).unwrap().figures.fill, 1.0);
}

#[test]
fn utilization_sets_the_mfu_beside_the_reported_one_and_flags_the_impossible() {
    let lead = |line| whole(&llama(View::Utilization, line)).lead;
    assert_eq!(lead("reported=104").finding.headline.to_string(), "The MFU is 32.8%, not 104%.");
    let impossible = lead("rate=504190");
    assert!(impossible.is_fault);
    assert_eq!(
        impossible.finding.headline.to_string(),
        "This run is impossible: its MFU would be 328%."
    );
}

#[test]
fn the_rl_step_marks_estimates_and_flags_a_time_that_is_too_short() {
    let mut saved = llama(View::RlStep, "");
    let is_estimate = |saved: &Saved| {
        figures(&whole(saved))
            .iter()
            .any(|value| value.key.as_deref() == Some("actor_mbu_percent") && value.is_approximate)
    };
    assert!(is_estimate(&saved));
    saved.rl_step.as_mut().unwrap().calls[0].seconds = Some(1.0);
    assert!(!is_estimate(&saved));
    assert!(
        whole(&saved)
            .lead
            .finding
            .headline
            .to_string()
            .starts_with("Policy rollout cannot take 1.00 s: it needs at least 1.2")
    );
}

#[test]
fn every_figure_has_its_formula_and_a_name_of_its_own() {
    for view in VIEWS {
        let all = figures(&whole(&llama(view, "batch=2 strategy=best")));
        assert!(all.len() >= 5, "{view:?}");
        for figure in &all {
            assert!(
                figure.formula.is_some()
                    && all.iter().filter(|other| other.key == figure.key).count() == 1,
                "{:?}",
                figure.key
            );
        }
    }
}

#[test]
fn every_medium_gets_the_same_document() {
    for view in VIEWS {
        let document = whole(&llama(view, ""));
        // As the worker sends it to the page.
        assert_eq!(
            postcard::from_bytes(&postcard::to_allocvec(&document).unwrap()),
            Ok(document.clone())
        );
        let as_markdown: String = document
            .cards
            .iter()
            .map(|card| &card.blocks)
            .chain([&document.lead.blocks])
            .map(|blocks| markdown::blocks(blocks))
            .collect();
        for figure in figures(&document) {
            assert!(
                terminal::render(&document, false).contains(&figure.shown)
                    && as_markdown.contains(&figure.shown),
                "{figure:?}"
            );
        }
    }
}

#[test]
fn a_document_comes_at_once_and_says_what_it_still_lacks() {
    let (saved, evaluator) = (llama(View::Overview, "batch=2"), Evaluator::default());
    let waiting = |document: Document| -> Vec<String> {
        document
            .cards
            .iter()
            .filter(|card| card.progress != Progress::Done)
            .map(|card| card.id.clone())
            .collect()
    };
    assert_eq!(waiting(document(&saved, &evaluator).unwrap()), ["steps"]);
    assert!(evaluator.has_work() && waiting(whole(&saved)).is_empty());
}

#[test]
fn the_utilization_headline_says_which_figure_the_reported_one_is() {
    let headline = |line| whole(&llama(View::Utilization, line)).lead.finding.headline.to_string();
    assert_eq!(headline("reported=32.8 recompute=full"), "The MFU is 32.8%, as reported.");
    // All but the LM head runs again: 32.8% × (4 − 1.051 ÷ 17.157) ÷ 3.
    assert_eq!(
        headline("reported=43.1 recompute=full"),
        "The MFU is 32.8%. The reported 43.1% is the HFU, which counts recomputation too."
    );
    assert!(
        headline("reported=32.8 mode=lora")
            .ends_with("with LoRA. The reported 32.8% is what full training would give.")
    );
    assert_eq!(
        headline("rate=126000 recompute=full"),
        "This run is impossible: with recomputation, its HFU would be 108%."
    );
}

#[test]
fn compare_names_what_it_could_not_rank_or_try() {
    // verl takes only as many ranks as divide the four sequences.
    let text = terminal::render(
        &whole(&llama(View::Compare, "strategy=verl max_lengths=2k,8k capacities=4k")),
        false,
    );
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "the plans break a rule, and are not ranked",
        "At 3 of 15 points",
        "must fit a bin: 8k in bins of 4k.",
        "really waits once per step",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert!(!text.contains("no setting flips"));
}

#[test]
fn the_offer_states_its_figure_if_ranks_wait_the_other_way() {
    let mut saved = llama(View::Overview, "strategy=trl");
    saved.scenario.model = Model::from_cost(1, 0).unwrap();
    let text =
        terminal::render(&whole(&saved), false).split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("If ranks really wait once per step, it saves 25.0%."), "{text}");
}
