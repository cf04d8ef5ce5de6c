//! The FLOPs of some work, by component and by pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::counter::OperationFlops;
use super::{FlopCounter, Pass, RowRule, Training, Work, WorkUnit};
use crate::choice::Choice;
use crate::count::Count;
use crate::error::Result;
use crate::formula::{Formula, Term, total};
use crate::lengths::{Sample, SampleCount};
use crate::model::Component;

/// Where the FLOPs of some sequences go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flops {
    /// One forward pass.
    pub forward_flops: Count,
    /// The backward pass.
    pub backward_flops: Count,
    /// Forward and backward.
    pub train_flops: Count,
    /// Forward work that the backward pass does again.
    pub recomputed_flops: Count,
    /// `train_flops` and `recomputed_flops`: all that the hardware runs.
    pub hardware_flops: Count,
    /// The part of `train_flops` that the sequences would take on their own.
    pub useful_flops: Count,
    /// The part of `train_flops` spent on attention between different sequences of a row.
    pub cross_document_flops: Count,
    /// The part of `train_flops` spent on padding.
    pub padding_flops: Count,
    /// An estimate for the recurrence and convolution of recurrent layers, in one forward pass.
    /// No other figure includes it.
    pub recurrence_estimate_flops: Count,
    /// `forward_flops` by component.
    pub breakdown: BTreeMap<Component, Count>,
    /// `backward_flops` by component.
    pub backward_breakdown: BTreeMap<Component, Count>,
    /// `recomputed_flops` by component.
    pub recomputed_breakdown: BTreeMap<Component, Count>,
}

/// The work in some rows, as they run and without each kind of waste.
#[derive(Clone, Debug)]
pub(crate) struct Workload {
    run: Work,
    unpadded: Work,
    useful: Work,
}

impl Workload {
    pub(crate) fn of_rows(
        counter: &FlopCounter,
        training: &Training,
        capacity: u32,
        rows: &[Vec<Sample>],
    ) -> Self {
        let work = |rule: RowRule| {
            counter.work(|unit| rows.iter().map(|row| rule.amount(unit, row)).sum())
        };
        let rule = RowRule::new(training, capacity);
        Self {
            run: work(rule),
            unpadded: work(rule.unpadded()),
            useful: work(RowRule::useful(training)),
        }
    }

    /// Each sample in a row of its own, as many times as it comes.
    pub(crate) fn of_samples(
        counter: &FlopCounter,
        training: &Training,
        samples: impl Iterator<Item = SampleCount> + Clone,
    ) -> Self {
        let rule = RowRule::useful(training);
        let useful = counter.work(|unit| {
            samples.clone().map(|one| rule.amount(unit, &[one.sample]) * one.count).sum()
        });
        Self { run: useful.clone(), unpadded: useful.clone(), useful }
    }

    pub(crate) fn flops(&self, counter: &FlopCounter) -> Result<Flops> {
        let sum = |work, pass| total(&terms(counter.operations.iter(), work, pass));
        let by_component = |pass| {
            let of = |component| total(&terms(operations_of(counter, component), &self.run, pass));
            // Collecting would compile one more sort.
            let mut breakdown = BTreeMap::new();
            breakdown.extend(counter.components().into_iter().map(|one| (one, of(one))));
            breakdown
        };
        let [run, unpadded, useful] =
            [&self.run, &self.unpadded, &self.useful].map(|work| sum(work, Pass::Train));
        Ok(Flops {
            forward_flops: sum(&self.run, Pass::Forward),
            backward_flops: sum(&self.run, Pass::Backward),
            train_flops: run,
            recomputed_flops: sum(&self.run, Pass::Recomputed),
            hardware_flops: sum(&self.run, Pass::Hardware).checked()?,
            useful_flops: useful,
            cross_document_flops: unpadded.excess_over(useful),
            padding_flops: run.excess_over(unpadded),
            recurrence_estimate_flops: total(&self.recurrences(counter)).checked()?,
            breakdown: by_component(Pass::Forward),
            backward_breakdown: by_component(Pass::Backward),
            recomputed_breakdown: by_component(Pass::Recomputed),
        })
    }

    /// The working of each component and each total.
    pub(crate) fn formulas(&self, counter: &FlopCounter) -> Vec<Formula> {
        let all = |figure, title, rule, work, pass| {
            Formula::sum(figure, title, rule, &terms(counter.operations.iter(), work, pass))
        };
        let forward = "2 FLOPs per multiply-add, for each weight a token meets and each pair the mask allows.";
        let train = "One pass forward, and two backward or one through frozen weights. A causal sequence of n tokens has n(n+1)/2 pairs.";
        let hardware = "Training FLOPs, and one more pass of whatever is recomputed.";
        let useful = "Training FLOPs with no padding, and no attention between sequences.";
        let mut formulas = vec![
            all("forward_flops", "Forward FLOPs", forward, &self.run, Pass::Forward),
            all("train_flops", "Training FLOPs", train, &self.run, Pass::Train),
            all("hardware_flops", "Hardware FLOPs", hardware, &self.run, Pass::Hardware),
            all("useful_flops", "Useful FLOPs", useful, &self.useful, Pass::Train),
        ];
        formulas.extend(counter.components().into_iter().map(|one| {
            let terms = terms(operations_of(counter, one), &self.run, Pass::Train);
            Formula::sum(one.id(), one.label(), one.meaning(), &terms)
        }));
        if !counter.recurrences.is_empty() {
            let rule = "One forward pass, token by token. Mamba-2 (Dao and Gu, 2024) writes and reads \
                        its state; the gated delta rule (Yang, Kautz and Hatamizadeh, 2024) also \
                        reads it before writing. Chunked kernels do more. No other figure includes this.";
            let (figure, title) =
                ("recurrence_estimate_flops", "Recurrence and convolution (estimate)");
            formulas.push(Formula::sum(figure, title, rule, &self.recurrences(counter)));
        }
        formulas
    }

    fn recurrences(&self, counter: &FlopCounter) -> Vec<Term> {
        let tokens = self.run.of(WorkUnit::Token);
        counter.recurrences.iter().map(|rate| rate.clone().times(tokens, "tokens")).collect()
    }
}

fn operations_of(
    counter: &FlopCounter,
    component: Component,
) -> impl Iterator<Item = &OperationFlops> {
    counter.operations.iter().filter(move |operation| operation.component == component)
}

fn terms<'a>(
    operations: impl Iterator<Item = &'a OperationFlops>,
    work: &Work,
    pass: Pass,
) -> Vec<Term> {
    let term = |operation: &OperationFlops| {
        let units = if operation.unit == WorkUnit::Token { "tokens" } else { "pairs" };
        let forward = operation.rate.clone().times(work.of(operation.unit), units);
        forward.repeated(operation.times_in(pass), "passes")
    };
    operations.map(term).collect()
}
