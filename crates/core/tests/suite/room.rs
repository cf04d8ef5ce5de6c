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
        "ranks=2 pp=4 virtual_stages=2 capacity=32k",
    ] {
        let scenario = job(data(), &format!("batch=128 {words}"));
        let (own, all) = (fullest(&scenario).fit(), fixes(&scenario));
        assert!(own > Some(MemoryFit::Fits) && !all.is_empty(), "{words}");
        for fix in all {
            let (changed, name) =
                (applied(&scenario, &fix, None), format!("{words}: {}", labels(&fix)));
            assert!(fullest(&changed) == fix.memory && fix.memory.fit() < own, "{name}");
            let mean = |one: &Scenario| one.report().unwrap().summary.step_seconds.unwrap().mean;
            assert!((mean(&changed) - mean(&scenario) - fix.added_seconds).abs() < 1e-9, "{name}");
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
fn the_obvious_fix_is_found() {
    let full = |count: usize| listed(&vec![4096; count]);
    let of = |preset, words: &str| {
        Scenario::new(
            Model::preset(preset).unwrap(),
            full(64),
            settings(&format!("device=h100-sxm capacity=4k {words}")),
        )
    };
    for (scenario, obvious) in [
        // verl refuses the last step, of one sequence.
        (
            job(full(65), "ranks=8 batch=64 capacity=32k strategy=verl recompute=full"),
            "a fused loss",
        ),
        (
            job(
                full(32),
                "ranks=8 capacity=128k strategy=hyper-parallel micro_batches=2 sharding=zero2 loss=chunked fusion=none shard_group=4",
            ),
            "full recomputation",
        ),
        (job(full(256), "ranks=2 capacity=4k pp=4 pp_schedule=gpipe"), "the 1F1B schedule"),
        (
            job(
                full(64),
                "ranks=16 capacity=4k sharding=zero1 shard_group=1 recompute=full master_weights=fp32 memory_gib=48",
            ),
            "ZeRO-2 + one shard group",
        ),
        (of("llama-3.1-70b", "mode=lora recompute=full"), "4-bit frozen weights"),
        // 29B of experts at 6 bytes each, and 11 GB of optimizer state: 64 GB in fours, and 42 GB in eights.
        (of("qwen3-30b-a3b", "ranks=32 stack=megatron recompute=full"), "expert parallel 8"),
    ] {
        let found: Vec<_> = fixes(&scenario).iter().map(labels).collect();
        assert!(found.iter().any(|one| one == obvious), "{obvious}: {found:?}");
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
