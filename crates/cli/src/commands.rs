//! Each subcommand: turn the arguments into a request.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use flopsheet_core::{Error, Result, Saved, Scenario};
use flopsheet_views::requests::{
    Calibrate, Compare, CountByConvention, CountFlops, DescribeLengths, DescribeModel, Pack, Plan,
    Request,
};

use crate::answer::{Answered, Output, Verbatim};
use crate::args::{Args, Command};
use crate::input::Reader;
use crate::options::PageOptions;

impl Command {
    /// The form that its flags ask for.
    pub(crate) fn output(&self, json: bool) -> Output {
        let link = |page: &PageOptions| Output::Link { page: page.base.clone() };
        match self {
            Self::Plan { link: true, page, .. } | Self::Compare { link: true, page, .. } => {
                link(page)
            }
            Self::Tune(options) if options.link => link(&options.page),
            Self::Import(options) if options.link => link(&options.page),
            _ if json => Output::Json,
            Self::Schema | Self::Completions { .. } => Output::Json,
            Self::Run(options) if options.markdown => {
                Output::Markdown { page: options.page.base.clone() }
            }
            Self::Run(options) => Output::Text { explains: options.explain },
            Self::Model { explain, .. }
            | Self::Plan { explain, .. }
            | Self::Mfu { explain, .. } => Output::Text { explains: *explain },
            _ => Output::Text { explains: false },
        }
    }

    pub(crate) fn answered(self, reader: &Reader) -> Result<Answered> {
        Ok(match self {
            Self::Model { model, training, .. } => {
                let model = reader.model(&model)?;
                Answered::by(DescribeModel { training: training.training(&model)?, model })
            }
            Self::Lengths { files } => Answered::by(DescribeLengths(reader.lengths(&files)?)),
            Self::Flops { model, lengths, rows, training } => {
                let (model, lengths) = (model.read(reader)?, lengths.read(reader)?);
                let packing = Some(rows.value()?.packing()).filter(|_| rows.has("capacity"));
                Answered::by(CountFlops {
                    training: training.training(&model)?,
                    model,
                    lengths,
                    packing,
                })
            }
            Self::Pack { lengths, packing, assignment } => Answered::by(Pack {
                lengths: lengths.read(reader)?,
                packing: packing.value()?.packing(),
                lists_bins: assignment,
            }),
            Self::Plan { options, trace, .. } => {
                let scenario = options.scenario(reader)?;
                trace.map(|file| write_trace(&scenario, &file)).transpose()?;
                Answered { notes: options.notes(&scenario), ..Answered::by(Plan(scenario)) }
            }
            Self::Compare { options, parts, questions, .. } => Answered::by(Compare {
                scenario: options.scenario(reader)?,
                questions: questions.value()?,
                parts,
            }),
            Self::Tune(options) => Answered::by(options.request(reader)?),
            Self::Calibrate { file } => Answered::by(Calibrate(reader.timings(&file)?)),
            Self::Count { convention, model, input } => Answered::by(CountByConvention {
                convention,
                config: model.map(|model| reader.config(&model)).transpose()?,
                input: reader.case(&input)?,
            }),
            Self::Mfu { model, run, training, .. } => {
                let model = reader.model(&model)?;
                let training = training.training(&model)?;
                let request = run.request(model, training, reader)?;
                let notes = request.figures()?.suggested_rows.map(|rows| {
                    format!("--micro-batch counts sequences, not packed rows. For rows, give --step-rows {rows}, or --step-tokens.")
                });
                Answered { notes: notes.into_iter().collect(), ..Answered::by(request) }
            }
            Self::Import(options) => Answered::by(options.request(reader)?),
            Self::Run(options) => options.answered(reader)?,
            Self::Schema => Answered::by(Verbatim(Saved::schema())),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Args::command(), "flopsheet", &mut script);
                Answered::by(Verbatim(String::from_utf8_lossy(&script).into_owned()))
            }
        })
    }
}

fn write_trace(scenario: &Scenario, file: &Path) -> Result<()> {
    fs::write(file, scenario.step(0)?.trace()?).map_err(|fault| {
        let problem = format!("{} cannot be written to: {}.", file.display(), fault.kind());
        Error::of_input("trace", problem, "Give another file.")
    })
}
