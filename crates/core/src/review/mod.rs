//! A saved scenario for someone who was not there: in brief, beside another, or as Markdown.
//!
//! For the page and the command. It is not a stable API.

mod changes;
mod digest;
mod inputs;
mod markdown;
mod report;

pub use self::changes::{Changes, FigureChange, InputChange};
pub use self::digest::Digest;
pub use self::report::SavedReport;
