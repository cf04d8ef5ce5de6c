//! An RL step in words: its finding, its formulas and what it takes for granted.

use super::{CallFigures, CallKind, RlFigures, RlStep};
use crate::choice::Choice;
use crate::cost::Mode;
use crate::count::Count;
use crate::display::{bytes, counted, duration, flops, grouped, percent, points, precise};
use crate::evaluation::Finding;
use crate::formula::{Formula, FormulaLine, Term};
use crate::generation::Serving;
use crate::job::Scenario;
use crate::lengths::Origin;
use crate::model::{Mixer, Model, Shape};

impl RlFigures {
    /// Where the step goes, or else that its times cannot be right.
    pub fn finding(&self) -> Finding {
        if let Some(call) = self.calls.iter().find(|call| call.is_impossible()) {
            let mbu = call
                .mbu_percent
                .map_or(String::new(), |mbu| format!(" and its MBU {}", points(mbu)));
            return Finding {
                headline: format!(
                    "{} cannot take {}: it needs at least {}.",
                    call.name,
                    duration(call.seconds),
                    duration(call.least_seconds)
                ),
                detail: format!(
                    "Its MFU would be {}{mbu}. Check the timer, the lengths, the GPUs and the device.",
                    points(call.mfu_percent)
                ),
            };
        }
        let call = self.longest();
        let (time, work) = (
            percent(call.seconds / self.step_seconds),
            percent(call.flops.share_of(self.total_flops)),
        );
        let estimated = match self.calls.iter().filter(|call| !call.measured).count() {
            0 => "Every time is as you measured it.".into(),
            all if all == self.calls.len() => {
                "The times are estimates until you give your own.".into()
            }
            1 => "One call's time is an estimate.".into(),
            some => format!("The times of {some} calls are estimates."),
        };
        Finding {
            headline: format!("{} takes {time} of the step, for {work} of its FLOPs.", call.name),
            detail: format!(
                "A step of {} to {} takes {} and {}, with one call after another. {estimated}",
                counted(self.responses, "response"),
                counted(self.prompts, "prompt"),
                flops(self.total_flops.to_f64()),
                duration(self.step_seconds),
            ),
        }
    }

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
                         (limit, unit, scale): (f64, &str, f64)| {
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
        let peak = (self.peak_tflops, "TFLOP/s", 1e12);
        if let Some((call, all)) =
            self.actor().and_then(|call| Some((call, call.generation.as_ref()?)))
        {
            let rule = "Prefill runs once a prompt, and yields the first token. The LM head runs only where a token is sampled.";
            ratio(
                ["actor_mfu_percent", "Actor MFU", rule],
                call,
                &[("Prefill FLOPs", all.prefill.flops), ("Decode FLOPs", all.decode.flops)],
                peak,
            );
            let rule = "An engine reads its weights once a pass for its whole batch, and each sequence reads its own cache.";
            let done = [
                ("Bytes of weights", all.load().weight_bytes),
                ("Bytes of cache", all.load().cache_bytes),
            ];
            ratio(
                ["actor_mbu_percent", "Actor MBU", rule],
                call,
                &done,
                (self.bandwidth_gb_s, "GB/s", 1e9),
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

impl RlStep {
    pub(super) fn assumptions(&self, scenario: &Scenario) -> Vec<String> {
        let mut all = Vec::new();
        let mut assume = |holds: bool, text: String| {
            if holds && !all.contains(&text) {
                all.push(text);
            }
        };
        let is_drawn = [Some(&self.prompts), self.responses.as_ref()]
            .into_iter()
            .flatten()
            .any(|lengths| lengths.table.has_counts());
        assume(
            is_drawn,
            "Lengths are drawn from your distributions, prompts and responses apart.".into(),
        );
        for call in &self.calls {
            let model = call.model.as_ref().unwrap_or(&scenario.model);
            assume(
                model.report(&Default::default()).is_ok_and(|model| !model.exact),
                "A model's family is a guess.".into(),
            );
            if call.kind != CallKind::Generate {
                let mode = scenario.settings.training.mode;
                assume(
                    call.kind == CallKind::Train && mode != Mode::Full,
                    format!("Training is set to: {}.", mode.label()),
                );
                let own =
                    call.lengths.as_ref().filter(|own| !matches!(own.origin, Origin::Described(_)));
                own.into_iter().for_each(|own| {
                    assume(
                        true,
                        format!(
                            "{} runs on its own {}.",
                            call.name,
                            counted(own.report().sequences, "sequence")
                        ),
                    )
                });
                assume(
                    call.seconds.is_none(),
                    format!("Inference and training reach {}% of the peak.", self.percent_of_peak),
                );
                continue;
            }
            let widths = self.accelerator.precision.bytes();
            let [weight, value] = [widths.weight, widths.cached].map(|width| bytes(width.into()));
            assume(
                call.seconds.is_none(),
                format!("Generation reaches {}% of its roofline.", self.percent_of_roofline),
            );
            assume(
                true,
                format!(
                    "An engine holds all its sequences at once. A weight takes {weight}, and a cached value {value}."
                ),
            );
            let has_experts =
                Serving::new(model, widths).is_ok_and(|serving| serving.has_experts());
            assume(has_experts, "Tokens pick experts evenly at random, and a pass reads only those that are picked.".into());
            for note in mixers(model).filter_map(|mixer| mixer_note(mixer, call.gpus_per_engine)) {
                assume(true, note.into());
            }
        }
        all
    }
}

fn mixers(model: &Model) -> impl Iterator<Item = Mixer> {
    let kinds =
        if let Shape::Config(reading) = &model.0 { &reading.architecture.kinds[..] } else { &[] };
    kinds.iter().filter_map(|layer| layer.mixer)
}

fn mixer_note(mixer: Mixer, gpus_per_engine: u32) -> Option<&'static str> {
    match mixer {
        Mixer::Attention(attention) => (attention.kv_heads < gpus_per_engine.into()).then_some(
            "The cache is counted once, though an engine with more GPUs than KV heads copies it.",
        ),
        Mixer::Latent(_) => Some(
            "Latent attention caches one latent a token, counted once for an engine. Its FLOPs are those of training: absorbed decoding does more.",
        ),
        Mixer::DeltaNet(_) | Mixer::Mamba(_) => Some(
            "A recurrent layer reads and writes its whole state for each token. The recurrence's own FLOPs are left out.",
        ),
    }
}
