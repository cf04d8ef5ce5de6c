//! The attention that each context-parallel shard has of one micro-batch.

use flopsheet_core::display::{compact, percent, ratio};
use flopsheet_core::{Count, Shard, Step};

use crate::bars::{Bar, accented};
use crate::table::fact;
use crate::{BarsChart, Detail, Value};

/// Past this, a bar is the busiest of several shards.
const BARS: usize = 32;

impl BarsChart {
    /// For a step that has shards.
    pub fn of_shards(step: &Step, rank: usize, micro_batch: usize) -> Self {
        let shards: Vec<(usize, &Shard)> =
            step.shards[rank][micro_batch].iter().enumerate().collect();
        let pairs = || shards.iter().map(|(_, shard)| shard.pairs);
        let (most, all) = (pairs().max().unwrap_or_default(), pairs().sum::<Count>());
        let (is_even, has_groups) =
            (pairs().all(|own| own == most), shards.iter().any(|(_, one)| one.group > 0));
        let bar = |&(number, shard): &(usize, &Shard)| {
            let mut facts = vec![
                fact("Tokens", Value::count(shard.tokens)),
                fact("Of them padding", Value::count(shard.padding)),
                fact("Query-key pairs", Value::count(shard.pairs)),
            ];
            facts.extend(has_groups.then(|| fact("Group", Value::count(shard.group))));
            Bar {
                value: shard.pairs.to_f64(),
                shown: format!("{} pairs", compact(shard.pairs.to_f64())),
                ink: accented(shard.pairs == most && !is_even),
                is: String::new(),
                detail: Detail { heading: format!("Shard {number}"), facts },
            }
        };
        let waiting =
            step.timeline().map(|timeline| timeline.parts_of_micro_batch(rank, micro_batch));
        let waiting = waiting.filter(|parts| parts.waiting_for_shard > 0.0).map(|parts| {
            let seconds: f64 = parts.parts().iter().map(|part| part.seconds).sum();
            format!(
                ", and shards wait for {} of the time",
                percent(parts.waiting_for_shard / seconds)
            )
        });
        let finding = match pairs().position(|own| own == most) {
            _ if step.ranks[rank][micro_batch].sequences.is_empty() => {
                "It is a filler, and trains nothing".into()
            }
            Some(busiest) if !is_even => {
                format!(
                    "Shard {busiest} has {} the mean attention",
                    ratio(most.share_of(all) * shards.len() as f64)
                )
            }
            _ => "Every shard has the same attention".into(),
        };
        let runs = shards.chunks(shards.len().div_ceil(BARS).max(1));
        Self {
            name: "shards".into(),
            topic: format!("Shards of rank {rank}, micro-batch {}", micro_batch + 1),
            title: finding + &waiting.unwrap_or_default(),
            noun: "Shard".into(),
            bars: runs
                .filter_map(|run| run.iter().rev().max_by_key(|(_, shard)| shard.pairs))
                .map(bar)
                .collect(),
        }
    }
}
