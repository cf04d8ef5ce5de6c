//! The Overview: one step's finding, its figures, and the charts behind them.

mod fixes;
mod flops;
mod inside;
mod key_figures;
mod memory;
mod offer;
mod packing;
mod ranks;
mod seconds;
mod steps;
mod tiles;

use std::rc::Rc;

use flopsheet_charts::{Bins, BinsChart, Measure};
use flopsheet_core::display::{counted, grouped};
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Count, Formula, OverlongReport, Packer, Result, Saved, Step, Summary, View};

use self::memory::Known;
pub(crate) use self::offer::adopt;
pub(crate) use self::ranks::timeline;
use crate::context::{Job, caveat};
use crate::document::{
    Block, Card, Document, Lead, MarkedFinding, Medium, Panel, Stepper, Style, Text, Value,
};
use crate::{ViewUnit, form};

pub(crate) const VIEW: ViewUnit = ViewUnit {
    view: View::Overview,
    sections: form::planning_sections,
    own_inputs: None,
    unused: &[],
    in_cards: &["measured_step_seconds"],
    document,
};

/// The step on show.
struct Shown<'a> {
    job: &'a Job<'a>,
    step: Rc<Step>,
    formulas: Vec<Formula>,
}

impl Shown<'_> {
    fn flops(&self, key: &str, flops: Count) -> Value {
        Value::flops(flops).explained(key, &self.formulas)
    }

    fn cost(&self, key: &str, cost: Count) -> Value {
        self.step.figures.scored_by.value(cost).explained(key, &self.formulas)
    }
}

fn document(saved: &Saved, evaluator: &Evaluator) -> Result<Document> {
    let (job, scenario) = (Job::new(saved, evaluator)?, &saved.scenario);
    let (step, planned) =
        (evaluator.step(scenario, saved.step)?, evaluator.steps(scenario)?.planned());
    let shown = Shown { job: &job, formulas: step.formulas(), step };
    let (figures, overlong) = (&shown.step.figures, job.overlong()?);
    let rows = scenario.settings.pack_first.then(|| evaluator.row_choices(scenario)).transpose()?;
    let offer = rows.as_ref().map_or_else(
        || offer::notice(&shown),
        |rows| Ok(packing::notice(rows, saved.goal.trainer)),
    )?;
    let all = evaluator.all_steps(scenario)?;
    let summary = all.value.as_ref().map(|all| &all.summary);
    let memory = Known::new(&shown, all.value.as_deref())?;

    let stepper = Stepper {
        shown: figures.index,
        steps: planned,
        offers_worst: true,
        worst: summary.map(|all| all.worst_step),
    };
    let mut cards = vec![ranks::card(&shown, stepper)];
    let anchor = all
        .value
        .as_ref()
        .map(|all| scenario.settings.anchor_for(&all.figures))
        .unwrap_or(Ok(None));
    if figures.faults.refusal.is_none() {
        cards.extend(inside::card(&shown)?);
        cards.extend([flops::card(&shown)?, bins(&shown, &overlong)]);
        cards.extend(seconds::card(&shown, anchor.clone().unwrap_or(None)));
    }
    // Pre-training has no use for a table of fine-tuning trainers.
    let rows = rows.and_then(|rows| rows.value).filter(|rows| rows.own.packer != Packer::Chunk);
    cards.extend(rows.as_ref().map(packing::card));
    if let Some(memory) = &memory {
        // If the job does not fit, that is the finding, and this is its evidence.
        let place = if memory.job.fullest.overflows() { 0 } else { cards.len() };
        cards.insert(place, memory.card(&shown));
    }
    cards.extend((planned > 1).then(|| steps::card(&all, figures)));

    let mut lead = lead(&shown, &overlong, offer, summary, memory.as_ref());
    // The page has this beside the ranks.
    let place = format!("This is step {} of {}.", grouped(figures.index + 1), grouped(planned));
    lead.blocks.insert(0, Block::note(place).only(Medium::Text));
    let short =
        caveat(figures.short, "Short step", "The data ran out before this step had a whole batch.");
    Ok(Document {
        context: [job.context(), vec![scenario.settings.planner()]].concat(),
        caveats: job.caveats().into_iter().chain(short).collect(),
        lead: Rc::new(lead),
        cards: cards.into_iter().map(Rc::new).collect(),
        small_print: format!(
            "{} Click any underlined figure for its formula and exact value. Your input stays in this browser and in the link.",
            job.basis()
        ),
        key_figures: key_figures::key_figures(
            &shown,
            all.value.as_deref().filter(|_| planned > 1),
            &overlong,
            memory.as_ref().filter(|memory| memory.is_final),
        ),
        awaits_key_figures: (planned > 1 || memory.is_some()) && !all.is_done(),
        assumptions: job.assumptions()?,
        placeholders: scenario.settings.assumed(),
        refusals: anchor.err().filter(|_| job.is_estimated()).into_iter().collect(),
        ..Document::default()
    })
}

