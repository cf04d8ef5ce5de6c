//! Arguments that name a file, standard input or a preset.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use flopsheet_core::import::Import;
use flopsheet_core::{
    Error, Field, Lengths, LengthsPreset, Model, ModelPreset, Result, Saved, Timings,
};

use crate::options::ReadingOptions;
use crate::{dataset, flags_that_settle};

/// More of a config or of timings than the core takes, so that it can state its own limit.
const ENOUGH: u64 = 16 << 20;
pub(crate) const LENGTHS_ADVICE: &str =
    "Give files of lengths, one folder of them, or a preset from `flopsheet lengths --help`.";
const MODEL_ADVICE: &str = "Give a config.json, or a preset from `flopsheet model --help`.";

/// Starts an argument that stands for contents in memory. No file has it in its name.
pub(crate) const IN_MEMORY: char = '\0';

/// Says something that stops nothing.
pub(crate) type Note = Arc<dyn Fn(&str) + Send + Sync>;

/// What an argument is read with.
#[derive(Clone)]
pub(crate) struct Reader {
    options: ReadingOptions,
    /// Contents that a caller has in memory, by the arguments that stand for them.
    pub(crate) in_memory: BTreeMap<String, Arc<[u8]>>,
    note: Note,
}

impl Reader {
    pub(crate) fn new(options: ReadingOptions, note: Note) -> Self {
        Self { options, in_memory: BTreeMap::new(), note }
    }

    pub(crate) fn note(&self, words: &str) {
        (self.note)(words);
    }

    pub(crate) fn model(&self, argument: &str) -> Result<Model> {
        if self.is_model_preset(argument) {
            return Model::preset(argument);
        }
        let config = self.contents(argument, ENOUGH, Field::Model, MODEL_ADVICE)?;
        if Import::offered(&[&config]).is_some() {
            self.note("Only a model's sizes are taken from this file. `flopsheet import` reads its job too.");
        }
        Model::read_as(config, &self.options.model_key).map_err(self.named(argument))
    }

    /// A model as it was written, where that can be had, for a convention to read in its own way.
    pub(crate) fn config(&self, argument: &str) -> Result<Vec<u8>> {
        if self.is_model_preset(argument) || !self.options.model_key.is_empty() {
            return Ok(self.model(argument)?.to_text().into());
        }
        self.contents(argument, ENOUGH, Field::Model, MODEL_ADVICE)
    }

    pub(crate) fn case(&self, argument: &str) -> Result<Vec<u8>> {
        self.contents(argument, 1 << 30, Field::Input, "Give a file that holds a JSON object.")
    }

    pub(crate) fn job(&self, argument: &str) -> Result<Vec<u8>> {
        let advice = "Give a launch script, a config or a log.";
        let read = self.contents(argument, (256 << 20) + 1, Field::Input, advice);
        read.map_err(|refusal| Error::of_input("import", refusal.problem, refusal.advice))
    }

    pub(crate) fn lengths(&self, arguments: &[String]) -> Result<Lengths> {
        let way = &self.options.read_as;
        let (preset, argument) = match arguments {
            [one] => (LengthsPreset::find(one).filter(|_| !self.is_source(one)), one.as_str()),
            // The doubt of one shard among several names it already.
            _ => (None, "-"),
        };
        let lengths = match (preset, arguments) {
            (Some(preset), _) => Lengths::read_as(preset.text.as_bytes(), way)?,
            (None, [one]) if self.is_a_stream(one) => {
                Lengths::read_as(self.open(one, Field::Lengths, LENGTHS_ADVICE)?, way)
                    .map_err(self.named(one))?
            }
            (None, files) => dataset::read(files, way)?,
        };
        if let Err(doubt) = lengths.clone().beyond_doubt().map_err(self.named(argument)) {
            self.note(&format!(
                "{} The first of these was taken.{}",
                doubt.problem,
                flags_that_settle(&doubt)
            ));
        }
        Ok(lengths)
    }

