//! The way of training.

use flopsheet_core::{
    AttentionSpan, Choice, Field, LoraTarget, Mode, ModelReport, Recompute, Training,
};
use yew::prelude::*;

use super::fold;
use crate::state::{Store, editing, use_store};
use crate::widgets::{Checkbox, Message, NumberField, choice_field};

#[component]
pub(super) fn TrainingFields() -> Html {
    let store = use_store();
    let training = &store.form.settings().0.training;
    let model = store.model.as_ref().map(|model| &model.report);

    let freezable: Vec<_> = model
        .iter()
        .flat_map(|model| &model.components)
        .copied()
        .filter(|one| one.can_freeze())
        .collect();
    let multimodal = store.lengths.as_ref().is_some_and(|lengths| lengths.report.multimodal);
    let switch = |label, hint, checked, set: fn(&mut Training, bool)| {
        let onchange = editing(&store, move |form, on| set(&mut form.chosen.training, on));
        html! { <Checkbox label={AttrValue::Static(label)} hint={AttrValue::Static(hint)} {checked} {onchange} /> }
    };
    let contents = html! {
        <>
            <div class="fields">
                {choice_field(&store, "Mode", training.mode, |form, one| form.chosen.training.mode = one)}
                if training.mode != Mode::Forward {
                    {choice_field(&store, "Recompute", training.recompute, |form, one| form.chosen.training.recompute = one)}
                }
                if training.mode == Mode::Lora {
                    <NumberField field={Field::LoraRank} label="LoRA rank" hint="The inner width of each adapter." />
                }
                {choice_field(&store, "Attention", training.attention, |form, one| form.chosen.training.attention = one)}
                <Message field={Field::LoraRank} />
            </div>
            if training.mode == Mode::Lora {
                {subset(&store, "Adapters on", LoraTarget::ALL, &training.lora_targets, |training| &mut training.lora_targets)}
                <Message field={Field::LoraTargets} />
            } else if training.mode == Mode::Full {
                {subset(&store, "Frozen weights", &freezable, &training.frozen, |training| &mut training.frozen)}
            }
            <div class="switches">
                {switch("Pad each row to the capacity", "Padding costs as much as one more sequence.", training.pad, |training, on| training.pad = on)}
                if model.is_some_and(|model| model.mtp_modules > 0) {
                    {switch("Multi-token prediction", "Runs the config's extra modules, and the LM head again for each.", training.mtp, |training, on| training.mtp = on)}
                }
                if multimodal {
                    {switch("Block mask over image runs", "The tokens of a conditional image all see each other.", training.block_mask, |training, on| training.block_mask = on)}
                    {switch("Prepend a timestep token", "One more token goes before each sample's diffusion tokens.", training.timestep_token, |training, on| training.timestep_token = on)}
                }
            </div>
        </>
    };
    let state = describe(training, model, multimodal).join(" · ");
    fold(&store, "Training", state, &[Field::LoraRank, Field::LoraTargets], contents)
}

/// A checkbox for each of `all`.
fn subset<C: Choice + Ord>(
    store: &Store,
    legend: &'static str,
    all: &[C],
    chosen: &[C],
    list: fn(&mut Training) -> &mut Vec<C>,
) -> Html {
    let checkbox = |&one: &C| {
        let onchange = editing(store, move |form, on: bool| {
            let list = list(&mut form.chosen.training);
            list.retain(|&other| other != one);
            list.extend(on.then_some(one));
            flopsheet_core::order::sort(list, C::cmp);
        });
        html! { <Checkbox label={one.label()} hint={one.meaning()} checked={chosen.contains(&one)} {onchange} /> }
    };
    html! { <fieldset class="subset"><legend>{legend}</legend>{for all.iter().map(checkbox)}</fieldset> }
}

/// The mode, and whatever else differs from the default.
pub(crate) fn describe(
    training: &Training,
    model: Option<&ModelReport>,
    multimodal: bool,
) -> Vec<String> {
    let (has_mtp, components) =
        model.map_or((false, &[][..]), |model| (model.mtp_modules > 0, &model.components));
    let mode = match training.mode {
        Mode::Lora => format!("LoRA, rank {}", training.lora_rank),
        Mode::Full if training.frozen.iter().any(|one| components.contains(one)) => {
            "Partly frozen".into()
        }
        mode => mode.label().into(),
    };
    let others = [
        (training.mode != Mode::Forward && training.recompute != Recompute::None, "recompute"),
        (training.attention == AttentionSpan::Row, "attention across the row"),
        (training.pad, "padded"),
        (training.mtp && has_mtp, "MTP"),
        (training.block_mask && multimodal, "block mask"),
        (training.timestep_token && multimodal, "timestep token"),
    ];
    [mode]
        .into_iter()
        .chain(others.into_iter().filter(|&(on, _)| on).map(|(_, name)| name.into()))
        .collect()
}
