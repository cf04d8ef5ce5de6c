//! Several tables in one paste, such as a training split and a validation split.

use std::ops::Range;

use super::read_text;
use crate::error::{Alternative, Result, quoted};
use crate::lengths::asked::Asked;
use crate::lengths::table::refuse;
use crate::lengths::{Lengths, Origin};

const MOST: usize = 12;

/// Its place among the lines: titles and header from `start`, and then the rows.
struct Block {
    start: usize,
    rows: Range<usize>,
}

/// None if `text` is one table. A list whose header only repeats, as in joined shards, is one.
pub(super) fn read(text: &str, asked: &Asked) -> Option<Result<Lengths>> {
    let lines: Vec<&str> = text.lines().collect();
    let blocks = Some(blocks(&lines)).filter(|blocks| (2..=MOST).contains(&blocks.len()))?;
    let heading = |block: &Block| -> Vec<&str> {
        lines[block.start..block.rows.start]
            .iter()
            .map(|line| line.trim())
            .filter(|line| is_words(line))
            .collect()
    };
    // The other lines are blanked, so that these keep their numbers.
    let only = |keeps: &dyn Fn(usize) -> bool, asked: &Asked| {
        let kept =
            lines.iter().enumerate().map(|(place, line)| if keeps(place) { *line } else { "" });
        read_text(&mut kept.collect::<Vec<_>>().join("\n").as_bytes(), asked)
    };
    let one = |block: &Block, asked: &Asked| {
        only(&|place| (block.start..block.rows.end).contains(&place), asked)
    };
    let all = |asked: &Asked| {
        only(
            &|place| {
                place < blocks[0].rows.end || blocks.iter().any(|block| block.rows.contains(&place))
            },
            asked,
        )
    };

    let open = Asked::parse("").ok()?;
    let each: Vec<Lengths> =
        blocks.iter().map(|block| one(block, &open).ok()).collect::<Option<_>>()?;
    let is_set_apart = |block: &Block| {
        lines[block.start..block.rows.start]
            .iter()
            .any(|line| !line.contains(char::is_alphanumeric))
    };
    let has_own_title = |block: &Block| !heading(&blocks[0]).ends_with(&heading(block));
    let are_counted = each.iter().all(|one| one.table.has_counts() || one.origin != Origin::Given);
    if !are_counted && !blocks[1..].iter().all(|block| is_set_apart(block) && has_own_title(block))
    {
        return None;
    }
    let offer = |(place, block): (usize, &Block)| {
        let title = heading(block).first().map(|title| format!(", {}", quoted(title)));
        Alternative::new(
            format!("table-{}", place + 1),
            format!("only table {}{}", place + 1, title.unwrap_or_default()),
        )
    };
    let offers: Vec<Alternative> = blocks.iter().enumerate().map(offer).collect();
    Some(match offers.iter().position(|offer| asked.has(&offer.id)) {
        Some(place) => one(&blocks[place], asked),
        None if asked.has("tables") => all(asked),
        None => {
            let together =
                all(&open).ok().map(|_| Alternative::new("tables", "all of them together"));
            let problem = format!("Line {}: another table starts here.", blocks[1].rows.start + 1);
            Err(refuse(problem, "Say which to take.").offering(offers.into_iter().chain(together)))
        }
    })
}

/// A block ends where a line of words stands between rows of numbers.
fn blocks(lines: &[&str]) -> Vec<Block> {
    let (mut blocks, mut follows_words) = (Vec::<Block>::new(), true);
    for (place, line) in lines.iter().enumerate() {
        match blocks.last_mut() {
            _ if is_words(line) => follows_words = true,
            _ if !line.contains(|c: char| c.is_ascii_digit()) => {}
            Some(last) if !follows_words => last.rows.end = place + 1,
            last => {
                let start = last.map_or(0, |last| last.rows.end);
                blocks.push(Block { start, rows: place..place + 1 });
                follows_words = false;
            }
        }
    }
    blocks.retain(|block| block.rows.len() > 1);
    blocks
}

fn is_words(line: &str) -> bool {
    line.contains(char::is_alphabetic) && !line.contains(|c: char| c.is_ascii_digit())
}
