//! The FLOPs of a model's operations: so many per token, or per query-key pair.

use super::{Mode, Rate, Rates, ScoresAndRest, Training, Work, WorkUnit};
use crate::choice::Choice;
use crate::count::Count;
use crate::display::grouped;
use crate::error::{Error, Field, Result};
use crate::formula::{Formula, Term};
use crate::limits;
use crate::model::operation::{Operation, Product};
use crate::model::{Component, Mask, Model, Repeated, Shape};

/// One model's FLOPs under one way of training.
#[derive(Clone, Debug, Default)]
pub(crate) struct FlopCounter {
    pub(super) operations: Vec<OperationFlops>,
    /// Forward FLOPs per token of recurrent layers, kept apart because they are estimates.
    pub(super) recurrences: Vec<Term>,
    adapter_weights: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(super) struct OperationFlops {
    pub(super) component: Component,
    pub(super) unit: WorkUnit,
    /// Forward FLOPs for one unit.
    pub(super) rate: Term,
    /// The backward pass, in forwards.
    backward: u8,
    recomputed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    Forward,
    Backward,
    /// Forward and backward: the model FLOPs of MFU.
    Train,
    Recomputed,
    /// All that runs: the hardware FLOPs of HFU.
    Hardware,
}

impl OperationFlops {
    pub(super) fn times_in(&self, pass: Pass) -> u8 {
        match pass {
            Pass::Forward => 1,
            Pass::Backward => self.backward,
            Pass::Train => 1 + self.backward,
            Pass::Recomputed => self.recomputed.into(),
            Pass::Hardware => self.times_in(Pass::Train) + self.times_in(Pass::Recomputed),
        }
    }
}

impl FlopCounter {
    pub(crate) fn new(model: &Model, training: &Training) -> Result<Self> {
        let mut counter = Self::default();
        match model.0 {
            Shape::Config(ref reading) => {
                for repeated in reading.forward_pass(training.mtp).totals().iter() {
                    counter.add(repeated, training);
                }
            }
            Shape::Coefficients { linear, pair } => {
                let given = |name, flops| Term::new(name).times(flops, "FLOPs");
                counter.count(Component::Other, WorkUnit::Token, given("linear", linear), training);
                let causal = WorkUnit::Pair(Mask::Causal);
                counter.count(Component::AttentionScores, causal, given("pair", pair), training);
            }
        }
        if training.mode == Mode::Lora {
            counter.check_adapters(training)?;
        }
        Ok(counter)
    }

    fn add(&mut self, Repeated { operation, layers }: Repeated, training: &Training) {
        let flops = |multiply_adds: Term| multiply_adds.times(2u8, "FLOPs");
        match operation {
            Operation::Product(product) => {
                let weights = product.weights(layers, product.active);
                self.count(product.component, WorkUnit::Token, flops(weights), training);
                if training.adapts(&product) {
                    let adapter = |copies| adapter(&product, layers, copies, training.lora_rank);
                    self.adapter_weights.push(adapter(product.copies));
                    let rate = flops(adapter(product.active));
                    self.count(Component::Adapters, WorkUnit::Token, rate, training);
                }
            }
            Operation::Scores(scores) => {
                let pair = Term::new(format!("{}, {}", scores.name, scores.mask.describe()))
                    .repeated(layers, "layers")
                    .times(scores.heads, "heads")
                    .times(scores.width(), "wide");
                self.count(
                    Component::AttentionScores,
                    WorkUnit::Pair(scores.mask),
                    flops(pair),
                    training,
                );
            }
            Operation::Recurrence(recurrence) => {
                let term = Term::new(recurrence.name)
                    .repeated(layers, "layers")
                    .repeated(recurrence.products, "products")
                    .repeated(recurrence.channels, "channels")
                    .repeated(recurrence.depth, recurrence.depth_name);
                self.recurrences.push(flops(term));
            }
            Operation::Lookup(_)
            | Operation::Norm(_)
            | Operation::Elementwise(_)
            | Operation::Activation(_)
            | Operation::Saved(_)
            | Operation::Residual(_)
            | Operation::Routing(_) => {}
        }
    }

    fn count(&mut self, component: Component, unit: WorkUnit, rate: Term, training: &Training) {
        let (backward, recomputed) = (training.backward(component), training.recomputes(component));
        self.operations.push(OperationFlops { component, unit, rate, backward, recomputed });
    }

    /// With one score per token in place of the logits.
    pub(crate) fn with_value_head(mut self, model: &Model) -> Self {
        if let Shape::Config(reading) = &model.0 {
            for operation in
                self.operations.iter_mut().filter(|one| one.component == Component::LmHead)
            {
                let flops =
                    operation.rate.value().get() / u128::from(reading.architecture.head_outputs());
                operation.rate = Term::new("Value head").times(flops, "FLOPs");
            }
        }
        self
    }

