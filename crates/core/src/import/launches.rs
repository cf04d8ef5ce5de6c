//! The commands of a script that may start a job, each as settings.

use super::log::Line;
use super::shell::{self, Command, Letter, Script, Text};
use super::stated::{Stated, UNSEEN};

/// Commands that only show, fetch or arrange things, whatever their words are.
const IDLE: [&str; 16] = [
    "echo", "printf", "cat", "cd", "cp", "mv", "mkdir", "git", "pip", "pkill", "grep", "tee", "ln",
    "source", "wget", "curl",
];
/// Parts of the names of tools that take a trainer's flags, and do not train.
const TOOLS: [&str; 9] =
    ["convert", "preprocess", "merge", "export", "infer", "generat", "eval", "serve", "deploy"];
const LAUNCHERS: [(&str, &str); 5] = [
    ("torchrun", "torchrun"),
    ("torch.distributed.run", "torchrun"),
    ("torch.distributed.launch", "torchrun"),
    ("accelerate", "accelerate"),
    ("deepspeed", "deepspeed"),
];
/// The variables that Slurm sets, and the option that each comes from.
const FROM_SLURM: [(&str, &str); 7] = [
    ("SLURM_NNODES", "nodes"),
    ("SLURM_JOB_NUM_NODES", "nodes"),
    ("SLURM_GPUS_ON_NODE", "gpus-per-node"),
    ("SLURM_GPUS_PER_NODE", "gpus-per-node"),
    ("SLURM_NTASKS_PER_NODE", "ntasks-per-node"),
    ("SLURM_NTASKS", "ntasks"),
    ("SLURM_GPUS", "gpus"),
];

#[derive(Clone, Default)]
pub(super) struct Launch {
    pub(super) line: u32,
    /// Its words that are no settings, with a space between them.
    pub(super) program: String,
    /// Its flags and overrides. Also `launcher`, and its environment under `env.`.
    pub(super) stated: Stated,
    /// The line of flags that follow it, but that a comment or a missing backslash cuts off.
    pub(super) cut_off: Option<u32>,
}

/// The `#SBATCH` options, under `sbatch.`.
pub(super) fn sbatch(lines: &[Line]) -> Stated {
    let mut stated = Stated::default();
    for (line, options) in
        lines.iter().filter_map(|line| Some((line, line.text.trim().strip_prefix("#SBATCH ")?)))
    {
        let options = options.split('#').next().unwrap_or_default().replace('=', " ");
        for pair in options.split_whitespace().collect::<Vec<_>>().windows(2) {
            let (name, value) = match pair[0] {
                "-N" => ("nodes", pair[1]),
                "-n" => ("ntasks", pair[1]),
                "--gres" if pair[1].starts_with("gpu") => ("gpus-per-node", pair[1]),
                option if option.starts_with("--") => (&option[2..], pair[1]),
                _ => continue,
            };
            // As in `gpu:h100:8`.
            let (kind, count) =
                value.rsplit_once(':').filter(|_| name.starts_with("gpus")).unwrap_or(("", value));
            stated.insert(&format!("sbatch.{name}"), count, line.file, line.number);
            if !kind.trim_start_matches("gpu").is_empty() {
                stated.insert("sbatch.gres", kind, line.file, line.number);
            }
        }
    }
    stated
}

pub(super) fn slurm_variables(sbatch: &Stated) -> impl Iterator<Item = (String, Text)> {
    FROM_SLURM.into_iter().filter_map(|(variable, option)| {
        let value = sbatch.get(&format!("sbatch.{}", option.replace('-', "_")));
        Some((variable.into(), shell::on_line(value.text()?, value.sources()[0].line)))
    })
}

