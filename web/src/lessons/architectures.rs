//! What experts, latent attention, windows and diffusion tokens each change.

use flopsheet_core::display::{bytes, compact, duration, flops, grouped, percent, ratio};
use flopsheet_core::rl::cache_bytes_per_token;
use flopsheet_core::{
    Field, Flops, Lengths, Model, Result, Training, View, count_flops, edit_config,
};

use super::question::{Question, directions, needs, ranges, scores};
use super::{Lesson, Live, Step};

pub(super) const LESSON: Lesson = Lesson {
    id: "architectures",
    title: "Experts, latents, windows and diffusion",
    blurb: "Four changes to the transformer, and which half of a token's cost each of them moves.",
    steps: &[
        Step {
            title: "Mixture of experts",
            set_up: |form| {
                form.use_model("qwen3-30b-a3b");
                form.use_lengths(Field::Lengths, "fixed length=32k sequences=64");
                form.type_all(&[("capacity", "32k"), ("batch", "")]);
            },
            shows: "flops",
            ask: experts,
        },
        Step {
            title: "Latent attention",
            set_up: |form| form.use_model("deepseek-v3"),
            shows: "flops",
            ask: latent,
        },
        Step {
            title: "Sliding windows",
            set_up: |form| form.use_model("gemma-3-27b"),
            shows: "flops",
            ask: windows,
        },
        Step {
            title: "Diffusion tokens",
            set_up: |form| {
                form.use_model("llama-3.1-8b");
                form.use_lengths(Field::Lengths, "P,D,count\n512,32256,64\n");
            },
            shows: "flops",
            ask: diffusion,
        },
    ],
    takeaway: "Experts cut the cost of the weights, so attention takes over sooner. Latent attention saves memory and not FLOPs. Windows cut the pairs, and diffusion tokens add to them. No one formula in parameters and length fits them all.",
    invitation: "Paste your model's config, and see which of these it has and what they cost.",
    own_view: View::Overview,
};

fn counted(model: &Model, lengths: &Lengths) -> Result<Flops> {
    count_flops(model, lengths, &Training::default(), None)
}

fn experts(live: &Live) -> Result<Question> {
    let (model, lengths) = (&live.saved.scenario.model, &live.saved.scenario.lengths);
    let (report, all) = (model.report(&Training::default())?, counted(model, lengths)?);
    if report.params_active == report.params_total {
        return Err(needs("a model with experts"));
    }
    let [total, active] = [report.params_total, report.params_active]
        .map(|params| compact(params.unwrap_or_default().to_f64()));
    let crossing = |model: &Model| {
        model
            .report(&Training::default())?
            .attention_overtakes_at
            .ok_or_else(|| needs("a model whose attention can take over"))
    };
    let scene = format!(
        "This model has {total} parameters, but each token is routed to a few experts and meets only {active}. Its sequences have up to {} tokens.",
        grouped(lengths.report().max)
    );
    let share = scores(&all).share_of(all.forward_flops);
    let reveal = format!(
        "They take {}. Experts make the weights cheap and leave attention as it was, so it takes over at {} tokens. In the dense Qwen3 32B, that is {}.",
        percent(share),
        grouped(crossing(model)?),
        grouped(crossing(&Model::preset("qwen3-32b")?)?)
    );
    Ok(Question::new(
        scene,
        "What share of the FLOPs do attention scores take?",
        ranges(100.0 * share, &[10.0, 30.0, 50.0], "%"),
        reveal,
    ))
}

fn latent(live: &Live) -> Result<Question> {
    let (models, lengths) = (
        [live.saved.scenario.model.clone(), Model::preset("llama-3.1-70b")?],
        &live.saved.scenario.lengths,
    );
    let [own_cache, other_cache] =
        models.each_ref().map(|model| Ok(bytes(cache_bytes_per_token(model)?.to_f64())));
    let [own, other] = models.each_ref().map(|model| Ok(scores(&counted(model, lengths)?)));
    let (own, other, tokens) = (own?, other?, lengths.report().tokens);
    let scene = format!(
        "Latent attention stores one small vector in place of a token's keys and values. This model caches {} per token, and Llama 3.1 70B caches {}.",
        own_cache?, other_cache?
    );
    let reveal = format!(
        "They cost {} as much: {} per token forward, against {}. Training expands the latent again, and every head scores every pair. The saving is in bytes, when generating.",
        ratio(own.share_of(other)),
        flops(own.share_of(tokens)),
        flops(other.share_of(tokens))
    );
    Ok(Question::new(
        scene,
        "In training, what do its attention scores cost beside that Llama's?",
        directions(own.share_of(other), ["Less", "About the same", "More"]),
        reveal,
    ))
}

fn windows(live: &Live) -> Result<Question> {
    let (model, lengths) = (&live.saved.scenario.model, &live.saved.scenario.lengths);
    let report = model.report(&Training::default())?;
    let unwindowed = Model::read(edit_config(&model.to_text(), "", "sliding_window", "128m")?)?;
    let (with, without) = (counted(model, lengths)?, counted(&unwindowed, lengths)?);
    if scores(&with) >= scores(&without) {
        return Err(needs("a model with sliding windows, and sequences that are longer"));
    }
    let kinds = report.layer_kinds.iter().zip(unwindowed.report(&Training::default())?.layer_kinds);
    let windowed: u64 = kinds.filter(|(own, other)| *own != other).map(|(own, _)| own.layers).sum();
    let scene = format!(
        "In {windowed} of this model's {} layers a token sees only a short window of the latest keys. The others see all of up to {}.",
        report.layers.len(),
        grouped(lengths.report().max)
    );
    let left = scores(&with).share_of(scores(&without));
    let (seconds, longer) =
        (live.seconds()?, duration(live.timed(|other| other.model = unwindowed)?.step_seconds));
    let reveal = format!(
        "{} are left, so scores are {} of the FLOPs and not {}. A step takes {seconds}, and not {longer}. A tool that ignores windows would count {} the work. The full layers still grow with the square of the length.",
        percent(left),
        percent(scores(&with).share_of(with.forward_flops)),
        percent(scores(&without).share_of(without.forward_flops)),
        ratio(without.forward_flops.share_of(with.forward_flops))
    );
    Ok(Question::new(
        scene,
        "How much of the attention scores is left, beside the same model with no windows?",
        ranges(100.0 * left, &[5.0, 15.0, 50.0], "%"),
        reveal,
    ))
}

fn diffusion(live: &Live) -> Result<Question> {
    let (model, lengths) = (&live.saved.scenario.model, live.saved.scenario.lengths.report());
    if lengths.min != lengths.max {
        return Err(needs("samples of one length"));
    }
    let (all, text) = (
        counted(model, &live.saved.scenario.lengths)?,
        counted(model, &Lengths::one(lengths.max)?)?,
    );
    let scene = format!(
        "Each sample has {} tokens: a short prompt, and then a video's diffusion tokens. Those see the whole sample, and not only what went before.",
        grouped(lengths.max)
    );
    let times = scores(&all).share_of(scores(&text) * lengths.sequences);
    let reveal = format!(
        "They cost {} as much, since the causal mask no longer saves half of the square. The whole sample costs {} what text does, so a balancer that knows only lengths cannot even these out.",
        ratio(times),
        ratio(all.forward_flops.share_of(text.forward_flops * lengths.sequences))
    );
    Ok(Question::new(
        scene,
        "What do its attention scores cost, beside text of the same length?",
        ranges(times, &[1.1, 1.5, 3.0], "×"),
        reveal,
    ))
}
