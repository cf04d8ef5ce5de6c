//! Reports as text for a terminal.

use flopsheet_core::display::{self, compact, duration, grouped, percent};
use flopsheet_core::{
    Choice, Count, Formula, LengthsReport, ModelReport, OverlongReport, Packed, ScoreBy, Settings,
    Spread, Step, StepFigures, Summary, SyncModel,
};

use crate::commands::Counted;

pub(crate) fn model(report: &ModelReport) -> String {
    let mut text = row("Model", &model_name(report)) + &row("Read as", &report.read_as);
    for kind in &report.layer_kinds {
        text += &row("", &format!("{} × {}", grouped(kind.layers), kind.description));
    }
    if let (Some(total), Some(active)) = (report.params_total, report.params_active) {
        text += &row("Parameters", &exact(total, compact));
        if active != total {
            text += &row("Active", &exact(active, compact));
        }
    }
    text += &row_if_any("Adapters", report.params_adapters, compact);
    text += &row(
        "A token",
        &format!("{} forward, attention scores aside", flops(report.linear_flops_per_token)),
    );
    text += &match report.attention_overtakes_at {
        Some(tokens) => {
            row("Attention", &format!("overtakes the rest at {} tokens", grouped(tokens)))
        }
        None => row("Attention", "never overtakes the rest"),
    };
    text + &warnings(report)
}

pub(crate) fn lengths(report: &LengthsReport) -> String {
    let quantiles = [report.min, report.p50, report.p99, report.max].map(grouped);
    let [min, p50, p99, max] = &quantiles;
    row("Read as", &report.read_as)
        + &row("Sequences", &grouped(report.sequences))
        + &row_if_any("Empty rows", report.empty_rows.into(), compact)
        + &row("Tokens", &exact(report.tokens, compact))
        + &report.tokens_range.map_or(String::new(), |ends| {
            row("", &format!("the input allows {}", ends.map(grouped).join(" to ")))
        })
        + &row_if_any("In prompts", report.prompt_tokens.unwrap_or_default(), compact)
        + &row("Lengths", &format!("min {min} · p50 {p50} · p99 {p99} · max {max}"))
}

pub(crate) fn counted(Counted { flops: all, overlong, model, lengths }: &Counted) -> String {
    let mut text = inputs(model, lengths, overlong.as_ref()) + "\n";
    text += &format!("{:<23}{:>12}{:>12}{:>8}\n", "", "forward", "backward", "share");
    for (component, &forward) in &all.breakdown {
        let backward = all.backward_breakdown[component];
        let share = percent((forward + backward).share_of(all.train_flops));
        let [forward, backward] = [forward, backward].map(|count| display::flops(count.to_f64()));
        text += &format!("{:<23}{forward:>12}{backward:>12}{share:>8}\n", component.label());
    }
    text += &("\n".to_owned() + &row("Forward", &flops(all.forward_flops)));
    if all.backward_flops > Count::ZERO {
        text += &row("Training", &flops(all.train_flops));
    }
    if all.recomputed_flops > Count::ZERO {
        text += &row("Hardware", &flops(all.hardware_flops));
    }
    if all.useful_flops < all.train_flops {
        text += &row("Useful", &flops(all.useful_flops));
    }
    if all.recurrence_estimate_flops > Count::ZERO {
        let estimate = display::flops(all.recurrence_estimate_flops.to_f64());
        text +=
            &row("Recurrence", &format!("about {estimate} more forward, an estimate kept apart"));
    }
    text
}

pub(crate) fn packed(packed: &Packed, lengths: &LengthsReport) -> String {
    let mut text = row("Lengths", &lengths_line(lengths))
        + &row("", &packed.overlong.describe(lengths.tokens))
        + &row("Bins", &format!("{}, {} full", grouped(packed.bins), percent(packed.fill)))
        + &row("Lower bound", &grouped(packed.lower_bound))
        + &row_if_any("Cut in two", packed.sequences_cut.into(), compact);
    if packed.sample {
        text += &row(
            "",
            "An estimate, scaled up from a seeded sample, since this packer depends on the order.",
        );
    }
    for (number, bin) in packed.assignment.iter().enumerate() {
        let indices: Vec<_> = bin.iter().map(u32::to_string).collect();
        text += &row(&format!("Bin {number}"), &indices.join(" "));
    }
    text
}

pub(crate) fn inputs(
    model: &ModelReport,
    lengths: &LengthsReport,
    overlong: Option<&OverlongReport>,
) -> String {
    let size = model.params_total.map(|total| format!(" · {} parameters", compact(total.to_f64())));
    row("Model", &(model_name(model) + &size.unwrap_or_default()))
        + &warnings(model)
        + &row("Lengths", &lengths_line(lengths))
        + &overlong.map_or(String::new(), |overlong| row("", &overlong.describe(lengths.tokens)))
}

pub(crate) fn finding(step: &StepFigures) -> String {
    let finding = step.finding();
    format!("{}\n{}\n", finding.headline, finding.detail)
}

pub(crate) fn settings(settings: &Settings) -> String {
    let ranks = display::counted(settings.ranks, "rank");
    let gpus = display::counted(settings.gpus_per_rank, "GPU");
    let balance = settings
        .uses_cost_model()
        .then(|| format!(" · balanced by: {}", settings.balance_by.label()));
    row("Job", &format!("{ranks} × {gpus} · bins of {} tokens", grouped(settings.capacity)))
        + &row("Strategy", &(settings.planner() + &balance.unwrap_or_default()))
        + &row("Ranks wait", settings.sync.label())
}