    pub(crate) fn timings(&self, argument: &str) -> Result<Timings> {
        let advice = "Give a file of measured micro-batches, with the header ms,lengths.";
        Timings::read(self.contents(argument, ENOUGH, Field::Timings, advice)?)
            .map_err(self.named(argument))
    }

    pub(crate) fn saved(&self, argument: &str) -> Result<Saved> {
        if !self.is_source(argument)
            && (argument.contains('#') || argument.contains("://") || is_fragment(argument))
        {
            return Saved::open(argument);
        }
        let advice = "Give a scenario file, or a link in quotes.";
        Saved::open(self.contents(argument, 1 << 30, Field::Link, advice)?)
            .map_err(self.named(argument))
    }

    /// What people call each argument.
    pub(crate) fn names(&self, arguments: &[String]) -> Vec<String> {
        arguments.iter().map(|argument| argument.trim_start_matches(IN_MEMORY).into()).collect()
    }

    fn is_model_preset(&self, argument: &str) -> bool {
        !self.is_source(argument) && !argument.contains(['/', '\\']) && !argument.ends_with(".json")
    }

    fn is_nameless(&self, argument: &str) -> bool {
        argument == "-" || self.in_memory.contains_key(argument)
    }

    fn is_source(&self, argument: &str) -> bool {
        let path = Path::new(argument);
        self.is_nameless(argument) || (path.exists() && !path.is_dir())
    }

    /// Standard input, a pipe, or anything else of no known size. It can be read only once and in order.
    fn is_a_stream(&self, argument: &str) -> bool {
        let is_unsized = |file: Metadata| !file.is_dir() && (!file.is_file() || file.len() == 0);
        self.is_nameless(argument) || Path::new(argument).metadata().is_ok_and(is_unsized)
    }

    fn open(&self, argument: &str, field: Field, advice: &str) -> Result<Box<dyn Read>> {
        static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);
        match (argument, self.in_memory.get(argument)) {
            (_, Some(contents)) => Ok(Box::new(Cursor::new(contents.clone()))),
            ("-", _) if STDIN_TAKEN.swap(true, Ordering::Relaxed) => {
                Err(Error::new(field, "Standard input already holds another input.", advice))
            }
            ("-", _) => Ok(Box::new(io::stdin())),
            (path, _) => Ok(Box::new(File::open(path).map_err(unreadable(path, field, advice))?)),
        }
    }

    fn contents(&self, argument: &str, most: u64, field: Field, advice: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open(argument, field, advice)?.take(most).read_to_end(&mut bytes);
        read.map_err(unreadable(argument, field, advice))?;
        Ok(bytes)
    }

    /// Says which file a refusal is about.
    fn named(&self, argument: &str) -> impl Fn(Error) -> Error {
        move |mut refusal| {
            if !self.is_nameless(argument) {
                refusal.problem = format!("{argument}: {}", refusal.problem);
            }
            refusal
        }
    }
}

pub(crate) fn model_presets() -> String {
    let ids: Vec<_> = ModelPreset::all().iter().map(|preset| preset.id.as_str()).collect();
    format!("Presets: {}", ids.join(", "))
}

pub(crate) fn lengths_presets() -> String {
    let lines = LengthsPreset::all().iter().map(|one| format!("\n  {:<12} {}", one.id, one.name));
    format!("Presets:{}", lines.collect::<String>())
}

fn is_fragment(argument: &str) -> bool {
    argument
        .strip_prefix('v')
        .and_then(|rest| rest.split_once('.'))
        .is_some_and(|(format, _)| format.parse::<u64>().is_ok())
}

pub(crate) fn unreadable(path: &str, field: Field, advice: &str) -> impl Fn(io::Error) -> Error {
    move |fault| Error::new(field, format!("{path} cannot be read: {}.", fault.kind()), advice)
}