fn lead(
    shown: &Shown,
    overlong: &OverlongReport,
    offer: Block,
    summary: Option<&Summary>,
    memory: Option<&Known>,
) -> Lead {
    let (job, figures) = (shown.job, &shown.step.figures);
    let (mut finding, extremes) =
        (figures.marked_finding(), job.evaluator.extremes(job.scenario, figures.index));
    finding.headline =
        Text::join([overlong.alarm(job.lengths.figures.tokens).into(), finding.headline], " ");
    let overflows = memory.is_some_and(|memory| memory.job.fullest.overflows());
    if overflows {
        let detail = Text::join([memory.and_then(Known::cause).into(), finding.headline], " ");
        finding = MarkedFinding::new(crate::memory::ALARM, detail);
    }
    finding.detail = finding.detail.explained(&shown.formulas);

    let faults = summary.filter(|all| all.steps > 1 && !all.faults.is_empty()).map(|all| {
        let (steps, planner) = (counted(all.steps, "step"), job.scenario.settings.planner());
        Block::Paragraph(
            Style::Alarm,
            format!("Over {steps}, {planner} {}.", all.faults.describe().join(" and ")).into(),
        )
    });
    // That nothing is lost would mislead beside a strategy that drops sequences.
    let states_losses =
        overlong.tokens_lost > Count::ZERO || (faults.is_none() && figures.faults.is_empty());
    let ranges = if extremes.is_some() {
        " Each range spans the cheapest and the most expensive lengths that fit your input."
    } else {
        ""
    };
    let departures = Text::join(
        job.departures(overlong)
            .chain(job.scenario.layout_warnings())
            .chain(job.schedule_warning()),
        " ",
    );
    let blocks = [
        figures
            .faults
            .refusal
            .is_none()
            .then(|| tiles::tiles(shown, extremes.as_ref(), memory.map(Known::tile))),
        memory.and_then(fixes::notice),
        memory.and_then(Known::full_bin_warning),
        (job.scenario.settings.hardware.device.is_some()
            && job.model.figures.params_total.is_none())
        .then(|| Block::note("Two coefficients give no figure for memory. A config does.")),
        // A faster plan is of no use until the job fits.
        Some(offer).filter(|_| !overflows || !figures.faults.is_empty()),
        seconds::device_offer(shown),
        faults,
        states_losses.then(|| job.losses(overlong, ranges)).map(|losses| {
            if is_worth_leading(shown, overlong) { losses } else { losses.only(Medium::Text) }
        }),
        // The command says this on standard error, with the flags.
        (!departures.is_empty()).then(|| Block::warning(departures).only(Medium::Page)),
    ];
    Lead {
        finding,
        is_fault: overflows,
        blocks: blocks.into_iter().flatten().collect(),
        ..Lead::default()
    }
}

/// That nothing is lost is no news, so the page says it under the bins.
fn is_worth_leading(Shown { job, step, .. }: &Shown, overlong: &OverlongReport) -> bool {
    overlong.tokens_lost > Count::ZERO
        || job.evaluator.extremes(job.scenario, step.figures.index).is_some()
}

fn bins(shown: &Shown, overlong: &OverlongReport) -> Card {
    let Shown { job, step, .. } = shown;
    let bins = Rc::new(Bins::new(step, job.scenario.settings.capacity, &job.lengths.figures));
    let note = bins
        .aggregation()
        .unwrap_or("A row is a bin, the most expensive first. A block is a sequence.".into());
    let charts = [Measure::Tokens, Measure::Cost]
        .map(|measure| Panel::keyed(BinsChart::new(bins.clone(), measure)).into());
    let is_whole = !is_worth_leading(shown, overlong) && step.figures.faults.is_empty();
    let whole = is_whole.then(|| job.losses(overlong, "").only(Medium::Page));
    let blocks = [Some(Block::Columns(charts.into())), whole, Some(Block::foot(note))];
    Card::new("bins", "Packed bins", blocks.into_iter().flatten().collect())
}
