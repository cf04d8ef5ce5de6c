//! The worker's side: evaluate the newest request, and drop the rest.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};
use std::rc::Rc;

use flopsheet_charts::{AttentionChart, Bins, RanksChart, StepsChart};
use flopsheet_core::{Error, Field, Lengths, Model, Result, Saved, Scenario, Summary, Training};
use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use wasm_bindgen::JsCast;
use web_sys::{Blob, DedicatedWorkerGlobalScope};

use crate::browser::files;
use crate::form::{Form, LengthsInput};
use crate::messages::{
    Evaluated, LengthsView, Link, ModelView, Numbered, Request, Response, StepView, StepsView,
};

/// How long the worker goes between looks at its messages, in milliseconds.
const SLICE: f64 = 30.0;

type ReadLengths = Result<(Lengths, Rc<LengthsView>)>;

thread_local! {
    static NEWEST: Cell<u32> = const { Cell::new(0) };
    static LENGTHS: RefCell<Option<(LengthsInput, String, ReadLengths)>> = const { RefCell::new(None) };
    static STEPS: RefCell<Option<(Scenario, Rc<StepsView>)>> = const { RefCell::new(None) };
    static SAVED: RefCell<Option<Saved>> = const { RefCell::new(None) };
}

pub(crate) fn handle(Numbered(number, request): Numbered<Request>) {
    let job = Job(number);
    match request {
        Request::Evaluate(form) => job.start(async move { job.evaluate(&form).await }),
        Request::Open(blob) => {
            job.start(async move { job.say(Response::Opened(open(&blob).await)) })
        }
        Request::Save => {
            if let Some(file) = SAVED.with_borrow(|saved| saved.as_ref().map(Saved::to_file)) {
                job.say(Response::Saved(file));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Job(u32);

impl Job {
    fn start(self, work: impl Future<Output = ()> + 'static) {
        NEWEST.set(self.0);
        self.say(Response::Started);
        wasm_bindgen_futures::spawn_local(async move {
            if self.is_still_wanted().await {
                work.await;
            }
        });
    }

    /// Lets waiting messages in first.
    async fn is_still_wanted(self) -> bool {
        TimeoutFuture::new(0).await;
        NEWEST.get() == self.0
    }

    fn say(self, response: Response) {
        let message = serde_wasm_bindgen::to_value(&Numbered(self.0, response));
        let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        if let Err(fault) =
            message.map_err(Into::into).and_then(|message| scope.post_message(&message))
        {
            wasm_bindgen::throw_val(fault);
        }
    }

    /// The step on show comes first, then the link, then the other steps.
    async fn evaluate(self, form: &Form) {
        let (evaluated, saved) = shown_step(form, self).await;
        self.say(Response::Evaluated(evaluated));
        let Some(saved) = saved else { return };
        SAVED.set(Some(saved.clone()));
        if self.is_still_wanted().await {
            self.say(Response::Linked(Rc::new(link(&saved))));
        }
        if let Some(steps) = self.all_steps(saved.scenario).await.transpose() {
            self.say(Response::Summarised(steps));
        }
    }

    /// None if newer work came in.
    async fn all_steps(self, scenario: Scenario) -> Result<Option<Rc<StepsView>>> {
        let known = STEPS
            .with_borrow(|known| Some(known.as_ref().filter(|(of, _)| *of == scenario)?.1.clone()));
        if known.is_some() {
            return Ok(known);
        }
        let mut steps = scenario.steps()?;
        let (mut figures, mut looked) = (Vec::new(), 0.0);
        loop {
            if Date::now() - looked > SLICE {
                if !self.is_still_wanted().await {
                    return Ok(None);
                }
                self.say(Response::Progress(figures.len() as u64, steps.planned()));
                looked = Date::now();
            }
            let Some(step) = steps.next() else { break };
            figures.push(step?.figures);
        }
        let summary = Summary::of(&figures, steps.in_epoch());
        let view = Rc::new(StepsView {
            formulas: summary.formulas(),
            summary,
            chart: StepsChart::new(&figures),
        });
        STEPS.set(Some((scenario, view.clone())));
        Ok(Some(view))
    }
}

async fn shown_step(form: &Form, job: Job) -> (Evaluated, Option<Saved>) {
    let (settings, mut errors) = form.settings();
    let model = read_model(form, &settings.training).map_err(|error| errors.push(error)).ok();
    let lengths = read_lengths(form, job).await.map_err(|error| errors.push(error)).ok();
    let mut evaluated = Evaluated {
        model: model.as_ref().map(|(_, view)| view.clone()),
        lengths: lengths.as_ref().map(|(_, view)| view.clone()),
        step: None,
        errors,
    };
    let (Some(model), Some(lengths), []) = (model, lengths, &evaluated.errors[..]) else {
        return (evaluated, None);
    };
    let scenario = Scenario::new(model.0, lengths.0, settings);
    match step_view(&scenario, form.step, model.1, lengths.1) {
        Ok(view) => {
            let saved = Saved::new(scenario, &view.figures);
            evaluated.step = Some(Rc::new(view));
            (evaluated, Some(saved))
        }
        Err(error) => (Evaluated { errors: vec![error], ..evaluated }, None),
    }
}

fn read_model(form: &Form, training: &Training) -> Result<(Model, Rc<ModelView>)> {
    let model = Model::read_as(&*form.model, &form.model_key)?;
    let view = ModelView { report: model.report(training)?, formulas: model.formulas(training)? };
    Ok((model, Rc::new(view)))
}

async fn read_lengths(form: &Form, job: Job) -> ReadLengths {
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

fn step_view(
    scenario: &Scenario,
    index: u64,
    model: Rc<ModelView>,
    lengths: Rc<LengthsView>,
) -> Result<StepView> {
    let (steps, step) = (scenario.steps()?, scenario.step(index)?);
    Ok(StepView {
        settings: scenario.settings.clone(),
        overlong: steps.overlong().clone(),
        input_flops: scenario.input_flops()?,
        input_formulas: scenario.input_formulas()?,
        extremes: scenario.extremes(index),
        planned_steps: steps.planned(),
        formulas: step.formulas(),
        attention: Rc::new(AttentionChart::new(scenario, &model.report, &lengths.report)?),
        bins: Rc::new(Bins::new(&step, scenario.settings.capacity, &lengths.report)),
        ranks: Rc::new(RanksChart::new(&step)),
        figures: step.figures,
        flops: step.flops,
        model,
        lengths,
    })
}

fn link(saved: &Saved) -> Link {
    let fragment =
        saved.to_fragment().ok().filter(|fragment| fragment.len() <= Link::MOST_CHARACTERS);
    let mut link = Link { fragment, short: None };
    if link.is_long() {
        link.short = short_link(saved);
    }
    link
}

fn short_link(saved: &Saved) -> Option<(String, f64)> {
    let (lengths, moved_percent) = saved.scenario.lengths.binned()?;
    let mut scenario = saved.scenario.clone();
    scenario.lengths = lengths;
    let shown = scenario.step(saved.step).ok()?.figures;
    Some((Saved::new(scenario, &shown).to_fragment().ok()?, moved_percent))
}

async fn open(blob: &Blob) -> std::result::Result<(Rc<Form>, Option<String>), Error> {
    let saved = Saved::open(files::bytes(blob, Field::Link).await?)?;
    let discrepancy =
        saved.scenario.step(saved.step).ok().and_then(|step| saved.discrepancy(&step.figures));
    Ok((Rc::new(Form::of(&saved)), discrepancy))
}
