//! Fits the constants of the time estimate, rewrites their table, and prints the errors for `docs/time.md`.

mod regression;

use std::error::Error;
use std::fs;

use flopsheet_core::evidence::Errors;
use flopsheet_core::time::{Bands, TimedRun};

use self::regression::fit;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src/cluster/fitted.rs");

/// A run, and its estimate over its measured time.
struct Outcome {
    run: &'static TimedRun,
    fitted: f64,
    /// With the default stack, kernel and fusion.
    unnamed: f64,
    /// By a fit that has no run of its source.
    unseen: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let runs = Vec::from_iter(TimedRun::all());
    let (mut fitted, mut outcomes) = (fit(&runs)?, Vec::new());
    fitted.entries().into_iter().for_each(|(_, value, _)| *value = (*value * 1e3).round() / 1e3);
    for source in TimedRun::sources() {
        let (own, others): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.source == source);
        let blind = fit(&others)?;
        outcomes.extend(own.into_iter().map(|run: &'static TimedRun| Outcome {
            run,
            fitted: run.estimate(&fitted) / run.seconds,
            unnamed: run.with_usual_software().estimate(&fitted) / run.seconds,
            unseen: run.estimate(&blind) / run.seconds,
        }));
    }
    let (experts, dense): (Vec<_>, Vec<_>) = outcomes.iter().partition(|one| one.run.has_experts);
    println!(
        "| Runs | Count | Fitted | Software left at its defaults | Source unseen | Unseen, then anchored |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    print_row("Dense", &dense);
    print_row("Experts", &experts);
    for source in TimedRun::sources() {
        print_row(
            source.name,
            &Vec::from_iter(outcomes.iter().filter(|one| one.run.source == source)),
        );
    }

    let unseen = |outcomes: &[&Outcome]| band(outcomes.iter().map(|one| one.unseen).collect());
    let mut bands =
        Bands { usual: unseen(&dense), rough: unseen(&experts), anchored: band(anchored(&dense)) };
    let entries = fitted.entries().into_iter().chain(bands.entries());
    let table = entries.fold(fs::read_to_string(TABLE)?, |table, (name, value, _)| {
        rewritten(&table, name, *value)
    });
    Ok(fs::write(TABLE, table)?)
}

/// Each run, scaled by each other one of its source, model and device.
fn anchored(outcomes: &[&Outcome]) -> Vec<f64> {
    let cluster =
        |one: &Outcome| (one.run.source, one.run.model_name, one.run.settings.hardware.device);
    let pairs = outcomes.iter().flat_map(|&one| outcomes.iter().map(move |&anchor| (one, anchor)));
    let pairs = pairs
        .filter(|&(one, anchor)| !std::ptr::eq(one, anchor) && cluster(one) == cluster(anchor));
    pairs.map(|(one, anchor)| one.unseen / anchor.unseen).collect()
}

/// The least that holds nine in ten of `ratios`, rounded up to a whole percent.
fn band(ratios: Vec<f64>) -> f64 {
    let factors = ratios.into_iter().map(|ratio| ratio.max(1.0 / ratio));
    Errors::of(factors).map_or(0.0, |errors| (errors.ninth * 100.0).ceil() / 100.0)
}

fn print_row(name: &str, outcomes: &[&Outcome]) {
    let each = |ratio: fn(&Outcome) -> f64| outcomes.iter().map(|one| ratio(one)).collect();
    let columns = [
        each(|one| one.fitted),
        each(|one| one.unnamed),
        each(|one| one.unseen),
        anchored(outcomes),
    ];
    let cells = columns.map(|ratios: Vec<f64>| {
        let shown =
            |errors: Errors| format!("{:.1} / {:.1}", 100.0 * errors.median, 100.0 * errors.ninth);
        Errors::of(ratios.into_iter()).map(shown).unwrap_or_default()
    });
    println!("| {name} | {} | {} |", outcomes.len(), cells.join(" | "));
}

/// `table` with `value` after `name =`.
fn rewritten(table: &str, name: &str, value: f64) -> String {
    let start = format!(" {name} = ");
    let Some((before, after)) = table.split_once(&start) else { return table.into() };
    let rest =
        after.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    format!("{before}{start}{value:?}{rest}")
}

#[cfg(test)]
mod tests {
    use flopsheet_core::time::{BANDS, FITTED};

    use super::*;

    #[test]
    fn the_kept_constants_are_those_that_the_runs_give() {
        let (mut kept, mut fresh) = (FITTED, fit(&Vec::from_iter(TimedRun::all())).unwrap());
        assert!(kept.entries().len() + { BANDS }.entries().len() <= 20);
        for ((name, kept, _), (_, fresh, _)) in kept.entries().into_iter().zip(fresh.entries()) {
            assert!((*kept - *fresh).abs() <= 0.001, "{name} is {fresh}: run cargo xtask fit");
        }
    }
}
