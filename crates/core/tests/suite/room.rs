//! What is offered to a job that does not fit, and what is then never recommended.

use flopsheet_core::input::Inputs;
use flopsheet_core::{Lengths, MemoryFit, MemoryFix, Model, Part, Questions, Scenario, StepMemory};

use crate::support::settings;
use crate::{lengths, listed};

fn job(lengths: Lengths, words: &str) -> Scenario {
    Scenario::new(
        Model::preset("qwen2.5-7b").unwrap(),
        lengths,
        settings(&format!("device=h100-sxm {words}")),
    )
}

fn fullest(scenario: &Scenario) -> StepMemory {
    scenario.report().unwrap().memory.unwrap().fullest
}

fn fixes(scenario: &Scenario) -> Vec<MemoryFix> {
    let mut search = scenario.search_for_room(&scenario.report().unwrap().memory.unwrap());
    while search.advance() {}
    search.fixes()
}

fn labels(fix: &MemoryFix) -> String {
    fix.changes.iter().map(|change| &change.label[..]).collect::<Vec<_>>().join(" + ")
}

fn applied(scenario: &Scenario, fix: &MemoryFix, skipped: Option<usize>) -> Scenario {
    let kept = fix.changes.iter().enumerate().filter(|&(place, _)| Some(place) != skipped);
    let texts = kept.flat_map(|(_, change)| change.texts.clone()).collect();
    Scenario::new(
        scenario.model.clone(),
        scenario.lengths.clone(),
        scenario.settings.clone().with(&texts).unwrap(),
    )
}

#[test]
fn fifty_thousand_tokens_on_an_h20_do_not_fit_for_their_logits_and_a_fused_loss_is_enough() {
    let words = "device=h20 ranks=3 cp=2 cp_layout=ulysses recompute=full capacity=100000";
    let scenario = job(listed(&[25_000; 24]), words);
    let gpu = fullest(&scenario);
    assert_eq!((gpu.fit(), gpu.breakdown.largest().id), (Some(MemoryFit::DoesNotFit), "logits"));
    let fix = fixes(&scenario).into_iter().find(|fix| labels(fix) == "a fused loss").unwrap();
    assert_eq!(fix.memory.fit(), Some(MemoryFit::Fits));
    assert!((0.0..0.02).contains(&fix.added_share), "{}", fix.added_share);
}

#[test]
fn every_fix_gives_what_it_says_and_needs_all_its_changes() {
    let data = || lengths("lognormal median=3000 sigma=1 cap=16k sequences=512");
    for words in [
        "ranks=8 capacity=64k",
        "ranks=8 capacity=32k sharding=ddp",
        "ranks=8 capacity=24k strategy=verl recompute=full",
        "ranks=4 gpus_per_rank=2 capacity=64k",
        "ranks=8 capacity=32k pack_first=true micro_batches=2",
        "ranks=1 capacity=16k",
    ] {
        let scenario = job(data(), &format!("batch=128 {words}"));
        let (own, all) = (fullest(&scenario).fit(), fixes(&scenario));
        assert!(own > Some(MemoryFit::Fits) && !all.is_empty(), "{words}");
        for fix in all {
            let (changed, name) =
                (applied(&scenario, &fix, None), format!("{words}: {}", labels(&fix)));
            assert!(fullest(&changed) == fix.memory && fix.memory.fit() < own, "{name}");
            let gpus = |one: &Scenario| one.settings.ranks * one.settings.gpus_per_rank;
            assert_eq!(gpus(&changed), gpus(&scenario), "{name}");
            assert_eq!(
                changed.report().unwrap().overlong.sequences > 0,
                fix.cuts.is_some(),
                "{name}"
            );
            for skipped in 0..fix.changes.len() {
                assert!(
                    fullest(&applied(&scenario, &fix, Some(skipped))).fit() > Some(MemoryFit::Fits),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn recomputation_costs_about_a_third_more() {
    let all = fixes(&job(listed(&[4096; 64]), "ranks=8 capacity=16k loss=chunked"));
    let fix = all.iter().find(|fix| labels(fix) == "full recomputation").unwrap();
    assert!((0.2..0.35).contains(&fix.added_share), "{}", fix.added_share);
}

#[test]
fn a_job_that_fits_is_offered_nothing() {
    assert_eq!(fixes(&job(listed(&[1024; 8]), "ranks=8 capacity=1k")), []);
}

#[test]
fn a_comparison_never_picks_a_setup_that_does_not_fit() {
    let scenario =
        job(listed(&[[32_768; 8], [2048; 8]].concat()), "ranks=8 capacity=32k recompute=full");
    let found = scenario
        .compare(&Questions::default(), &[Part::Strategies, Part::FineTuning, Part::Sweeps])
        .unwrap();
    let (ranking, tuning) = (found.strategies.unwrap(), found.fine_tuning.unwrap());
    assert!(ranking.leaders().is_none() && ranking.headline().contains("fits in memory"));
    // Only a max length of 32k loses no token.
    let (setup, figures) = tuning.choice().unwrap();
    assert!(setup.capacity == 16_384 && figures.memory.as_ref().unwrap().fits == Some(true));
    let fits: Vec<_> = found.sweeps[0].points.iter().map(|point| point.fits.unwrap()).collect();
    assert_eq!(fits, [true, true, true, false, false, false, false]);
    assert!(!scenario.offer(&scenario.step(0).unwrap().figures).unwrap().is_worth_taking());
}
