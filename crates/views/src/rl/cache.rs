//! The first call that generates: what its engines' memory holds, and what that does to its time.

use flopsheet_core::Count;
use flopsheet_core::display::{counted, grouped, percent};
use flopsheet_core::markup::text;
use flopsheet_core::rl::{CallFigures, KvCache, RlFigures};

use crate::document::{Block, Card, Medium, Style, Tile, Value};
use crate::estimate;

/// Less than this share is within what following responses in rounds can add.
const NOTICEABLE: f64 = 0.005;

/// None if the hardware's memory is not known.
pub(super) fn card(step: &RlFigures) -> Option<Card> {
    let (call, cache) = step.actor().and_then(|call| Some((call, call.cache.as_ref()?)))?;
    let room = text!(
        "{} less {} of weights",
        Value::memory(cache.usable_bytes),
        Value::memory(cache.weight_bytes)
    );
    let time = cache.seconds.zip(cache.slowdown).map(|(seconds, slowdown)| {
        let note = text!("{} with room for all", Value::seconds(seconds / slowdown));
        Tile::new("Generation, estimated", estimate::value(seconds).named("cache_seconds"), note)
    });
    let tiles = [
        Tile::new(
            "KV cache per engine",
            Value::memory(cache.cache_bytes).named("cache_bytes"),
            room,
        ),
        Tile::new(
            "Sequences at once",
            Value::count(cache.mean_at_once).named("mean_at_once"),
            text!("of the mean length; an engine has {}", Value::count(cache.responses)),
        ),
        Tile {
            is_fault: cache.slowdown.is_none(),
            ..Tile::new(
                "Of the longest",
                Value::count(cache.longest_at_once),
                "each with its whole prompt",
            )
        },
    ];
    let blocks = vec![
        Block::Tiles(tiles.into_iter().chain(time).collect()),
        Block::inputs(&["engine_memory_percent"]),
        Block::note(
            "Responses start while there is room, and share their prompt's cache. When they outgrow it, the newest is stopped and \
             computed again later, as in vLLM. No measurement checks this estimate.",
        )
        .only(Medium::Page),
    ];
    Some(Card { finding: Some(finding(call, cache)), ..Card::new("cache", "The KV cache", blocks) })
}

/// If any call that generates is slowed by its cache, or cannot run.
pub(super) fn warning(step: &RlFigures) -> Option<Block> {
    let caches = step.calls.iter().filter_map(|call| Some((call, call.cache.as_ref()?)));
    let is_limited =
        |cache: &KvCache| cache.slowdown.is_none_or(|slowdown| slowdown > 1.0 + NOTICEABLE);
    let findings: Vec<_> = caches
        .filter(|(_, cache)| is_limited(cache))
        .map(|(call, cache)| finding(call, cache) + ".")
        .collect();
    (!findings.is_empty()).then(|| {
        Block::Paragraph(
            Style::Alarm,
            (findings.join(" ") + " The times above leave that out.").into(),
        )
    })
}

fn finding(CallFigures { name, .. }: &CallFigures, cache: &KvCache) -> String {
    let advice = "give an engine more GPUs, or more of their memory";
    match cache.slowdown {
        None if cache.cache_bytes == Count::ZERO => {
            format!("The weights of {name} do not fit in an engine: {advice}")
        }
        None => {
            format!("The longest sequence of {name} does not fit in an engine's KV cache: {advice}")
        }
        Some(slowdown) if slowdown > 1.0 + NOTICEABLE => format!(
            "An engine's KV cache holds about {} of its {}, so {name} takes {} longer",
            grouped(cache.mean_at_once),
            counted(cache.responses, "response"),
            percent(slowdown - 1.0)
        ),
        Some(_) => format!("The KV cache does not slow {name} down"),
    }
}
