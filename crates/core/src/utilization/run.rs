//! A measurement joined with what was trained.

use super::{Measurement, Rate};
use crate::cluster::Hardware;
use crate::conventions::{Batch, Convention, Symbols, Timers};
use crate::cost::{AttentionSpan, Flops, Training};
use crate::count::Count;
use crate::display::{compact, counted};
use crate::error::Result;
use crate::evaluation::count_flops;
use crate::job::{Scenario, Settings};
use crate::lengths::{LengthCount, Lengths};
use crate::model::Model;

/// A run, and the sequences that its average token is from.
pub(super) struct Run<'a> {
    pub(super) model: &'a Model,
    pub(super) lengths: Lengths,
    pub(super) training: Training,
    pub(super) measurement: &'a Measurement,
    pub(super) batch: Batch,
    pub(super) symbols: Option<Symbols>,
    pub(super) flops: Flops,
    pub(super) hardware: &'a Hardware,
    rate: Rate,
    sequences: u64,
    pub(super) row: u32,
    /// Whether the scenario pads its rows or attends across them, which is no useful work.
    has_waste: bool,
}

impl<'a> Run<'a> {
    pub(super) fn new(scenario: &'a Scenario, measurement: &'a Measurement) -> Result<Self> {
        measurement.check()?;
        scenario.settings.check()?;
        let (model, given) = (&scenario.model, &scenario.settings.training);
        let training = Training { pad: false, attention: AttentionSpan::Document, ..given.clone() };
        let lengths = match measurement.seq_len {
            Some(tokens) => Lengths::one(tokens)?,
            None => scenario.lengths.clone(),
        };
        let (distinct, row) = (
            lengths.table.summary().lengths.clone(),
            measurement.seq_len.unwrap_or(scenario.settings.capacity),
        );
        Ok(Self {
            model,
            has_waste: training != *given,
            measurement,
            row,
            sequences: lengths.table.summary().sequences,
            batch: Batch::new(distinct, row),
            symbols: Symbols::of(model).ok(),
            flops: count_flops(model, &lengths, &training, None)?,
            hardware: measurement.hardware.or(&scenario.settings.hardware),
            rate: measurement.speed()?,
            lengths,
            training,
        })
    }

    /// A job's plan says nothing of a run on other lengths, or on another number of GPUs.
    pub(super) fn is_the_job(&self, job: &Settings) -> bool {
        let gpus = u64::from(job.ranks) * u64::from(job.gpus_per_rank);
        self.measurement.seq_len.is_none() && gpus == u64::from(self.measurement.gpus)
    }

    /// `flops` over the run's own training FLOPs.
    pub(super) fn factor(&self, flops: Count) -> f64 {
        flops.share_of(self.flops.train_flops)
    }

    pub(super) fn by_convention(&self, convention: Convention) -> Option<f64> {
        match convention == Convention::EXACT {
            true => Some(1.0),
            false => {
                Some(self.factor(convention.train_flops(self.symbols.as_ref()?, &self.batch)?))
            }
        }
    }

    /// The FLOPs that `convention` gives a token if each row is cut into so many `shards`, over those
    /// that it gives it otherwise. None for packed rows.
    pub(super) fn sharded(&self, convention: Convention, shards: u32) -> Option<f64> {
        let per_token = |tokens: u32| {
            let flops = match convention == Convention::EXACT {
                true => {
                    count_flops(self.model, &Lengths::one(tokens).ok()?, &self.training, None)
                        .ok()?
                        .train_flops
                }
                false => {
                    let batch = Batch::new(vec![LengthCount { tokens, count: 1 }], tokens);
                    convention.train_flops(self.symbols.as_ref()?, &batch)?
                }
            };
            Some(flops.share_of(tokens.into())).filter(|&flops| flops > 0.0)
        };
        let whole = self.measurement.seq_len?;
        Some(per_token(whole.div_ceil(shards))? / per_token(whole)?)
    }

    pub(super) fn flops_per_token(&self) -> f64 {
        self.flops.train_flops.share_of(self.batch.tokens())
    }

    fn mean_length(&self) -> f64 {
        self.batch.tokens().share_of(self.sequences.into())
    }

