//! The Tune view: the fastest way to run the job, as settings for its trainer.

mod lead;
mod losers;
mod options;
mod remedies;
mod scaling;
mod shorter;
mod words;

use std::rc::Rc;

use flopsheet_core::evaluator::{Evaluator, Partial};
use flopsheet_core::input::Group;
use flopsheet_core::tune::{Depth, Goal, Setup, Tuning};
use flopsheet_core::{Choice, Overlong, Result, Saved, Scenario, Settings, View};

use crate::context::Job;
use crate::document::{Action, Card, Document, KeyFigure, Progress, Value};
use crate::form::{self, Section};
use crate::{ViewUnit, estimate, memory};

pub(crate) const VIEW: ViewUnit = ViewUnit {
    view: View::Tune,
    sections: |saved| {
        let mut sections = form::planning_sections(saved);
        sections.insert(2, Section::Open(Group::Goal));
        sections
    },
    own_inputs: Some(|saved| Some(&saved.goal)),
    unused: &["measured_step_seconds"],
    in_cards: &["shorter_lengths"],
    document: |saved, evaluator| document(saved, evaluator, true),
};

/// A job, and what has been found for it so far.
struct Tuned<'a> {
    job: &'a Job<'a>,
    goal: &'a Goal,
    has_present: bool,
    found: Partial<Tuning>,
}

impl Tuned<'_> {
    fn pick(&self) -> Option<&Setup> {
        let tuning = self.found.value.as_ref()?;
        tuning.options.get(tuning.recommended?)
    }

    /// A short search of another job, or of this one on other GPUs.
    fn glance(&self, scenario: &Scenario, goal: &Goal) -> Result<Partial<Tuning>> {
        self.job.evaluator.tuning(scenario, goal, Depth::Glance { has_present: self.has_present })
    }

    fn card(&self, id: &str, topic: &str) -> Card {
        Card { progress: Progress::of(&self.found), ..Card::new(id, topic, Vec::new()) }
    }
}

/// `has_present` says whether the settings of `saved` are a job that runs, and not just defaults.
pub(crate) fn document(
    saved: &Saved,
    evaluator: &Evaluator,
    has_present: bool,
) -> Result<Document> {
    let (job, goal) = (Job::new(saved, evaluator)?, &saved.goal);
    let settings = &job.scenario.settings;
    if settings.hardware.device.is_none() {
        return Ok(Document {
            context: job.context(),
            lead: Rc::new(lead::without_a_device()),
            ..Document::default()
        });
    }
    let found = evaluator.tuning(job.scenario, goal, Depth::Whole { has_present })?;
    let tuned = Tuned { job: &job, goal, has_present, found };
    let pick = tuned.pick();
    let mut refusals = Vec::new();
    let cards = match &tuned.found.value {
        Some(tuning) if tuning.options.is_empty() => {
            vec![Some(remedies::card(&tuned)), losers::card(&tuned)]
        }
        _ => vec![
            Some(options::card(&tuned)),
            options::settings_card(&tuned),
            losers::card(&tuned).map(|card| card.folded(true)),
            Some(shorter::card(&tuned, &mut refusals).folded(goal.shorter_lengths.is_empty())),
            Some(scaling::card(&tuned).folded(true)),
        ],
    };
    let doubts = pick
        .into_iter()
        .flat_map(|pick| [estimate::rough(&pick.rough), memory::rough(&pick.memory)])
        .flatten();
    // Those of the job as it stands say nothing of the options.
    let mut caveats = job.caveats();
    caveats.retain(|caveat| !caveat.name.starts_with("Rough"));
    caveats.extend(doubts);
    let (trainer, gpus) = (goal.trainer_for(settings), goal.gpus(settings)?);
    let mut context = job.context();
    context.truncate(2);
    context.extend([words::cluster(gpus, settings), trainer.label().into()]);
    Ok(Document {
        context,
        assumptions: caveats
            .iter()
            .map(|caveat| format!("{}. {}", caveat.name, caveat.meaning))
            .chain([job.basis().into()])
            .collect(),
        caveats,
        lead: Rc::new(lead::lead(&tuned)),
        cards: cards.into_iter().flatten().map(Rc::new).collect(),
        small_print: format!(
            "{} Try the recommended settings for a few steps before a long run.",
            job.basis()
        ),
        key_figures: pick.filter(|_| tuned.found.is_done()).map(key_figures).unwrap_or_default(),
        placeholders: settings
            .assumed()
            .into_iter()
            .chain([(
                "trainer".into(),
                format!("{} (nearest)", Goal::default().trainer_for(settings).label()),
            )])
            .chain([("tuned_gpus".into(), gpus.to_string())])
            .collect(),
        refusals,
        ..Document::default()
    })
}

/// Types `text` into `input`. A max length would stop a job that refuses long sequences, so that then cuts them.
fn setting(job: &Settings, input: &str, text: String) -> Vec<Action> {
    let cuts = input == "max_length" && job.overlong == Overlong::Refuse;
    [Action::set(input, text)]
        .into_iter()
        .chain(cuts.then(|| Action::set("overlong", Overlong::Truncate.id())))
        .collect()
}

fn key_figures(pick: &Setup) -> Vec<KeyFigure> {
    let all = [
        Some(KeyFigure::new(
            "tuned_step_seconds",
            "Step time, recommended setup",
            estimate::value(pick.step_seconds),
        )),
        Some(KeyFigure::new("tuned_peak_bytes", "Its peak memory", memory::peak(&pick.memory))),
        Some(KeyFigure::new("tuned_hours", "Its hours", Value::amount(pick.hours))),
        pick.cost.map(|cost| KeyFigure::new("tuned_cost", "Its cost", Value::amount(cost))),
    ];
    all.into_iter().flatten().collect()
}
