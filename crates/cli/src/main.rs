//! The `flopsheet` command.

mod args;
mod commands;
mod input;
mod options;
mod readable;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use flopsheet_core::Field;

fn main() -> ExitCode {
    let args = args::Args::parse();
    // The answer is whole before any of it is printed, so a refusal leaves standard output empty.
    let complaint = match commands::run(args) {
        Ok(answer) => match writeln!(io::stdout().lock(), "{}", answer.trim_end()) {
            Err(fault) if fault.kind() != ErrorKind::BrokenPipe => format!("cannot write: {fault}"),
            _ => return ExitCode::SUCCESS,
        },
        Err(refusal) => format!("{}: {refusal}", place(refusal.field)),
    };
    eprintln!("flopsheet: {complaint}");
    ExitCode::FAILURE
}

fn place(field: Field) -> &'static str {
    match field {
        Field::Model => "model",
        Field::Lengths => "lengths",
        Field::Capacity => "--capacity",
        Field::Ranks => "--ranks",
        Field::GpusPerRank => "--gpus-per-rank",
        Field::Batch => "--batch",
        Field::Seed => "--seed",
        Field::Steps => "--steps",
        Field::LoraRank => "--lora-rank",
        Field::LoraTargets => "--lora-targets",
        Field::PeakTflops => "--peak-tflops",
        Field::PercentOfPeak => "--percent-of-peak",
        _ => "scenario",
    }
}
