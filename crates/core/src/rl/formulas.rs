//! The working behind an RL step's figures.

use super::{CallFigures, RlFigures};
use crate::count::Count;
use crate::display::{counted, grouped, percent, precise};
use crate::formula::{Formula, FormulaLine, Term};

/// One GPU's peak or bandwidth.
struct Limit {
    value: f64,
    unit: &'static str,
    /// FLOPs or bytes per second in one `unit`.
    scale: f64,
}

impl RlFigures {
    /// The working behind its figures, each under its key.
    pub fn formulas(&self) -> Vec<Formula> {
        let line =
            |label: &str, expression, value| FormulaLine { label: label.into(), expression, value };
        let time = |call: &CallFigures| {
            let estimate = || {
                format!(
                    "{} s at the least ÷ {}",
                    precise(call.least_seconds),
                    percent(call.least_seconds / call.seconds)
                )
            };
            line(
                &call.name,
                if call.measured { "measured".into() } else { estimate() },
                precise(call.seconds),
            )
        };
        let (rule, times) =
            ("The calls run one after another.", self.calls.iter().map(time).collect());
        let work: Vec<Term> = self
            .calls
            .iter()
            .map(|call| Term::new(&call.name).times(call.flops, "FLOPs"))
            .collect();
        let mut formulas = vec![
            Formula::new(
                "step_seconds",
                "Step time",
                rule,
                times,
                "Sum",
                format!("{} s", precise(self.step_seconds)),
            ),
            Formula::sum(
                "total_flops",
                "FLOPs of the step",
                "Matrix products alone, with no padding or recomputation.",
                &work,
            ),
        ];
        let mut ratio = |[figure, title, rule]: [&str; 3],
                         call: &CallFigures,
                         done: &[(&str, Count)],
                         &Limit { value: limit, unit, scale }: &Limit| {
            let possible = call.seconds * f64::from(call.gpus) * limit * scale;
            let mut lines: Vec<_> = done
                .iter()
                .map(|&(label, count)| line(label, String::new(), grouped(count)))
                .collect();
            let expression = format!(
                "{} s × {} × {limit} {unit}",
                precise(call.seconds),
                counted(call.gpus, "GPU")
            );
            lines.push(line("Possible", expression, precise(possible)));
            let value =
                100.0 * done.iter().map(|&(_, count)| count).sum::<Count>().to_f64() / possible;
            formulas.push(Formula::new(
                figure,
                title,
                rule,
                lines,
                "What was done, over what was possible",
                format!("{value:.6}%"),
            ));
        };
        let peak = &Limit { value: self.peak_tflops, unit: "TFLOP/s", scale: 1e12 };
        if let Some((call, all)) =
            self.actor().and_then(|call| Some((call, call.generation.as_ref()?)))
        {
            let rule = "Prefill runs once per prompt, and yields the first token. The LM head runs only where a token is sampled.";
            ratio(
                ["actor_mfu_percent", "Actor MFU", rule],
                call,
                &[("Prefill FLOPs", all.prefill.flops), ("Decode FLOPs", all.decode.flops)],
                peak,
            );
            let rule = "An engine reads its weights once per pass for its whole batch, and each sequence reads its own cache.";
            let done = [
                ("Bytes of weights", all.load().weight_bytes),
                ("Bytes of cache", all.load().cache_bytes),
            ];
            ratio(
                ["actor_mbu_percent", "Actor MBU", rule],
                call,
                &done,
                &Limit { value: self.bandwidth_gb_s, unit: "GB/s", scale: 1e9 },
            );
        }
        if let Some(call) = self.learner() {
            let rule = "The passes that train, over each whole sequence, prompt included.";
            ratio(
                ["learner_mfu_percent", "Learner MFU", rule],
                call,
                &[("Training FLOPs", call.flops)],
                peak,
            );
        }
        formulas
    }
}
