//! A form as the browser keeps it: as it was typed, right or wrong.
//!
//! Later releases must open these, so a key here may be added, but never changed. Whatever a draft
//! lacks is as in the example.

use std::collections::BTreeMap;
use std::rc::Rc;

use flopsheet_core::input::Texts;
use flopsheet_core::{Choice, View};
use serde::{Deserialize, Serialize};

use super::{CallForm, Form, Held, LENGTHS_BOXES, LengthsInput, PastedLengths};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draft {
    pub(crate) kept_as: Option<u64>,
    model: String,
    model_key: String,
    /// By the id of each box.
    lengths: BTreeMap<String, Lengths>,
    /// What a preset took the place of.
    own_model: Option<String>,
    own_lengths: Option<Lengths>,
    timings: String,
    texts: Texts,
    calls: Vec<Call>,
    view: String,
    step: u64,
    timeline: Option<String>,
    opened: Vec<String>,
    pinned: Option<Box<Draft>>,
    title: String,
    note: String,
    is_for_reading: bool,
    /// Its id, and the step from 0.
    pub(crate) lesson: Option<(String, u32)>,
    before_lesson: Option<Box<Draft>>,
    suggested: bool,
    from_example: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Lengths {
    text: String,
    /// In place of the text: the name and the id of a file that is kept apart.
    file: Option<(String, f64)>,
    read_as: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Call {
    texts: Texts,
    model: Option<String>,
    lengths: String,
}

impl Lengths {
    fn of(input: &LengthsInput, read_as: &str) -> Self {
        let (text, file) = match input {
            LengthsInput::Text(text) => (text.to_string(), None),
            LengthsInput::Held(held) => (String::new(), Some((held.name.clone(), held.id))),
        };
        Self { text, file, read_as: read_as.into() }
    }

    fn input(&self, files: &[Held]) -> LengthsInput {
        let held =
            files.iter().find(|held| self.file.as_ref().is_some_and(|(_, id)| *id == held.id));
        held.cloned().map_or(LengthsInput::Text(self.text[..].into()), LengthsInput::Held)
    }
}

impl Draft {
    pub(crate) fn of(form: &Form) -> Self {
        let lengths =
            |PastedLengths { input, read_as }: &PastedLengths| Lengths::of(input, read_as);
        let call = |CallForm { texts, model, lengths }| Call { texts, model, lengths };
        let inner = |form: &Option<Rc<Form>>| form.as_ref().map(|form| Box::new(Self::of(form)));
        Self {
            kept_as: form.kept_as,
            model: form.model.to_string(),
            model_key: form.model_key.clone(),
            lengths: LENGTHS_BOXES
                .map(|field| (field.id(), lengths(form.lengths_at(field))))
                .into(),
            own_model: form.own_model.as_deref().map(str::to_owned),
            own_lengths: form.own_lengths.as_ref().map(|input| Lengths::of(input, "")),
            timings: form.timings.to_string(),
            texts: form.texts.clone(),
            calls: form.rl.calls.iter().cloned().map(call).collect(),
            view: form.view.id().into(),
            step: form.step,
            timeline: form.timeline.clone(),
            opened: form.opened.iter().map(|view| view.id().into()).collect(),
            pinned: inner(&form.pinned),
            title: form.title.clone(),
            note: form.note.clone(),
            is_for_reading: form.is_for_reading,
            lesson: form.lesson.as_ref().map(|place| (place.id.clone(), place.step)),
            before_lesson: inner(&form.before_lesson),
            suggested: form.suggested,
            from_example: form.from_example.iter().cloned().collect(),
        }
    }

    /// The name and the id of each file that it needs.
    pub(crate) fn files(&self) -> Vec<(String, f64)> {
        let inner = self.pinned.iter().chain(&self.before_lesson).flat_map(|draft| draft.files());
        let lengths = self.lengths.values().chain(&self.own_lengths);
        lengths.filter_map(|lengths| lengths.file.clone()).chain(inner).collect()
    }

    /// Whether the two differ only in what is being looked at.
    pub(crate) fn has_inputs_of(&self, other: &Self) -> bool {
        self.files() == other.files()
            && self.clone().open(&[]).has_inputs_of(&other.clone().open(&[]))
    }

    /// A box whose file is not among `files` is left empty.
    pub(crate) fn open(self, files: &[Held]) -> Form {
        let inner = |draft: Option<Box<Self>>| draft.map(|draft| Rc::new(draft.open(files)));
        let mut form = Form {
            kept_as: self.kept_as,
            model: self.model.into(),
            model_key: self.model_key,
            own_model: self.own_model.map(Rc::from),
            own_lengths: self.own_lengths.map(|lengths| lengths.input(files)),
            timings: self.timings.into(),
            view: View::from_id(&self.view).unwrap_or_default(),
            step: self.step,
            timeline: self.timeline,
            opened: self.opened.iter().filter_map(|id| View::from_id(id)).collect(),
            pinned: inner(self.pinned),
            title: self.title,
            note: self.note,
            is_for_reading: self.is_for_reading,
            lesson: self.lesson.map(|(id, step)| flopsheet_core::LessonPlace { id, step }),
            before_lesson: inner(self.before_lesson),
            suggested: self.suggested,
            from_example: self.from_example.into_iter().collect(),
            ..Form::default()
        };
        form.texts.extend(self.texts);
        let call = |Call { texts, model, lengths }| CallForm { texts, model, lengths };
        form.rl.calls = self.calls.into_iter().map(call).collect();
        for field in LENGTHS_BOXES {
            let Some(lengths) = self.lengths.get(&field.id()) else { continue };
            let (input, read_as) = (lengths.input(files), lengths.read_as.clone());
            *form.lengths_mut(field) = PastedLengths { input, read_as };
        }
        form
    }
}

impl Form {
    /// Those of its boxes, and of the forms inside it.
    pub(crate) fn files(&self) -> Vec<Held> {
        let held = |input: &LengthsInput| match input {
            LengthsInput::Held(held) => Some(held.clone()),
            LengthsInput::Text(_) => None,
        };
        let inner = self.pinned.iter().chain(&self.before_lesson).flat_map(|form| form.files());
        let inputs = LENGTHS_BOXES.map(|field| &self.lengths_at(field).input);
        inputs.into_iter().chain(&self.own_lengths).filter_map(held).chain(inner).collect()
    }
}

#[cfg(test)]
mod tests {
    use flopsheet_core::Field;

    use super::*;

    #[test]
    fn a_form_comes_back_as_it_was_typed() {
        let mut form = Form::default();
        form.type_in("ranks", "-1");
        form.show(View::RlStep);
        form.pin();
        form.set_lengths(Field::Prompts, LengthsInput::Text("1 x".into()));
        form.set_model("{".into());
        form.replace_model("{}".into());
        form.own_lengths = Some(LengthsInput::Text("7".into()));
        form.rl.add_call();
        (form.timings, form.title, form.step, form.kept_as) =
            ("ms".into(), "Title".into(), 3, Some(7));
        let json = serde_json::to_string(&Draft::of(&form)).unwrap();
        assert_eq!(serde_json::from_str::<Draft>(&json).unwrap().open(&[]), form);
    }

    #[test]
    fn a_draft_from_the_first_release_that_kept_them_opens_whole() {
        let kept = include_str!("../../../tests/fixtures/draft.json");
        let (kept, form): (serde_json::Value, _) = (
            serde_json::from_str(kept).unwrap(),
            serde_json::from_str::<Draft>(kept).unwrap().open(&[]),
        );
        assert!(holds(&serde_json::to_value(Draft::of(&form)).unwrap(), &kept));
    }

    /// Whether `whole` has all that `part` has.
    fn holds(whole: &serde_json::Value, part: &serde_json::Value) -> bool {
        part.as_object()
            .map_or(whole == part, |keys| keys.iter().all(|(key, part)| holds(&whole[key], part)))
    }
}