pub(super) fn of(script: &Script, file: usize) -> Vec<Launch> {
    let (mut launches, mut is_continued) = (Vec::<Launch>::new(), None);
    for command in &script.commands {
        let (first, launch) = (shell::string(&command.words[0]), launch(command, file));
        let is_a_setting = first.starts_with("--") && first.len() > 2 && !first.starts_with("---")
            || override_name(&first).is_some();
        match (launches.last_mut().filter(|_| is_a_setting), is_continued) {
            // A paste may have lost all its backslashes. A script that has some has lost these flags.
            (Some(last), Some(false)) => {
                last.stated = std::mem::take(&mut last.stated).under(&launch.stated)
            }
            (Some(last), Some(true)) => last.cut_off = last.cut_off.or(Some(launch.line)),
            _ => {
                let is_a_tool = |word: &str| {
                    let name =
                        word.rsplit(['/', '.']).find(|part| *part != "py").unwrap_or_default();
                    TOOLS.iter().any(|tool| name.contains(tool))
                        && !name.contains("train")
                        && !word.contains(UNSEEN)
                };
                let is_idle = IDLE.contains(&&*first) || launch.program.split(' ').any(is_a_tool);
                is_continued = (!is_idle).then_some(command.is_continued && !is_a_setting);
                launches.extend((!is_idle).then_some(launch));
            }
        }
    }
    launches
}

/// The flags that a script keeps in its variables, for a paste that ends before the command.
pub(super) fn in_variables(script: &Script, file: usize) -> Launch {
    let words =
        script.values.iter().filter(|value| shell::string(value).trim_start().starts_with("--"));
    let words = words
        .flat_map(|value| value.split(|letter| letter.c.is_whitespace()))
        .filter(|word| !word.is_empty());
    launch(
        &Command {
            words: words.map(<[Letter]>::to_vec).collect(),
            environment: Vec::new(),
            is_continued: false,
        },
        file,
    )
}

fn launch(command: &Command, file: usize) -> Launch {
    let line = |word: &Text| word.first().map_or(0, |letter| letter.line);
    let (mut stated, mut program) = (Stated::default(), Vec::new());
    for (name, value) in &command.environment {
        stated.insert(&format!("env.{name}"), &shell::string(value), file, line(value));
    }
    let mut words = command.words.iter().map(|word| (shell::string(word), line(word))).peekable();
    while let Some((word, line)) = words.next() {
        if let Some((name, value)) = word
            .split_once('=')
            .filter(|(name, _)| name.starts_with("--") || override_name(&word).is_some())
        {
            stated.insert(name, value, file, line);
        } else if word.starts_with("--") && word.len() > 2 {
            let takes_a_list = word.contains("target") || word.contains("fsdp");
            let mut values = Vec::new();
            // A switch may stand just before the program, or before flags that cannot be seen.
            let is_a_value = |next: &str| {
                !next.starts_with("--")
                    && !holds_flags(next)
                    && !next.ends_with(".py")
                    && override_name(next).is_none()
            };
            while let Some((value, _)) = words.next_if(|(next, _)| {
                word != "--module" && is_a_value(next) && (values.is_empty() || takes_a_list)
            }) {
                values.push(value);
            }
            stated.insert(
                &word,
                &if values.is_empty() { "true".into() } else { values.join(",") },
                file,
                line,
            );
        } else {
            let name = word.rsplit('/').next().unwrap_or_default();
            if let Some((_, launcher)) = LAUNCHERS.iter().find(|(known, _)| *known == name) {
                stated.insert("launcher", launcher, file, line);
            }
            // A choice that is written as a subcommand, such as `activation-checkpoint:full`.
            if let Some((name, choice)) =
                word.split_once(':').filter(|(name, _)| name.contains('-') && !name.contains('/'))
            {
                stated.insert(name, choice, file, line);
            }
            program.push(word);
        }
    }
    Launch {
        line: command.words.first().map_or(0, line),
        program: program.join(" "),
        stated,
        cut_off: None,
    }
}

/// Whether `word` is a variable that is not set, and is named as one for more flags.
fn holds_flags(word: &str) -> bool {
    let name = shell::unset_name(word).unwrap_or_default().to_ascii_uppercase();
    name.split('_')
        .any(|part| ["ARG", "OPT", "OPTION", "FLAG", "EXTRA"].contains(&part.trim_end_matches('S')))
}

/// The name in Hydra's `+a.b=1`.
fn override_name(word: &str) -> Option<&str> {
    let name = word.split_once('=')?.0.trim_start_matches('+');
    (name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)))
    .then_some(name)
}
