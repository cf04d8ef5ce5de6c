//! A sign of life on the terminal while an answer takes long.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const TICK: Duration = Duration::from_secs(1);

/// Does `work`. Meanwhile standard error counts the seconds, if it is a terminal.
pub(crate) fn shown<T>(work: impl FnOnce() -> T) -> T {
    if io::stderr().is_terminal() { counting(&mut io::stderr(), TICK, work) } else { work() }
}

fn counting<T>(terminal: &mut (impl Write + Send), tick: Duration, work: impl FnOnce() -> T) -> T {
    let (working, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut line = String::new();
            for ticks in
                (1..).take_while(|_| done.recv_timeout(tick) == Err(RecvTimeoutError::Timeout))
            {
                line = format!("flopsheet: working, {} s", (tick * ticks).as_secs());
                // The answer matters, and this does not.
                let _ = write!(terminal, "\r{line}");
            }
            if !line.is_empty() {
                let _ = write!(terminal, "\r{}\r", " ".repeat(line.len()));
            }
        });
        let answer = work();
        drop(working);
        answer
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slow_work_is_announced_and_the_line_is_then_cleared() {
        let (mut from_terminal, mut terminal) = io::pipe().expect("a pipe");
        let mut first = [0; 24];
        // The work lasts until the first tick has been seen.
        let work = || io::Read::read_exact(&mut from_terminal, &mut first).is_ok();
        assert!(counting(&mut terminal, Duration::from_millis(1), work));
        drop(terminal);
        assert_eq!(&first, b"\rflopsheet: working, 0 s");
        assert!(io::read_to_string(from_terminal).is_ok_and(|rest| rest.ends_with("  \r")));

        let mut quiet = Vec::new();
        counting(&mut quiet, Duration::from_secs(3600), || ());
        assert!(quiet.is_empty());
    }
}
