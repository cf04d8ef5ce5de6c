//! Max length × capacity × packer, the fine-tuning way.

use flopsheet_charts::Value;
use flopsheet_core::display::{binary, counted};
use flopsheet_core::{Choice, Field, FineTuning, Packer, Part, ScoreBy, Setup};
use yew::prelude::*;

use super::{Card, findings};
use crate::state::{Store, editing};
use crate::widgets::table::{self, Row, barred, cell};
use crate::widgets::{Checkbox, Message, NumberField};

const HEAD: [(&str, &str); 11] = [
    ("Packer", ""),
    ("max length", ""),
    ("capacity", ""),
    ("GPU-hours", "For one epoch."),
    (
        "cut",
        "The share of sequences that are truncated, split or dropped, or that the packer cuts in two.",
    ),
    ("tokens lost", ""),
    ("fill", "The share of the bins' room that tokens take."),
    ("idle", "The mean over the planned steps."),
    ("sequences a step", ""),
    ("steps", "In one epoch."),
    ("use", ""),
];

pub(super) fn card(store: &Store) -> Html {
    let tuning =
        findings(store, Part::FineTuning).and_then(|compared| compared.fine_tuning.as_ref());
    let switch = |&packer: &Packer| {
        let onchange = editing(store, move |form, on: bool| {
            form.asked.packers.retain(|&other| other != packer);
            form.asked.packers.extend(on.then_some(packer));
        });
        html! { <Checkbox label={packer.label()} hint={packer.meaning()} checked={store.form.asked.packers.contains(&packer)} {onchange} /> }
    };
    let tried = |of: fn(&Setup) -> u32| {
        let mut values: Vec<u32> =
            tuning.iter().flat_map(|tuning| &tuning.setups).map(of).collect();
        flopsheet_core::order::sort(&mut values, Ord::cmp);
        values.dedup();
        values.into_iter().map(|value| binary(value.into())).collect::<Vec<_>>().join(" ")
    };
    let controls = html! {
        <div class="controls">
            <NumberField field={Field::MaxLengths} label="Max lengths to try" placeholder={tried(|setup| setup.max_length)} hint="Up to four, parted by spaces." />
            <NumberField field={Field::Capacities} label="Capacities to try" placeholder={tried(|setup| setup.capacity)} hint="Up to four, parted by spaces." />
            <fieldset class="subset packers"><legend>{"Packers"}</legend>{for Packer::ALL.iter().map(switch)}</fieldset>
            <Message field={Field::MaxLengths} />
            <Message field={Field::Capacities} />
        </div>
    };
    let body = tuning
        .filter(|tuning| !tuning.setups.is_empty())
        .map(|tuning| body(store, tuning))
        .unwrap_or_default();
    Card {
        id: "fine-tuning",
        topic: "Max length × capacity × packer",
        finding: tuning.map(FineTuning::headline),
        controls,
        body,
    }
    .show(store, Some(Part::FineTuning))
}

fn body(store: &Store, tuning: &FineTuning) -> Html {
    let epochs = || tuning.setups.iter().filter_map(|setup| setup.figures.as_ref());
    let (most, slots) = (
        epochs().map(|epoch| epoch.gpu_hours).fold(f64::MIN_POSITIVE, f64::max),
        tuning.micro_batches,
    );
    let row = |setup: &Setup| {
        let Setup { max_length, capacity, packer, .. } = *setup;
        let is_choice = tuning.choice().is_some_and(|(choice, _)| choice == setup);
        let sizes = [max_length, capacity].map(|tokens| binary(tokens.into()));
        let mut cells = Vec::from(
            [max_length, capacity]
                .map(|tokens| cell("", Value::count(tokens).shown_as(binary(tokens.into())))),
        );
        if let Some(epoch) = &setup.figures {
            let loss =
                |share: f64| cell(if share > 0.0 { "fault" } else { "quiet" }, Value::share(share));
            let adopt = editing(store, move |form, _| {
                form.adopt_setup(max_length, capacity, packer, slots)
            });
            let name =
                format!("Use {}, max length {}, capacity {}", packer.name(), sizes[0], sizes[1]);
            cells.push(barred(Value::amount(epoch.gpu_hours), epoch.gpu_hours / most, is_choice));
            cells.extend([loss(epoch.sequences_cut_share), loss(epoch.tokens_lost_share)]);
            let values = [
                Value::share(epoch.fill),
                Value::share(epoch.idle_share),
                Value::amount(epoch.sequences_a_step),
                Value::count(epoch.steps_in_epoch),
            ];
            cells.extend(values.map(|value| cell("", value)));
            cells.push(cell("", "–").showing(
                html! { <button class="link" aria-label={name} onclick={adopt}>{"Use"}</button> },
            ));
        } else {
            cells.push(cell("words fault", setup.refused.clone().unwrap_or_default()).spanning(8));
        }
        table::row(
            &format!("{}-{max_length}-{capacity}", packer.id()),
            is_choice,
            cell("", packer.label()),
            cells,
            None,
        )
    };
    let same_sizes = |one: &Setup, other: &Setup| {
        (one.max_length, one.capacity) == (other.max_length, other.capacity)
    };
    let groups: Vec<Vec<Row>> =
        tuning.setups.chunk_by(same_sizes).map(|group| group.iter().map(row).collect()).collect();
    let settings = store.step.as_ref().map_or(&store.form.chosen, |step| &step.settings);
    let speed = match settings.score_by {
        ScoreBy::Time => "the fitted time".into(),
        _ => format!(
            "{}% of {} TFLOP/s while busy",
            settings.hardware.percent_of_peak, settings.hardware.peak_tflops
        ),
    };
    let sampled = epochs()
        .any(|epoch| epoch.sample)
        .then_some(" Packers that depend on the order are scaled up from a sample.");
    html! {
        <>
            {table::grouped_table("Max length, capacity and packer", "setups", &[], &HEAD, groups)}
            <p class="note">
                {format!(
                    "The dataset is packed first and shuffled, and each rank runs {} a step, so fuller bins make larger steps. Hours are at {speed}, waiting included, and \
                     depend a little on the shuffle.", counted(slots, "micro-batch")
                )}
                {sampled}
            </p>
        </>
    }
}
