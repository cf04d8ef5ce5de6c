//! The parts of a comparison, against the plain reports that they sum up and figures worked by hand.

use flopsheet_core::{
    Axis, BalanceBy, Choice, Comparison, CustomCost, Field, Judgement, LengthsPreset, Model,
    Packer, Part, Questions, Scenario, ScoreBy, Settings, Strategy, SyncModel, Timings,
};

use crate::{lengths, listed};

fn rollouts() -> Scenario {
    let mut settings = Settings::new(32_768, 4);
    (settings.batch, settings.steps, settings.sync) = (Some(32), Some(6), SyncModel::Step);
    Scenario::new(
        Model::preset("llama-3.1-8b").unwrap(),
        lengths(LengthsPreset::find("rl-rollouts").unwrap().text),
        settings,
    )
}

fn compare(scenario: &Scenario, part: Part, change: impl FnOnce(&mut Questions)) -> Comparison {
    let mut questions = Questions::default();
    change(&mut questions);
    scenario.compare(&questions, &[part]).unwrap()
}

fn step_costs(scenario: &Scenario, change: impl FnOnce(&mut Settings)) -> Vec<f64> {
    let mut scenario = scenario.clone();
    change(&mut scenario.settings);
    scenario.report().unwrap().steps.iter().map(|step| step.figures.step_cost.to_f64()).collect()
}

fn mean_penalty(scenario: &Scenario, proxy: BalanceBy) -> f64 {
    let [proxy, exact] = [proxy, BalanceBy::Flops]
        .map(|cost| step_costs(scenario, |settings| settings.balance_by = cost));
    proxy.iter().zip(&exact).map(|(proxy, exact)| proxy / exact - 1.0).sum::<f64>()
        / exact.len() as f64
}

#[test]
fn each_contender_has_the_figures_of_its_own_report() {
    let scenario = rollouts();
    let ranking = compare(&scenario, Part::Strategies, |_| {}).strategies.unwrap();
    assert!(ranking.contenders.len() >= Strategy::ALL.len());
    for contender in &ranking.contenders {
        let summary = scenario.contender(&contender.id).unwrap().report().unwrap().summary;
        assert_eq!(
            (&contender.idle_share, &contender.step_cost),
            (&summary.idle_share_by_sync, &summary.step_cost),
            "{}",
            contender.id
        );
        assert_eq!(contender.faults, summary.faults);
        assert_eq!(
            contender.above_best.is_some(),
            summary.faults.is_empty() && contender.id != "pack-first"
        );
    }
    assert!(ranking.contenders.iter().filter_map(|one| one.above_best).is_sorted());
}

#[test]
fn one_more_micro_batch_is_shown_only_where_it_is_cheaper() {
    let shown = |list: &[u32]| {
        let mut settings = Settings::new(100, 2);
        settings.sync = SyncModel::Step;
        let scenario = Scenario::new(Model::from_cost(0, 1).unwrap(), listed(list), settings);
        let ranking = compare(&scenario, Part::Strategies, |_| {}).strategies.unwrap();
        ranking
            .contenders
            .into_iter()
            .find(|one| one.id == "best-plus-one")
            .map(|one| one.step_cost.mean.get())
    };
    // In one micro-batch a 20 must join the 80. In two, the 80 is alone.
    assert_eq!(shown(&[80, 20, 20, 20, 20, 20, 20]), Some(80 * 81 / 2));
    assert_eq!(shown(&[50, 50]), None);
}

#[test]
fn a_penalty_is_the_mean_ratio_of_paired_steps() {
    let scenario = rollouts();
    let verdict = compare(&scenario, Part::Verdict, |_| {}).verdict.unwrap();
    assert_eq!(verdict.proxies.len(), 5);
    for proxy in &verdict.proxies {
        assert!(
            (proxy.penalty.step.mean - mean_penalty(&scenario, proxy.balance_by)).abs() < 1e-12
        );
    }
    let pair = verdict.evidence.misranked.unwrap();
    let squares = pair
        .lengths
        .each_ref()
        .map(|bin| bin.iter().map(|&n| f64::from(n) * f64::from(n)).sum::<f64>());
    assert_eq!(squares, pair.bins.each_ref().map(|bin| bin.proxy));
    assert!(squares[0] > squares[1] && pair.bins[0].cost < pair.bins[1].cost);
}

