//! Each subcommand: ask the core, and return JSON or a readable summary.

use flopsheet_core::utilization::Utilization;
use flopsheet_core::{
    Choice, Comparison, Count, Flops, LengthsReport, ModelReport, Overlong, OverlongReport,
    Packing, Part, Report, Result, Saved, Scenario, StepFigures, Summary, View, count_bins,
    count_flops, pack,
};
use serde::Serialize;

use crate::args::{Args, Command};
use crate::{compared, input, measured, readable};

/// Where `cargo xtask serve` puts the page. A link's fragment opens on any copy of it.
const PAGE: &str = "http://127.0.0.1:8080/";

pub(crate) fn run(Args { command, json, reading }: Args) -> Result<String> {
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
        Command::Plan { options, link, explain } => {
            let idle_flags = options.idle_flags();
            let scenario = options.scenario(&reading)?;
            let answer = match (link, json) {
                (true, _) => address(&first_step(scenario)?)?,
                (_, true) => to_json(&scenario.report()?),
                _ => summarise(&scenario, 0, explain)?,
            };
            idle_flags.inspect(|note| eprintln!("flopsheet: note: {note}"));
            Ok(answer)
        }
        Command::Compare { options, compare, link } => {
            let (scenario, questions) = (options.scenario(&reading)?, compare.questions());
            if link {
                let mut saved = first_step(scenario)?;
                (saved.view, saved.questions) = (View::Compare, questions);
                return address(&saved);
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
        Command::Run { saved, explain } => run_saved(&input::saved(&saved)?, json, explain),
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

fn address(saved: &Saved) -> Result<String> {
    Ok(format!("{PAGE}#{}", saved.to_fragment()?))
}

fn run_saved(saved: &Saved, json: bool, explain: bool) -> Result<String> {
    #[derive(Serialize)]
    struct Rerun {
        #[serde(flatten)]
        report: Report,
        shown_step: u64,
        sender_step_cost: Option<Count>,
        #[serde(skip_serializing_if = "Option::is_none")]
        comparison: Option<Comparison>,
        #[serde(skip_serializing_if = "Option::is_none")]
        utilization: Option<Utilization>,
    }
    let shown = saved.scenario.step(saved.step)?.figures;
    let compare = || saved.scenario.compare(&saved.questions, Part::ALL);
    let comparison = (saved.view == View::Compare).then(compare).transpose()?;
    let utilization = saved.run.as_ref().map(|run| run.utilization(&saved.scenario)).transpose()?;
    if json {
        let report = saved.scenario.report()?;
        return Ok(to_json(&Rerun {
            report,
            shown_step: shown.index,
            sender_step_cost: saved.step_cost,
            comparison,
            utilization,
        }));
    }
    let discrepancy = saved.discrepancy(&shown).map(|note| format!("{note}\n\n"));
    let summary = match (comparison, utilization.zip(saved.run.as_ref())) {
        (Some(comparison), _) => compared::comparison(&comparison),
        (_, Some((figures, run))) if saved.view == View::Utilization => {
            measured::utilization(&figures, run, explain)
        }
        _ => summarise(&saved.scenario, saved.step, explain)?,
    };
    Ok(discrepancy.unwrap_or_default() + &summary)
}

/// Keeps only each step's figures, so that a long epoch takes little memory.
fn summarise(scenario: &Scenario, shown: u64, explain: bool) -> Result<String> {
    let steps = scenario.steps()?;
    let (overlong, in_epoch) = (steps.overlong().clone(), steps.in_epoch());
    let step = steps.at(shown)?;
    let figures: Vec<StepFigures> = steps.map(|step| Ok(step?.figures)).collect::<Result<_>>()?;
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

fn answer(json: bool, report: &impl Serialize, readable: impl FnOnce() -> String) -> String {
    if json { to_json(report) } else { readable() }
}

fn to_json(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("every key is a string")
}
