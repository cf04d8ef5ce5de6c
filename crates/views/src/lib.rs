//! Each view of a scenario, as a [`Document`] that the page, the terminal and Markdown all render.
//! Internal to Flopsheet: nothing here is a stable API.
//!
//! A view is one module and one line of `registry::VIEWS`. It knows nothing of the DOM, and
//! nothing of how a figure is counted.

mod appendix;
mod compare;
mod context;
pub mod document;
mod estimate;
pub mod form;
pub mod import;
mod memory;
mod overview;
mod python;
mod registry;
pub mod render;
pub mod requests;
pub mod review;
mod rl;
mod tune;
mod utilization;

pub use appendix::Appendix;
pub use document::Document;
pub use registry::{ViewUnit, document, finished};

/// A script for data that is still text. It tokenizes a sample, and prints lengths that Flopsheet reads.
pub const TOKENIZING: &str = include_str!("tokenizing.py");
