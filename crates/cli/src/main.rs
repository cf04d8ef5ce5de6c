//! The `flopsheet` command.

mod args;
mod commands;
mod compared;
mod input;
mod measured;
mod options;
mod readable;
mod rl;
mod saved;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use flopsheet_core::{Error, Field};

/// Apart from the 1 and 2 of a refusal, so that a CI job can tell them apart.
const FAILED_CHECK: u8 = 3;

fn main() -> ExitCode {
    let args = args::Args::parse();
    // The answer is whole before any of it is printed, so a refusal leaves standard output empty.
    let complaint = match commands::run(args) {
        Ok(answer) => match writeln!(io::stdout().lock(), "{}", answer.text.trim_end()) {
            Err(fault) if fault.kind() != ErrorKind::BrokenPipe => format!("cannot write: {fault}"),
            _ => {
                let Some(failure) = answer.failed_check else { return ExitCode::SUCCESS };
                eprintln!("flopsheet: {failure}");
                return ExitCode::from(FAILED_CHECK);
            }
        },
        Err(refusal) => {
            let call = refusal.call.map_or(String::new(), |place| format!(", call {}", place + 1));
            format!("{}{call}: {refusal}{}", place(refusal.field), flags_that_settle(&refusal))
        }
    };
    eprintln!("flopsheet: {complaint}");
    ExitCode::FAILURE
}

fn flags_that_settle(refusal: &Error) -> String {
    let flag = if refusal.field == Field::Model { "--model-key" } else { "--read-as" };
    let line = |one: &flopsheet_core::Alternative| {
        format!("\n  {flag} {}   {}", one.id.escape_debug(), one.label)
    };
    refusal.alternatives.iter().map(line).collect()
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
        Field::PeakTflops | Field::DevicePeak => "--peak-tflops",
        Field::PercentOfPeak | Field::AssumedPercent => "--percent-of-peak",
        Field::MaxLength => "--max-length",
        Field::PadMultiple => "--pad-multiple",
        Field::MicroBatches => "--micro-batches",
        Field::Strategy => "--strategy",
        Field::Packer => "--packer",
        Field::Buffer => "--buffer",
        Field::BalanceBy => "--balance-by",
        Field::CustomCost => "--custom-cost",
        Field::Timings => "timings",
        Field::MaxLengths => "--max-lengths",
        Field::Capacities => "--capacities",
        Field::Input => "--input",
        Field::Device => "--device",
        Field::Precision => "--precision",
        Field::Gpus => "--gpus",
        Field::Rate => "speed",
        Field::RealPercent => "--real-percent",
        Field::SeqLen => "--seq-len",
        Field::TensorParallel => "--model-parallel",
        Field::MicroBatch => "--micro-batch",
        Field::Accumulation => "--accumulation",
        Field::Reported => "--reported",
        Field::Tool => "--tool",
        _ => "scenario",
    }
}
