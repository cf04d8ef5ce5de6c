//! The mistakes that change an MFU, each by a factor that follows from the run.

use super::Explanation;
use super::run::Run;
use crate::choice::Choice;
use crate::cluster::{Device, Hardware, Precision};
use crate::conventions::Convention;
use crate::cost::{FlopCounter, Mode, Training, Workload};
use crate::count::Count;
use crate::display::{compact, counted, percent};
use crate::evaluation::count_flops;
use crate::lengths::SampleCount;
use crate::limits;

/// No explanation has two of one kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Peak,
    Tokens,
    Formula,
    /// Changes the length that a formula is given, so its factor holds for one formula only.
    Length,
    Recompute,
    Scale,
}

#[derive(Clone)]
pub(super) struct Cause {
    pub(super) id: String,
    pub(super) kind: Kind,
    pub(super) factor: f64,
    /// The mistake in a few words, and how to tell if it was made.
    pub(super) name: String,
    pub(super) check: String,
    /// What tells it from its namesakes, such as the device. Otherwise its whole name.
    pub(super) short_name: String,
    /// Whether it is seldom made, such as taking the peak of an unrelated device.
    pub(super) is_rare: bool,
}

impl Cause {
    fn naming(self, subject: &str) -> Self {
        Self { name: format!("{}: {subject}", self.name), short_name: subject.into(), ..self }
    }

    fn rare(self, is_rare: bool) -> Self {
        Self { is_rare, ..self }
    }
}

fn cause(
    id: impl Into<String>,
    kind: Kind,
    factor: f64,
    name: impl Into<String>,
    check: impl Into<String>,
) -> Cause {
    let name: String = name.into();
    Cause {
        id: id.into(),
        kind,
        factor,
        short_name: name.clone(),
        name,
        check: check.into(),
        is_rare: false,
    }
}

/// Those whose peaks are written into tools and scripts.
const USUAL_CHIPS: [&str; 2] = ["a100", "h100"];

/// What its variants share, as `h100` for `h100-pcie`.
fn chip(device: Device) -> &'static str {
    device.id().split('-').next().unwrap_or_default()
}

/// In the order that settles ties.
pub(super) fn known(run: &Run) -> Vec<Cause> {
    let (tool, training) = (run.measurement.tool, &run.training);
    let Hardware { device, precision, peak_tflops: own_peak, .. } = *run.hardware;
    let divisor = |peak: f64| {
        format!("Look for {peak} TFLOP/s in the tool's code or log. It should be {own_peak}.")
    };
    let own_chip = device.map(chip);
    let other_device = |device: &Device| {
        let peak = device.peak(precision)?;
        let default =
            if peak == 312.0 { " torchtitan, prime-rl and nanoGPT fall back on 312." } else { "" };
        Some(
            cause(
                format!("peak:{}", device.id()),
                Kind::Peak,
                own_peak / peak,
                "The peak of another device",
                divisor(peak) + default,
            )
            .naming(device.label())
            .rare(!USUAL_CHIPS.contains(&chip(*device)) && own_chip != Some(chip(*device))),
        )
    };
    let mut causes: Vec<Cause> = Device::ALL.iter().filter_map(other_device).collect();
    causes.push(cause(
        "sparse-peak",
        Kind::Peak,
        0.5,
        "The datasheet's peak with sparsity",
        divisor(own_peak * 2.0),
    ));
    causes.push(tokens_per_rank(run.measurement.replica()));
    if let Some(model) = &run.symbols {
        let idle = model.params.excess_over(model.active_params) * run.batch.tokens() * 6u8;
        let check = "See whether the count starts from all parameters, and not the active ones.";
        causes.push(cause(
            "all-experts",
            Kind::Formula,
            1.0 + run.factor(idle),
            "Every expert counted for every token",
            check,
        ));
        let six_n = run.factor(model.params * run.batch.tokens() * 6u8);
        let check = "Look for 6N, with N as the model reports it. That charges every expert, and no attention.";
        causes.extend((idle > Count::ZERO).then(|| {
            cause("6n-all-parameters", Kind::Formula, six_n, "6 × all parameters", check)
        }));
    }
    causes.extend(context_parallel(run, run.measurement.context_parallel));
    causes.push(cause(
        Explanation::HFU,
        Kind::Recompute,
        run.factor(run.flops.hardware_flops),
        "The HFU, reported as the MFU",
        "See whether the tool counts the passes that are recomputed.",
    ));
    causes.push(cause(
        "recompute",
        Kind::Recompute,
        4.0 / 3.0,
        "Recomputation counted",
        "Look for 8N in place of 6N, or four passes in place of three. That is HFU.",
    ));
    let counted_by = |&convention: &Convention| {
        let name = "Another way to count";
        Some(
            cause(
                format!("convention:{}", convention.id()),
                Kind::Formula,
                run.by_convention(convention)?,
                name,
                convention.meaning(),
            )
            .naming(convention.label()),
        )
    };
    let suspects = Convention::ALL
        .iter()
        .filter(|one| one.counts_training() && tool.is_none_or(|tool| tool == **one));
    causes.extend(suspects.filter_map(counted_by));

    causes.push(
        cause(
            "halved-peak",
            Kind::Peak,
            2.0,
            "A dense peak, halved once more for sparsity",
            divisor(own_peak / 2.0),
        )
        .rare(true),
    );

    let other_precision = |&other: &Precision| {
        let peak = device?.peak(other)?;
        Some(cause(
            format!("precision:{}", other.id()),
            Kind::Peak,
            own_peak / peak,
            format!("The peak for {}", other.label()),
            divisor(peak),
        ))
    };
    causes.extend(Precision::ALL.iter().filter_map(other_precision));
    if let (Mode::Lora, Ok(full)) =
        (training.mode, count_flops(run.model, &run.lengths, &Training::default(), None))
    {
        let check = "Frozen weights need no gradient of their own, so they cost 4N and not 6N.";
        causes.push(cause(
            Explanation::LORA_IN_FULL,
            Kind::Formula,
            run.factor(full.train_flops),
            "LoRA charged as full training",
            check,
        ));
    }
    causes.extend([
        padding(1.0 / run.real_share()),
        accumulation(run.measurement.accumulation.into()),
        cause(
            "fraction",
            Kind::Scale,
            0.01,
            "A fraction, read as a percentage",
            "Many tools log 0.33 for 33%.",
        ),
    ]);
    causes
}

