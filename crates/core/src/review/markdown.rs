//! A comment for a pull request: the finding, a table, the assumptions and the link.

use super::{Changes, Digest};
use crate::choice::Choice;
use crate::display::{percent, signed_percent};
use crate::error::Result;
use crate::evaluation::compare::{Judgement, Proxy, Verdict};
use crate::plan::SyncModel;
use crate::saved::Saved;

/// GitHub takes comments of 65,536 characters, and the rest needs some of them.
const MOST_LINK_CHARACTERS: usize = 60_000;

impl Saved {
    /// `page` is the address that the link should open on.
    ///
    /// # Errors
    /// When the inputs of its view are refused.
    #[doc(hidden)]
    pub fn to_markdown(&self, page: &str) -> Result<String> {
        let (digest, mut blocks) = (Digest::of(self)?, Vec::new());
        if !self.title.trim().is_empty() {
            blocks.push(format!("### {}", escaped(&self.title)));
        }
        if !self.note.trim().is_empty() {
            blocks.push(
                self.note
                    .trim()
                    .lines()
                    .map(|line| format!("> {}", escaped(line)))
                    .collect::<Vec<_>>()
                    .join("\n>\n"),
            );
        }
        let whose = if self.pinned.is_some() { "B: " } else { "" };
        blocks.push(format!(
            "**{whose}{}** {}",
            escaped(&digest.finding.headline),
            escaped(&digest.finding.detail)
        ));
        match (&self.pinned, &digest.verdict) {
            (Some(pinned), _) => {
                blocks.extend(both(&Changes::between(&Digest::in_view_of(pinned, self), &digest)))
            }
            (_, Some(verdict)) => blocks.push(proxies(verdict)),
            _ if digest.figures.is_empty() => {}
            _ => blocks.push(table(
                &["Figure", "Value"],
                digest.figures.iter().map(|one| vec![one.name.clone(), one.shown.clone()]),
            )),
        }
        let inputs = digest
            .inputs
            .iter()
            .filter(|input| input.is_notable)
            .map(|input| format!("{}: {}", input.name, input.value));
        let assumptions: Vec<_> =
            inputs.chain(digest.assumptions).map(|line| format!("- {}", escaped(&line))).collect();
        blocks.push(format!(
            "Assumptions{}:\n\n{}",
            if self.pinned.is_some() { " of B" } else { "" },
            assumptions.join("\n")
        ));
        blocks.push(
            match self.to_link(page).ok().filter(|link| link.len() <= MOST_LINK_CHARACTERS) {
                Some(link) => format!(
                    "[Open this in Flopsheet]({})",
                    link.replace(' ', "%20").replace('(', "%28").replace(')', "%29")
                ),
                None => {
                    "This scenario is too large for a link in a comment. Ask for its file.".into()
                }
            },
        );
        Ok(blocks.join("\n\n") + "\n")
    }
}

fn both(changes: &Changes) -> Vec<String> {
    if let Some(refusal) = &changes.refused {
        return vec![escaped(refusal)];
    }
    let inputs = changes
        .inputs
        .iter()
        .map(|one| [&one.name, &one.shown[0], &one.shown[1]].map(String::clone).into());
    let figures = changes.figures.iter().map(|one| {
        [&one.name, &one.shown[0], &one.shown[1], &one.change].map(String::clone).into()
    });
    vec![
        if changes.inputs.is_empty() {
            "A and B have the same inputs in this view.".into()
        } else {
            table(&["Input", "A", "B"], inputs)
        },
        table(&["Figure", "A", "B", "Change"], figures),
    ]
}

fn proxies(verdict: &Verdict) -> String {
    let syncs = [verdict.sync, verdict.sync.other()];
    let cells = |proxy: &Proxy, sync: SyncModel| {
        let penalty = proxy.penalty.get(sync);
        let longer = match penalty.judgement {
            _ if proxy.balance_by == verdict.scored_by.baseline() => "baseline".into(),
            Judgement::Unranked => penalty.judgement.label().into(),
            judgement => format!("{}, {}", signed_percent(penalty.mean), judgement.label()),
        };
        [percent(*proxy.idle_share.get(sync)), longer]
    };
    let row = |proxy: &Proxy| {
        [verdict.name(proxy.balance_by)]
            .into_iter()
            .chain(syncs.into_iter().flat_map(|sync| cells(proxy, sync)))
            .collect()
    };
    let [one, other] = syncs.map(|sync| format!("Idle, waiting {}", sync.when()));
    table(&["Balanced by", &one, "Step", &other, "Step"], verdict.proxies.iter().map(row))
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("\n| {} |", cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "))
    };
    format!(
        "| {} |\n| --- |{}{}",
        head.join(" | "),
        " ---: |".repeat(head.len() - 1),
        rows.map(line).collect::<String>()
    )
}

/// One line of text that Markdown will not read as anything else.
fn escaped(text: &str) -> String {
    let (text, mut safe) = (text.trim(), String::new());
    for (place, character) in text.char_indices() {
        let (before, after) = (&text[..place], &text[place + character.len_utf8()..]);
        let starts_a_list = match character {
            '-' | '=' => before.is_empty(),
            '+' => before.is_empty() && !after.starts_with(|next: char| next.is_ascii_digit()),
            '.' | ')' => {
                before.bytes().all(|byte| byte.is_ascii_digit())
                    && (after.is_empty() || after.starts_with(char::is_whitespace))
            }
            _ => false,
        };
        if starts_a_list || r"\`*_[]<>|~&$#@".contains(character) {
            safe.push('\\');
        }
        safe.push(if character.is_control() { ' ' } else { character });
    }
    safe
}
