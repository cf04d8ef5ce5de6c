//! Each subcommand: ask the core, and return JSON or a readable summary.

use clap::CommandFactory;
use flopsheet_core::{
    Flops, LengthsReport, ModelReport, Overlong, OverlongReport, Packing, Part, Result, Saved,
    Scenario, Summary, View, count_bins, count_flops, pack,
};
use serde::Serialize;

use crate::args::{Args, Command};
use crate::{compared, input, measured, readable};

pub(crate) struct Answer {
    pub(crate) text: String,
    /// Why a check that was asked for fails. The text is still printed.
    pub(crate) failed_check: Option<String>,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self { text, failed_check: None }
    }
}

pub(crate) fn run(Args { command, json, reading }: Args) -> Result<Answer> {
    match command {
        Command::Model { model, training, explain } => {
            let model = input::model(&model, &reading.model_key)?;
            let training = training.training(&model)?;
            let report = model.report(&training)?;
            let formulas = if explain { model.formulas(&training)? } else { Vec::new() };
            Ok(answer(json, &report, || readable::model(&report) + &readable::formulas(&formulas)))
        }
        Command::Lengths { file } => {
            let report = input::lengths(&file, &reading.read_as)?.report();
            Ok(answer(json, &report, || readable::lengths(&report)))
        }
        Command::Flops { model, lengths, capacity, overlong, training } => {
            let (model, lengths) =
                (model.read(&reading)?, input::lengths(&lengths, &reading.read_as)?);
            let training = training.training(&model)?;
            let packing = capacity.map(|capacity| packing(capacity, overlong));
            let counted = Counted {
                flops: count_flops(&model, &lengths, &training, packing.as_ref())?,
                overlong: packing.map(|packing| packing.overlong(&lengths)).transpose()?,
                model: model.report(&training)?,
                lengths: lengths.report(),
            };
            Ok(answer(json, &counted, || readable::counted(&counted)))
        }
        Command::Pack { lengths, packing, assignment } => {
            let (lengths, packing) =
                (input::lengths(&lengths, &reading.read_as)?, packing.settings(1).packing());
            let packed =
                if assignment { pack(&lengths, &packing) } else { count_bins(&lengths, &packing) }?;
            Ok(answer(json, &packed, || readable::packed(&packed, &lengths.report())))
        }
        Command::Plan { options, link, page, explain } => {
            let idle_flags = options.idle_flags();
            let scenario = options.scenario(&reading)?;
            let answer = match (link, json) {
                (true, _) => first_step(scenario)?.to_link(&page.base)?,
                (_, true) => to_json(&scenario.report()?),
                _ => summarise(&scenario, 0, explain)?,
            };
            idle_flags.inspect(|note| eprintln!("flopsheet: note: {note}"));
            Ok(answer.into())
        }
        Command::Compare { options, compare, link, page } => {
            let (scenario, questions) = (options.scenario(&reading)?, compare.questions());
            if link {
                let mut saved = first_step(scenario)?;
                (saved.view, saved.questions) = (View::Compare, questions);
                return Ok(saved.to_link(&page.base)?.into());
            }
            let comparison =
                scenario.compare(&questions, compare.parts.as_deref().unwrap_or(Part::USUAL))?;
            Ok(answer(json, &comparison, || compared::comparison(&comparison)))
        }
        Command::Calibrate { file } => {
            let calibration = input::timings(&file)?.calibration();
            Ok(answer(json, &calibration, || compared::calibration(&calibration)))
        }
        Command::Count { convention, model, input } => {
            let config =
                model.map(|model| input::config(&model, &reading.model_key)).transpose()?;
            let figures = convention.count(config.as_deref(), &input::case(&input)?)?;
            Ok(answer(json, &figures, || measured::figures(convention, &figures)))
        }
        Command::Mfu { model, run, training, explain } => {
            let model = input::model(&model, &reading.model_key)?;
            let training = training.training(&model)?;
            let (scenario, run) = (run.scenario(model, training, &reading)?, run.measurement()?);
            let figures = run.utilization(&scenario)?;

            Ok(answer(json, &figures, || measured::utilization(&figures, &run, explain)))
        }
        Command::Run(options) => options.run(json),
        Command::Schema => Ok(Saved::schema().into()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "flopsheet", &mut script);
            Ok(String::from_utf8_lossy(&script).into_owned().into())
        }
    }
}

/// The FLOPs of a whole input, and what they rest on.
#[derive(Serialize)]
pub(crate) struct Counted {
    #[serde(flatten)]
    pub(crate) flops: Flops,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) overlong: Option<OverlongReport>,
    pub(crate) model: ModelReport,
    pub(crate) lengths: LengthsReport,
}

fn first_step(scenario: Scenario) -> Result<Saved> {
    let first = scenario.step(0)?.figures;
    Ok(Saved::new(scenario, &first))
}

pub(crate) fn summarise(scenario: &Scenario, shown: u64, explain: bool) -> Result<String> {
    let steps = scenario.steps()?;
    let (overlong, in_epoch) = (steps.overlong().clone(), steps.in_epoch());
    let step = steps.at(shown)?;
    let figures = steps.figures()?;
    let summary = Summary::of(&figures, in_epoch);
    summary.require_a_plan()?;
    let (model, lengths) =
        (scenario.model.report(&scenario.settings.training)?, scenario.lengths.report());
    let sections = [
        overlong.alarm(lengths.tokens).map_or(String::new(), |alarm| alarm + "\n")
            + &readable::finding(&step.figures)
            + &scenario.offer(&step.figures).map_or(String::new(), |offer| offer.describe() + "\n"),
        readable::inputs(&model, &lengths, Some(&overlong))
            + &readable::settings(&scenario.settings)
            + &scenario.extrapolation().map_or(String::new(), |warning| warning + "\n"),
        readable::step(&step, &scenario.settings, figures.len())
            + &scenario.extremes(shown).map_or(String::new(), |ends| ends.describe() + "\n"),
        readable::summary(&summary),
    ];
    let formulas = if explain { step.formulas() } else { Vec::new() };
    Ok(sections.join("\n").trim_end().to_owned() + "\n" + &readable::formulas(&formulas))
}

fn packing(capacity: u32, overlong: Overlong) -> Packing {
    let mut packing = Packing::new(capacity);
    packing.overlong = overlong;
    packing
}

fn answer(json: bool, report: &impl Serialize, readable: impl FnOnce() -> String) -> Answer {
    if json { to_json(report) } else { readable() }.into()
}

fn to_json(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("every key is a string")
}
