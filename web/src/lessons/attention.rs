//! Where the FLOPs go, and when attention takes over.

use flopsheet_core::display::{compact, flops, grouped, percent, ratio};
use flopsheet_core::{Choice, Field, LengthsPreset, Result, View, attention_share};

use super::question::{Options, Question, needs, ranges, scores};
use super::{Lesson, Live, Step};

pub(super) const LESSON: Lesson = Lesson {
    id: "attention",
    title: "Where the FLOPs go",
    blurb: "Weights cost the same for every token. Attention does not, and at some length it takes over.",
    steps: &[
        Step {
            title: "Short sequences",
            set_up: |form| {
                form.use_lengths(Field::Lengths, "fixed length=4k sequences=512");
                form.type_all(&[("capacity", "128k"), ("batch", "")]);
            },
            shows: "flops",
            ask: short,
        },
        Step {
            title: "Long sequences",
            set_up: |form| form.use_lengths(Field::Lengths, "fixed length=128k sequences=16"),
            shows: "flops",
            ask: long,
        },
        Step {
            title: "A real mix",
            set_up: |form| {
                form.pick_lengths(&LengthsPreset::all()[0]);
                form.type_all(&[("batch", "512")]);
            },
            shows: "flops",
            ask: mixed,
        },
    ],
    takeaway: "A token's cost is its weights plus the keys that it sees. Counting tokens alone is fair while sequences are far below the length where attention takes over, and it is the long tail that decides that, not the median.",
    invitation: "Paste your model's config and your lengths, and read off attention's share.",
    own_view: View::Overview,
};

fn short(live: &Live) -> Result<Question> {
    let step = live.step()?;
    let (all, parts) = (&step.flops, Vec::from_iter(&step.flops.breakdown));
    let most =
        (0..parts.len()).max_by_key(|&place| parts[place].1).ok_or_else(|| needs("some FLOPs"))?;
    let scene = format!(
        "This step trains on {} sequences of up to {} tokens. Each weight that a token meets is 2 FLOPs forward and 4 backward.",
        grouped(step.figures.sequences),
        grouped(step.figures.longest)
    );
    let reveal = format!(
        "The largest share is {1}, for “{0}”. Attention scores take {2}, and a token costs {3} in all. While scores are a small part, a sequence can be priced by its tokens. The step takes {4}.",
        parts[most].0.label(),
        percent(parts[most].1.share_of(all.forward_flops)),
        percent(scores(all).share_of(all.forward_flops)),
        flops(all.train_flops.share_of(step.figures.tokens)),
        live.seconds()?
    );
    let words = parts.iter().map(|(part, _)| part.label().into()).collect();
    Ok(Question::new(
        scene,
        "Which part of the model takes the most FLOPs?",
        Options { words, right: most },
        reveal,
    ))
}

fn long(live: &Live) -> Result<Question> {
    let step = live.step()?;
    let (all, tokens) = (&step.flops, step.figures.tokens);
    let scene = format!(
        "Now the step's {} tokens come as {} sequences of up to {}. The weights are the same, but each token attends to all that went before it.",
        compact(tokens.to_f64()),
        grouped(step.figures.sequences),
        grouped(step.figures.longest)
    );
    let share = scores(all).share_of(all.forward_flops);
    let reveal = format!(
        "They take {}. A token now costs {}, which is {} what its weights alone do. The rule of 6 FLOPs per parameter misses all of that. The step now takes {}.",
        percent(share),
        flops(all.train_flops.share_of(tokens)),
        ratio(all.forward_flops.share_of(all.forward_flops.excess_over(scores(all)))),
        live.seconds()?
    );
    Ok(Question::new(
        scene,
        "What share of the FLOPs do attention scores take?",
        ranges(100.0 * share, &[25.0, 50.0, 75.0], "%"),
        reveal,
    ))
}

fn mixed(live: &Live) -> Result<Question> {
    let scenario = &live.saved.scenario;
    let (model, lengths, all) = (
        scenario.model.report(&scenario.settings.training)?,
        scenario.lengths.report(),
        live.step()?.flops.clone(),
    );
    let crossing = model
        .attention_overtakes_at
        .ok_or_else(|| needs("a model whose attention can take over"))?;
    let at_median =
        attention_share(&scenario.model, &scenario.settings.training, &[lengths.p50])?[0];
    let scene = format!(
        "In this model attention overtakes all the rest at {} tokens. Here are long chats whose median is {}, where it takes {}.",
        grouped(crossing),
        grouped(lengths.p50),
        percent(at_median)
    );
    let share = scores(&all).share_of(all.forward_flops);
    let reveal = format!(
        "It takes {}. One sequence in a hundred has {} tokens or more, and a sequence's scores grow with the square of its length.",
        percent(share),
        grouped(lengths.p99)
    );
    Ok(Question::new(
        scene,
        "What share does attention take over the whole step?",
        ranges(100.0 * share, &[15.0, 25.0, 50.0], "%"),
        reveal,
    ))
}
