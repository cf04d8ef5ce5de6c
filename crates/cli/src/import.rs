//! `flopsheet import`: a job from its launch script, its config or its log.

use clap::Args;
use flopsheet_core::import::{Import, Own};
use flopsheet_core::input::{Inputs, Texts};
use flopsheet_core::tune::TunedTrainer;
use flopsheet_core::{
    Choice, Device, Lengths, LengthsPreset, Model, ModelPreset, Result, Saved, Scenario, Settings,
    View,
};
use flopsheet_views::document::{Block, Style};
use flopsheet_views::requests::{Request, at_first_step};
use flopsheet_views::{Document, form, import};

use crate::input::Reader;
use crate::options::{PageOptions, choice};

#[derive(Args)]
pub(crate) struct ImportOptions {
    /// A launch script, a config or a log, or - for standard input. Several add up to one job
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// A config.json or a preset, in place of the job's model
    #[arg(long)]
    model: Option<String>,
    /// A file of lengths, a folder of them or a preset, in place of those that the job implies
    #[arg(long, value_name = "FILE")]
    lengths: Option<String>,
    /// What the job runs on. `flopsheet mfu --help` lists the devices
    #[arg(long, value_name = "ID", value_parser = choice::<Device>(), hide_possible_values = true)]
    device: Option<Device>,
    /// Print only the link that opens this job on the page. What is missing gets a stand-in
    #[arg(long, help_heading = "Output")]
    pub(crate) link: bool,
    #[command(flatten)]
    pub(crate) page: PageOptions,
}

/// Its model and its lengths are read only for a link.
pub(crate) struct ImportedJob {
    job: Import,
    own: Own,
    options: ImportOptions,
    reader: Reader,
}

impl Request for ImportedJob {
    type Figures = serde_json::Value;

    fn figures(&self) -> Result<serde_json::Value> {
        Ok(self.job.figures(self.own))
    }

    fn document(&self) -> Result<Document> {
        let import::Account { finding, warnings, details } =
            import::account(&self.job, self.own, &self.reader.names(&self.options.files));
        Ok(Document::of(
            [vec![Block::Paragraph(Style::Plain, finding.into())], details, warnings].concat(),
        ))
    }

    fn saved(&self) -> Result<Saved> {
        let saved = self.options.saved(&self.job, self.own, &self.reader)?;
        let missing = self.job.missing(Own { device: true, ..self.own });
        if !missing.is_empty() {
            let ids: Vec<_> = missing.iter().map(|one| one.id).collect();
            self.reader
                .note(&format!("The link has stand-ins for what is missing: {}.", ids.join(", ")));
        }
        Ok(saved)
    }
}

impl ImportOptions {
    pub(crate) fn request(self, reader: &Reader) -> Result<ImportedJob> {
        let contents: Vec<Vec<u8>> =
            self.files.iter().map(|file| reader.job(file)).collect::<Result<_>>()?;
        let job = Import::read(&contents.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let own = Own {
            model: self.model.is_some(),
            lengths: self.lengths.is_some(),
            device: self.device.is_some(),
        };
        Ok(ImportedJob { job, own, options: self, reader: reader.clone() })
    }

    fn saved(&self, job: &Import, own: Own, reader: &Reader) -> Result<Saved> {
        let example = &LengthsPreset::all()[0];
        let model = match &self.model {
            Some(model) => reader.model(model)?,
            None => Model::read(job.config().unwrap_or_else(|| ModelPreset::all()[0].text()))?,
        };
        let lengths = match &self.lengths {
            Some(lengths) => reader.lengths(std::slice::from_ref(lengths))?,
            None => {
                Lengths::read(job.lengths_to_plan().as_deref().unwrap_or(example.text).as_bytes())?
            }
        };
        let mut texts = Texts::from([("batch".into(), example.batch.to_string())]);
        texts.extend(job.texts(own));
        texts.extend(
            job.split_of(&model).filter(|_| own.model).map(|split| ("pp_split".into(), split)),
        );
        texts.extend(self.device.map(|device| ("device".into(), device.id().into())));
        // Without a device there is no estimate for a measured step to anchor, and no peak for an MFU.
        let has_device = texts.contains_key("device");
        texts.retain(|id, _| has_device || id != "measured_step_seconds");
        // The example's model has no experts.
        texts.retain(|id, _| id != "ep" || own.model || job.config().is_some());
        let settings = Settings::new(example.capacity, 1).with(&texts)?;
        let mut saved = at_first_step(Scenario::new(model, lengths, settings).anchored()?)?;
        saved.goal.trainer = TunedTrainer::from_id(job.trainer_id());
        let run = job
            .run_texts()
            .filter(|_| has_device)
            .and_then(|texts| form::blank_run().with(&texts).ok());
        if let Some(run) = run.filter(|run| run.check().is_ok()) {
            (saved.run, saved.view) = (Some(run), View::Utilization);
        }
        Ok(saved)
    }
}
