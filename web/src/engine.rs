//! The page's side of the worker: only answers to the newest request get through, and a worker
//! that has died, or is too deep in old work to listen, is replaced.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use js_sys::Function;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};
use yew::Callback;

use crate::messages::{Numbered, Request, Response};
use crate::wire;

/// How long a busy worker gets to notice a new request, in milliseconds.
const PATIENCE: u32 = 400;

#[derive(Clone)]
pub(crate) struct Engine(Rc<RefCell<Inner>>);

struct Inner {
    spawn: Function,
    respond: Callback<Response>,
    running: Option<Running>,
    newest: u32,
    /// Replaces the worker unless it starts on the newest request in time.
    watchdog: Option<Timeout>,
    /// The newest request, until a crash has been answered by sending it again.
    retry: Option<Request>,
}

struct Running {
    worker: Worker,
    /// One that has never spoken is still loading, and a new one would be no quicker.
    has_spoken: bool,
    _listeners: [EventListener; 2],
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Engine {
    pub(crate) fn new(spawn: Function, respond: Callback<Response>) -> Self {
        Self(Rc::new(RefCell::new(Inner {
            spawn,
            respond,
            running: None,
            newest: 0,
            watchdog: None,
            retry: None,
        })))
    }

    pub(crate) fn send(&self, request: Request) {
        if !matches!(request, Request::Save(_)) {
            let mut inner = self.0.borrow_mut();
            inner.newest += 1;
            inner.retry = Some(request.clone());
            let (engine, again) = (Rc::downgrade(&self.0), request.clone());
            let replace = move || with(&engine, |engine| engine.replace_worker(&again));
            let watched = inner.running.as_ref().is_some_and(|running| running.has_spoken);
            inner.watchdog = watched.then(|| Timeout::new(PATIENCE, replace));
        }
        self.post(&request);
    }

    fn replace_worker(&self, request: &Request) {
        self.0.borrow_mut().running = None;
        self.post(request);
    }

    fn post(&self, request: &Request) {
        let posted = (|| {
            let mut inner = self.0.borrow_mut();
            let message = wire::encode(&Numbered { number: inner.newest, message: request })
                .ok_or(JsValue::NULL)?;
            let running = match inner.running.take() {
                Some(running) => running,
                None => self.start(&inner.spawn)?,
            };
            inner.running.insert(running).worker.post_message(&message)
        })();
        if posted.is_err() {
            self.crash();
        }
    }

    fn start(&self, spawn: &Function) -> Result<Running, JsValue> {
        let worker: Worker = spawn.call0(&JsValue::NULL)?.dyn_into()?;
        let (for_messages, for_errors) = (Rc::downgrade(&self.0), Rc::downgrade(&self.0));
        let messages = EventListener::new(&worker, "message", move |event| {
            with(&for_messages, |engine| {
                engine.receive(event.unchecked_ref::<MessageEvent>().data())
            });
        });
        let errors =
            EventListener::new(&worker, "error", move |_| with(&for_errors, Engine::crash));
        Ok(Running { worker, has_spoken: false, _listeners: [messages, errors] })
    }

    fn receive(&self, message: JsValue) {
        let Some(Numbered { number, message: response }) = wire::decode(message) else {
            return self.crash();
        };
        let mut inner = self.0.borrow_mut();
        if let Some(running) = &mut inner.running {
            running.has_spoken = true;
        }
        match response {
            Response::Started if number == inner.newest => inner.watchdog = None,
            _ if number == inner.newest || matches!(response, Response::Saved { .. }) => {
                let respond = inner.respond.clone();
                drop(inner);
                respond.emit(response);
            }
            _ => {}
        }
    }

    /// A new worker gets one try at the same request. After that, it takes another request to start one.
    fn crash(&self) {
        let mut inner = self.0.borrow_mut();
        (inner.running, inner.watchdog) = (None, None);
        let (retry, respond) = (inner.retry.take(), inner.respond.clone());
        drop(inner);
        match retry {
            Some(request) => self.post(&request),
            None => respond.emit(Response::Crashed),
        }
    }
}

fn with(engine: &Weak<RefCell<Inner>>, act: impl FnOnce(&Engine)) {
    if let Some(inner) = engine.upgrade() {
        act(&Engine(inner));
    }
}
