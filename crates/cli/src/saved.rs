//! `flopsheet run`: a saved scenario as text, JSON, Markdown or SVG.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use flopsheet_charts::standalone;
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Field, Result, Saved};
use flopsheet_views::render::terminal::harmless;
use flopsheet_views::requests::Run;
use flopsheet_views::{Document, document, finished};

use crate::answer::{Answer, Answered};
use crate::checks::Checks;
use crate::input::Reader;
use crate::options::PageOptions;
use crate::progress;

#[derive(Args)]
pub(crate) struct SavedOptions {
    /// A link in quotes, a file that holds a link or a scenario, or - for standard input
    #[arg(value_name = "LINK-OR-FILE")]
    saved: String,
    /// Show the formula of each of the view's figures, with its numbers
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    pub(crate) explain: bool,
    /// Print Markdown for a pull request: the finding, a table, the assumptions and the link
    #[arg(long, conflicts_with_all = ["json", "explain"], help_heading = "Output")]
    pub(crate) markdown: bool,
    /// Also write the view's charts into this folder
    #[arg(long, value_name = "FOLDER", help_heading = "Output")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    checks: Checks,
    #[command(flatten)]
    pub(crate) page: PageOptions,
}

impl SavedOptions {
    pub(crate) fn answered(&self, reader: &Reader) -> Result<Answered> {
        let saved = reader.saved(&self.saved)?;
        let failed_check = progress::shown(|| self.checks.failure(&saved))?;
        self.svg.iter().try_for_each(|folder| progress::shown(|| write_charts(&saved, folder)))?;
        Ok(Answered { failed_check, ..Answered::by(Received(Run(saved))) })
    }
}

/// A scenario whose text stands under its sender's words.
struct Received(Run);

impl Answer for Received {
    fn json(&self) -> Result<String> {
        self.0.json()
    }

    fn document(&self) -> Result<Document> {
        self.0.document()
    }

    fn saved(&self) -> Result<Saved> {
        self.0.saved()
    }

    fn text(&self, explains: bool) -> Result<String> {
        let (view, Run(saved)) = (self.0.text(explains)?, &self.0);
        let discrepancy =
            saved.discrepancy(&saved.scenario.step(saved.step)?.figures).unwrap_or_default();
        let sections = [&saved.title, &saved.note, &discrepancy, &view].map(|text| text.trim_end());
        Ok(harmless(
            &sections.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n"),
        ))
    }
}

fn write_charts(saved: &Saved, folder: &Path) -> Result<()> {
    let unwritable = |fault: std::io::Error| {
        Error::new(
            Field::Link,
            format!("{} cannot be written to: {}.", folder.display(), fault.kind()),
            "Give --svg another folder.",
        )
    };
    let evaluator = Evaluator::default();
    let charts = finished(&evaluator, || document(saved, &evaluator))?.charts();
    fs::create_dir_all(folder).map_err(unwritable)?;
    charts.iter().try_for_each(|chart| {
        fs::write(folder.join(chart.name() + ".svg"), standalone(&***chart)).map_err(unwritable)
    })
}
