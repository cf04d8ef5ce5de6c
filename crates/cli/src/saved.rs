//! `flopsheet run`: a saved scenario as text, JSON, Markdown or SVG.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use flopsheet_charts::standalone;
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Field, Result, Saved};
use flopsheet_views::render::terminal::harmless;
use flopsheet_views::requests::Run;
use flopsheet_views::{document, finished, review};

use crate::checks::Checks;
use crate::commands::{Answer, Output};
use crate::options::PageOptions;
use crate::{input, progress};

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
    markdown: bool,
    /// Also write the view's charts into this folder
    #[arg(long, value_name = "FOLDER", help_heading = "Output")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    checks: Checks,
    #[command(flatten)]
    page: PageOptions,
}

impl SavedOptions {
    pub(crate) fn run(&self, output: Output) -> Result<Answer> {
        let request = Run(input::saved(&self.saved)?);
        let saved = &request.0;
        let text = match output {
            Output::Json => output.of(&request)?,
            Output::Text { .. } if self.markdown => {
                progress::shown(|| review::comment(saved, &self.page.base))?.text
            }
            Output::Text { .. } => under_the_senders_words(saved, &output.of(&request)?)?,
        };
        let failed_check = progress::shown(|| self.checks.failure(saved))?;
        self.svg.iter().try_for_each(|folder| progress::shown(|| write_charts(saved, folder)))?;
        Ok(Answer { text, failed_check })
    }
}

fn under_the_senders_words(saved: &Saved, view: &str) -> Result<String> {
    let discrepancy =
        saved.discrepancy(&saved.scenario.step(saved.step)?.figures).unwrap_or_default();
    let sections = [&saved.title, &saved.note, &discrepancy, view].map(str::trim_end);
    Ok(harmless(
        &sections.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n"),
    ))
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
