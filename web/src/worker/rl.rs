//! The RL step's fields, read, and what its view shows.

use std::rc::Rc;

use flopsheet_core::display::{counted, grouped};
use flopsheet_core::rl::{Call, CallKind, RlStep};
use flopsheet_core::{Error, Field, Lengths, Model, Result, Saved, View, read_number};

use super::job::Job;
use super::reading;
use crate::form::{CallForm, Form, read_real};
use crate::messages::RlView;
use crate::wire::Sealed;

type Shown = Result<Option<Rc<Sealed<RlView>>>>;

/// Puts the step in `saved`, and works it out if its view is open.
pub(super) async fn add_to(saved: &mut Saved, form: &Form, job: Job) -> Shown {
    let step = read(form, job).await?.checked()?;
    // Even out of sight, since a step that is refused would make `flopsheet run` refuse the link.
    let figures = step.figures(&saved.scenario)?;
    let read_as = [Some(&step.prompts), step.responses.as_ref()]
        .map(|lengths| lengths.map_or("Taken from the prompts' table.".into(), describe));
    saved.rl_step = Some(step);
    Ok((form.view == View::RlStep).then(|| Rc::new(Sealed::new(&RlView { figures, read_as }))))
}

async fn read(form: &Form, job: Job) -> Result<RlStep> {
    let at = |field| {
        move |mut refusal: Error| {
            refusal.field = field;
            refusal
        }
    };
    let prompts =
        reading::uncached_lengths(&form.rl.prompts, job).await.map_err(at(Field::Prompts))?;
    let responses = match form.rl.responses.is_blank() {
        true => None,
        false => Some(
            reading::uncached_lengths(&form.rl.responses, job)
                .await
                .map_err(at(Field::Responses))?,
        ),
    };
    let calls = form
        .rl
        .calls
        .iter()
        .enumerate()
        .map(|(place, one)| call(one).map_err(|refusal| refusal.in_call(place)));
    let step = RlStep {
        accelerator: form.accelerator(
            [Field::RlDevice, Field::RlPrecision, Field::RlPeak],
            form.real_or_none(Field::RlPeak)?,
        ),
        bandwidth_gb_s: form.real_or_none(Field::Bandwidth)?,
        prompts,
        responses,
        prompts_per_step: None,
        samples_per_prompt: 1,
        percent_of_peak: form.real(Field::RlPercentOfPeak)?,
        percent_of_roofline: form.real(Field::PercentOfRoofline)?,
        calls: calls.collect::<Result<_>>()?,
    };
    Ok(step.sized(
        form.whole_or_all(Field::PromptsPerStep)?,
        form.whole_or_all(Field::SamplesPerPrompt)?,
    ))
}

fn call(form: &CallForm) -> Result<Call> {
    let [lengths, seconds] = [&form.lengths, &form.seconds]
        .map(|text| Some(text.trim()).filter(|text| !text.is_empty()));
    Ok(Call {
        name: form.name.trim().into(),
        kind: form.kind,
        model: form
            .model
            .as_ref()
            .map(Model::read)
            .transpose()
            .map_err(|refusal| refusal.at(Field::CallModel))?,
        value_head: form.value_head,
        lengths: lengths
            .map(|text| Lengths::read(text.as_bytes()))
            .transpose()
            .map_err(|refusal| refusal.at(Field::CallLengths))?,
        gpus: read_number(&form.gpus, Field::CallGpus)?,
        gpus_per_engine: if form.kind == CallKind::Generate {
            read_number(&form.gpus_per_engine, Field::GpusPerEngine)?
        } else {
            1
        },
        seconds: seconds.map(read_seconds).transpose()?,
    })
}

/// In seconds, unless it names another unit.
fn read_seconds(text: &str) -> Result<f64> {
    let units = [("ms", 1e-3), ("min", 60.0), ("s", 1.0), ("h", 3600.0)];
    let (number, unit) = units
        .into_iter()
        .find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))
        .unwrap_or((text, 1.0));
    Ok(read_real(number, Field::CallSeconds)? * unit)
}

fn describe(lengths: &Lengths) -> String {
    let report = lengths.report();
    let kind = report.read_as.split(',').next().unwrap_or_default();
    match (report.prompt_tokens, report.ordered) {
        (Some(_), _) => format!("Read as {}.", report.read_as),
        (None, true) => format!(
            "Read as {kind} of {}.",
            counted(report.sequences + report.empty_rows, "length")
        ),
        (None, false) => format!("Drawn from {kind}, with a median of {}.", grouped(report.p50)),
    }
}
