//! The pinned scenario, and how the form differs from it.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

use flopsheet_core::review::{Changes, Digest};
use flopsheet_core::{Result, Saved};

use super::evaluation::evaluate;
use super::job::Job;
use crate::form::Form;
use crate::messages::Response;
use crate::wire::Sealed;

type Pinned = Result<(Saved, Rc<Digest>)>;

thread_local! {
    /// A does not change as B is edited.
    static PINNED: RefCell<Option<(Form, Pinned)>> = const { RefCell::new(None) };
}

/// Puts `pinned` in `saved`, and tells the page how the two differ. Boxed and never inlined, so that
/// it stays out of the first view's download.
#[inline(never)]
pub(super) fn add_to(
    saved: &mut Saved,
    pinned: Form,
    job: Job,
) -> Pin<Box<dyn Future<Output = ()> + '_>> {
    std::hint::black_box(Box::pin(async move {
        let changes = work_out(pinned, job).await.and_then(|(pinned, digest)| {
            saved.pinned = Some(Box::new(pinned));
            Ok(Changes::between(&digest, &Digest::of(saved)?))
        });
        job.say(Response::Reviewed(Rc::new(Sealed::new(&changes))));
    }))
}

async fn work_out(form: Form, job: Job) -> Pinned {
    if let Some(known) =
        PINNED.with_borrow(|known| Some(known.as_ref().filter(|(of, _)| *of == form)?.1.clone()))
    {
        return known;
    }
    let pinned = match evaluate(&form, job).await {
        (_, Some((saved, _))) => Digest::of(&saved).map(|digest| (saved, Rc::new(digest))),
        (mut evaluated, None) => Err(evaluated.errors.remove(0)),
    };
    PINNED.set(Some((form, pinned.clone())));
    pinned
}
