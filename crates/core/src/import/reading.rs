//! Which trainer a paste is of, and the one job that it describes.

use super::job::{Job, Key};
use super::launches::Launch;
use super::log::Log;
use super::paste::Paste;
use super::stated::Stated;
use super::trainers::{self, TRAINERS, Trainer};
use super::value::Value;
use super::{Parts, refuse};
use crate::error::{Error, Result};

/// A trainer's settings, from one command and the configs beside it.
pub(super) struct Reading {
    pub(super) trainer: &'static Trainer,
    pub(super) stated: Stated,
    pub(super) job: Job,
    pub(super) launch: Launch,
    pub(super) parts: Parts,
}

/// None if no trainer knows anything in `paste`.
pub(super) fn read(paste: &Paste) -> Result<Option<Reading>> {
    let (config, log) = (paste.config(), Log(&paste.lines));
    let is_a_trainers =
        |launch: &&Launch| TRAINERS.iter().any(|trainer| trainer.is_started_by(launch));
    let mut launches: Vec<&Launch> = paste.launches.iter().filter(is_a_trainers).collect();
    // A launcher may start a Python script, whose settings are beside it. Else the flags may be in variables.
    if launches.is_empty() {
        launches.extend(paste.launches.iter().filter(|launch| {
            launch.stated.has("launcher") && launch.stated.names().nth(1).is_some()
        }));
        launches.extend(
            paste.loose_flags.iter().filter(is_a_trainers).take(usize::from(launches.is_empty())),
        );
    }
    let (none, loggers) = (
        Launch::default(),
        TRAINERS.iter().filter(|trainer| trainer.has_written(log)).collect::<Vec<_>>(),
    );
    let each = launches.iter().copied().take(64).chain(launches.is_empty().then_some(&none));
    let mut readings: Vec<Reading> =
        each.filter_map(|launch| of_launch(launch, &config, &loggers)).collect();
    let Some(mut last) = readings.pop() else { return Ok(None) };
    if let Some(other) = readings
        .iter()
        .find(|other| other.trainer.id != last.trainer.id || other.job.contradicts(&last.job))
    {
        return Err(two_jobs(format!(
            "Lines {} and {} start two different jobs.",
            other.launch.line, last.launch.line
        )));
    }
    if let Some(other) = loggers.iter().find(|logger| !logger.is_a_base).filter(|_| {
        !last.trainer.is_a_base && loggers.iter().all(|logger| logger.id != last.trainer.id)
    }) {
        return Err(two_jobs(format!(
            "The settings are {}'s, but the log is {}'s.",
            last.trainer.name, other.name
        )));
    }
    if !loggers.is_empty() {
        (last.trainer.log)(log, &mut last.job);
        // A log that counts the ranks and names no other size is of a job that has none.
        if last.job.text(Key::Ranks).is_some() {
            [Key::Tp, Key::Cp, Key::Pp].into_iter().for_each(|key| {
                last.job.fill(key, Value::from(1).when(!last.job.get(key).is_given()))
            });
        }
    }
    last.job.fill(Key::Device, trainers::device(last.stated.get("sbatch.gres")));
    last.job.complete_sizes()?;
    last.job.complete_rates();
    Ok(Some(last))
}

fn of_launch(launch: &Launch, config: &Stated, loggers: &[&'static Trainer]) -> Option<Reading> {
    let mut stated = config.clone().under(&launch.stated);
    let set =
        TRAINERS.iter().find(|trainer| trainer.is_started_by(launch) || trainer.is_set_by(&stated));
    // Settings that only a base knows may be those of the trainer on top of it, which its log names.
    let place = |trainer: &&Trainer| TRAINERS.iter().position(|known| known.id == trainer.id);
    let trainer = set
        .into_iter()
        .chain(loggers.iter().copied().take(usize::from(set.is_none_or(|set| set.is_a_base))))
        .min_by_key(place)?;
    let has_config = trainer.is_set_by(config);
    let is_set = trainer.is_started_by(launch) || trainer.is_set_by(&stated);
    let names_a_file = launch
        .program
        .split(' ')
        .chain(stated.get("config").text())
        .any(|word| word.ends_with(".yaml") || word.ends_with(".yml"));
    let inherited = stated
        .get("defaults")
        .sources()
        .first()
        .map(|source| format!("the config inherits from another, on line {}", source.line));
    let is_unseen = !has_config && (trainer.needs_a_file || names_a_file);
    let unseen =
        inherited.or(is_unseen.then(|| "the config file is not shown".into())).map(Value::Unknown);
    stated.without_defaults =
        if is_set { unseen.or(stated.without_defaults) } else { Some(Value::Absent) };
    let job = if set.is_some() { trainer.job(&stated) } else { Job::default() };
    let parts = Parts { command: launch.line > 0, config: has_config, log: !loggers.is_empty() };
    Some(Reading { trainer, stated, job, launch: launch.clone(), parts })
}

fn two_jobs(problem: String) -> Error {
    refuse(problem, "Give one job at a time.")
}
