//! The `flopsheet` command, for its executable and for the Python package. Nothing here is a stable API.
#![doc(hidden)]

mod answer;
mod args;
mod checks;
mod commands;
mod dataset;
mod flags;
mod import;
mod input;
pub mod keywords;
mod measured;
mod options;
mod progress;
mod saved;
mod tune;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use clap::Parser;
use flopsheet_core::{Error, Field, Result};

pub use self::answer::{Answer, Answered, Output};
use self::args::Args;
use self::flags::Flags;
use self::input::Reader;
use self::measured::OfRun;
pub use self::options::PageOptions;
use self::options::{OfPlan, OfQuestions, OfTraining};
use self::tune::OfGoal;

const REFUSED: u8 = 1;
/// Apart from the 1 and 2 of a refusal, so that a CI job can tell them apart.
const FAILED_CHECK: u8 = 3;

/// Runs the command with these `words`, its own name first, and returns its exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let args = match Args::try_parse_from(words) {
        Ok(args) => args,
        Err(usage) => {
            // With no terminal to write to, the status still tells.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    // The answer is whole before any of it is printed, so a refusal leaves standard output empty.
    let (complaint, status) = match printed(args) {
        Ok((text, failed_check)) => match writeln!(io::stdout().lock(), "{}", text.trim_end()) {
            Err(fault) if fault.kind() != ErrorKind::BrokenPipe => {
                (format!("cannot write: {fault}"), REFUSED)
            }
            _ => {
                let Some(failure) = failed_check else { return 0 };
                (failure, FAILED_CHECK)
            }
        },
        Err(refusal) => {
            let call = refusal.call.map_or(String::new(), |place| format!(", call {}", place + 1));
            let (help, flags) = (tokenizing_help(&refusal), flags_that_settle(&refusal));
            (format!("{}{call}: {refusal}{help}{flags}", place(&refusal)), REFUSED)
        }
    };
    eprintln!("flopsheet: {complaint}");
    status
}

/// The text for standard output, and why a check fails.
fn printed(Args { command, json, reading }: Args) -> Result<(String, Option<String>)> {
    // On standard error, so that it is seen beside JSON too.
    let reader = Reader::new(reading, Arc::new(|words| eprintln!("flopsheet: note: {words}")));
    let output = command.output(json);
    let Answered { answer, notes, failed_check } = command.answered(&reader)?;
    let text = progress::shown(|| output.of(&*answer))?;
    notes.iter().for_each(|words| reader.note(words));
    Ok((text, failed_check))
}

fn tokenizing_help(refusal: &Error) -> String {
    let script = flopsheet_views::TOKENIZING.trim_end();
    let help = refusal
        .wants_tokens()
        .then(|| format!(" This script prints them for a sample:\n\n{script}"));
    help.unwrap_or_default()
}

fn flags_that_settle(refusal: &Error) -> String {
    let flag = if refusal.field == Field::Model { "--model-key" } else { "--read-as" };
    let line = |one: &flopsheet_core::Alternative| {
        format!("\n  {flag} {}   {}", one.id.escape_debug(), one.label)
    };
    refusal.alternatives.iter().map(line).collect()
}

/// The flag or the argument that a refusal is about.
fn place(Error { field, input, .. }: &Error) -> String {
    let flags = [
        Flags::<OfPlan>::name_of,
        Flags::<OfTraining>::name_of,
        Flags::<OfQuestions>::name_of,
        Flags::<OfRun>::name_of,
        Flags::<OfGoal>::name_of,
    ];
    flags.iter().find_map(|name_of| name_of(input)).unwrap_or_else(|| match field {
        Field::Model | Field::Lengths | Field::Timings => input.clone(),
        Field::Input => "--input".into(),
        _ if input == "import" => input.clone(),
        Field::Rate => "speed".into(),
        _ => "scenario".into(),
    })
}
