//! The worker's side: evaluate the newest request, and drop the rest.

mod evaluation;
mod exports;
mod lesson;
mod reading;
mod scenario;
mod sharing;
mod turn;

use std::rc::Rc;

use flopsheet_core::evaluator::Evaluator;

use self::turn::Turn;
use crate::messages::{Numbered, Request, Response};

thread_local! {
    /// It outlives each request, so that an edit recomputes only what depends on it.
    static EVALUATOR: Rc<Evaluator> = Rc::default();
}

pub(crate) fn handle(Numbered { number, message }: Numbered<Request>) {
    let (turn, evaluator) = (Turn(number), EVALUATOR.with(Rc::clone));
    match message {
        Request::Evaluate(form) => {
            turn.start(Box::pin(async move { evaluation::answer(&form, &evaluator, turn).await }))
        }
        Request::Open(saved) => turn.start(Box::pin(async move {
            turn.say(Response::Opened(sharing::open(&saved, &evaluator).await))
        })),
        Request::Save(what) => {
            turn.say(Response::Saved { contents: exports::contents(&what), what })
        }
    }
}
