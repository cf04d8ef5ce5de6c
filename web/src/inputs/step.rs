//! How steps are made and dealt.

use flopsheet_core::display::binary;
use flopsheet_core::{BalanceBy, Field, ScoreBy, View};
use yew::prelude::*;

use super::{cost_menu, custom_cost_field, fold};
use crate::state::{Store, editing, use_store};
use crate::widgets::{Checkbox, Message, NumberField, choice_field};

#[component]
pub(super) fn StepFields() -> Html {
    let store = use_store();
    let (form, chosen) = (&store.form, &store.form.chosen);
    let is_overview = form.view == View::Overview;
    html! {
        <div class="group">
            <h2>{"Step"}</h2>
            <div class="fields">
                <NumberField field={Field::Capacity} label="Bin capacity" unit="tokens" hint="The most tokens in one micro-batch of one rank." />
                <NumberField field={Field::Batch} label="Sequences a step" placeholder="all" hint="Over all ranks. Leave it empty to make all the lengths one step." />
                <Message field={Field::Capacity} />
                <Message field={Field::Batch} />
                <NumberField field={Field::Ranks} label="Ranks" unit="replicas" hint="Data-parallel replicas, not GPUs: 64 GPUs with tensor parallel 8 are 8 ranks." />
                <NumberField field={Field::GpusPerRank} label="GPUs a rank" unit="TP×CP×PP" hint="Tensor × context × pipeline parallel. It changes the step time and nothing else." />
                <Message field={Field::Ranks} />
                <Message field={Field::GpusPerRank} />
            </div>
            <div class="fields">
                {choice_field(&store, "Above capacity", chosen.overlong, |form, one| form.chosen.overlong = one)}
                <Checkbox
                    label="Pack first (fine-tuning)"
                    hint="Pack the whole dataset, shuffle the bins, and deal some to each rank. Otherwise each step's sequences are packed and balanced, as in RL."
                    checked={chosen.pack_first}
                    onchange={editing(&store, |form, on| form.chosen.pack_first = on)}
                />
                if !chosen.pack_first {
                    {choice_field(&store, "Strategy", chosen.strategy, |form, one| form.chosen.strategy = one)}
                    if chosen.uses_cost_model() {
                        {cost_menu(&store, "Balance by", chosen.balance_by, &[], |form, one| form.chosen.balance_by = one)}
                    } else {
                        <p class="note beside">{"It balances nothing."}</p>
                    }
                    if !chosen.strategy.is_ours() {
                        <p class="note version">{"As in "}{chosen.strategy.version()}</p>
                    }
                    if chosen.balance_by == BalanceBy::Column {
                        <Message field={Field::BalanceBy} />
                    }
                } else {
                    {packer_fields(&store)}
                }
                if is_overview && form.is_shown(Field::CustomCost) {
                    {custom_cost_field()}
                    <Message field={Field::CustomCost} />
                }
                if form.is_shown(Field::MicroBatches) {
                    <NumberField field={Field::MicroBatches} label="Micro-batches a rank" placeholder={if chosen.pack_first { "to hold a batch" } else { "the fewest" }} hint="Leave it empty for as many as the step's sequences need." />
                    <Message field={Field::MicroBatches} />
                    if chosen.pack_first && !form.text(Field::MicroBatches).trim().is_empty() {
                        <p class="note version">{"This number sets a step's size, so “Sequences a step” is not used."}</p>
                    }
                }
                if store.calibration.is_some() || chosen.score_by == ScoreBy::Time {
                    {choice_field(&store, "Score by", chosen.score_by, |form, one| form.chosen.score_by = one)}
                }
                if is_overview && form.needs(Field::Timings) && store.error(Field::Timings).is_some() {
                    <Message field={Field::Timings} />
                    <p class="note version">{"Measured times are in the Compare view, under Calibration."}</p>
                }
            </div>
            {choice_field(&store, "When ranks wait", chosen.sync, |form, one| form.chosen.sync = one)}
        </div>
    }
}

fn packer_fields(store: &Store) -> Html {
    html! {
        <>
            <div class="field wide">{choice_field(store, "Packer", store.form.chosen.packer, |form, one| form.chosen.packer = one)}</div>
            <NumberField field={Field::Buffer} label="Packer's buffer" placeholder="all" unit="sequences" hint="How many sequences the packer sees at a time, when packing first. TRL takes 1,000." />
            <Message field={Field::Packer} />
            <Message field={Field::Buffer} />
        </>
    }
}

#[component]
pub(super) fn LimitFields() -> Html {
    let store = use_store();
    let (settings, _) = store.form.settings();
    let contents = html! {
        <div class="fields">
            <NumberField field={Field::MaxLength} label="Max length" placeholder="capacity" unit="tokens" hint="A limit on a sequence's length that is below the capacity." />
            <NumberField field={Field::PadMultiple} label="Pad each to a multiple of" unit="tokens" hint="Padding takes room and costs FLOPs. It stops at the capacity." />
            <Message field={Field::MaxLength} />
            <Message field={Field::PadMultiple} />
            if !settings.pack_first && store.form.is_shown(Field::Packer) {
                {packer_fields(&store)}
            }
        </div>
    };
    let limit = settings
        .max_length
        .map_or("no max length".into(), |tokens| format!("max length {}", binary(tokens.into())));
    let multiple =
        (settings.pad_multiple > 1).then(|| format!(" · multiples of {}", settings.pad_multiple));
    let fields = [Field::MaxLength, Field::PadMultiple, Field::Buffer];
    fold(
        &store,
        "Packing",
        limit + &multiple.unwrap_or_default(),
        &fields[..if settings.pack_first { 2 } else { 3 }],
        contents,
    )
}

#[component]
pub(super) fn SamplingFields() -> Html {
    let store = use_store();
    let (settings, _) = store.form.settings();
    let has_steps = store.form.view != View::RlStep || store.error(Field::Steps).is_some();
    let steps =
        settings.steps.map_or("all steps · ".into(), |steps| format!("up to {steps} steps · "));
    let contents = html! {
        <div class="fields">
            if has_steps {
                <NumberField field={Field::Steps} label="Steps to plan" placeholder="all" hint="The most steps to plan. Leave it empty for a whole epoch." />
            }
            <NumberField field={Field::Seed} label="Seed" hint="Shuffles a histogram or a distribution, and bins that were packed first. A list keeps its order." />
            <Message field={Field::Steps} />
            <Message field={Field::Seed} />
        </div>
    };
    fold(
        &store,
        "Sampling",
        format!("{}seed {}", if has_steps { &steps } else { "" }, settings.seed),
        &[Field::Steps, Field::Seed],
        contents,
    )
}
