//! `flopsheet run`: a saved scenario as text, JSON, Markdown or SVG, and as a check for CI.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use flopsheet_charts::{of_view, standalone};
use flopsheet_core::display::{counted, percent};
use flopsheet_core::review::{Changes, SavedReport};
use flopsheet_core::{Choice, Error, Field, Part, Result, Saved, Subject, Summary};

use crate::commands::{Answer, summarise};
use crate::options::PageOptions;
use crate::readable::table;
use crate::{compared, input, measured, rl};

#[derive(Args)]
pub(crate) struct SavedOptions {
    /// A link in quotes, a file that holds a link or a scenario, or - for standard input
    #[arg(value_name = "LINK-OR-FILE")]
    saved: String,
    /// Show the formula of each of the view's figures, with its numbers
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    explain: bool,
    /// Print Markdown for a pull request: the finding, a table, the assumptions and the link
    #[arg(long, conflicts_with_all = ["json", "explain"], help_heading = "Output")]
    markdown: bool,
    /// Also write the view's charts into this folder
    #[arg(long, value_name = "FOLDER", help_heading = "Output")]
    svg: Option<PathBuf>,
    /// Exit with 3 if ranks idle more than this, on average over the planned steps
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    max_idle: Option<f64>,
    #[command(flatten)]
    page: PageOptions,
}

fn percentage(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("Give a percentage from 0 to 100, such as 5.")
}

impl SavedOptions {
    pub(crate) fn run(&self, json: bool) -> Result<Answer> {
        let saved = input::saved(&self.saved)?;
        let text = match (json, self.markdown) {
            (true, _) => SavedReport::of(&saved)?.to_json(),
            (_, true) => saved.to_markdown(&self.page.base)?,
            _ => readable(&saved, self.explain)?,
        };
        let failed_check =
            self.max_idle.map(|most| idle_check(&saved, most)).transpose()?.flatten();
        self.svg.iter().try_for_each(|folder| write_charts(&saved, folder))?;
        Ok(Answer { text, failed_check })
    }
}

fn readable(saved: &Saved, explain: bool) -> Result<String> {
    let scenario = &saved.scenario;
    let view = match saved.subject() {
        Subject::Comparison => {
            compared::comparison(&scenario.compare(&saved.questions, Part::ALL)?)
        }
        Subject::Run(run) => measured::utilization(&run.utilization(scenario)?, run, explain),
        Subject::RlStep(step) => rl::step(&step.figures(scenario)?, explain),
        Subject::Plan => summarise(scenario, saved.step, explain)?,
    };
    let sections = [
        Some(saved.title.clone()),
        Some(saved.note.clone()),
        saved.discrepancy(&scenario.step(saved.step)?.figures),
        Changes::of(saved)?.map(changes),
        Some(view),
    ];
    let sections: Vec<_> = sections
        .iter()
        .flatten()
        .map(|text| text.trim_end())
        .filter(|text| !text.is_empty())
        .collect();
    // Someone else wrote the link's words, and they must not drive the terminal.
    Ok(sections
        .join("\n\n")
        .replace(|character: char| character.is_control() && character != '\n', " "))
}

fn changes(Changes { inputs, figures, refused }: Changes) -> String {
    if let Some(refusal) = refused {
        return refusal;
    }
    let inputs = inputs.into_iter().map(|one| [&[one.name][..], &one.shown].concat());
    let figures =
        figures.into_iter().map(|one| [&[one.name][..], &one.shown, &[one.change]].concat());
    table(&["Input", "A", "B"], inputs)
        + "\n"
        + &table(&["Figure", "A", "B", "change"], figures)
        + "\nThe rest is of B."
}

/// Why the check fails, if it does. A step with no plan has no idle share, so it cannot pass.
fn idle_check(saved: &Saved, most_percent: f64) -> Result<Option<String>> {
    let steps = saved.scenario.steps()?;
    let in_epoch = steps.in_epoch();
    let summary = Summary::of(&steps.figures()?, in_epoch);
    let (idle, steps) = (summary.idle_share.mean, counted(summary.steps, "step"));
    Ok(match summary.faults.refused_steps {
        0 => (100.0 * idle > most_percent).then(|| {
            format!(
                "ranks idle {} on average over {steps}, above the {most_percent}% of --max-idle.",
                percent(idle)
            )
        }),
        refused => {
            Some(format!("the strategy refuses {refused} of {steps}, so --max-idle cannot be met."))
        }
    })
}

fn write_charts(saved: &Saved, folder: &Path) -> Result<()> {
    let unwritable = |fault: std::io::Error| {
        Error::new(
            Field::Link,
            format!("{} cannot be written to: {}.", folder.display(), fault.kind()),
            "Give --svg another folder.",
        )
    };
    let charts = of_view(saved)?;
    fs::create_dir_all(folder).map_err(unwritable)?;
    charts.iter().try_for_each(|chart| {
        fs::write(folder.join(chart.name() + ".svg"), standalone(&**chart)).map_err(unwritable)
    })
}
