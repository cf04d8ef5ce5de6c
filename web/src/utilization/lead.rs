//! The MFU in a sentence, and the figures beside it.

use flopsheet_core::display::{amount, compact, duration, points};
use yew::prelude::*;

use super::shown;
use crate::messages::RunView;
use crate::results::no_result;
use crate::state::Store;
use crate::widgets::{figure, terms, tiles};

pub(crate) fn lead(store: &Store) -> Html {
    let Some(RunView { measurement, figures }) = shown(store) else {
        return no_result(store);
    };
    let (finding, formulas) = (figures.finding(measurement), figures.formulas(measurement));
    let (samples, by_deepspeed) =
        (amount(figures.samples_per_second), amount(figures.samples_per_second_by_deepspeed));
    let step = format!("in steps of {}", duration(figures.step_seconds));
    let samples_note = if samples == by_deepspeed {
        step
    } else {
        format!("DeepSpeed would print {by_deepspeed}")
    };
    let (mfu, hfu, tflops, most) = (
        figures.mfu_percent,
        figures.hfu_percent,
        figures.tflops_per_gpu,
        figures.most_tokens_per_second,
    );
    let all = [
        ("MFU", "mfu_percent", mfu, points(mfu), "real tokens, exact FLOPs".into()),
        (
            "HFU",
            "hfu_percent",
            hfu,
            points(hfu),
            if hfu > mfu { "with recomputation" } else { "nothing is recomputed" }.into(),
        ),
        (
            "TFLOP/s a GPU",
            "tflops_per_gpu",
            tflops,
            amount(tflops),
            format!("of a dense peak of {}", figures.peak_tflops),
        ),
        (
            "Samples a second",
            "samples_per_second",
            figures.samples_per_second,
            samples,
            samples_note,
        ),
        (
            "Most tokens a second",
            "most_tokens_per_second",
            most,
            compact(most),
            format!("this run does {}", compact(figures.tokens_per_second)),
        ),
    ];
    let all = all.map(|(name, key, exact, text, note)| {
        (name, figure(store, key, exact, text, &formulas), note)
    });
    let latencies = figures.micro_batch_ms.map(|times| times.map(|ms| duration(ms / 1e3)));
    let latencies = latencies.map(|[forward, backward, all]| {
        format!("One micro-batch takes {forward} forward, {backward} backward and {all} in all. ")
    });
    html! {
        <div class="result">
            <h2 aria-live="polite" class={(hfu > 100.0).then_some("fault")}>{terms(&finding.headline)}</h2>
            <p class="detail">{finding.detail}</p>
            {tiles(all)}
            <p class="losses">{latencies}{figures.assumptions.join(" ")}</p>
        </div>
    }
}
