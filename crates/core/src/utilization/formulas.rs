//! The working behind a run's figures.

use super::{Measurement, Utilization};
use crate::display::{counted, grouped, precise};
use crate::formula::{Formula, FormulaLine};

impl Utilization {
    /// The working behind its figures, each under its key.
    pub fn formulas(&self, measurement: &Measurement) -> Vec<Formula> {
        let [rate, token, step] =
            [self.tokens_per_second, self.flops_per_token, self.step_seconds].map(precise);
        let (gpus, peak) = (grouped(measurement.gpus), format!("{} TFLOP/s", self.peak_tflops));
        let (job, hardware) = (
            f64::from(measurement.gpus),
            self.flops_per_token * self.hfu_percent / self.mfu_percent,
        );
        let ratio = |figure, title, rule, per_token: f64, value: f64| {
            let line = |label: &str, expression, value: f64| FormulaLine {
                label: label.into(),
                expression,
                value: precise(value),
            };
            let lines = vec![
                line(
                    "FLOP/s done",
                    format!("{rate} tokens per second × {} FLOPs per token", precise(per_token)),
                    self.tokens_per_second * per_token,
                ),
                line(
                    "FLOP/s possible",
                    format!("{gpus} GPUs × {peak}"),
                    job * self.peak_tflops * 1e12,
                ),
            ];
            Formula::new(
                figure,
                title,
                rule,
                lines,
                "The first over the second",
                format!("{value:.6}%"),
            )
        };
        let (micro_batch, accumulation) =
            ((self.micro_batch * 1e6).round() / 1e6, measurement.accumulation);
        let replicas =
            counted(u64::from(measurement.gpus) / measurement.replica().max(1), "replica");
        let single = |figure, title, rule, expression, value| {
            Formula::single(figure, title, rule, expression, precise(value))
        };
        vec![
            ratio(
                "mfu_percent",
                "Model FLOPs utilization",
                "The exact FLOPs of the passes that run, for real tokens, over the dense peak.",
                self.flops_per_token,
                self.mfu_percent,
            ),
            ratio(
                "hfu_percent",
                "Hardware FLOPs utilization",
                "As MFU, with whatever the backward pass computes again.",
                hardware,
                self.hfu_percent,
            ),
            single(
                "tflops_per_gpu",
                "TFLOP/s per GPU",
                "The FLOPs of MFU, over all the GPUs.",
                format!("{rate} tokens per second × {token} FLOPs ÷ {gpus} GPUs ÷ 10^12"),
                self.tflops_per_gpu,
            ),
            single(
                "samples_per_second",
                "Samples per second",
                "A sample counts once for its replica, and a step has all its micro-batches.",
                format!(
                    "{micro_batch} sequences × {accumulation} micro-batches × {replicas} ÷ {step} s"
                ),
                self.samples_per_second,
            ),
            single(
                "most_tokens_per_second",
                "The most tokens per second",
                "Every GPU at its peak, all the time.",
                format!("{gpus} GPUs × {peak} ÷ {} FLOPs per token", precise(hardware)),
                self.most_tokens_per_second,
            ),
        ]
    }
}
