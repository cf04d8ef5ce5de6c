//! The form's texts, read into the core's types.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use flopsheet_charts::Scatter;
use flopsheet_core::{Field, Lengths, Model, Result, Timings, Training};

use super::job::Job;
use crate::browser::files;
use crate::form::{Form, LengthsInput, PastedLengths};
use crate::messages::{CalibrationView, LengthsView, ModelView, Response};

type ReadLengths = Result<(Lengths, Rc<LengthsView>)>;

thread_local! {
    static LENGTHS: RefCell<Option<(PastedLengths, ReadLengths)>> = const { RefCell::new(None) };
}

pub(super) fn timings(form: &Form) -> Result<Option<(Timings, Rc<CalibrationView>)>> {
    if form.timings.trim().is_empty() {
        return Ok(None);
    }
    let timings = Timings::read(&*form.timings)?;
    let calibration = timings.calibration();
    let view = CalibrationView {
        headline: calibration.headline(),
        rows: calibration.measured.len() as u64,
        drawn: Scatter::thinned(&calibration.measured),
        fits: [calibration.fit, calibration.tokens_alone, calibration.squares_alone],
        read_as: calibration.read_as,
        warnings: calibration.warnings,
    };
    Ok(Some((timings, Rc::new(view))))
}

pub(super) fn model(form: &Form, training: &Training) -> Result<(Model, Rc<ModelView>)> {
    let model = Model::read_as(&*form.model, &form.model_key)?;
    let view = ModelView { report: model.report(training)?, formulas: model.formulas(training)? };
    Ok((model, Rc::new(view)))
}

pub(super) async fn lengths(pasted: &PastedLengths, job: Job) -> ReadLengths {
    if let Some(known) =
        LENGTHS.with_borrow(|known| Some(known.as_ref().filter(|(of, _)| of == pasted)?.1.clone()))
    {
        return known;
    }
    let read = uncached_lengths(pasted, job).await.map(|lengths| {
        let report = lengths.report();
        let view = LengthsView { formulas: lengths.formulas(&report), report };
        (lengths, Rc::new(view))
    });
    LENGTHS.set(Some((pasted.clone(), read.clone())));
    read
}

pub(super) async fn uncached_lengths(
    PastedLengths { input, read_as }: &PastedLengths,
    job: Job,
) -> Result<Lengths> {
    match input {
        LengthsInput::Text(text) => Lengths::read_as(text.as_bytes(), read_as),
        LengthsInput::Held(held) => {
            job.say(Response::Reading(0.0));
            let bytes = files::bytes(&held.blob, Field::Lengths).await?;
            Lengths::read_as(Watched { bytes: &bytes, taken: 0, job }, read_as)
        }
    }
}

/// Bytes that tell the page of each hundredth that is read.
struct Watched<'a> {
    bytes: &'a [u8],
    taken: usize,
    job: Job,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, hundredth) =
            ((&self.bytes[self.taken..]).read(buffer)?, self.bytes.len() / 100 + 1);
        if (self.taken + read) / hundredth > self.taken / hundredth {
            self.job.say(Response::Reading(self.taken as f64 / self.bytes.len() as f64));
        }
        self.taken += read;
        Ok(read)
    }
}
