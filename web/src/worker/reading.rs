//! What the form's boxes hold, each read once for as long as it stays the same.

use std::io::{self, Read};
use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Field, Lengths, Model, Result, Timings};

use super::turn::Turn;
use crate::browser::files;
use crate::form::{Form, LengthsInput, PastedLengths};
use crate::messages::Response;

/// Each box of lengths, and the name that its readings are remembered under.
const BOXES: [(Field, &str); 3] = [
    (Field::Lengths, "read lengths"),
    (Field::Prompts, "read prompts"),
    (Field::Responses, "read responses"),
];

/// Reads the inputs that are held as files, which takes waiting, for [`lengths`] to find.
pub(super) async fn load_files(form: &Form, evaluator: &Evaluator, turn: Turn) {
    for (field, name) in BOXES {
        let pasted = form.lengths_at(field);
        if let LengthsInput::Held(held) = &pasted.input
            && evaluator.memo.find::<_, Result<Lengths>>(name, pasted).is_none()
        {
            turn.say(Response::Reading(0.0));
            let bytes = files::bytes(&held.blob, field).await;
            let lengths = bytes.and_then(|bytes| {
                Lengths::read_as(Watched { bytes: &bytes, taken: 0, turn }, &pasted.read_as)
            });
            evaluator.memo.keep(name, pasted.clone(), lengths);
        }
    }
}

/// Those in the box `field`.
pub(super) fn lengths(form: &Form, field: Field, evaluator: &Evaluator) -> Result<Lengths> {
    let (_, name) = BOXES.into_iter().find(|&(known, _)| known == field).unwrap_or(BOXES[0]);
    let read = evaluator.memo.get(
        name,
        form.lengths_at(field).clone(),
        |PastedLengths { input, read_as }| match input {
            LengthsInput::Text(text) => Lengths::read_as(text.as_bytes(), read_as),
            LengthsInput::Held(_) => {
                Err(Error::new(field, "The file was not read.", "Open it again."))
            }
        },
    );
    // A program gets the likeliest reading, with its doubt. A person is asked.
    read.and_then(Lengths::beyond_doubt).map_err(|mut refusal| {
        (refusal.field, refusal.input) = (field, field.id());
        refusal
    })
}

pub(super) fn model(form: &Form, evaluator: &Evaluator) -> Result<Model> {
    evaluator.memo.get(
        "read model",
        (form.model.clone(), form.model_key.clone()),
        |(config, key)| Model::read_as(&**config, key),
    )
}

pub(super) fn timings(form: &Form, evaluator: &Evaluator) -> Result<Option<Timings>> {
    let read =
        |text: &Rc<str>| (!text.trim().is_empty()).then(|| Timings::read(&**text)).transpose();
    evaluator.memo.get("read timings", form.timings.clone(), read)
}

/// Bytes that tell the page of each hundredth that is read.
struct Watched<'a> {
    bytes: &'a [u8],
    taken: usize,
    turn: Turn,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, hundredth) =
            ((&self.bytes[self.taken..]).read(buffer)?, self.bytes.len() / 100 + 1);
        if (self.taken + read) / hundredth > self.taken / hundredth {
            self.turn.say(Response::Reading(self.taken as f64 / self.bytes.len() as f64));
        }
        self.taken += read;
        Ok(read)
    }
}
