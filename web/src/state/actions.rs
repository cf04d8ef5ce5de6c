//! What the user can do, and what it does to the state.

use std::rc::Rc;

use flopsheet_core::{Error, Field, View};
use flopsheet_views::document;
use web_sys::File;
use yew::Reducible;

use super::history::Typing;
use super::{DatasetNews, Dialog, Layout, Notice, Phase, State};
use crate::form::Form;
use crate::keeping::Kept;
use crate::messages::{Export, Response};

pub(crate) enum Action {
    Edit {
        change: Box<dyn FnOnce(&mut Form)>,
        typing: Option<Typing>,
    },
    /// What a document's button or mark asks for, as one edit.
    Perform(Vec<document::Action>),
    /// Evaluate the form as it is.
    Refresh,
    Worker(Response),
    /// The scenarios that the browser keeps have been read.
    Shelved(Rc<[Kept]>),
    /// Another tab has edited the kept scenario with this id.
    EditedElsewhere(u64),
    /// The form of the last visit, and what went wrong with it. Nothing is shown yet.
    Resume(Rc<Form>, Option<Notice>),
    /// Show the first form, since no link came to replace it.
    Begin,
    AwaitOpening,
    /// A form from the history or the shelf, and what went wrong with it.
    Open(Rc<Form>, Option<Notice>),
    /// An example from the gallery, which opens as a link does.
    OpenExample(Rc<Form>),
    /// The link that is being opened points at this card.
    Point(Option<String>),
    AskForTitle,
    /// An input that never reached the form, such as a file that is too large.
    Refuse(Error),
    /// Read these files in that way, into the box `field`, or else into the one that the open view uses.
    ReadDataset {
        field: Option<Field>,
        files: Rc<[File]>,
        way: String,
    },
    /// News of the reading with this number.
    Dataset(u64, DatasetNews),
    ForgetDataset(Field),
    ShowDialog(Option<Dialog>),
    Undo,
    Redo,
    Guess(usize),
    Tell(Notice),
    /// Asks for a file, or says that it has come.
    Export(Option<Export>),
    Dismiss,
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let before = self.clone();
        let state = Rc::make_mut(&mut self);
        state.apply(action);
        state.follow(&before);
        self
    }
}

impl State {
    fn apply(&mut self, action: Action) {
        match action {
            Action::Edit { change, typing } => {
                // A refusal that never reached the form is cleared by any edit, even an idle one.
                if self.edit(change, typing) || !self.errors.is_empty() {
                    self.start_over();
                }
            }
            Action::Perform(actions) => self.perform(actions),
            Action::Undo if self.history.can_undo() => {
                self.history.undo(&mut self.form);
                self.start_over();
            }
            Action::Redo if self.history.can_redo() => {
                self.history.redo(&mut self.form);
                self.start_over();
            }
            Action::Undo | Action::Redo => {}
            Action::Guess(option) => self.guess = self.guess.or(Some(option)),
            Action::Tell(notice) => self.notice = Some(notice),
            Action::Refresh => self.start_over(),
            Action::Worker(response) => self.hear(response),
            Action::Shelved(kept) => (self.shelf, self.shelved_beside) = (kept, self.form.kept_as),
            Action::EditedElsewhere(id) => {
                let forms = self.history.forms().chain([&mut self.form]);
                forms.for_each(|form| Rc::make_mut(form).part_from(id));
            }
            Action::Resume(form, lost) => self.resume(form, lost),
            Action::Begin => self.refresh(),
            Action::AwaitOpening => (self.phase, self.pointed) = (Phase::Opening, None),
            Action::Open(form, notice) => self.open(form, notice),
            Action::OpenExample(form) => self.open_sent(form, None),
            Action::Point(card) => self.pointed = card,
            Action::AskForTitle => self.wants_title = true,
            Action::Refuse(error) => self.errors.insert(0, error),
            Action::ReadDataset { field, files, way } => self.read_dataset(field, files, way),
            Action::Dataset(number, news) => self.hear_of_dataset(number, news),
            Action::ForgetDataset(field) => self.forget_dataset(field),
            Action::ShowDialog(dialog) => self.dialog = dialog,
            Action::Export(what) => self.export = what,
            Action::Dismiss => self.notice = None,
        }
    }

    /// Whether `change` changed anything.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Form), typing: Option<Typing>) -> bool {
        let mut before = self.form.clone();
        change(Rc::make_mut(&mut self.form));
        let is_own =
            self.form.lesson.is_none() && before.lesson.is_none() && before.before_lesson.is_none();
        let has_other_inputs = is_own && !before.has_inputs_of(&self.form);
        if has_other_inputs {
            self.pointed = None;
            Rc::make_mut(&mut self.form).leave_example(&before);
            // It is no longer what was sent, and an undo should not take the fields away again.
            [&mut self.form, &mut before]
                .into_iter()
                .for_each(|form| Rc::make_mut(form).is_for_reading = false);
        }
        if self.form.kept_as.is_none() && has_other_inputs {
            self.next_id += 1;
            Rc::make_mut(&mut self.form).kept_as = Some(self.next_id);
            // So that what is kept follows an undo.
            Rc::make_mut(&mut before).kept_as.get_or_insert(self.next_id);
        }
        self.history.record(&before, &self.form, typing);
        self.form != before
    }

    fn perform(&mut self, actions: Vec<document::Action>) {
        let mut form = Form::clone(&self.form);
        for action in actions {
            match action {
                document::Action::Set { input, text } => form.type_in(&input, &text),
                document::Action::ShowStep(step) => form.step = step,
                document::Action::Pin => form.pin(),
                document::Action::ShowView(view) => form.show(view),
                document::Action::OpenTimeline(id) => form.timeline = id,
                document::Action::Explain(formula) => self.dialog = Some(Dialog::Formula(formula)),
                document::Action::ShowCode(snippets) => self.dialog = Some(Dialog::Code(snippets)),
                document::Action::ExportTrace => self.export = Some(Export::Trace),
                document::Action::ExportPlan(contender) => {
                    self.export = Some(Export::Plan(contender))
                }
            }
        }
        if self.edit(|old| *old = form, None) {
            self.start_over();
        }
    }

    pub(super) fn refresh(&mut self) {
        self.revision += 1;
        self.phase = Phase::Evaluating;
    }

    pub(super) fn start_over(&mut self) {
        self.notice = None;
        self.refresh();
    }

    /// Brings up to date what follows from the rest.
    fn follow(&mut self, before: &Self) {
        self.version += 1;
        if self.form.lesson != before.form.lesson {
            self.guess = None;
        }
        // The example's result is no last good result of the user's model.
        if before.form.is_the_examples("rate") && self.form.model != before.form.model {
            self.documents.remove(&View::Utilization);
        }
        if self.form.view != before.form.view {
            self.ever_refused.clear();
            self.pointed.take_if(|_| before.is_open());
        }

        for error in self.errors.iter().filter(|_| self.phase != Phase::Evaluating) {
            if error.call.is_none() && !self.ever_refused.contains(&error.input) {
                self.ever_refused.push(error.input.clone());
            }
        }
        self.follow_datasets();
        if !Rc::ptr_eq(&self.form, &before.form) || self.readings != before.readings {
            self.layout = Rc::new(Layout::new(&self.form, &self.readings));
        }
    }
}
