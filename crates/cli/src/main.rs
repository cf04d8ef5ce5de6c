//! The `flopsheet` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    flopsheet::run(std::env::args_os()).into()
}
