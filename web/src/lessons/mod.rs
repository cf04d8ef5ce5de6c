//! Lessons: a few steps each, which set the real form and tell of its live figures. A lesson is one
//! file and one line of `LESSONS`.

mod architectures;
mod attention;
mod bubble;
mod impossible;
mod index;
mod live;
mod logits;
mod packing;
mod panel;
mod player;
mod question;
mod shards;
mod squares;
mod throughput;

use std::rc::Rc;

use flopsheet_core::{LessonPlace, Result, View};

pub(crate) use self::index::index;
pub(crate) use self::live::Live;
pub(crate) use self::panel::Panel;
pub(crate) use self::question::Question;
use crate::form::Form;

const LESSONS: &[Lesson] = &[
    attention::LESSON,
    packing::LESSON,
    squares::LESSON,
    architectures::LESSON,
    impossible::LESSON,
    throughput::LESSON,
    logits::LESSON,
    shards::LESSON,
    bubble::LESSON,
];

struct Lesson {
    /// Links hold it and a step's place, so neither may change.
    id: &'static str,
    title: &'static str,
    blurb: &'static str,
    steps: &'static [Step],
    /// The last page: what to remember, and what to do with one's own data in `own_view`.
    takeaway: &'static str,
    invitation: &'static str,
    own_view: View,
}

struct Step {
    title: &'static str,
    /// From the form of the step before.
    set_up: fn(&mut Form),
    /// The results that it is about: `headline`, with `tiles` for those alone, and cards by their `data-chart`.
    shows: &'static str,
    /// It runs in the worker, on the form as the reader has left it.
    ask: fn(&Live) -> Result<Question>,
}

/// Its number, from 0.
fn find(place: &LessonPlace) -> Option<(usize, &'static Lesson)> {
    LESSONS.iter().enumerate().find(|(_, lesson)| lesson.id == place.id)
}

/// The step's text, for the scenario as it stands. A lesson's last page has none.
pub(crate) fn ask(place: &LessonPlace, live: &Live) -> Option<Result<Question>> {
    Some((find(place)?.1.steps.get(place.step as usize)?.ask)(live))
}

/// As the step sets it.
pub(crate) fn form_at(place: &LessonPlace) -> Option<Form> {
    let mut form = Form::default();
    find(place)?.1.open(place.step as usize, &mut form);
    Some(form)
}

/// What the page shows around a step.
#[derive(Default)]
pub(crate) struct Staging {
    /// As in [`Step`]. None shows everything.
    pub(crate) shows: Option<&'static str>,
    /// Until the reader has predicted them.
    pub(crate) veils_results: bool,
    /// On the last page, where whatever was pasted would be left behind with the lesson.
    pub(crate) veils_inputs: bool,
}

pub(crate) fn staging(place: &LessonPlace, guess: Option<usize>) -> Staging {
    let Some((_, lesson)) = find(place) else { return Staging::default() };
    let step = lesson.steps.get(place.step as usize);
    Staging {
        shows: step.or(lesson.steps.last()).map(|step| step.shows),
        veils_results: step.is_some() && guess.is_none(),
        veils_inputs: step.is_none(),
    }
}

impl Lesson {
    /// The user's own scenario is put aside until they leave.
    fn open(&self, step: usize, form: &mut Form) {
        let own = form
            .before_lesson
            .take()
            .or_else(|| form.lesson.is_none().then(|| Rc::new(form.clone())));
        *form = Form::default();
        // The example recomputes in order to fit, which is beside the point of most lessons.
        form.type_in("recompute", "none");
        // Plans are taught in FLOPs, which are exact, unless a lesson names a device.
        if matches!(self.own_view, View::Overview | View::Compare) {
            form.type_in("device", "");
        }
        self.steps.iter().take(step.saturating_add(1)).for_each(|step| (step.set_up)(form));
        (form.lesson, form.before_lesson) =
            (Some(LessonPlace { id: self.id.into(), step: step as u32 }), own);
    }
}
