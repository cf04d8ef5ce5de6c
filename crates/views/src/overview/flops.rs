//! Where the FLOPs go, and how that changes with length.

use flopsheet_charts::{AttentionChart, FlopsChart};
use flopsheet_core::markup::text;
use flopsheet_core::{Choice, Count, Result};

use super::Shown;
use crate::document::{Action, Block, Card, Medium, Panel, Text, Value};
use crate::requests::breakdown;

pub(super) fn card(shown: &Shown) -> Result<Card> {
    let (job, bars) = (shown.job, FlopsChart::new(&shown.step.flops));
    let formula = |mark| {
        let id = bars.component(mark)?.id();
        shown.formulas.iter().find(|formula| formula.figure == id).cloned()
    };
    let picks = (0..).map_while(formula).map(Action::Explain).collect();
    let attention = AttentionChart::new(job.scenario, &job.model.figures, &job.lengths.figures)?;
    let by_component = Block::Stack(vec![
        Panel { picks, ..Panel::keyed(bars) }.into(),
        Block::from(breakdown(&shown.step.flops)).only(Medium::Text),
    ]);
    let (apart, whole) = (apart(shown), whole_input(shown)?);
    let mut blocks = vec![Block::Columns(vec![by_component, Panel::keyed(attention).into()])];
    blocks.extend((!apart.is_empty()).then_some(Block::Aside(apart)));
    blocks.extend([Block::plain(whole.clone()).only(Medium::Text), Block::foot(whole)]);
    Ok(Card::new("flops", "Where the FLOPs go", blocks))
}

/// The figures that only some ways of training have.
fn apart(shown: &Shown) -> Vec<Block> {
    let all = &shown.step.flops;
    let of_training = |flops: Count| Value::fraction(flops.share_of(all.train_flops));
    let waste = |flops: Count, cause: &str| {
        (flops > Count::ZERO).then(|| text!("{} on {}", of_training(flops), cause))
    };
    let wasted = [
        waste(all.cross_document_flops, "attention between sequences"),
        waste(all.padding_flops, "padding"),
    ];
    let wasted = Text::join(wasted, " and ");
    let lines = [
        (!wasted.is_empty()).then(|| {
            text!(
                "{} {}. The step wastes {}.",
                Text::strong("Useful FLOPs"),
                shown.flops("useful_flops", all.useful_flops),
                wasted
            )
        }),
        (all.recomputed_flops > Count::ZERO).then(|| {
            text!(
                "{} {}. Recomputation adds {}, which only the step time includes.",
                Text::strong("Hardware FLOPs"),
                shown.flops("hardware_flops", all.hardware_flops),
                of_training(all.recomputed_flops),
            )
        }),
        (all.recurrence_estimate_flops > Count::ZERO).then(|| {
            text!(
                "{} recurrence and convolution add about {}, or {}, to the forward pass.",
                Text::strong("Estimate, not included above:"),
                shown.flops("recurrence_estimate_flops", all.recurrence_estimate_flops),
                Value::fraction(all.recurrence_estimate_flops.share_of(all.forward_flops)),
            )
        }),
    ];
    lines.into_iter().flatten().map(Block::plain).collect()
}

fn whole_input(Shown { job, step, .. }: &Shown) -> Result<Text> {
    let input = job.evaluator.input_flops(job.scenario)?;
    let flops = |key: &str, flops| {
        Value::flops(flops).explained(key, &input.formulas).named(&format!("input_{key}"))
    };
    let allowed = job.evaluator.extremes(job.scenario, step.figures.index).map(|ends| {
        let [least, most] = ends.input_train_flops.map(Value::flops);
        text!(" ({} to {})", least, most)
    });
    let overtakes = job.model.figures.attention_overtakes_at.map(|tokens| {
        text!(
            " · attention is half at {}",
            Value::compact(tokens).explained("attention_overtakes_at", &job.model.formulas)
        )
    });
    let [train, forward] = [
        flops("train_flops", input.figures.train_flops),
        flops("forward_flops", input.figures.forward_flops),
    ];
    Ok(text!("All sequences, uncut: {}{} · {} forward{}", train, allowed, forward, overtakes))
}
