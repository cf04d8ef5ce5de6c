//! Files or pastes, taken apart into configs, commands and lines of a log.

use super::configs::Configs;
use super::launches::{self, Launch};
use super::log::Line;
use super::stated::Stated;
use super::{python, refuse, shell};
use crate::error::Result;
use crate::{limits, text, tidy};

#[derive(Default)]
pub(super) struct Paste {
    pub(super) lines: Vec<Line>,
    pub(super) configs: Configs,
    pub(super) launches: Vec<Launch>,
    /// The flags in each script's variables.
    pub(super) loose_flags: Vec<Launch>,
    /// Whether a file was so long that its middle was passed over.
    pub(super) is_abridged: bool,
}

impl Paste {
    pub(super) fn read(files: &[&[u8]]) -> Result<Self> {
        let mut paste = Self::default();
        for (file, bytes) in files.iter().enumerate() {
            if bytes.len() > limits::IMPORT_BYTES {
                return Err(refuse(
                    "The file is larger than the limit of 256 MB.",
                    "Give the first and the last thousand lines of the log.",
                ));
            }
            paste.add(&text::decode(bytes), file)?;
        }
        Ok(paste)
    }

    /// A log's settings are at its start and its last step is at its end.
    fn add(&mut self, text: &str, file: usize) -> Result<()> {
        let numbered = |text: &str, before: usize| -> Vec<Line> {
            let tidied = tidy::whole(
                &text
                    .replace('\u{a0}', " ")
                    .replace(['“', '”'], "\"")
                    .replace(super::stated::UNSEEN, ""),
            );
            text::lines(&tidied)
                .map(|(number, line)| Line {
                    file,
                    number: (before as u64 + number) as u32,
                    text: line.into(),
                })
                .collect()
        };
        let is_long = text.len() > 2 * limits::IMPORT_END_BYTES;
        let line_start = |at: usize| {
            text[..text.floor_char_boundary(at)]
                .rfind('\n')
                .map_or(text.floor_char_boundary(at), |end| end + 1)
        };
        let [head_end, tail_start] =
            [limits::IMPORT_END_BYTES, text.len().saturating_sub(limits::IMPORT_END_BYTES)]
                .map(|at| if is_long { line_start(at) } else { text.len() });
        let head = numbered(&text[..head_end], 0);
        self.add_settings(&head, file)?;
        self.lines.extend(head);
        self.lines.extend(numbered(&text[tail_start..], text::lines(&text[..tail_start]).count()));
        self.is_abridged |= is_long;
        Ok(())
    }

    fn add_settings(&mut self, lines: &[Line], file: usize) -> Result<()> {
        // Python's assignments would pass for TOML.
        let others = match python::is_python(lines) {
            true => {
                self.configs.found.push(python::read(lines));
                lines.iter().collect()
            }
            false => self.configs.take(lines),
        };
        let sbatch = launches::sbatch(lines);
        let letters: shell::Text = others
            .iter()
            .flat_map(|line| shell::on_line(&format!("{}\n", line.text), line.number))
            .collect();
        let too_involved = || {
            refuse(
                "The script expands past the limit of 8 million characters.",
                "Give the command that it runs.",
            )
        };
        let script =
            shell::read(&letters, launches::slurm_variables(&sbatch)).ok_or_else(too_involved)?;
        for document in &script.documents {
            let lines = document.split(|letter| letter.c == '\n').filter_map(|line| {
                Some(Line { file, number: line.first()?.line, text: shell::string(line) })
            });
            self.configs.take(&lines.collect::<Vec<_>>());
        }
        let with_sbatch =
            |launch: Launch| Launch { stated: sbatch.clone().under(&launch.stated), ..launch };
        self.launches.extend(
            launches::of(&script, file)
                .into_iter()
                .filter(|launch| !launch.stated.is_empty() || launch.program.contains(' '))
                .map(with_sbatch),
        );
        self.loose_flags.push(launches::in_variables(&script, file));
        Ok(())
    }

    /// All the configs, the later over the earlier.
    pub(super) fn config(&self) -> Stated {
        let mut all = self.configs.found.iter().fold(Stated::default(), Stated::under);
        all.without_defaults =
            self.configs.found.iter().find_map(|one| one.without_defaults.clone());
        all
    }
}
