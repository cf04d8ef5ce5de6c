//! The inputs that a view rests on, each under the name that the page gives it.

use flopsheet_core::display::{compact, counted, grouped};
use flopsheet_core::input::{Group, InputState, Inputs};
use flopsheet_core::rl::RlStep;
use flopsheet_core::{Lengths, LengthsPreset, Model, OwnHardware, Result, Timings, Training, View};

use crate::ViewUnit;
use crate::context::{Job, preset_name};
use crate::form::{self, Section};

/// One input, in words.
#[derive(Clone, PartialEq)]
pub(super) struct Stated {
    /// What pairs it with the other scenario's.
    pub(super) key: String,
    pub(super) name: String,
    pub(super) value: String,
    /// All of it, where `value` is only a summary.
    pub(super) whole: Option<Whole>,
    /// Whether a reader needs it even when there is nothing to compare it with.
    pub(super) is_notable: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Whole {
    Model(Model),
    Lengths(Lengths),
    Timings(Timings),
}

impl Stated {
    fn new(name: &str, value: String, whole: Option<Whole>) -> Self {
        Self { key: name.into(), name: name.into(), value, whole, is_notable: true }
    }

    fn declared(state: &InputState) -> Self {
        Self {
            key: format!("input.{}", state.declared.id),
            is_notable: state.is_notable(),
            ..Self::new(state.declared.label, state.shown.clone(), None)
        }
    }
}

pub(super) fn of(job: &Job) -> Result<Vec<Stated>> {
    let (saved, scenario, unit) = (job.saved, job.scenario, ViewUnit::of(job.saved));
    let (sections, mut all) = ((unit.sections)(saved), vec![model(job, "Model", &scenario.model)?]);
    if sections.contains(&Section::Lengths) {
        all.push(lengths(job, &scenario.lengths));
        all.extend(scenario.timings.as_ref().map(|timings| {
            let rows = job.evaluator.calibration(timings).measured.len() as u64;
            Stated::new(
                "Measured times",
                counted(rows, "micro-batch"),
                Some(Whole::Timings(timings.clone())),
            )
        }));
    }
    // Hardware is compared with hardware, whoever holds it.
    let is_stated = |state: &&InputState| state.applies && state.declared.id != OwnHardware::SWITCH;
    all.extend(form::states(saved, &job.facts()).iter().filter(is_stated).map(Stated::declared));
    if unit.view == View::Overview {
        all.push(Stated::new(
            "Step shown",
            grouped(job.evaluator.step(scenario, saved.step)?.figures.index + 1),
            None,
        ));
    }
    if let Some(step) =
        saved.rl_step.as_ref().filter(|_| sections.contains(&Section::Open(Group::Rollouts)))
    {
        all.extend(rl_data(job, step)?);
    }
    Ok(all)
}

fn model(job: &Job, name: &str, model: &Model) -> Result<Stated> {
    let report = &job.evaluator.model(model, &Training::default())?.figures;
    let size = report
        .params_total
        .map_or(String::new(), |all| format!(", {} parameters", compact(all.to_f64())));
    let words = preset_name(report).map_or(report.model_type.clone() + &size, String::from);
    Ok(Stated::new(name, words, Some(Whole::Model(model.clone()))))
}

fn lengths(job: &Job, lengths: &Lengths) -> Stated {
    let preset = job.lengths.figures.preset.as_deref().and_then(LengthsPreset::find);
    Stated::new(
        "Lengths",
        preset.map_or_else(|| describe(lengths), |one| one.name.into()),
        Some(Whole::Lengths(lengths.clone())),
    )
}

/// An RL step takes as many from a description as it needs, so its count is left out.
fn spread(name: &str, lengths: &Lengths) -> Stated {
    let description = describe(lengths);
    let shape =
        description.split("sequences=").next().unwrap_or_default().trim_end_matches([' ', ';']);
    Stated::new(name, shape.into(), Some(Whole::Lengths(lengths.clone())))
}

fn rl_data(job: &Job, step: &RlStep) -> Result<Vec<Stated>> {
    let mut all = vec![spread("Prompt lengths", &step.prompts)];
    all.extend(step.responses.iter().map(|responses| spread("Response lengths", responses)));
    for (place, call) in step.calls.iter().enumerate() {
        let name = match step.calls[..place].iter().filter(|other| other.name == call.name).count()
        {
            0 => call.name.clone(),
            namesakes => format!("{} ({})", call.name, namesakes + 1),
        };
        let states = call.all_states();
        let mut own = vec![Stated::new(
            &name,
            form::summary(states.iter().filter(|state| state.id != "call_name")),
            None,
        )];
        own.extend(
            call.model
                .as_ref()
                .map(|own| model(job, &format!("{name}: model"), own))
                .transpose()?,
        );
        own.extend(call.lengths.iter().map(|own| spread(&format!("{name}: lengths"), own)));
        // A user's name for a call could be any other input's.
        all.extend(
            own.into_iter().map(|stated| Stated { key: format!("call.{}", stated.key), ..stated }),
        );
    }
    Ok(all)
}

/// A description in its own words, or else some figures.
pub(super) fn describe(lengths: &Lengths) -> String {
    lengths.description().map_or_else(
        || {
            let report = lengths.report();
            format!(
                "{}, median {}, max {}",
                counted(report.sequences, "sequence"),
                grouped(report.p50),
                grouped(report.max)
            )
        },
        |description| description.trim().replace('\n', "; "),
    )
}