/// n² pairs the 40 with nothing; tokens, the true cost here, pair it with a 10.
#[test]
fn a_verdict_says_when_attentions_speed_would_change_it() {
    let verdict = |linear, pair| {
        let mut settings = Settings::new(100, 2);
        settings.strategy = Strategy::BEST;
        let scenario = Scenario::new(
            Model::from_cost(linear, pair).unwrap(),
            listed(&[40, 10, 10, 10, 10, 10, 10]),
            settings,
        );
        compare(&scenario, Part::Verdict, |_| {}).verdict.unwrap()
    };
    let linear = verdict(1, 0);
    assert_eq!(
        (linear.asked.penalty.step.mean, linear.asked.penalty.step.judgement),
        (60.0 / 50.0 - 1.0, Judgement::Worse)
    );
    assert_eq!(
        linear.finding().headline,
        "Sum of n² is not good enough in this one step: it is 20.0% longer."
    );
    assert!(linear.asked.survives(SyncModel::Step));
    // At 30 a token: 40 alone costs 2020, six 10s 2130, and 40 with a 10 costs 2375.
    let mixed = verdict(30, 1).asked;
    assert_eq!(mixed.penalty.step.judgement, Judgement::GoodEnough);
    // At 60 a token the two plans are near 3930 and 3875, and slower attention turns that round.
    let close = verdict(60, 1);
    assert_eq!(close.asked.penalty.step.mean, 3930.0 / 3875.0 - 1.0);
    assert_eq!(close.asked.at_other_attention_speeds.step[0].mean, 4260.0 / 4750.0 - 1.0);
    assert!(
        close.finding().detail.contains("With attention at half speed it would be good enough.")
    );
}

#[test]
fn a_few_lucky_steps_make_no_verdict() {
    // verl overflows in the first two steps, and not in the last.
    let mut settings = Settings::new(100, 2);
    (settings.strategy, settings.batch) = (Strategy::from_id("verl").unwrap(), Some(6));
    let scenario = Scenario::new(
        Model::from_cost(1, 1).unwrap(),
        listed(&[[60; 6], [60; 6], [9; 6]].concat()),
        settings,
    );
    let verdict = compare(&scenario, Part::Verdict, |_| {}).verdict.unwrap();
    assert_eq!(
        (verdict.asked.penalty.step.steps, verdict.asked.penalty.step.judgement),
        (1, Judgement::Unranked)
    );
    assert!(verdict.finding().detail.starts_with("In 2 of 3 steps"));
}

#[test]
fn under_a_fitted_time_exact_flops_are_one_more_proxy() {
    let mut settings = Settings::new(1000, 2);
    (settings.strategy, settings.score_by) = (Strategy::BEST, ScoreBy::Time);
    let mut scenario = Scenario::new(
        Model::from_cost(1, 0).unwrap(),
        listed(&[300, 100, 100, 100, 100, 100]),
        settings,
    );
    scenario.timings = Timings::read("13,100\n24,100 100\n44,200\n55,200 100\n95,300").ok();
    let verdict = compare(&scenario, Part::Verdict, |questions| questions.proxy = BalanceBy::Flops)
        .verdict
        .unwrap();
    assert_eq!(
        (verdict.proxies[0].balance_by, verdict.asked.penalty.step.mean),
        (BalanceBy::Time, 106.0 / 95.0 - 1.0)
    );
}

