//! What was taken from which line, what was ignored though it matters, and what is still missing.

use serde_json::{Map, Value as Json, json};

use super::job::{ENTRIES, Key, Kind};
use super::paste::Paste;
use super::reading::Reading;
use super::value::{Source, Value};
use super::{Import, Own};
use crate::cost::Training;

/// One thing that the text decides.
pub struct Taken {
    pub(super) key: Key,
    /// Its name for people.
    pub label: &'static str,
    /// The id of the input that it fills, or nothing.
    pub input: &'static str,
    /// As text.
    pub value: String,
    /// That as a number, if it is a size or a measurement.
    pub number: Option<f64>,
    /// Empty for the trainer's default.
    pub sources: Vec<Source>,
}

/// Something that matters, and is not followed.
#[derive(Clone)]
pub struct Ignored {
    /// Where it stands.
    pub source: Source,
    /// What is done in its place.
    pub reason: &'static str,
}

/// Something that a plan needs, and the text does not decide.
pub struct Missing {
    /// Its name for programs.
    pub id: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Why, if there is more to say than that it is not there.
    pub reason: Option<String>,
}

pub(super) fn ignored(
    Reading { trainer, stated, launch, .. }: &Reading,
    paste: &Paste,
) -> Vec<Ignored> {
    let settings = trainer.ignored.iter().filter_map(|&(name, reason)| {
        let value = match name.split_once('=') {
            Some((name, wanted)) => stated.get(name).when(stated.get(name).is(wanted)),
            None => stated.get(name).if_on(),
        };
        Some(Ignored { source: value.sources().first()?.clone(), reason })
    });
    let file = launch
        .stated
        .names()
        .find_map(|name| Some(launch.stated.get(name).sources().first()?.file))
        .unwrap_or(0);
    let cut_off = launch.cut_off.map(|line| Ignored {
        source: Source { file, line, name: "The flags from here on".into() },
        reason: "A comment or a missing backslash ends the command above them, so the trainer never gets them.",
    });
    let middle = paste.lines.windows(2).find(|pair| {
        paste.is_abridged && pair[0].file == pair[1].file && pair[0].number + 1 < pair[1].number
    });
    let middle = middle.map(|pair| Ignored {
        source: Source {
            file: pair[0].file,
            line: pair[0].number + 1,
            name: "The middle of the file".into(),
        },
        reason: "Only its first and its last megabyte are read.",
    });
    settings.chain(cut_off).chain(middle).collect()
}

impl Import {
    /// In the order of a form.
    pub fn taken(&self) -> Vec<Taken> {
        let taken = |entry: &super::job::Entry| {
            let value = self.job.get(entry.key);
            let number = value.number().filter(|_| entry.kind != Kind::Word);
            Some(Taken {
                key: entry.key,
                label: entry.label,
                input: entry.input,
                value: value.text()?.into(),
                number,
                sources: value.sources().into(),
            })
        };
        let is_idle = |key| key == Key::CpLayout && self.job.get(Key::Cp).number() <= Some(1.0);
        ENTRIES.iter().filter(|entry| !is_idle(entry.key)).filter_map(taken).collect()
    }

    /// In the trainer's own order.
    pub fn ignored(&self) -> &[Ignored] {
        &self.ignored
    }

    /// Less what the user has given in another way.
    pub fn missing(&self, own: Own) -> Vec<Missing> {
        let lacks = |key| self.job.text(key).is_none();
        let needed = [
            (Key::Model, "model", self.config().is_none() && !own.model),
            (Key::Lengths, "lengths", self.lengths().is_none() && !own.lengths),
            (Key::Device, "device", lacks(Key::Device) && !own.device),
            (Key::Gpus, "gpus", lacks(Key::Gpus)),
            (Key::Ranks, "ranks", lacks(Key::Ranks) && !lacks(Key::Gpus)),
            (Key::Capacity, "capacity", lacks(Key::Capacity)),
            (Key::Batch, "batch", lacks(Key::Batch) && lacks(Key::MicroBatches)),
            (Key::Sharding, "sharding", lacks(Key::Sharding)),
            (Key::Recompute, "recompute", lacks(Key::Recompute)),
            (
                Key::LoraRank,
                "lora_rank",
                lacks(Key::LoraRank) && self.job.get(Key::LoraRank).is_given(),
            ),
        ];
        let missing = |(key, id, _): (Key, _, _)| {
            let reason = match (self.job.get(key), &self.dimensions) {
                (_, Some(Err(refusal))) if key == Key::Model => {
                    Some(refusal.problem.trim_end_matches('.').into())
                }
                (Value::Unknown(reason), _) => Some(reason),
                (Value::Known(..), _) => Some("no preset has its name".into()),
                (Value::Absent, _) => None,
            };
            Missing { id, label: key.entry().label, reason }
        };
        needed.into_iter().filter(|(.., is_missing)| *is_missing).map(missing).collect()
    }

    /// What `flopsheet import --json` prints. A key that the text does not decide is left out.
    pub fn figures(&self, own: Own) -> Json {
        let mut all = Map::from_iter([("trainer".into(), self.trainer.id.into())]);
        let model = self
            .dimensions
            .as_ref()
            .and_then(|model| model.as_ref().ok()?.report(&Training::default()).ok());
        all.extend(
            model
                .and_then(|model| u64::try_from(model.params_total?.get()).ok())
                .map(|total| ("params_total".into(), total.into())),
        );
        all.extend(["job", "measured"].map(|group| (group.into(), json!({}))));
        for Taken { key, value, number, .. } in self.taken() {
            let value = match number {
                Some(number) if number.fract() == 0.0 && number < 9e15 => (number as u64).into(),
                Some(number) => number.into(),
                None => value.into(),
            };
            match key.entry().path.split_once('.') {
                Some((group, name)) => all[group][name] = value,
                None if key == Key::Model => drop(all.insert("model".into(), value)),
                None => {}
            }
        }
        let ignored = self.ignored.iter().map(|Ignored { source, reason }| json!({ "name": source.name, "line": source.line, "reason": reason }));
        let missing = self
            .missing(own)
            .into_iter()
            .map(|Missing { id, reason, .. }| json!({ "name": id, "reason": reason }));
        all.extend([("ignored".into(), ignored.collect()), ("missing".into(), missing.collect())]);
        all.into()
    }
}
