//! A run's figures in words, and the working behind them.

use super::{Forecast, Measurement, Utilization};
use crate::choice::Choice;
use crate::display::{amount, compact, counted, duration, flops, grouped, points, precise};
use crate::evaluation::Finding;
use crate::formula::{Formula, FormulaLine};

impl Utilization {
    /// The MFU in a sentence, with its numerator and its denominator.
    pub fn finding(&self, measurement: &Measurement) -> Finding {
        let mfu = points(self.mfu_percent);
        let (rate, token, gpus) = (
            compact(self.tokens_per_second),
            flops(self.flops_per_token),
            counted(measurement.gpus, "GPU"),
        );
        let detail = format!(
            "That is {rate} tokens a second × {token} a token ÷ ({gpus} × {} TFLOP/s).",
            self.peak_tflops
        );
        let theirs = self
            .conventions
            .iter()
            .find(|one| Some(one.convention) == measurement.tool)
            .zip(measurement.reported);
        let detail = detail
            + &theirs.map_or(String::new(), |(one, reported)| {
                format!(
                    " It was reported as {}%, and that tool's convention ({}) gives {}.",
                    reported.to_text(),
                    one.convention.label(),
                    points(one.mfu_percent)
                )
            });
        let headline = match measurement.reported.filter(|_| self.agrees == Some(false)) {
            _ if self.hfu_percent > 100.0 => {
                format!("This run is impossible: its MFU would be {mfu}.")
            }
            Some(reported) => format!("The MFU is {mfu}, not {}%.", reported.to_text()),
            None => format!("The MFU is {mfu}."),
        };
        let (least, most) =
            (duration(self.least_step_seconds), compact(self.most_tokens_per_second));
        let limit = format!(
            " At the peak a step takes {least}, or {most} tokens a second. Check the unit of the speed, the GPUs and the device."
        );
        Finding {
            headline,
            detail: if self.hfu_percent > 100.0 { detail + &limit } else { detail },
        }
    }

    /// How much the explanations are worth, in a sentence. None if no figure was reported.
    pub fn explanations_headline(&self) -> Option<String> {
        let singles =
            self.explanations.iter().filter(|one| !one.solved && one.causes.len() == 1).count();
        Some(match (self.matches, singles) {
 _ if self.agrees? => "The reported figure agrees with this one".into(),
            (0, _) => "No known mistake, and no pair of them, gives the reported figure".into(),
            (1, _) => "One explanation is consistent with the reported figure, though it may match by chance".into(),
            (all, 1) => format!("One mistake alone is consistent with the reported figure, and so {} {}", if all == 2 { "is" } else { "are" }, counted(all - 1, "pair")),
            (all, _) => format!("{all} explanations are consistent with the reported figure, so they cannot all be right"),
        })
    }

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
                    format!("{rate} tokens a second × {} FLOPs a token", precise(per_token)),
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
        let Measurement { micro_batch, accumulation, .. } = measurement;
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
                "TFLOP/s a GPU",
                "The FLOPs of MFU, over all the GPUs.",
                format!("{rate} tokens a second × {token} FLOPs ÷ {gpus} GPUs ÷ 10^12"),
                self.tflops_per_gpu,
            ),
            single(
                "samples_per_second",
                "Samples a second",
                "A sample counts once for its replica, and a step has all its micro-batches.",
                format!(
                    "{micro_batch} sequences × {accumulation} micro-batches × {replicas} ÷ {step} s"
                ),
                self.samples_per_second,
            ),
            single(
                "most_tokens_per_second",
                "The most tokens a second",
                "Every GPU at its peak, all the time.",
                format!("{gpus} GPUs × {peak} ÷ {} FLOPs a token", precise(hardware)),
                self.most_tokens_per_second,
            ),
        ]
    }
}

impl Forecast {
    /// The forecast in a sentence.
    pub fn describe(&self, assumed_percent: f64) -> String {
        let (step, rate) = (duration(self.step_seconds), compact(self.tokens_per_second));
        format!(
            "At an MFU of {assumed_percent}%, a step takes {step}, the job does {rate} tokens a second, and a billion tokens take {} GPU-hours.",
            amount(self.gpu_hours_per_billion_tokens)
        )
    }
}
