//! The form's texts, read into the core's types.

use std::cell::RefCell;
use std::io::{self, Read};
use std::rc::Rc;

use flopsheet_core::{Field, Lengths, Model, Result, Timings, Training};

use super::job::Job;
use crate::browser::files;
use crate::form::{Form, LengthsInput};
use crate::messages::{CalibrationView, LengthsView, ModelView, Response};

/// The most measurements that are drawn.
const DOTS: usize = 400;

type ReadLengths = Result<(Lengths, Rc<LengthsView>)>;

thread_local! {
    static LENGTHS: RefCell<Option<(LengthsInput, String, ReadLengths)>> = const { RefCell::new(None) };
}

pub(super) fn timings(form: &Form) -> Result<Option<(Timings, Rc<CalibrationView>)>> {
    if form.timings.trim().is_empty() {
        return Ok(None);
    }
    let timings = Timings::read(&*form.timings)?;
    let calibration = timings.calibration();
    let rows = calibration.measured.len();
    let view = CalibrationView {
        headline: calibration.headline(),
        rows: rows as u64,
        drawn: (0..).zip(calibration.measured).step_by(rows.div_ceil(DOTS)).collect(),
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

pub(super) async fn lengths(form: &Form, job: Job) -> ReadLengths {
    let (input, way) = (&form.lengths, &form.read_as);
    let is_known =
        |(of, known_way, _): &&(LengthsInput, String, _)| of.is_same(input) && known_way == way;
    if let Some(known) =
        LENGTHS.with_borrow(|known| Some(known.as_ref().filter(is_known)?.2.clone()))
    {
        return known;
    }
    let lengths = match input {
        LengthsInput::Text(text) => Lengths::read_as(text.as_bytes(), way),
        LengthsInput::Held(held) => {
            job.say(Response::Reading(0.0));
            let bytes = files::bytes(&held.blob, Field::Lengths).await?;
            Lengths::read_as(Watched { bytes: &bytes, taken: 0, job }, way)
        }
    };
    let read = lengths.map(|lengths| {
        let report = lengths.report();
        let view = LengthsView { formulas: lengths.formulas(&report), report };
        (lengths, Rc::new(view))
    });
    LENGTHS.set(Some((input.clone(), way.clone(), read.clone())));
    read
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
