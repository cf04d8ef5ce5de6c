//! The Compare view: cost proxies, strategies and packers, side by side on the user's own data.

mod calibration;
mod fine_tuning;
mod lead;
mod proxies;
mod strategies;
mod sweeps;

use std::rc::Rc;

use flopsheet_core::display::binary;
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Comparison, Count, Error, Part, Questions, Result, Saved, View};

pub(crate) use self::calibration::fit_charts;
use crate::context::Job;
use crate::document::{Card, Document, Progress, Text};
use crate::{ViewUnit, form, memory};

pub(crate) const VIEW: ViewUnit = ViewUnit {
    view: View::Compare,
    sections: form::planning_sections,
    own_inputs: Some(|saved| Some(&saved.questions)),
    unused: &["measured_step_seconds"],
    in_cards: &["custom_cost"],
    document: |saved, evaluator| document(saved, evaluator, &parts(saved)),
};

/// A lesson shows only the verdict. Tune answers what the fine-tuning table does, so only a link that asks for that has it.
fn parts(saved: &Saved) -> Vec<Part> {
    let is_wanted = |&part: &Part| match part {
        _ if saved.lesson.is_some() => part == Part::Verdict,
        Part::FineTuning => saved.questions.concerning(part) != Questions::default(),
        _ => true,
    };
    PARTS.into_iter().filter(is_wanted).collect()
}

/// In the order that they are worked out: the quick ones first.
const PARTS: [Part; 4] = [Part::Verdict, Part::Strategies, Part::FineTuning, Part::Sweeps];

/// One part of the comparison, as far as it has come.
struct Findings {
    progress: Progress,
    comparison: Comparison,
    refusal: Option<Error>,
}

impl Findings {
    fn new(job: &Job, part: Part) -> Self {
        match job.evaluator.study(job.scenario, &job.saved.questions, part) {
            Ok(partial) => Self {
                progress: Progress::of(&partial),
                comparison: partial.value.unwrap_or_default(),
                refusal: None,
            },
            Err(refusal) => Self {
                progress: Progress::Done,
                comparison: Comparison::default(),
                refusal: Some(refusal),
            },
        }
    }

    /// `card` with its progress, and with words for a finding that it lacks.
    fn finish(&self, card: Card) -> Card {
        let has_finding = card.finding.is_some();
        let progress = match self.progress {
            Progress::Partly(share) if !has_finding => Progress::Waiting(share),
            progress => progress,
        };
        let instead = if progress == Progress::Done { "No result yet" } else { "Working…" };
        let so_far = |finding: String| {
            if progress == Progress::Done { finding } else { format!("So far: {finding}") }
        };
        Card { finding: Some(card.finding.map_or(instead.into(), so_far)), progress, ..card }
    }
}

pub(crate) fn document(saved: &Saved, evaluator: &Evaluator, parts: &[Part]) -> Result<Document> {
    let (job, settings) = (Job::new(saved, evaluator)?, &saved.scenario.settings);
    let overlong = job.overlong()?;
    let all = PARTS.map(|part| parts.contains(&part).then(|| Findings::new(&job, part)));
    let [verdict, strategies, tuning, sweeps] = all.each_ref().map(Option::as_ref);
    let cards = [
        verdict.map(proxies::card),
        strategies.map(|strategies| strategies::card(&job, strategies)),
        sweeps.map(|sweeps| sweeps::card(&job, sweeps)),
        tuning.map(|tuning| fine_tuning::card(&job, tuning)),
        Some(calibration::card(&job)),
    ];
    let mut lead = lead::lead(&job, verdict, strategies, tuning);
    if let Some(notice) = lead::out_of_memory(&job) {
        lead.finding.headline = Text::join([memory::ALARM.into(), lead.finding.headline], " ");
        lead.blocks.push(notice);
    }
    lead.blocks.extend((overlong.tokens_lost > Count::ZERO).then(|| job.losses(&overlong, "")));
    Ok(Document {
        context: [job.context(), vec![format!("bins of {}", binary(settings.capacity.into()))]]
            .concat(),
        caveats: job.caveats(),
        lead: Rc::new(lead),
        cards: cards.into_iter().flatten().map(Rc::new).collect(),
        small_print: format!(
            "{} Each trainer follows one version of its recipe, faults included.",
            job.basis()
        ),
        key_figures: verdict
            .and_then(|found| found.comparison.verdict.as_ref())
            .map(proxies::key_figures)
            .unwrap_or_default(),
        assumptions: job.assumptions()?,
        placeholders: settings
            .assumed()
            .into_iter()
            .chain(tuning.into_iter().flat_map(fine_tuning::placeholders))
            .collect(),
        refusals: all.iter().flatten().filter_map(|found| found.refusal.clone()).collect(),
        ..Document::default()
    })
}
