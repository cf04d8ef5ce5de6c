//! A scenario's inputs, each under the name that the page gives it. Every struct is taken apart in
//! full, so that a new field cannot be left out of a comparison.

use std::fmt::Display;

use crate::choice::Choice;
use crate::cost::Training;
use crate::display::{compact, counted, grouped};
use crate::error::Result;
use crate::job::{Hardware, Settings};
use crate::lengths::{Lengths, LengthsPreset, Origin};
use crate::model::{Model, ModelPreset};
use crate::rl::{Call, CallKind, RlStep};
use crate::saved::{Saved, Subject};
use crate::timings::Timings;
use crate::utilization::{Accelerator, Measurement};

#[derive(Clone, PartialEq)]
pub(super) struct Input {
    /// Its name, unless that is a user's and could be any other input's.
    pub(super) key: String,
    pub(super) name: String,
    pub(super) value: String,
    /// All of it, where `value` is only a summary.
    pub(super) whole: Option<Whole>,
    /// Whether a reader needs it even when there is nothing to compare it with.
    pub(super) is_notable: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Whole {
    Model(Model),
    Lengths(Lengths),
    Timings(Timings),
}

#[derive(Default)]
struct List(Vec<Input>);

/// Those that the view of `saved` rests on.
pub(super) fn of(saved: &Saved) -> Result<Vec<Input>> {
    let (scenario, mut list) = (&saved.scenario, List::default());
    list.model("Model", &scenario.model)?;
    match saved.subject() {
        Subject::Run(run) => {
            list.run(run);
            if run.seq_len.is_none() {
                list.lengths("Lengths", &scenario.lengths);
                list.add("Bin capacity", grouped(scenario.settings.capacity));
            }
        }
        Subject::RlStep(step) => {
            list.rl_step(step)?;
            list.unless(scenario.settings.seed == 0, "Seed", scenario.settings.seed);
        }
        _ => {
            list.lengths("Lengths", &scenario.lengths);
            list.settings(&scenario.settings);
            if let Some(timings) = &scenario.timings {
                list.summary(
                    "Measured times",
                    counted(timings.rows.len() as u64, "micro-batch"),
                    Whole::Timings(timings.clone()),
                );
            }
            match saved.subject() {
                Subject::Comparison => list.add("Proxy in question", saved.questions.proxy.label()),
                _ => list.add(
                    "Step shown",
                    grouped(saved.step.min(scenario.steps()?.planned() - 1) + 1),
                ),
            }
        }
    }
    list.training(&scenario.settings.training);
    Ok(list.0)
}

impl List {
    fn add(&mut self, name: &str, value: impl Display) {
        self.unless(false, name, value);
    }

    /// An input that goes without saying while it `is_usual`.
    fn unless(&mut self, is_usual: bool, name: &str, value: impl Display) {
        self.0.push(Input {
            key: name.into(),
            name: name.into(),
            value: value.to_string(),
            whole: None,
            is_notable: !is_usual,
        });
    }

    fn optional(&mut self, name: &str, value: Option<String>, otherwise: &str) {
        self.unless(value.is_none(), name, value.as_deref().unwrap_or(otherwise));
    }

    fn switch(&mut self, name: &str, is_on: bool) {
        self.optional(name, is_on.then(|| "yes".into()), "no");
    }

    fn summary(&mut self, name: &str, value: String, whole: Whole) {
        self.0.push(Input {
            key: name.into(),
            name: name.into(),
            value,
            whole: Some(whole),
            is_notable: true,
        });
    }

    fn model(&mut self, name: &str, model: &Model) -> Result<()> {
        let report = model.report(&Training::default())?;
        let preset = ModelPreset::all().iter().find(|one| Some(&one.id) == report.preset.as_ref());
        let size = report
            .params_total
            .map_or(String::new(), |all| format!(", {} parameters", compact(all.to_f64())));
        self.summary(
            name,
            preset.map_or(report.model_type + &size, |one| one.name.clone()),
            Whole::Model(model.clone()),
        );
        Ok(())
    }