    pub(super) fn real_share(&self) -> f64 {
        self.measurement.real_percent / 100.0
    }

    /// The real tokens of one step. A row's length includes its padding; those of packed documents do not.
    pub(super) fn step_tokens(&self) -> f64 {
        let Measurement { step_rows, step_tokens, seq_len, micro_batch, .. } = *self.measurement;
        let given = step_rows.map(|rows| rows * u64::from(self.row)).or(step_tokens);
        let real = if seq_len.is_some() || given.is_some() { self.real_share() } else { 1.0 };
        let sequences = f64::from(micro_batch) * self.measurement.passes() as f64;
        given.map_or(sequences * self.mean_length(), |tokens| tokens as f64) * real
    }

    pub(super) fn timers(&self, step_seconds: f64) -> Timers {
        let Measurement { gpus, micro_batch, accumulation, seq_len, .. } = *self.measurement;
        let sequence = self.mean_length() * if seq_len.is_some() { self.real_share() } else { 1.0 };
        let micro_batch = match self.measurement.has_a_step_size() {
            true => self.step_tokens() / sequence / self.measurement.passes() as f64,
            false => micro_batch.into(),
        };
        let model_parallel = self.measurement.replica() as f64;
        Timers {
            step_seconds,
            micro_batch,
            micro_batches: accumulation.into(),
            gpus: gpus.into(),
            model_parallel,
        }
    }

    /// If a micro-batch of documents may have been meant as one of packed rows: those rows, in one step.
    pub(super) fn rows_if_meant(&self) -> Option<u64> {
        let run = self.measurement;
        let is_packed = self.mean_length() < 0.9 * f64::from(self.row);
        (run.needs_a_step_size() && !run.has_a_step_size() && is_packed)
            .then(|| run.passes() * u64::from(run.micro_batch))
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let warning = |rows| {
            format!(
                "A micro-batch is taken as {} of about {} tokens, not as packed rows. If it is rows, a step has {} of {}: give that.",
                counted(self.measurement.micro_batch, "sequence"),
                compact(self.mean_length().round()),
                counted(rows, "row"),
                counted(self.row, "token"),
            )
        };
        self.rows_if_meant().map(warning).into_iter().collect()
    }

    /// With timers: the forward pass, the backward pass and the whole iteration of one micro-batch.
    pub(super) fn micro_batch_ms(&self) -> Option<[f64; 3]> {
        let Rate::TimersMs([forward, backward, step]) = self.rate else { return None };
        Some(
            [forward, backward, forward + backward + step]
                .map(|ms| ms / f64::from(self.measurement.accumulation)),
        )
    }

    pub(super) fn tokens_per_second(&self) -> f64 {
        match self.rate {
            Rate::TokensPerSecond(rate) => rate * self.real_share(),
            Rate::TokensPerSecondPerGpu(rate) => {
                rate * f64::from(self.measurement.gpus) * self.real_share()
            }
            Rate::StepSeconds(seconds) => self.step_tokens() / seconds,
            Rate::TimersMs(times) => self.step_tokens() / (times.iter().sum::<f64>() / 1e3),
        }
    }

    pub(super) fn assumptions(&self) -> Vec<String> {
        let row = counted(self.row, "token");
        let lengths = match self.measurement.seq_len.is_some() {
            true => format!(
                "Each row is one document of {row}. Packed rows have less attention: for those, leave the one length out and give them all."
            ),
            false => format!(
                "Attention stays within each document. A tool that knows one length is given rows of {row}."
            ),
        };
        let is_guess = self.model.report(&self.training).is_ok_and(|model| !model.exact);
        let is_rough = !self.lengths.report().exact;
        let doubts = [
            (is_guess, "The model's shape is a guess."),
            (is_rough, "The lengths are approximate."),
            (
                self.has_waste,
                "Padding to the capacity and attention across documents are not counted.",
            ),
        ];
        [lengths]
            .into_iter()
            .chain(doubts.into_iter().filter(|(holds, _)| *holds).map(|(_, doubt)| doubt.into()))
            .collect()
    }
}
