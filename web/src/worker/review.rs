//! The pinned scenario, and how the form differs from it.

use std::cell::RefCell;
use std::rc::Rc;

use flopsheet_core::review::{Changes, Digest};
use flopsheet_core::{Result, Saved, View};

use super::evaluation::evaluate;
use super::job::Job;
use crate::form::Form;
use crate::messages::Response;
use crate::wire::Sealed;

/// The scenario, unless it has no result in any view, and its digest in the open one.
type Pinned = Rc<(Option<Saved>, Result<Digest>)>;

thread_local! {
    /// A does not change as B is edited.
    static PINNED: RefCell<Option<(Form, Pinned)>> = const { RefCell::new(None) };
}

/// Puts `pinned` in `saved`, and tells the page how the two differ.
pub(super) async fn add_to(saved: &mut Saved, pinned: Form, job: Job) {
    let (pinned, digest) = &*work_out(pinned, job).await;
    saved.pinned = pinned.clone().map(Box::new);
    let changes = Digest::of(saved).map(|own| Changes::between(digest, &own));
    job.say(Response::Reviewed(Rc::new(Sealed::new(&changes))));
}

async fn work_out(form: Form, job: Job) -> Pinned {
    if let Some(known) =
        PINNED.with_borrow(|known| Some(known.as_ref().filter(|(of, _)| *of == form)?.1.clone()))
    {
        return known;
    }
    let pinned = Rc::new(match evaluate(&form, job).await {
        (_, Some((saved, _))) => {
            let digest = Digest::of(&saved);
            (Some(saved), digest)
        }
        // The link still has to hold it, for the views in which it does have a result.
        (mut refused, None) => {
            let mut in_overview = form.clone();
            in_overview.show(View::Overview);
            (
                evaluate(&in_overview, job).await.1.map(|(saved, _)| saved),
                Err(refused.errors.remove(0)),
            )
        }
    });
    PINNED.set(Some((form, pinned.clone())));
    pinned
}