    fn lengths(&mut self, name: &str, lengths: &Lengths) {
        let preset = lengths.report().preset.as_deref().and_then(LengthsPreset::find);
        self.summary(
            name,
            preset.map_or_else(|| describe(lengths), |one| one.name.into()),
            Whole::Lengths(lengths.clone()),
        );
    }

    /// For an RL step, which takes as many from a description as it needs.
    fn spread(&mut self, name: &str, lengths: &Lengths) {
        let words = describe(lengths);
        let shape =
            words.split("sequences=").next().unwrap_or_default().trim_end_matches([' ', ';']);
        self.summary(name, shape.into(), Whole::Lengths(lengths.clone()));
    }

    fn settings(&mut self, settings: &Settings) {
        let Settings {
            capacity,
            ranks,
            gpus_per_rank,
            batch,
            seed,
            steps,
            overlong,
            strategy: _,
            balance_by,
            sync,
            training: _,
            hardware: Hardware { peak_tflops, percent_of_peak },
            max_length,
            pad_multiple,
            micro_batches,
            pack_first: _,
            packer: _,
            buffer,
            custom_cost,
            score_by,
        } = *settings;
        let usual = Settings::new(capacity, ranks);
        self.add("Bin capacity", grouped(capacity));
        self.add("Ranks", grouped(ranks));
        self.add("GPUs a rank", grouped(gpus_per_rank));
        self.add("Sequences a step", batch.map_or("all".into(), grouped));
        self.add("Strategy", settings.planner());
        self.unless(balance_by == usual.balance_by, "Balance by", balance_by.label());
        self.add("Ranks wait", sync.when());
        self.unless(score_by == usual.score_by, "Scored by", score_by.label());
        self.optional("Micro-batches a rank", micro_batches.map(grouped), "as needed");
        self.optional("Max length", max_length.map(grouped), "the capacity");
        self.unless(overlong == usual.overlong, "Longer sequences", overlong.label());
        self.unless(pad_multiple == 1, "Pad to a multiple of", grouped(pad_multiple));
        self.optional("Packer's buffer", buffer.map(grouped), "all");
        self.optional(
            "Custom cost",
            custom_cost.map(|cost| format!("{}·n + {}·n²", cost.linear, cost.quadratic)),
            "none",
        );
        self.unless(seed == 0, "Seed", seed);
        self.unless(steps == usual.steps, "Steps to plan", steps.map_or("all".into(), grouped));
        self.add("Hardware", format!("{percent_of_peak}% of {peak_tflops} TFLOP/s"));
    }

    fn training(&mut self, training: &Training) {
        let Training {
            mode,
            frozen,
            lora_rank,
            lora_targets,
            recompute,
            attention,
            pad,
            mtp,
            block_mask,
            timestep_token,
        } = training;
        let usual = Training::default();
        self.unless(*mode == usual.mode, "Training", mode.label());
        self.optional("Frozen", (!frozen.is_empty()).then(|| labels(frozen)), "nothing");
        self.unless(
            *mode != crate::cost::Mode::Lora,
            "LoRA",
            format!("rank {lora_rank} on {}", labels(lora_targets)),
        );
        self.unless(*recompute == usual.recompute, "Recomputation", recompute.label());
        self.unless(*attention == usual.attention, "Attention", attention.label());
        self.switch("Rows padded to the capacity", *pad);
        self.switch("Multi-token prediction", *mtp);
        self.switch("Block mask for images", *block_mask);
        self.switch("Timestep token", *timestep_token);
    }

    fn accelerator(&mut self, accelerator: &Accelerator) {
        let Accelerator { device, precision, peak_tflops } = accelerator;
        self.add(
            "Device",
            format!(
                "{}, {}",
                accelerator.listed().map_or(&device[..], |listed| listed.name),
                precision.label()
            ),
        );
        self.optional(
            "Dense peak",
            peak_tflops.map(|peak| format!("{peak} TFLOP/s")),
            "the device's",
        );
    }

