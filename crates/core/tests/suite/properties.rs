//! What must hold for any scenario. The seed is fixed, so a failure repeats.

use flopsheet_core::display::grouped;
use flopsheet_core::{
    AttentionSpan, BalanceBy, Choice, Count, Lengths, Mode, Model, ModelPreset, Overlong,
    Recompute, Saved, Scenario, Settings, SyncModel,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{lengths, listed};

fn any_of<C: Choice + std::fmt::Debug>() -> impl Strategy<Value = C> {
    select(C::ALL)
}

fn model() -> impl Strategy<Value = Model> {
    (0..ModelPreset::all().len())
        .prop_map(|preset| Model::preset(&ModelPreset::all()[preset].id).unwrap())
}

fn list() -> impl Strategy<Value = Vec<u32>> {
    let length = prop_oneof![1 => Just(0u32), 8 => 1..2000u32, 4 => 1..40_000u32];
    prop::collection::vec(length, 0..70).prop_map(|mut list| {
        list.push(1);
        list
    })
}

fn any_lengths() -> impl Strategy<Value = Lengths> {
    let rows = |header: &'static str| {
        prop::collection::vec((1..9000u32, 1..9u32), 1..20).prop_map(move |rows| {
            let rows: String = rows.iter().map(|(one, other)| format!("{one},{other}\n")).collect();
            lengths(&format!("{header}\n{rows}"))
        })
    };
    let described = (1..9000u32, 0.0..2.0f64, 1..150u32).prop_map(|(median, sigma, n)| {
        lengths(&format!("lognormal {median} {sigma} sequences={n}"))
    });
    prop_oneof![list().prop_map(|list| listed(&list)), rows("length,count"), rows("P,D"), described]
}

prop_compose! {
    fn settings()(
        (capacity, ranks, batch, seed) in (9010..30_000u32, 1..9u32, prop::option::of(5..60u64), 0..1u64 << 53),
        (overlong, balance_by, sync) in (select(&[Overlong::Truncate, Overlong::Split][..]), any_of::<BalanceBy>(), any_of::<SyncModel>()),
        (mode, recompute, attention) in (any_of::<Mode>(), any_of::<Recompute>(), any_of::<AttentionSpan>()),
        [pad, mtp, timestep_token] in any::<[bool; 3]>(),
        percent_of_peak in 1.0..100.0f64,
    ) -> Settings {
        let mut settings = Settings::new(capacity, ranks);
        (settings.batch, settings.seed, settings.steps) = (batch, seed, None);
        (settings.overlong, settings.balance_by, settings.sync) = (overlong, balance_by, sync);
        let training = &mut settings.training;
        (training.mode, training.recompute, training.attention) = (mode, recompute, attention);
        (training.pad, training.mtp, training.timestep_token) = (pad, mtp, timestep_token);
        settings.hardware.percent_of_peak = percent_of_peak;
        settings
    }
}

fn scenario() -> impl Strategy<Value = Scenario> {
    (model(), any_lengths(), settings())
        .prop_map(|(model, lengths, settings)| Scenario::new(model, lengths, settings))
}

