//! Documents as text. The page has a renderer of its own.

mod lines;
pub mod markdown;
pub mod terminal;
