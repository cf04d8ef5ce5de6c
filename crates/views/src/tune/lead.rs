//! The answer, in one sentence.

use flopsheet_core::display::{amount, binary, counted, grouped, memory, percent};
use flopsheet_core::markup::text;
use flopsheet_core::tune::{Defeat, Setup, TIE, Tuning};
use flopsheet_core::{Choice, Count, TrainerPreset};

use super::{Tuned, words};
use crate::document::{
    Action, Block, Button, ButtonStyle, Lead, MarkedFinding, Progress, Text, Tile, Value,
};
use crate::estimate;

pub(super) fn without_a_device() -> Lead {
    let button = Button::new(
        ButtonStyle::Primary,
        "Use an H100 SXM",
        vec![Action::set("device", "h100-sxm")],
    );
    let notice = Block::Notice {
        text: "Choose yours under Hardware.".into(),
        buttons: vec![button],
        is_urgent: false,
    };
    Lead {
        finding: MarkedFinding::new("Tuning needs a device, for its seconds and its memory.", ""),
        blocks: vec![notice],
        ..Lead::default()
    }
}

pub(super) fn lead(tuned: &Tuned) -> Lead {
    let progress = Progress::of(&tuned.found);
    let Some(tuning) = &tuned.found.value else {
        return Lead {
            finding: MarkedFinding::new("Searching…", ""), progress, ..Lead::default()
        };
    };
    let Some(pick) = tuned.pick() else {
        return Lead { finding: nothing_runs(tuned, tuning), is_fault: true, ..Lead::default() };
    };
    let headline = text!(
        "{}{} takes {} per step{}.",
        if tuned.found.is_done() { "" } else { "So far: " },
        words::name(pick),
        estimate::value(pick.step_seconds).named("tuned_step_seconds"),
        rival(tuning).map_or(String::new(), |present| against(pick, present))
    );
    let detail = text!("With {}.", words::details(&pick.settings));
    let warnings = warnings(tuned, tuning, pick).into_iter().map(Block::warning);
    let blocks = [tiles(tuned, pick)].into_iter().chain(warnings).collect();
    Lead { finding: MarkedFinding::new(headline, detail), progress, blocks, is_fault: false }
}

fn tiles(tuned: &Tuned, pick: &Setup) -> Block {
    let band = estimate::range(&[pick.low, pick.high].map(Value::seconds));
    let total = pick.memory.total_bytes.map(|total| text!("of {}", Value::memory(total)));
    let scope = (!pick.settings.pack_first).then_some("without generation");
    let span = format!("Time for {}", words::span(tuned.goal));
    let cost = pick.cost.zip(tuned.goal.price).map(|(cost, price)| {
        Tile::new(
            "Its cost",
            Value::amount(cost).approximate(true),
            format!("in your currency, at {} per GPU-hour", amount(price)),
        )
    });
    let tiles = [
        Tile::new("Step time", estimate::value(pick.step_seconds), band),
        Tile::new("Memory needed", crate::memory::needed(&pick.memory).approximate(true), total),
        Tile::new(
            &span,
            Value::seconds(pick.hours * 3600.0).approximate(true),
            scope.unwrap_or("of training"),
        ),
    ];
    Block::Tiles(tiles.into_iter().chain(cost).collect())
}

/// The job as it stands, if it has as many GPUs as the options.
fn rival(tuning: &Tuning) -> Option<&Setup> {
    tuning.present.as_ref().filter(|own| {
        u64::from(own.ranks) * u64::from(own.settings.gpus_per_rank) == u64::from(tuning.gpus)
    })
}

/// By tokens per second, since the job as it stands may have other steps.
fn against(pick: &Setup, present: &Setup) -> String {
    let saving = 1.0 - present.tokens_per_second / pick.tokens_per_second;
    match saving {
        _ if present.memory.overflows() => ", and fits where your settings do not".into(),
        _ if saving.abs() <= TIE => ", about as long as your settings".into(),
        0.0.. => format!(": {} less time than yours", percent(saving)),
        _ => format!(": {} more time than yours", percent(-saving)),
    }
}

fn warnings(tuned: &Tuned, tuning: &Tuning, pick: &Setup) -> Vec<Text> {
    let share = |lost: Count| percent(lost.share_of(tuned.job.lengths.figures.tokens));
    let present = rival(tuning);
    let job = &tuned.job.scenario.settings;
    let (own, searched) = (TrainerPreset::of(job), tuned.goal.trainer_for(job).label());
    let is_swapped = tuned.goal.trainer.is_none() && !own.is_ours() && own.label != searched;
    let all = [
        is_swapped.then(|| format!("Tune has no search for {}. These options are for {searched}, the nearest.", own.label)),
        (!pick.has_room).then(|| match tuning.options.iter().find(|one| one.has_room) {
            Some(roomy) => format!(
                "Its memory is tight. The fastest with room to spare takes {} longer: {}, {}.",
                percent(roomy.step_seconds / pick.step_seconds - 1.0),
                words::name(roomy),
                words::details(&roomy.settings)
            ),
            None => "Its memory is tight, and so is that of every setup that fits.".into(),
        }),
        job.batch.filter(|&batch| !job.ignores_batch() && tuning.rows_per_step.is_some() && batch.abs_diff(tuning.sequences_per_step) * 20 > batch).map(|batch| {
            format!("Each option packs about {} into a step, where your batch has {}.", counted(tuning.sequences_per_step, "sequence"), grouped(batch))
        }),
        (tuned.job.lengths.figures.sequences < tuning.sequences_per_step).then(|| {
            format!("The lengths are only {}, less than one batch. Each option is timed on those alone, so give more.", counted(tuned.job.lengths.figures.sequences, "sequence"))
        }),
        (pick.tokens_lost > Count::ZERO).then(|| {
            format!("Your max length of {} loses {} of the tokens, in every option.", binary(tuning.max_length.into()), share(pick.tokens_lost))
        }),
        present.filter(|present| present.tokens_lost > pick.tokens_lost).map(|present| {
            format!("Your capacity loses {} of the tokens, which the options keep. To allow that, give a max length under Packing.", share(present.tokens_lost))
        }),
        present.filter(|present| !present.memory.overflows() && present.tokens_per_second > (1.0 + TIE) * pick.tokens_per_second).map(|_| {
            "Your settings are not among those searched: they have other software, shorter sequences, or a layout that this trainer lacks.".into()
        }),
    ];
    all.into_iter().flatten().map(Text::from).collect()
}

fn nothing_runs(tuned: &Tuned, tuning: &Tuning) -> MarkedFinding {
    let job = &tuned.job.scenario.settings;
    let (trainer, cluster) =
        (tuned.goal.trainer_for(job).label(), words::cluster(tuning.gpus, job));
    let detail = match &tuning.nearest_miss {
        Some((nearest, Defeat::DoesNotFit(needed, total))) => format!(
            "The nearest is {}, with {}. A GPU needs {} and has {}.",
            words::layout(nearest),
            words::details(nearest),
            memory(needed.to_f64()),
            memory(total.to_f64())
        ),
        Some((nearest, Defeat::Rejected(reason))) => format!(
            "The nearest is {}, where {}. A step has {}.",
            words::layout(nearest),
            reason.label(),
            tuning.rows_per_step.map_or(
                counted(tuning.sequences_per_step, "sequence"),
                |rows| format!("{} rows", grouped(rows))
            )
        ),
        _ => String::new(),
    };
    MarkedFinding::new(format!("No setup of {trainer} runs this job on {cluster}."), detail)
}
