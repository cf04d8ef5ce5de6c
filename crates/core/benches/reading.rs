//! Ten times the input may take at most twelve times the time and the memory.
//!
//! Each read runs in a process of its own, so that its peak resident memory can be told from
//! Linux's `/proc`. Small and large reads take turns, and the least time of each counts.

use std::fmt::Write;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use flopsheet_core::Lengths;

const ROWS: u64 = 300_000;
const ROUNDS: usize = 7;
const TARGET: f64 = 12.0;

/// A name, the text before the rows, a row from its number and its length, and the text after.
type Format = (&'static str, &'static str, fn(u64, u64) -> String, &'static str);

const FORMATS: [Format; 5] = [
    ("one per line", "", |_, length| format!("{length}\n"), ""),
    ("CSV", "id,source,num_tokens\n", |row, length| format!("{},web,{length}\n", row % 1000), ""),
    ("JSON lines", "", |_, length| format!("{{\"source\": \"web\", \"length\": {length}}}\n"), ""),
    ("printed list", "[", |_, length| format!("{length}, "), "]"),
    ("histogram", "length,count\n", |row, length| format!("{length},{}\n", row % 9 + 1), ""),
];

fn main() -> io::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().collect();
    if let [_, flag, path] = &arguments[..]
        && flag == "--read"
    {
        return read(path).map(|()| ExitCode::SUCCESS);
    }
    println!(
        "{:<14}{:>22}{:>22}{:>8}{:>8}",
        "",
        format!("{ROWS} rows"),
        "ten times as many",
        "time",
        "memory"
    );
    let mut holds = true;
    for format in FORMATS {
        let files = [write(format, ROWS)?, write(format, 10 * ROWS)?];
        let mut best = [[f64::MAX; 2]; 2];
        for (file, size) in (0..ROUNDS).flat_map(|_| files.iter().zip(0..)) {
            let [seconds, megabytes] = measure(file)?;
            best[size] = [seconds.min(best[size][0]), megabytes.min(best[size][1])];
        }
        let [small, large] =
            best.map(|[seconds, megabytes]| format!("{:.0} ms, {megabytes:.1} MB", seconds * 1e3));
        let [time, memory] = [0, 1].map(|figure| best[1][figure] / best[0][figure]);
        println!("{:<14}{small:>22}{large:>22}{time:>7.1}×{memory:>7.1}×", format.0);
        holds &= time <= TARGET && memory <= TARGET;
        files.iter().try_for_each(std::fs::remove_file)?;
    }
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn write((_, before, row, after): Format, rows: u64) -> io::Result<std::path::PathBuf> {
    let mut text = before.to_owned();
    for number in 0..rows {
        let _ =
            write!(text, "{}", row(number, 1 + (number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 49)));
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("lengths-{rows}.txt"));
    std::fs::write(&path, text + after)?;
    Ok(path)
}

/// Seconds and megabytes.
fn measure(file: &Path) -> io::Result<[f64; 2]> {
    let output = Command::new(std::env::current_exe()?).arg("--read").arg(file).output()?;
    let figures: Vec<f64> =
        String::from_utf8_lossy(&output.stdout).split_whitespace().flat_map(str::parse).collect();
    figures.try_into().map_err(|_| io::Error::other(String::from_utf8_lossy(&output.stderr)))
}

fn read(path: &str) -> io::Result<()> {
    let (before, start) = (peak_megabytes()?, Instant::now());
    std::hint::black_box(
        Lengths::read(std::fs::File::open(path)?).map_err(io::Error::other)?.report(),
    );
    println!("{} {}", start.elapsed().as_secs_f64(), peak_megabytes()? - before);
    Ok(())
}

fn peak_megabytes() -> io::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
    });
    kilobytes
        .map(|kilobytes| kilobytes / 1000.0)
        .ok_or_else(|| io::Error::other("/proc/self/status has no VmHWM"))
}