pub(crate) fn step(step: &Step, settings: &Settings, steps: usize) -> String {
    const RANKS_SHOWN: usize = 32;
    const BAR: f64 = 40.0;
    let figures = &step.figures;
    if figures.bins == 0 {
        return String::new();
    }
    let is_timed = figures.scored_by == ScoreBy::Time;
    let cost = |cost: Count| {
        if is_timed {
            figures.scored_by.show(cost.to_f64()) + " fitted"
        } else {
            flops(cost) + " forward"
        }
    };
    let contents = format!(
        "{}{} in {}, {} full",
        if figures.short { "short: " } else { "" },
        display::counted(figures.sequences, "sequence"),
        display::counted(figures.bins, "bin"),
        percent(figures.fill)
    );
    let speed = format!(
        "{}% of {} TFLOP/s",
        settings.hardware.percent_of_peak, settings.hardware.peak_tflops
    );
    let mut text = row(&format!("Step {} of {steps}", figures.index + 1), &contents)
        + &row("All passes", &flops(step.flops.train_flops))
        + &row("Critical path", &cost(figures.step_cost))
        + &row("Lower bound", &cost(figures.lower_bound));
    if let Some(above) =
        figures.above_bound().filter(|_| settings.strategy.is_ours() && !settings.pack_first)
    {
        text += &row(
            "",
            &format!("this plan is {} for as many micro-batches", display::near_the_bound(above)),
        );
    }
    if !is_timed {
        text += &row("Step time", &format!("{} at {speed}", duration(figures.step_seconds)));
    }
    for (rank, cost) in step.rank_costs.iter().enumerate().take(RANKS_SHOWN) {
        let busy = (cost.share_of(figures.step_cost) * BAR).round() as usize;
        let bar = "█".repeat(busy) + &"░".repeat(BAR as usize - busy);
        let mark = if rank as u32 == figures.slowest_rank { "  ← slowest" } else { "" };
        text += &row(
            &format!("Rank {rank}"),
            &format!("{bar} {}{mark}", figures.scored_by.show(cost.to_f64())),
        );
    }
    if let Some(more @ 1..) = step.rank_costs.len().checked_sub(RANKS_SHOWN) {
        text += &row("", &format!("and {} more; --json has them all", grouped(more as u64)));
    }
    text
}

pub(crate) fn summary(summary: &Summary) -> String {
    if summary.steps_in_epoch == 1 {
        return String::new();
    }
    let steps = match summary.sample {
        true => format!(
            "A sample: {} of {} steps",
            grouped(summary.steps),
            grouped(summary.steps_in_epoch)
        ),
        false => format!("All {} steps", grouped(summary.steps)),
    };
    let line = |name: &str, [mean, p95, worst]: [String; 3]| {
        format!("{name:<36}{mean:>12}{p95:>12}{worst:>12}\n")
    };
    let idle = |sync| {
        let spread = summary.idle_share_by_sync.get(sync);
        [spread.mean, spread.p95, spread.worst].map(percent)
    };
    let cost = |spread: &Spread<Count>| {
        [spread.mean, spread.p95, spread.worst].map(|one| summary.scored_by.show(one.to_f64()))
    };
    let faults = Some(summary.faults.describe().join(" and ")).filter(|faults| !faults.is_empty());
    line(&steps, ["mean", "p95", "worst"].map(String::from))
        + &line("Idle, waiting at each micro-batch", idle(SyncModel::Microbatch))
        + &line("Idle, waiting once a step", idle(SyncModel::Step))
        + &line("Critical path", cost(&summary.step_cost))
        + &line("Lower bound", cost(&summary.lower_bound))
        + &format!("Ranks idle most in step {}.\n", grouped(summary.worst_step + 1))
        + &faults
            .map_or(String::new(), |faults| format!("Over these steps the strategy {faults}.\n"))
}

pub(crate) fn formulas(formulas: &[Formula]) -> String {
    let mut text = String::new();
    for formula in formulas {
        text += &format!("\n{}. {}\n", formula.title, formula.rule);
        for line in &formula.lines {
            text += &format!("  {}: {} = {}\n", line.label, line.expression, line.value);
        }
        text += &format!("  {}: {}\n", formula.outcome, formula.value);
    }
    text.replace('\u{a0}', " ")
}

fn model_name(report: &ModelReport) -> String {
    match report.exact {
        true => report.model_type.clone(),
        false => format!("read as {} (a guess: not exact)", report.family),
    }
}

fn warnings(report: &ModelReport) -> String {
    report.warnings.iter().map(|warning| row("Warning", warning)).collect()
}

fn lengths_line(report: &LengthsReport) -> String {
    let sequences = display::counted(report.sequences, "sequence");
    format!("{sequences} · {} tokens · read as {}", compact(report.tokens.to_f64()), report.read_as)
}

fn flops(count: Count) -> String {
    exact(count, display::flops)
}

/// `8.03B (8,030,261,248)`.
fn exact(count: Count, rounded: fn(f64) -> String) -> String {
    let short = rounded(count.to_f64());
    if count.get() < 1000 { short } else { format!("{short} ({})", grouped(count)) }
}

fn row_if_any(name: &str, count: Count, rounded: fn(f64) -> String) -> String {
    if count == Count::ZERO { String::new() } else { row(name, &exact(count, rounded)) }
}

pub(crate) fn row(name: &str, value: &str) -> String {
    format!("{name:<14} {value}\n")
}

/// The first column is set to the left, and the others to the right.
pub(crate) fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        [head.iter().map(ToString::to_string).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    let cell = |(column, text): (usize, &String)| match (column, width(column)) {
        (0, width) => format!("{text:<width$}"),
        (_, width) => format!("  {text:>width$}"),
    };
    rows.iter()
        .map(|row| {
            row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n"
        })
        .collect()
}