    fn run(&mut self, run: &Measurement) {
        let Measurement {
            device: _,
            precision: _,
            peak_tflops: _,
            gpus,
            seq_len,
            rate,
            real_percent,
            model_parallel: [tensor, pipeline, context],
            micro_batch,
            accumulation,
            reported,
            tool,
            assumed_percent,
        } = *run;
        let (unit, speed) = rate.to_text();
        self.accelerator(&run.accelerator());
        self.add("GPUs", grouped(gpus));
        self.optional("Sequence length", seq_len.map(grouped), "as pasted");
        self.add("Speed", format!("{speed} ({})", unit.label()));
        self.unless(real_percent == 100.0, "Real tokens", format!("{real_percent}%"));
        self.unless(
            run.replica() == 1,
            "Model parallelism",
            format!("tensor {tensor}, pipeline {pipeline}, context {context}"),
        );
        self.unless(micro_batch == 1, "Micro-batch", grouped(micro_batch));
        self.unless(accumulation == 1, "Accumulation", grouped(accumulation));
        self.optional(
            "The dashboard says",
            reported.map(|reported| reported.to_text() + "%"),
            "nothing",
        );
        self.optional("Logged by", tool.map(|tool| tool.label().into()), "any tool");
        self.unless(true, "Forecast at", format!("{assumed_percent}%"));
    }

    fn rl_step(&mut self, step: &RlStep) -> Result<()> {
        let RlStep {
            accelerator,
            bandwidth_gb_s,
            prompts,
            responses,
            prompts_per_step,
            samples_per_prompt,
            percent_of_peak,
            percent_of_roofline,
            calls,
        } = step;
        self.accelerator(accelerator);
        self.optional(
            "Bandwidth",
            bandwidth_gb_s.map(|bandwidth| format!("{bandwidth} GB/s")),
            "the device's",
        );
        self.spread("Prompt lengths", prompts);
        responses.iter().for_each(|responses| self.spread("Response lengths", responses));
        self.optional("Prompts a step", prompts_per_step.map(grouped), "all");
        self.add("Samples a prompt", grouped(*samples_per_prompt));
        self.unless(true, "Training reaches", format!("{percent_of_peak}% of the peak"));
        self.unless(true, "Generation reaches", format!("{percent_of_roofline}% of its roofline"));
        for (
            place,
            Call { name, kind, model, value_head, lengths, gpus, gpus_per_engine, seconds },
        ) in calls.iter().enumerate()
        {
            let namesakes = calls[..place].iter().filter(|other| other.name == *name).count();
            let name =
                if namesakes == 0 { name.clone() } else { format!("{name} ({})", namesakes + 1) };
            let facts = [
                Some(format!("{} on {}", kind.label(), counted(*gpus, "GPU"))),
                (*kind == CallKind::Generate)
                    .then(|| format!("{} an engine", grouped(*gpus_per_engine))),
                (*value_head && *kind != CallKind::Generate).then(|| "value head".into()),
                seconds.map(|seconds| format!("{seconds} s measured")),
            ];
            let first = self.0.len();
            self.add(&name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
            model.iter().try_for_each(|model| self.model(&format!("{name}: model"), model))?;
            lengths.iter().for_each(|lengths| self.spread(&format!("{name}: lengths"), lengths));
            self.0[first..].iter_mut().for_each(|input| input.key.insert_str(0, "call."));
        }
        Ok(())
    }
}

fn labels<C: Choice>(choices: &[C]) -> String {
    choices.iter().map(|one| one.label()).collect::<Vec<_>>().join(", ")
}

/// A description in its own words, or else some figures.
pub(super) fn describe(lengths: &Lengths) -> String {
    if let Origin::Described(_) = lengths.origin {
        return lengths.to_text().trim().replace('\n', "; ");
    }
    let report = lengths.report();
    format!(
        "{}, median {}, max {}",
        counted(report.sequences, "sequence"),
        grouped(report.p50),
        grouped(report.max)
    )
}
