//! The RL step view: generation, scoring and training, side by side.

mod cache;
mod generation;
mod lead;
mod logged;
mod planned;

use std::rc::Rc;

use flopsheet_charts::BarsChart;
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::input::{Group, Inputs};
use flopsheet_core::rl::{CallFigures, CallKind, RlFigures};
use flopsheet_core::{Error, Field, Result, Saved, View};

use crate::context::Job;
use crate::document::{Block, Card, Document, KeyFigure, Panel, Value};
use crate::form::Section;
use crate::{ViewUnit, estimate, memory};

pub(crate) const VIEW: ViewUnit = ViewUnit {
    view: View::RlStep,
    sections: |_| {
        use Group::{Hardware, Parallelism, Sampling, Software, Step, Training};
        let folded =
            [Hardware, Step, Parallelism, Software, Training, Sampling].map(Section::Folded);
        [Section::Model, Section::Open(Group::Rollouts), Section::Calls]
            .into_iter()
            .chain(folded)
            .collect()
    },
    own_inputs: Some(|saved| saved.rl_step.as_ref().map(|step| step as &dyn Inputs)),
    // Each call has its own GPUs and sequences, and cuts none of them.
    unused: &[
        "steps",
        "ranks",
        "batch",
        "overlong",
        "pack_first",
        "balance_by",
        "packer",
        "buffer",
        "shuffle",
        "mini_batches",
        "custom_cost",
        "micro_batches",
        "score_by",
        "measured_step_seconds",
    ],
    in_cards: &["engine_memory_percent"],
    document,
};

fn document(saved: &Saved, evaluator: &Evaluator) -> Result<Document> {
    let step = saved
        .rl_step
        .as_ref()
        .ok_or_else(|| Error::new(Field::Link, "There is no RL step.", "Give one."))?;
    let (job, figures) = (Job::new(saved, evaluator)?, evaluator.rl_step(&saved.scenario, step)?);
    let bars = BarsChart::of_calls(&figures).map(|chart| Panel::new(chart).into());
    let calls = Card::new("calls", "The calls", vec![Block::Columns(bars.into()), Block::foot("")]);
    let details = cache::card(&figures)
        .into_iter()
        .chain(generation::cards(&figures).into_iter().flatten())
        .chain([logged::card(&figures)]);
    let cards = [calls]
        .into_iter()
        .chain(planned::card(&figures))
        .chain(details.map(|card| card.folded(true)));
    Ok(Document {
        context: vec![job.model_name()],
        lead: Rc::new(lead::lead(&figures)),
        cards: cards.map(Rc::new).collect(),
        small_print: "Times at a share of the peak rest on counted FLOPs and bytes. They leave out communication, weight transfer, scheduling, and the \
            limit of the KV cache. Click any underlined figure for its formula."
            .into(),
        key_figures: key_figures(&figures),
        assumptions: figures.assumptions.clone(),
        caveats: figures.calls.iter().find_map(|call| estimate::rough(&call.time.as_ref()?.rough)).into_iter()
            .chain(figures.calls.iter().filter(|call| call.kind == CallKind::Train).find_map(|call| memory::rough(call.memory.as_ref()?))).collect(),
        placeholders: saved.scenario.settings.assumed().into_iter().chain([
            ("prompts_per_step".into(), figures.prompts.to_string()),
            ("samples_per_prompt".into(), (figures.responses / figures.prompts).to_string()),
        ]).collect(),
        ..Document::default()
    })
}

fn key_figures(all: &RlFigures) -> Vec<KeyFigure> {
    let is_estimate = all.calls.iter().any(|call| !call.measured);
    let share = |key, name, call: Option<&CallFigures>, percent: Option<f64>| {
        Some(KeyFigure::share(
            key,
            name,
            Value::fraction(percent? / 100.0).approximate(!call?.measured),
        ))
    };
    let totals = [
        KeyFigure::new(
            "step_seconds",
            "Step time",
            Value::seconds(all.step_seconds).approximate(is_estimate),
        ),
        KeyFigure::new("total_flops", "FLOPs of the step", Value::flops(all.total_flops)),
        KeyFigure::new(
            "gpu_hours",
            "GPU-hours",
            Value::amount(all.gpu_hours).approximate(is_estimate),
        ),
    ];
    let shares = [
        share("actor_mfu", "Actor MFU", all.actor(), all.actor_mfu_percent),
        share("actor_mbu", "Actor MBU", all.actor(), all.actor_mbu_percent),
        share("learner_mfu", "Learner MFU", all.learner(), all.learner_mfu_percent),
    ];
    let times = all.calls.iter().enumerate().map(|(place, call)| {
        // Calls go by their names, which may repeat.
        let namesakes = all.calls[..place].iter().filter(|other| other.name == call.name).count();
        let value = Value::seconds(call.seconds).approximate(!call.measured);
        KeyFigure::new(
            &format!("seconds.{namesakes}.{}", call.name),
            &format!("{}: time", call.name),
            value,
        )
    });
    let planned = all.time.map(|time| {
        KeyFigure::new(
            "estimated_step_seconds",
            "Step time, as planned",
            estimate::value(time.seconds),
        )
    });
    let at_once = all.actor().and_then(|call| call.cache.as_ref()).map(|cache| {
        KeyFigure::new(
            "mean_at_once",
            "Sequences in an engine's cache",
            Value::count(cache.mean_at_once),
        )
    });
    totals
        .into_iter()
        .chain(shares.into_iter().flatten())
        .chain(times)
        .chain(planned)
        .chain(at_once)
        .collect()
}
