//! What was read of a launch script, a config or a log.

use flopsheet_core::Settings;
use flopsheet_core::display::{GIB, counted, grouped, memory};
use flopsheet_core::import::{Ignored, Import, Missing, Own, Parts, Source, Taken};
use flopsheet_core::input::{Inputs, Texts};

use crate::document::{Block, Cell, Medium, Row, Table, Text};

/// An import, in a sentence, in what needs the reader's eye, and in full.
pub struct Account {
    /// What it was read from.
    pub finding: String,
    /// What is missing, and what was ignored.
    pub warnings: Vec<Block>,
    /// Each value with its line.
    pub details: Vec<Block>,
}

/// `files` are the names of those that it was read from.
pub fn account(import: &Import, own: Own, files: &[String]) -> Account {
    let place =
        |Source { file, line, .. }: &Source| match files.get(*file).filter(|_| files.len() > 1) {
            Some(file) => format!("{file}, line {line}"),
            None => format!("line {line}"),
        };
    // A default of one way is no news.
    let taken: Vec<Taken> = import
        .taken()
        .into_iter()
        .filter(|one| !one.sources.is_empty() || one.value != "1")
        .collect();
    let row = |one: &Taken| {
        let mut places: Vec<String> = one.sources.iter().map(place).collect();
        let from = match &one.sources[..] {
            [] => format!("{}'s default", import.trainer()),
            sources @ ([_] | [_, _]) => sources
                .iter()
                .zip(places)
                .map(|(source, place)| format!("{} ({place})", source.name))
                .collect::<Vec<_>>()
                .join(", "),
            _ => {
                // By length first, so that line 9 comes before line 10.
                flopsheet_core::order::sort(&mut places, |one, other| {
                    (one.len(), one).cmp(&(other.len(), other))
                });
                places.dedup();
                format!("worked out from {}", places.join(", "))
            }
        };
        Row::new(
            one.label,
            one.label,
            [Cell::from(shown(one)).phrase(), Cell::quiet(from).phrase()],
        )
    };
    let missing = |Missing { label, reason, .. }: Missing| {
        let label = if label.starts_with("GPU") || label.starts_with("LoRA") {
            label.into()
        } else {
            label.to_lowercase()
        };
        reason.map_or(label.clone(), |reason| format!("{label} ({reason})"))
    };
    let missing: Vec<String> = import.missing(own).into_iter().map(missing).collect();
    let ignored = |Ignored { source, reason }: &Ignored| {
        Block::note(format!("Ignored: {} ({}). {reason}", source.name, place(source)))
    };
    let hint = |one: &Missing| match one.id {
        "device" => " The device is under Hardware.",
        "gpus" => " Your GPUs are “Ranks” × “GPUs per rank”, under Step.",
        _ => "",
    };
    let hints: Vec<_> = import.missing(own).iter().map(hint).collect();
    let stand_ins = Block::note(format!(
        "Until you give those, the figures below rest on stand-ins.{}",
        hints.concat()
    ))
    .only(Medium::Page);
    let stand_ins = (!missing.is_empty()).then_some(stand_ins);
    let still_missing = (!missing.is_empty())
        .then(|| Block::warning(format!("Still missing: {}.", missing.join("; "))));
    let name = import.model_name().unwrap_or("this job's model");
    let kept =
        Block::note(format!("The config that you had is kept. Check that it is that of {name}."));
    let kept = (own.model && import.config().is_none()).then(|| kept.only(Medium::Page));
    let scope = [
        import.has_rollouts().then(|| "A step here is the policy update. For generation, fill in the RL step view.".into()),
        import.peak_memory().map(|gib| {
            format!("The log's peak memory is {}. The estimate here leaves out all else on the GPU, such as an inference engine.", memory(gib * GIB))
        }),
    ];
    let scope = Text::join(scope, " ");
    let scope = (!scope.is_empty()).then(|| Block::note(scope).only(Medium::Page));
    Account {
        finding: format!(
            "Took {} from {}'s {}.",
            counted(taken.len() as u64, "value"),
            import.trainer(),
            kinds(import.parts())
        ),
        warnings: still_missing
            .into_iter()
            .chain(stand_ins)
            .chain(kept)
            .chain(scope)
            .chain(import.ignored().iter().map(ignored))
            .collect(),
        details: vec![
            Table::new("taken", ["Taken", "value", "from"], taken.iter().map(row)).into(),
        ],
    }
}

fn kinds(Parts { command, config, log }: Parts) -> String {
    let kinds = [(command, "launch script"), (config, "config"), (log, "log")];
    let kinds: Vec<&str> =
        kinds.into_iter().filter(|(has, _)| *has).map(|(_, kind)| kind).collect();
    if kinds.is_empty() { "settings".into() } else { kinds.join(" and ") }
}

/// A choice is shown as its field shows it.
fn shown(Taken { input, value, number, .. }: &Taken) -> String {
    let in_its_field = || {
        let settings =
            Settings::new(1, 1).with(&Texts::from([(input.to_string(), value.clone())])).ok()?;
        settings.all_states().into_iter().find(|state| state.id == *input).map(|state| state.shown)
    };
    match *number {
        Some(number) if number >= 1000.0 || number.fract() == 0.0 => grouped(number.round() as u64),
        Some(number) => format!("{number:.2}"),
        None => in_its_field().unwrap_or_else(|| value.replace('\n', ", ")),
    }
}