/// The cheapest plan of all, found by trying every way to put each sample in a rank and a slot.
fn optimum(
    samples: &[(u32, u128)],
    capacity: u32,
    sync: SyncModel,
    grid: &mut Vec<Vec<(u32, u128)>>,
) -> u128 {
    let Some((&(tokens, cost), rest)) = samples.split_first() else {
        let slots =
            (0..grid[0].len()).map(|slot| grid.iter().map(|rank| rank[slot].1).max().unwrap());
        let ranks = grid.iter().map(|rank| rank.iter().map(|bin| bin.1).sum());
        return if sync == SyncModel::Step { ranks.max().unwrap() } else { slots.sum() };
    };
    let slots = grid[0].len();
    let opened = (0..slots).filter(|&slot| grid.iter().any(|rank| rank[slot].0 > 0)).count();
    let mut best = u128::MAX;
    for (rank, slot) in
        (0..grid.len()).flat_map(|rank| (0..slots.min(opened + 1)).map(move |slot| (rank, slot)))
    {
        let before = grid[rank][slot];
        if before.0 + tokens <= capacity {
            grid[rank][slot] = (before.0 + tokens, before.1 + cost);
            best = best.min(optimum(rest, capacity, sync, grid));
            grid[rank][slot] = before;
        }
    }
    best
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_sequence_of_a_list_is_lost_or_repeated(list in list(), mut settings in settings(), drops: bool) {
        if drops {
            settings.overlong = Overlong::Drop;
        }
        let kept = |&length: &u32| match settings.overlong {
            Overlong::Truncate => length.min(settings.capacity),
            Overlong::Drop if length > settings.capacity => 0,
            _ => length,
        };
        let expected: Vec<u32> = list.iter().map(kept).collect();
        let report = Scenario::new(Model::preset("qwen3-8b").unwrap(), listed(&list), settings).report().unwrap();
        let mut placed = vec![0; list.len()];
        for piece in report.steps.iter().flat_map(|step| step.ranks.concat()).flat_map(|bin| bin.sequences) {
            placed[piece.index as usize] += piece.tokens;
        }
        prop_assert_eq!(placed, expected);
    }

    #[test]
    fn an_epoch_accounts_for_every_token(scenario in scenario()) {
        let report = scenario.report().unwrap();
        let packed: Count = report.steps.iter().flat_map(|step| step.lengths.concat().concat()).sum();
        prop_assert_eq!(packed + report.overlong.tokens_lost, report.lengths.tokens);
    }

    #[test]
    fn no_bin_overflows_and_ranks_have_equally_many(scenario in scenario()) {
        for step in scenario.report().unwrap().steps {
            prop_assert_eq!(step.ranks.len() as u32, scenario.settings.ranks);
            prop_assert!(step.ranks.iter().all(|rank| rank.len() == step.ranks[0].len()));
            let fits = |bin: &Vec<u32>| bin.iter().sum::<u32>() <= scenario.settings.capacity;
            prop_assert!(step.lengths.iter().flatten().all(fits));
        }
    }

    #[test]
    fn the_bound_never_exceeds_the_cost(scenario in scenario()) {
        for step in scenario.report().unwrap().steps {
            let (once, each) = (step.figures.by_sync.step, step.figures.by_sync.microbatch);
            prop_assert!(once.lower_bound <= once.step_cost && each.lower_bound <= each.step_cost);
            prop_assert!(once.step_cost <= each.step_cost && (0.0..1.0).contains(&each.idle_share));
            prop_assert_eq!(step.rank_costs.iter().max(), Some(&once.step_cost));
        }
    }

    #[test]
    fn no_plan_at_all_beats_the_bound(
        rows in prop::collection::vec((1..6u32, 0..6u32), 1..7),
        ranks in 1..4u32,
        linear in 0..9u64,
    ) {
        let text: String = rows.iter().map(|(prefix, diffusion)| format!("{prefix},{diffusion}\n")).collect();
        let cost = |p: u32, d: u32| u128::from(linear) * u128::from(p + d) + u128::from(p * (p + 1) / 2 + d * (p + d));
        let samples: Vec<_> = rows.iter().map(|&(p, d)| (p + d, cost(p, d))).collect();
        let model = Model::from_cost(linear, 1).unwrap();
        let step = Scenario::new(model, lengths(&format!("P,D\n{text}")), Settings::new(10, ranks)).step(0).unwrap();
        for &sync in SyncModel::ALL {
            let best = optimum(&samples, 10, sync, &mut vec![vec![(0, 0); rows.len()]; ranks as usize]);
            prop_assert!(step.figures.by_sync.get(sync).lower_bound.get() <= best);
        }
    }

    #[test]
    fn the_breakdown_sums_to_the_total(scenario in scenario()) {
        let step = scenario.step(0).unwrap();
        for flops in [&scenario.input_flops().unwrap(), &step.flops] {
            prop_assert_eq!(flops.breakdown.values().copied().sum::<Count>(), flops.forward_flops);
            prop_assert_eq!(flops.backward_breakdown.values().copied().sum::<Count>(), flops.backward_flops);
            prop_assert_eq!(flops.forward_flops + flops.backward_flops, flops.train_flops);
            prop_assert_eq!(flops.train_flops + flops.recomputed_flops, flops.hardware_flops);
            prop_assert_eq!(flops.useful_flops + flops.cross_document_flops + flops.padding_flops, flops.train_flops);
        }
        let bins = step.ranks.concat().into_iter().filter(|bin| !bin.sequences.is_empty());
        prop_assert_eq!(bins.map(|bin| bin.cost).sum::<Count>(), step.flops.forward_flops);
    }

    /// Multiplies out the very text that the page shows.
    #[test]
    fn a_formula_comes_to_its_figure(scenario in scenario()) {
        let (step, training) = (scenario.step(0).unwrap(), &scenario.settings.training);
        let model = scenario.model.report(training).unwrap();
        let formulas = [step.formulas(), scenario.model.formulas(training).unwrap(), scenario.lengths.formulas(&scenario.lengths.report())].concat();
        let number = |text: &str| text.split('\u{a0}').next().unwrap().replace(',', "").parse::<u128>().unwrap();
        for (figure, value) in [
            ("step_cost", step.figures.step_cost),
            ("train_flops", step.flops.train_flops),
            ("hardware_flops", step.flops.hardware_flops),
            ("params_total", model.params_total.unwrap()),
            ("linear_flops_per_token", model.linear_flops_per_token),
            ("tokens", scenario.lengths.report().tokens),
        ] {
            let formula = formulas.iter().find(|formula| formula.figure == figure).unwrap();
            let products = formula.lines.iter().map(|line| line.expression.split(" × ").map(number).product::<u128>());
            prop_assert_eq!(products.sum::<u128>(), value.get());
            prop_assert_eq!(&formula.value, &grouped(value));
        }
    }

    #[test]
    fn a_scenario_survives_its_link_its_file_and_its_text(scenario in scenario(), index in 0..3u64) {
        let shown = scenario.step(index).unwrap().figures;
        let saved = Saved::new(scenario.clone(), &shown);
        for stored in [format!("https://example.org/a/#{}", saved.to_fragment().unwrap()), saved.to_file()] {
            let opened = Saved::open(stored).unwrap();
            prop_assert_eq!(&opened, &saved);
            prop_assert_eq!(&opened.scenario.report().unwrap().steps[shown.index as usize].figures, &shown);
        }
        prop_assert_eq!(Model::read(scenario.model.to_text()).unwrap(), scenario.model);
        prop_assert_eq!(lengths(&scenario.lengths.to_text()), scenario.lengths);
    }
}
