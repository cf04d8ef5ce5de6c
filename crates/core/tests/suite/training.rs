use flopsheet_core::{
    AttentionSpan, Component, Flops, Lengths, LoraTarget, Mode, Model, Packing, Recompute,
    Scenario, Settings, Training, count_flops,
};

use crate::{lengths, listed};

/// Llama 3 8B's forward FLOPs for a token, a pair, and a token's logits.
const LINEAR: u128 = 15_009_316_864;
const PAIR: u128 = 524_288;
const HEAD: u128 = 2 * 4096 * 128_256;

fn training(change: impl FnOnce(&mut Training)) -> Training {
    let mut training = Training::default();
    change(&mut training);
    training
}

fn llama(lengths: &Lengths, capacity: Option<u32>, change: impl FnOnce(&mut Training)) -> Flops {
    let model = Model::preset("llama-3.1-8b").unwrap();
    count_flops(&model, lengths, &training(change), capacity.map(Packing::new).as_ref()).unwrap()
}

fn causal(tokens: u128) -> u128 {
    LINEAR * tokens + PAIR * tokens * (tokens + 1) / 2
}

#[test]
fn lora_pays_two_forwards_for_frozen_weights() {
    let one = listed(&[2048]);
    assert_eq!(llama(&one, None, |_| {}).train_flops.get(), 95_517_388_308_480);
    assert_eq!(
        llama(&one, None, |way| way.mode = Mode::Lora).train_flops.get(),
        64_862_059_233_280
    );
    let report =
        Model::preset("llama-3.1-8b").unwrap().report(&training(|way| way.mode = Mode::Lora));
    assert_eq!(report.unwrap().params_adapters.get(), 6_815_744);
}

#[test]
fn every_expert_holds_an_adapter_but_only_active_ones_run() {
    let way = training(|way| (way.mode, way.lora_targets) = (Mode::Lora, vec![LoraTarget::Down]));
    let model = Model::preset("mixtral-8x7b").unwrap();
    let one_expert = 32 * 16 * (14_336 + 4096);
    assert_eq!(model.report(&way).unwrap().params_adapters.get(), 8 * one_expert);
    let flops = count_flops(&model, &listed(&[1]), &way, None).unwrap();
    assert_eq!(flops.breakdown[&Component::Adapters].get(), 2 * 2 * one_expert);
}

#[test]
fn a_frozen_component_saves_one_forward() {
    let frozen = llama(&listed(&[100]), None, |way| way.frozen = vec![Component::LmHead]);
    assert_eq!(frozen.train_flops.get(), 3 * causal(100) - 100 * HEAD);
}

#[test]
fn forward_only_has_no_backward_and_nothing_to_recompute() {
    let flops = llama(&listed(&[100]), None, |way| {
        (way.mode, way.recompute) = (Mode::Forward, Recompute::Full)
    });
    assert_eq!([flops.train_flops.get(), flops.hardware_flops.get()], [causal(100); 2]);
}

#[test]
fn recomputation_adds_only_to_hardware_flops() {
    for (recompute, again) in
        [(Recompute::Attention, PAIR * 5050), (Recompute::Full, causal(100) - 100 * HEAD)]
    {
        let flops = llama(&listed(&[100]), None, |way| way.recompute = recompute);
        assert_eq!(flops.train_flops.get(), 3 * causal(100));
        assert_eq!(flops.hardware_flops.get(), 3 * causal(100) + again);
    }
}

#[test]
fn attention_across_a_row_is_waste() {
    let row = listed(&[2048; 16]);
    assert_eq!(llama(&row, Some(32_768), |_| {}).train_flops.get(), 1_528_278_212_935_680);
    let across = llama(&row, Some(32_768), |way| way.attention = AttentionSpan::Row);
    assert_eq!(across.train_flops.get(), 2_319_926_584_934_400);
    assert_eq!(across.useful_flops.get(), 1_528_278_212_935_680);
    assert_eq!(across.cross_document_flops.get(), 2_319_926_584_934_400 - 1_528_278_212_935_680);
}

#[test]
fn padding_is_one_more_document_or_the_rest_of_the_row() {
    let row = listed(&[500, 200]);
    let within = llama(&row, Some(1000), |way| way.pad = true);
    assert_eq!(within.padding_flops.get(), 3 * causal(300));
    let across =
        llama(&row, Some(1000), |way| (way.pad, way.attention) = (true, AttentionSpan::Row));
    assert_eq!(across.forward_flops.get(), causal(1000));
    assert_eq!(across.padding_flops.get(), 3 * (causal(1000) - causal(700)));
}

#[test]
fn diffusion_tokens_see_the_whole_sample() {
    let sample = lengths("P,D,runs\n301,1024,100 50\n");
    let forward = |change: fn(&mut Training)| llama(&sample, None, change).forward_flops.get();
    let cost = |diffusion: u128, images: u128| {
        LINEAR * (301 + diffusion) + PAIR * (301 * 302 / 2 + diffusion * (301 + diffusion) + images)
    };
    assert_eq!(forward(|_| {}), cost(1024, 0));
    assert_eq!(forward(|way| way.timestep_token = true), cost(1025, 0));
    assert_eq!(forward(|way| way.block_mask = true), cost(1024, 100 * 99 / 2 + 50 * 49 / 2));

    let plain = llama(&lengths("P,D\n777,0\n"), None, |way| way.timestep_token = true);
    assert_eq!(plain.forward_flops.get(), causal(777));
}

#[test]
fn samples_of_one_length_are_packed_alike_and_balanced_by_their_cost() {
    let samples = lengths("P,D\n0,30000\n30000,0\n0,30000\n30000,0\n");
    let scenario =
        Scenario::new(Model::preset("llama-3.1-8b").unwrap(), samples, Settings::new(30_000, 2));
    let step = scenario.step(0).unwrap();
    let diffusion = LINEAR * 30_000 + PAIR * 30_000 * 30_000;
    assert_eq!(step.rank_costs, [(diffusion + causal(30_000)).into(); 2]);
}

#[test]
fn prediction_modules_count_only_when_switched_on() {
    let model = Model::preset("glm-4.5-air").unwrap();
    let [off, on] = [false, true].map(|mtp| model.report(&training(|way| way.mtp = mtp)).unwrap());
    assert_eq!((off.mtp_modules, off.params_total), (1, Some(106_852_245_504u64.into())));
    // The checkpoint has 110.5e9 values, with the module's copies of the embedding and the head.
    let shipped = on.params_total.unwrap().to_f64() + 2.0 * 151_552.0 * 4096.0;
    assert!((shipped - 110.5e9).abs() < 0.05e9, "{shipped}");
    let layer = 2 * 4096 * 128 * (96 + 8) + 4096 * 128 + 3 * 4096 * 1408 * (8 + 1);
    let added = on.linear_flops_per_token.get() - off.linear_flops_per_token.get();
    assert_eq!(added, 2 * (layer + 2 * 4096 * 4096 + 4096 * 151_552));
}
