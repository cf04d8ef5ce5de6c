//! A view's document, on the page. Nothing here knows any one view.

mod appendix;
mod assumptions;
mod blocks;
mod cards;
mod code;
mod dialog;
mod formula;
mod launch;
mod lead;
mod review;
mod stepper;
mod table;
mod text;
mod words;

pub(crate) use self::cards::Cards;
pub(crate) use self::dialog::OpenDialog;
pub(crate) use self::lead::Headline;
pub(crate) use self::review::Review;
pub(crate) use self::words::SendersWords;

use flopsheet_views::document::Progress;

use crate::state::Dispatcher;

/// Turns a document's parts into elements, whose buttons act through its dispatcher.
pub(crate) struct Renderer(pub(crate) Dispatcher);

/// For `data-progress`, by which styles dim what is out of date.
fn progress_name(progress: Progress) -> &'static str {
    match progress {
        Progress::Waiting(_) => "outdated",
        Progress::Partly(_) => "filling",
        Progress::Done => "done",
    }
}
