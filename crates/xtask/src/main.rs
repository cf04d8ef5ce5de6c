//! The project's chores. Each installs whatever it needs and finds missing.

mod bench;
mod browser;
mod build;
mod checks;
mod compare;
mod installs;
mod package;
mod python;
mod release;
mod server;
mod shell;
mod stamp;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::Result;
use clap::Parser;

use crate::bench::Bench;
use crate::checks::Stage;
use crate::shell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the page and serve it
    Serve {
        /// The port on 127.0.0.1
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Build the page into dist/, and print its gzipped size
    Build,
    /// Build the JavaScript package into pkg/
    Package,
    /// Refit the constants of the time estimate to the published runs
    Fit,
    /// List the model types of transformers that are new, or that count differently here
    Compare {
        /// A Python that has torch and transformers, in place of the versions that are tested
        #[arg(long)]
        python: Option<PathBuf>,
        /// Types to compare, and --vary to change each key of their fixtures
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Run every benchmark, or one
    Bench { only: Option<Bench> },
    /// Run every check, or those of one stage
    Test {
        stage: Option<Stage>,
        /// Arguments for Playwright, such as the name of a test file
        #[arg(last = true)]
        playwright: Vec<String>,
    },
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("error: {fault:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    let mut shell = Shell::new()?;
    match task {
        Task::Serve { port } => {
            let address = server::start(&shell.root.join("dist"), port, "/")?;
            build::site(&mut shell)?;
            println!("Flopsheet is at {address} (Ctrl-C stops it)");
            loop {
                thread::park();
            }
        }
        Task::Build => build::site(&mut shell),
        Task::Fit => shell.run("cargo run --locked --quiet --package flopsheet-fit"),
        Task::Compare { python, arguments } => compare::run(&shell, python, &arguments),
        Task::Bench { only } => bench::run(&mut shell, only),
        Task::Package => package::package(&mut shell),
        Task::Test { stage, playwright } => checks::run(&mut shell, stage, &playwright),
    }
}
