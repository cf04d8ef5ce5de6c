//! Equal tokens are not equal work.

use flopsheet_charts::Placements;
use flopsheet_core::display::{compact, counted, grouped, percent, ratio};
use flopsheet_core::{Count, Field, Result, View};

use super::question::{Question, directions, needs, ranges};
use super::{Lesson, Live, Step};

const LENGTHS: &str = "[65000, 46000, 34000, 22000, 21000, 21000, 19000, 19000, 19000, 17000, 15000, 14000, 14000, 12000, 12000, 11000, 11000, 10000, 8000, 8000, 7000, 7000, 7000, 6000]";

pub(super) const LESSON: Lesson = Lesson {
    id: "packing",
    title: "Equal tokens are not equal work",
    blurb: "Watch first-fit decreasing, and then a balancer, place the same sequences one by one.",
    steps: &[
        Step {
            title: "First-fit decreasing",
            set_up: |form| {
                form.use_lengths(Field::Lengths, LENGTHS);
                form.type_all(&[("capacity", "128000"), ("batch", ""), ("ranks", "4")]);
            },
            shows: "ranks",
            ask: first_fit,
        },
        Step {
            title: "Balancing tokens",
            set_up: |form| {
                form.type_all(&[("strategy", "hyper-parallel"), ("balance_by", "tokens")])
            },
            shows: "ranks",
            ask: by_tokens,
        },
        Step {
            title: "Balancing FLOPs",
            set_up: |form| form.type_in("balance_by", "flops"),
            shows: "ranks",
            ask: by_flops,
        },
    ],
    takeaway: "Capacity is a limit on tokens, but ranks wait for FLOPs. A good plan has uneven tokens on purpose: the rank with the longest sequence gets fewer.",
    invitation: "Paste your lengths, and see how long your ranks wait and what a better plan would save.",
    own_view: View::Overview,
};

/// One bin's tokens, its cost and its longest sequence.
struct Bin {
    tokens: u64,
    cost: Count,
    longest: u32,
}

/// Tells of the step's bins and its seconds, and lets the reader watch them fill.
fn with_bins(
    live: &Live,
    ask: fn(&flopsheet_core::StepFigures, &[Bin], &str) -> Option<Question>,
) -> Result<Question> {
    let step = live.step()?;
    let bin = |bin: &flopsheet_core::MicroBatch| {
        let tokens = || bin.sequences.iter().map(|placed| placed.tokens);
        Some(Bin {
            tokens: tokens().map(u64::from).sum(),
            cost: bin.cost,
            longest: tokens().max()?,
        })
    };
    let bins: Vec<Bin> = step.ranks.iter().flatten().filter_map(bin).collect();
    let question = ask(&step.figures, &bins, &live.seconds()?)
        .ok_or_else(|| needs("a plan with some bins"))?;
    Ok(Question {
        placements: Placements::new(&step, live.saved.scenario.settings.capacity),
        ..question
    })
}

fn first_fit(live: &Live) -> Result<Question> {
    with_bins(live, |step, bins, seconds| {
        let fullest = bins.iter().map(|bin| bin.tokens).max()?;
        let full =
            || bins.iter().filter(|bin| bin.tokens as f64 >= Placements::FULL * fullest as f64);
        let (cheapest, most_expensive) =
            (full().min_by_key(|bin| bin.cost)?, full().max_by_key(|bin| bin.cost)?);
        let scene = format!(
            "First-fit decreasing takes these {} longest first, and puts each in the first bin with room. It fills {} to about {} tokens.",
            counted(step.sequences, "sequence"),
            counted(full().count() as u64, "bin"),
            compact(fullest as f64)
        );
        let spread = most_expensive.cost.share_of(cheapest.cost);
        let reveal = format!(
            "It costs {} as much: its longest sequence has {} tokens, and the other's {}. Every rank waits for the most expensive bin, so they idle {} of the step. It takes {seconds}.",
            ratio(spread),
            grouped(most_expensive.longest),
            grouped(cheapest.longest),
            percent(step.idle_share)
        );
        Some(Question::new(
            scene,
            "How much more does the most expensive full bin cost than the cheapest?",
            ranges(100.0 * (spread - 1.0), &[5.0, 25.0, 100.0], "%"),
            reveal,
        ))
    })
}

fn by_tokens(live: &Live) -> Result<Question> {
    with_bins(live, |step, bins, seconds| {
        let (least, most) =
            (bins.iter().map(|bin| bin.tokens).min()?, bins.iter().map(|bin| bin.tokens).max()?);
        let scene = format!(
            "A balancer puts each sequence in the bin with the fewest tokens so far. The bins end with {} to {} tokens.",
            grouped(least),
            grouped(most)
        );
        let reveal = format!(
            "They idle {}, and the step takes {seconds}. The tokens are even, but the bin with the sequence of {} tokens has the most attention to do.",
            percent(step.idle_share),
            grouped(step.longest)
        );
        Some(Question::new(
            scene,
            "How much of the step do the ranks idle now?",
            ranges(100.0 * step.idle_share, &[1.0, 5.0, 20.0], "%"),
            reveal,
        ))
    })
}

fn by_flops(live: &Live) -> Result<Question> {
    with_bins(live, |step, bins, seconds| {
        let (longest, mean) =
            (bins.iter().max_by_key(|bin| bin.longest)?, step.tokens.to_f64() / bins.len() as f64);
        let scene =
            "The same balancer now puts each sequence in the bin with the fewest FLOPs so far."
                .into();
        let reveal = format!(
            "It gets {} tokens, where the average is {}. Ranks idle {} and the step takes {seconds}, with the same sequences.",
            grouped(longest.tokens),
            grouped(mean.round() as u64),
            percent(step.idle_share)
        );
        let options = directions(
            longest.tokens as f64 / mean,
            ["Fewer than average", "About the average", "More than average"],
        );
        Some(Question::new(
            scene,
            "How many tokens does the bin with the longest sequence get?",
            options,
            reveal,
        ))
    })
}