#[test]
fn the_users_own_cost_can_be_coefficients_or_a_column() {
    let rows: String =
        [40, 10, 10, 10, 10, 10, 10].map(|n| format!("{n},{}\n", f64::from(n * n) / 8.0)).concat();
    let mut settings = Settings::new(100, 2);
    settings.strategy = Strategy::BEST;
    let mut scenario = Scenario::new(
        Model::from_cost(1, 0).unwrap(),
        lengths(&format!("length,cost\n{rows}")),
        settings,
    );
    let mut questions = Questions::default();
    questions.proxy = BalanceBy::Custom;
    assert_eq!(scenario.study(&questions, Part::Verdict).err().unwrap().field, Field::CustomCost);
    scenario.settings.custom_cost = Some(CustomCost::read("0, 2.5e-7").unwrap());
    for proxy in [BalanceBy::Custom, BalanceBy::Column] {
        assert_eq!(step_costs(&scenario, |settings| settings.balance_by = proxy), [60.0]);
    }
    assert_eq!(lengths(&scenario.lengths.to_text()), scenario.lengths);
    let gappy = lengths("length,cost\n5,0.5\n7,\n").report();
    assert!(
        !gappy.has_costs
            && gappy.tokens.get() == 12
            && gappy.read_as.contains("“cost” is not used")
    );
}

#[test]
fn a_sweep_is_the_verdict_at_each_value() {
    let mut scenario = rollouts();
    let sweeps = compare(&scenario, Part::Sweeps, |_| {}).sweeps;
    assert_eq!(sweeps.iter().map(|sweep| sweep.axis).collect::<Vec<_>>(), Axis::ALL);
    assert_eq!(sweeps[1].values, [1, 2, 4, 8, 16, 32]);
    for point in &sweeps[1].points {
        scenario.settings.ranks = point.value as u32;
        assert!(
            (point.penalty.step.mean - mean_penalty(&scenario, BalanceBy::SumOfSquares)).abs()
                < 1e-12
        );
    }
    // One rank waits for no one, so there any cost will do.
    assert_eq!(sweeps[1].points[0].penalty.step.judgement, Judgement::GoodEnough);
    assert!(
        sweeps[0].points[0].tokens_lost.get() > 0 && sweeps[0].points[3].tokens_lost.get() == 0
    );
}

#[test]
fn an_epoch_of_fine_tuning_is_worked_out_by_hand() {
    let mut settings = Settings::new(100, 2);
    (settings.batch, settings.steps, settings.gpus_per_rank) = (Some(4), Some(3), 4);
    (settings.hardware.peak_tflops, settings.hardware.percent_of_peak) = (2.0, 50.0);
    let scenario = Scenario::new(
        Model::from_cost(1_000_000_000_000, 0).unwrap(),
        lengths("length,count\n50,2400\n"),
        settings,
    );
    let table = compare(&scenario, Part::FineTuning, |questions| {
        (questions.max_lengths, questions.capacities) = (vec![25, 100], vec![100]);
        questions.packers = vec![Packer::PadToMax, Packer::BestFitDecreasing];
    });
    let table = table.fine_tuning.unwrap();
    let row = |place: usize| {
        let epoch = table.setups[place].figures.as_ref().unwrap();
        (
            epoch.tokens_lost.get(),
            epoch.fill,
            epoch.sequences_a_step,
            epoch.steps_in_epoch,
            epoch.gpu_hours.round(),
        )
    };
    // A token takes 3 GPU-seconds, so 120,000 take 100 hours.
    assert_eq!(
        [0, 1, 2].map(row),
        [(0, 1.0, 4.0, 600, 100.0), (0, 0.5, 2.0, 1200, 200.0), (60_000, 1.0, 8.0, 300, 50.0)]
    );
    assert_eq!(table.choice().unwrap().0, &table.setups[0]);
}

#[test]
fn the_offer_is_what_best_saves() {
    let scenario = rollouts();
    let offer = scenario.offer(&scenario.step(2).unwrap().figures).unwrap();
    let [own, best] = [Strategy::default(), Strategy::BEST]
        .map(|one| step_costs(&scenario, |settings| settings.strategy = one)[2]);
    assert_eq!(offer.saving, Some(1.0 - best / own));
    let taken = scenario.contender("best").unwrap();
    assert_eq!(taken.offer(&offer.figures), None);
}
