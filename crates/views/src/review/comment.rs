//! A comment for a pull request: a view's finding, its key table, its assumptions and the link.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::markup::text;
use flopsheet_core::{Result, Saved, ScoreBy, View};

use super::{Changes, Digest, notable_inputs};
use crate::document::{Block, Document, Row, Table, Text, Value};
use crate::registry;
use crate::render::markdown;

/// GitHub takes comments of 65,536 characters, and the rest needs some of them.
const MOST_LINK_CHARACTERS: usize = 60_000;

/// A comment, and whether the scenario was small enough for it to hold the link.
#[allow(missing_docs, reason = "the struct's comment names both")]
pub struct Comment {
    pub text: String,
    pub has_link: bool,
}

/// In Markdown. `page` is the address that the link should open on.
///
/// # Errors
/// When the inputs of the view are refused.
pub fn comment(saved: &Saved, page: &str) -> Result<Comment> {
    let evaluator = Evaluator::default();
    let document = registry::answered(saved, &evaluator)?;
    // A view with no figures has a refusal to give.
    Digest::new(saved, &document, &evaluator)?;
    let changes = Changes::of(saved, &evaluator)?;
    let (whose, of_whom) = if changes.is_some() { ("B: ", " of B") } else { ("", "") };

    let finding = &document.lead.finding;
    let more = document.cards.iter().filter_map(|card| card.in_review.as_ref()).map(Text::from);
    let finding = [Text::strong(format!("{whose}{}", finding.headline)), finding.detail.clone()]
        .into_iter()
        .chain(more);
    let change = changes.iter().filter_map(|changes| changes.finding.as_ref()).map(Text::strong);
    let mut blocks: Vec<_> = change.chain([Text::join(finding, " ")]).map(Block::plain).collect();
    blocks.extend(
        changes
            .map_or_else(|| evidence(&document).into_iter().collect(), |changes| changes.blocks()),
    );
    if saved.view == View::Compare {
        blocks.extend(cost_of_the_job(saved, &evaluator, whose));
    }
    blocks.push(Block::plain(format!("Assumptions{of_whom}:")));

    let inputs = notable_inputs(saved, &evaluator)?;
    let inputs = inputs.iter().map(|input| format!("{}: {}", input.name, input.text));
    let link = saved.to_link(page).ok().filter(|link| link.len() <= MOST_LINK_CHARACTERS);
    let has_link = link.is_some();
    let link = match link {
        Some(link) => markdown::link("Open this in Flopsheet", &link),
        None => "This scenario is too large for a link in a comment. Ask for its file.".into(),
    };
    let parts = [
        markdown::title(&saved.title),
        markdown::quote(&saved.note),
        markdown::blocks(&blocks),
        markdown::list(inputs.chain(document.assumptions.iter().cloned())),
        link,
    ];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    Ok(Comment { text: parts.join("\n\n") + "\n", has_link })
}

/// A verdict is in percent, and a reviewer decides in seconds, gigabytes and hours.
fn cost_of_the_job(saved: &Saved, evaluator: &Evaluator, whose: &str) -> Option<Block> {
    let settings = &saved.scenario.settings;
    // With no device and no fit, its seconds are only a flat share of some peak.
    if settings.hardware.device.is_none() && settings.score_by != ScoreBy::Time {
        return None;
    }
    let mut overview = saved.clone();
    overview.view = View::Overview;
    let figures = registry::answered(&overview, evaluator).ok()?.key_figures;
    let figure =
        |key| -> Option<Value> { Some(figures.iter().find(|one| one.key == key)?.value.clone()) };
    let epoch = figure("epoch_seconds").zip(figure("epoch_gpu_hours"));
    let memory = figure("peak_bytes").map(|peak| {
        text!(" Peak memory is {}{}.", peak, figure("memory_fit").map(|fit| text!(" ({})", fit)))
    });
    Some(Block::plain(text!(
        "{}As the job is planned now, a step takes {}{}.{}",
        whose,
        figure("mean_step_seconds").or_else(|| figure("step_seconds"))?,
        epoch.map(|(time, hours)| text!(", and an epoch {}, or {} GPU-hours", time, hours)),
        memory
    )))
}

/// The table that the view marks as key, or else its key figures.
fn evidence(document: &Document) -> Option<Block> {
    let key = document
        .blocks()
        .into_iter()
        .find(|block| matches!(block, Block::Table(table) if table.is_key));
    let rows = document
        .key_figures
        .iter()
        .map(|figure| Row::new(&figure.key, &figure.name, [figure.value.clone()]));
    key.cloned().or_else(|| {
        (!document.key_figures.is_empty()).then(|| Table::new("", ["Figure", "Value"], rows).into())
    })
}