/// The two mistakes that come with splitting each sequence so many `ways`.
fn context_parallel(run: &Run, ways: u32) -> impl Iterator<Item = Cause> {
    let shards = counted(ways, "context-parallel shard");
    let factor = run.sharded(run.measurement.tool.unwrap_or(Convention::EXACT), ways);
    let shard_length = factor.map(|factor| {
        let name = format!("Attention counted at the length of one of {shards}");
        cause(
            "shard-length",
            Kind::Length,
            factor,
            name,
            "See whether the formula is given a shard's length, and not the whole sequence's.",
        )
    });
    let name = format!("Divided by the number of shards, at {shards}");
    let check = "See whether tokens that were already counted for one shard are divided by the context-parallel size.";
    shard_length.into_iter().chain([cause(
        "divided-by-cp",
        Kind::Tokens,
        1.0 / f64::from(ways),
        name,
        check,
    )])
}

fn padding(factor: f64) -> Cause {
    let name = format!("Padding counted, at {} of the tokens", percent(1.0 - 1.0 / factor));
    cause(
        "padding",
        Kind::Tokens,
        factor,
        name,
        "See whether tokens are counted from the batch's shape, and not from its mask.",
    )
}

fn accumulation(passes: u64) -> Cause {
    let name = format!("Accumulation ignored, at {} per step", counted(passes, "micro-batch"));
    cause(
        "accumulation",
        Kind::Tokens,
        1.0 / passes as f64,
        name,
        "See whether one micro-batch's tokens are divided by the whole step's time.",
    )
}

fn tokens_per_rank(replica: u64) -> Cause {
    let name = format!("Tokens counted on each of {}", counted(replica, "model-parallel rank"));
    cause(
        "tokens-per-rank",
        Kind::Tokens,
        replica as f64,
        name,
        "See whether tokens are summed over all GPUs, and not over replicas.",
    )
}

/// Mistakes whose size is chosen to come as near to `ratio` as it can, where the run does not give it.
pub(super) fn solved(run: &Run, ratio: f64) -> Vec<Cause> {
    let (measurement, mut causes) = (run.measurement, Vec::new());
    let (times, parts) = (ratio.round(), (1.0 / ratio).round());
    if measurement.replica() == 1
        && times > 1.0
        && u64::from(measurement.gpus).is_multiple_of(times as u64)
    {
        causes.push(tokens_per_rank(times as u64));
    }
    if measurement.context_parallel == 1 {
        let ways = (1..=6)
            .map(|doublings| 1 << doublings)
            .filter(|&ways| measurement.gpus.is_multiple_of(ways));
        causes.extend(ways.flat_map(|ways| context_parallel(run, ways)));
    }
    if run.real_share() == 1.0 && (1.0..20.0).contains(&ratio) {
        causes.push(padding(ratio));
    }
    causes.extend(pack_as_one(run, ratio));
    if measurement.accumulation == 1 && (2.0..=4096.0).contains(&parts) {
        causes.push(accumulation(parts as u64));
    }
    causes
}

/// The row length at which a token costs `ratio` times what it does.
fn pack_as_one(run: &Run, ratio: f64) -> Option<Cause> {
    let counter = FlopCounter::new(run.model, &run.training).ok()?;
    let factor = |tokens: u32| {
        let row =
            Workload::of_samples(&counter, &run.training, [SampleCount::one(tokens)].into_iter());
        let row = row.flops(&counter).ok()?;
        Some(row.train_flops.to_f64() / f64::from(tokens) / run.flops_per_token())
    };
    // No one packs rows of more than a few million tokens.
    let (mut below, mut above) = (1, limits::TOKENS >> 5);
    while ratio > 1.0 && above - below > 1 {
        let middle = below.midpoint(above);
        *(if factor(middle)? < ratio { &mut below } else { &mut above }) = middle;
    }
    let name = format!(
        "A packed row counted as one sequence, if rows have about {} tokens",
        compact(above.into())
    );
    let check = "See whether the tool is given the row's length, and not each document's.";
    (ratio > 1.0).then_some(cause("pack-as-one", Kind::Formula, factor(above)?, name, check))
}
