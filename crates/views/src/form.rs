//! Which inputs a view shows, and how what was typed becomes a scenario's inputs.

use flopsheet_core::input::{Facts, Group, InputState, Inputs, Texts};
use flopsheet_core::rl::RlStep;
use flopsheet_core::utilization::{Measurement, RateUnit};
use flopsheet_core::{Choice, Error, Lengths, LengthsReport, Model, ModelReport, OwnHardware, Saved, Scenario, Settings, View};

use crate::ViewUnit;

/// A part of the column of inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    /// The config.
    Model,
    /// The sequence lengths.
    Lengths,
    /// An RL step's calls.
    Calls,
    /// Declared inputs, always in sight.
    Open(Group),
    /// Declared inputs, folded until they are wanted.
    Folded(Group),
}

impl Section {
    /// The group of declared inputs that it holds.
    pub fn group(self) -> Option<Group> {
        if let Self::Open(group) | Self::Folded(group) = self { Some(group) } else { None }
    }
}

/// The sections of a view that plans steps.
pub(crate) fn planning_sections(_: &Saved) -> Vec<Section> {
    let folded = [Group::Packing, Group::Training, Group::Sampling, Group::Hardware].map(Section::Folded);
    [Section::Model, Section::Lengths, Section::Open(Group::Step)].into_iter().chain(folded).collect()
}

/// Reads `texts` into `settings`, and returns a refusal for each that cannot be read.
pub fn read_settings(settings: &mut Settings, texts: &Texts) -> Vec<Error> {
    let refusals = settings.read(texts);
    // The number stays in its hidden field, for when the strategy takes one again.
    settings.micro_batches = settings.micro_batches.filter(|_| settings.takes_micro_batches());
    refusals
}

/// A run with nothing filled in, for a form to be read into.
pub fn blank_run() -> Measurement {
    Measurement::new(1, RateUnit::JobTokens, "")
}

/// A scenario with no data, whose inputs are what `texts` gives. That is enough to lay a form out.
pub fn without_data(view: View, texts: &Texts) -> Saved {
    let data = Model::from_cost(1, 0).and_then(|model| Ok((model, Lengths::one(1)?)));
    let (model, lengths) = data.expect("one token at a cost of one is within every limit");
    let (mut run, mut step) = (blank_run(), RlStep::new(lengths.clone(), None, Vec::new()));
    let mut saved = Saved::from(Scenario::new(model, lengths, Settings::new(1, 1)));
    read_settings(&mut saved.scenario.settings, texts);
    for own in [&mut saved.questions as &mut dyn Inputs, &mut run, &mut step] {
        own.read(texts);
    }
    (saved.view, saved.run, saved.rl_step) = (view, Some(run), Some(step));
    saved
}

/// What decides which inputs of `saved` are of use, given what its data were read as.
pub fn facts(saved: &Saved, model: Option<&ModelReport>, lengths: Option<&LengthsReport>, has_timings: bool) -> Facts {
    let components = model.iter().flat_map(|model| &model.components);
    Facts {
        freezable: components.filter(|one| one.can_freeze()).map(|one| one.id().into()).collect(),
        has_mtp: model.is_some_and(|model| model.mtp_modules > 0),
        is_multimodal: lengths.is_some_and(|lengths| lengths.multimodal),
        has_cost_column: lengths.is_some_and(|lengths| lengths.has_costs),
        has_timings,
        is_comparing: saved.view == View::Compare,
        baseline: saved.scenario.settings.score_by.baseline().id().into(),
offers_all: false,
    }
}

/// The job's inputs and those of the open view, in the order of a form. One that the view has no
/// use for does not apply.
pub fn states(saved: &Saved, facts: &Facts) -> Vec<InputState> {
    let unit = ViewUnit::of(saved);
    let own = unit.own_inputs.and_then(|own| own(saved)).map(|own| own.states(facts)).unwrap_or_default();
    let (hardware, own): (Vec<_>, Vec<_>) = own.into_iter().partition(|state| !state.scope.is_empty());
    let groups: Vec<Group> = (unit.sections)(saved).into_iter().filter_map(Section::group).collect();
    let mut job = saved.scenario.settings.states(facts);
    for state in &mut job {
        let is_replaced = hardware.iter().any(|own| own.declared.id == state.declared.id);
        state.applies &= groups.contains(&state.declared.group) && !is_replaced;
    }
    let mut all: Vec<_> = hardware.into_iter().chain(job).chain(own).collect();
    all.iter_mut().for_each(|state| state.applies &= !unit.unused.contains(&state.declared.id));
    all
}

/// Those of `states` that are worth naming, in a line.
pub fn summary<'a>(states: impl IntoIterator<Item = &'a InputState>) -> String {
    let brief = |state: &InputState| if state.declared.id == OwnHardware::SWITCH { "Its own".into() } else { state.brief() };
    states.into_iter().filter(|state| state.is_notable()).map(brief).collect::<Vec<String>>().join(" · ")
}