    fn check_adapters(&self, training: &Training) -> Result<()> {
        if !(1..=limits::LORA_RANK).contains(&training.lora_rank) {
            let problem = format!("The LoRA rank is {}.", grouped(training.lora_rank));
            return Err(Error::new(Field::LoraRank, problem, "Use a rank from 1 to 65,536."));
        }
        if self.adapter_weights.is_empty() {
            let problem = "No matrix of this model is among the LoRA targets.";
            let advice = "Pick a target that it has, such as q or v, or train in full.";
            return Err(Error::new(Field::LoraTargets, problem, advice));
        }
        Ok(())
    }

    pub(crate) fn adapter_weights(&self) -> &[Term] {
        &self.adapter_weights
    }

    pub(crate) fn per_token(&self) -> Vec<Term> {
        let linear = self.operations.iter().filter(|operation| operation.unit == WorkUnit::Token);
        linear.map(|operation| operation.rate.clone()).collect()
    }

    pub(crate) fn components(&self) -> Vec<Component> {
        let is_present =
            |one: &Component| self.operations.iter().any(|operation| operation.component == *one);
        Component::ALL.iter().copied().filter(is_present).collect()
    }

    /// Each that some layer has.
    pub(crate) fn masks(&self) -> Vec<Mask> {
        let mask = |rate: Rate| if let WorkUnit::Pair(mask) = rate.per { Some(mask) } else { None };
        self.rates(Pass::Forward).0.into_iter().filter_map(mask).collect()
    }

    /// The FLOPs of `pass`, added up for each unit.
    pub(crate) fn rates(&self, pass: Pass) -> Rates {
        let mut rates: Vec<Rate> = Vec::new();
        for operation in &self.operations {
            let rate = operation.rate.value() * operation.times_in(pass);
            match rates.iter_mut().find(|known| known.per == operation.unit) {
                Some(known) => known.cost += rate,
                None => rates.push(Rate { cost: rate, per: operation.unit }),
            }
        }
        Rates(rates)
    }

    /// Asks `amount` once for each unit that this model pays for.
    pub(crate) fn work(&self, amount: impl Fn(WorkUnit) -> Count) -> Work {
        Work(
            self.rates(Pass::Forward)
                .0
                .into_iter()
                .map(|Rate { per, .. }| (per, amount(per)))
                .collect(),
        )
    }

    pub(crate) fn attention_overtakes_at(&self) -> Option<u32> {
        let rates = self.rates(Pass::Forward);
        let overtakes = |tokens| {
            let ScoresAndRest { scores, rest } = rates.scores_and_rest(tokens);
            scores > rest
        };
        // A longer sequence gives its average query more keys, so there is one crossing. Chunks
        // dent that, but a model with chunks has causal layers that outgrow the dents.
        let (mut below, mut above) = (0, limits::TOKENS);
        if !overtakes(above) {
            return None;
        }
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if overtakes(middle) { &mut above } else { &mut below }) = middle;
        }
        Some(above)
    }

    pub(crate) fn model_formulas(&self) -> Vec<Formula> {
        let rule = "Each weight that a token meets is one multiply-add, or 2 FLOPs.";
        let mut formulas = vec![Formula::sum(
            "linear_flops_per_token",
            "Forward FLOPs per token",
            rule,
            &self.per_token(),
        )];
        if !self.adapter_weights.is_empty() {
            let rule = "Each adapter is two matrices: inputs × rank, and rank × outputs.";
            formulas.push(Formula::sum(
                "params_adapters",
                "Adapter weights",
                rule,
                &self.adapter_weights,
            ));
        }
        formulas.extend(self.attention_overtakes_at().map(|tokens| {
            let ScoresAndRest { scores, rest } = self.rates(Pass::Forward).scores_and_rest(tokens);
            let lines = [("Attention scores", scores), ("Everything else", rest)]
                .map(|(name, flops)| Term::new(name).times(flops, "FLOPs at this length").line());
            let rule = "The shortest sequence whose attention scores cost more than the rest of its \
                        forward pass.";
            let (figure, title) = ("attention_overtakes_at", "Where attention overtakes the rest");
            Formula::new(figure, title, rule, lines.into(), "Tokens", grouped(tokens))
        }));
        formulas
    }
}

fn adapter(product: &Product, layers: u64, copies: u64, rank: u32) -> Term {
    Term::new(format!("Adapter on {}", product.name.to_lowercase()))
        .repeated(layers, "layers")
        .repeated(copies, "experts")
        .times(rank, "rank")
        .times(product.inputs + product.outputs, "in + out")
}
