//! What any view says of the job: a few facts, and the doubts that its figures carry.

use std::rc::Rc;

use flopsheet_core::display::counted;
use flopsheet_core::evaluator::{Evaluator, Explained};
use flopsheet_core::input::{Facts, Inputs};
use flopsheet_core::utilization::PublishedRun;
use flopsheet_core::{
    Choice, Count, LengthsPreset, LengthsReport, ModelPreset, ModelReport, OverlongReport, Result,
    Saved, Scenario, ScoreBy, StepMemory, Training,
};

use crate::document::{Block, Caveat, Style};
use crate::{estimate, form, memory};

/// A scenario, and what its model and its lengths were read as.
pub(crate) struct Job<'a> {
    pub(crate) saved: &'a Saved,
    pub(crate) scenario: &'a Scenario,
    pub(crate) evaluator: &'a Evaluator,
    pub(crate) model: Rc<Explained<ModelReport>>,
    pub(crate) lengths: Rc<Explained<LengthsReport>>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(saved: &'a Saved, evaluator: &'a Evaluator) -> Result<Self> {
        let scenario = &saved.scenario;
        let model = evaluator.model(&scenario.model, &scenario.settings.training)?;
        Ok(Self {
            saved,
            scenario,
            evaluator,
            model,
            lengths: evaluator.lengths(&scenario.lengths),
        })
    }

    pub(crate) fn facts(&self) -> Facts {
        form::facts(
            self.saved,
            Some(&self.model.figures),
            Some(&self.lengths.figures),
            self.scenario.timings.is_some(),
        )
    }

    pub(crate) fn overlong(&self) -> Result<OverlongReport> {
        Ok(self.evaluator.steps(self.scenario)?.overlong().clone())
    }

    pub(crate) fn model_name(&self) -> String {
        let model = &self.model.figures;
        let own =
            if model.exact { format!("Your {} model", model.family) } else { "Your model".into() };
        let published = || PublishedRun::of(&self.scenario.model).map(|run| run.name);
        preset_name(model).or_else(published).map_or(own, String::from)
    }

    /// The model, the data, the cluster, and any unusual way of training.
    pub(crate) fn context(&self) -> Vec<String> {
        let (lengths, settings) = (&self.lengths.figures, &self.scenario.settings);
        let data = lengths.preset.as_deref().and_then(LengthsPreset::find);
        let mut facts = vec![
            self.model_name(),
            data.map_or_else(|| counted(lengths.sequences, "sequence"), |one| one.name.into()),
            format!(
                "{} × {}",
                counted(settings.ranks, "rank"),
                counted(settings.gpus_per_rank, "GPU")
            ),
        ];
        facts.extend(settings.hardware.device.map(|device| device.label().into()));
        let layout = &settings.parallelism;
        let ways = [
            ("TP", layout.tp.unwrap_or(1)),
            ("CP", layout.cp),
            ("PP", layout.pp),
            ("EP", layout.ep),
        ];
        let ways: Vec<_> = ways
            .iter()
            .filter(|(_, size)| *size > 1)
            .map(|(way, size)| format!("{way} {size}"))
            .collect();
        facts.extend((!ways.is_empty()).then(|| ways.join(", ")));
        if settings.training != Training::default() {
            let states = settings.training.states(&self.facts());
            facts.push(form::summary(states.iter().filter(|state| state.text != state.default)));
        }
        facts.retain(|fact| !fact.is_empty());
        facts
    }

    pub(crate) fn model_caveats(&self) -> Vec<Caveat> {
        let model = &self.model.figures;
        let all = [
            caveat(
                !model.exact,
                "Model guessed",
                "Its family or some of its keys are not known, so every figure here is approximate.",
            ),
            caveat(
                model.exact && !model.warnings.is_empty(),
                "Check the config",
                "Some of its keys were assumed or not used.",
            ),
        ];
        all.into_iter().flatten().collect()
    }

    pub(crate) fn caveats(&self) -> Vec<Caveat> {
        let is_timed = self.is_timed();
        let is_doubtful = |timings| !self.evaluator.calibration(timings).warnings.is_empty();
        let all = [
            self.rough(),
            self.rough_memory(),
            caveat(
                self.is_estimated() && self.scenario.settings.hardware.anchor.is_some(),
                "Anchored",
                "Estimated times are scaled by a step that was measured on this cluster.",
            ),
            caveat(
                !self.lengths.figures.exact,
                "Approximate lengths",
                "They are described, summarised or binned, not measured, and every figure here rests on them.",
            ),
            caveat(
                is_timed && self.scenario.timings.as_ref().is_some_and(is_doubtful),
                "Doubtful fit",
                "See the warning under Calibration, in the Compare view.",
            ),
            caveat(
                is_timed && self.scenario.extrapolation().is_some(),
                "Time extrapolated",
                "These sequences are far longer than any that was measured.",
            ),
        ];
        self.model_caveats().into_iter().chain(all.into_iter().flatten()).collect()
    }

    pub(crate) fn schedule_warning(&self) -> Option<String> {
        let step = self.evaluator.step(self.scenario, self.saved.step).ok()?;
        self.scenario.settings.schedule_warning(step.figures.micro_batches)
    }

    fn rough(&self) -> Option<Caveat> {
        let step = self.evaluator.step(self.scenario, self.saved.step).ok()?;
        estimate::rough(&step.figures.estimate()?.rough)
    }

    /// That of the step on show.
    pub(crate) fn step_memory(&self) -> Option<StepMemory> {
        self.evaluator.step(self.scenario, self.saved.step).ok()?.figures.memory.clone()
    }

    fn rough_memory(&self) -> Option<Caveat> {
        memory::rough(&self.step_memory()?)
    }

    /// What the figures of a plan rest on.
    pub(crate) fn assumptions(&self) -> Result<Vec<String>> {
        let (model, lengths, overlong) =
            (&self.model.figures, &self.lengths.figures, self.overlong()?);
        let all = [
            (!model.exact).then(|| "The model's shape is a guess.".into()),
            (!lengths.exact)
                .then(|| "The lengths are approximate: described, summarised or binned.".into()),
            (overlong.tokens_lost > Count::ZERO).then(|| overlong.describe(lengths.tokens)),
            self.scenario.extrapolation(),
            self.scenario.settings.mini_batches_note(),
            self.schedule_warning(),
            self.rough().map(|caveat| caveat.meaning),
            self.rough_memory().map(|caveat| caveat.meaning),
            Some(self.basis().into()),
        ];
        let departures = self.departures(&overlong);
        Ok(model
            .warnings
            .iter()
            .cloned()
            .chain(departures)
            .chain(self.scenario.layout_notes())
            .chain(all.into_iter().flatten())
            .collect())
    }

    /// Where the settings are not what the chosen trainer really does.
    pub(crate) fn departures(&self, overlong: &OverlongReport) -> impl Iterator<Item = String> {
        self.scenario.settings.departures(overlong).into_iter().map(|one| one.sentence)
    }

    /// What the costs are, and what they leave out.
    pub(crate) fn basis(&self) -> &'static str {
        match self.is_timed() {
            _ if self.is_estimated() => {
                "FLOPs are counted. Seconds and memory are estimated from the model's operations, and checked against healthy NVIDIA runs of one length each. Memory is that of training alone, with nothing else on the GPU."
            }
            true => {
                "Costs are times, fitted to measured micro-batches. They leave out whatever those did, such as communication."
            }
            false => {
                "These are counted FLOPs, not measured time. They leave out communication, kernel efficiency, pipeline bubbles and memory."
            }
        }
    }

    /// What the capacity does to the whole input, with `more` after it.
    pub(crate) fn losses(&self, overlong: &OverlongReport, more: &str) -> Block {
        let style = if overlong.tokens_lost > Count::ZERO { Style::Alarm } else { Style::Note };
        let words = overlong.describe(self.lengths.figures.tokens) + more;
        Block::Paragraph(style, words.into()).tagged("data-lost-tokens", overlong.tokens_lost)
    }

    pub(crate) fn is_estimated(&self) -> bool {
        self.scenario.settings.is_estimated()
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.scenario.settings.score_by == ScoreBy::Time
    }
}

pub(crate) fn caveat(holds: bool, name: &str, meaning: &str) -> Option<Caveat> {
    holds.then(|| Caveat { name: name.into(), meaning: meaning.into() })
}

pub(crate) fn preset_name(model: &ModelReport) -> Option<&'static str> {
    ModelPreset::all()
        .iter()
        .find(|one| Some(&one.id) == model.preset.as_ref())
        .map(|one| &one.name[..])
}
