//! `native-speed TASK FILE` prints the least time of three runs, the result, and the peak memory.

use std::error::Error;
use std::fs;
use std::time::Instant;

use flopsheet_bench::Work;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, task, file] = &arguments[..] else { return Err("give a task and a file".into()) };
    let mut work = Work::read(&fs::read_to_string(file)?).ok_or("the input cannot be read")?;
    let (mut least, mut result) = (f64::INFINITY, 0.0);
    for _ in 0..3 {
        let start = Instant::now();
        result = work.run(task).ok_or("the work was refused")?;
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
    }
    let status = fs::read_to_string("/proc/self/status")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak memory")?;
    let megabytes = peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6;
    println!(r#"{{"ms": {least}, "result": {result}, "megabytes": {megabytes}}}"#);
    Ok(())
}
