//! A model's parts turned into charges: so many FLOPs for each token, or for each pair.

use super::{Mode, Recompute, RowRule, Training, Unit, Work};
use crate::choice::Choice;
use crate::count::Count;
use crate::display::grouped;
use crate::error::{Error, Field, Result};
use crate::formula::{Formula, Term};
use crate::lengths::Sample;
use crate::limits;
use crate::model::operation::{Operation, Product};
use crate::model::{Component, Mask, Model, Repeated, Shape};

#[derive(Clone, Debug, Default)]
pub(crate) struct Pricing {
    pub(super) charges: Vec<Charge>,
    /// Forward FLOPs a token of recurrent layers, kept apart because they are estimates.
    pub(super) recurrences: Vec<Term>,
    adapter_weights: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(super) struct Charge {
    pub(super) component: Component,
    pub(super) unit: Unit,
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

impl Charge {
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

impl Pricing {
    pub(crate) fn new(model: &Model, training: &Training) -> Result<Self> {
        let mut pricing = Self::default();
        match model.0 {
            Shape::Config(ref reading) => {
                for repeated in reading.forward_pass(training.mtp).totals().iter() {
                    pricing.add(repeated, training);
                }
            }
            Shape::Coefficients { linear, pair } => {
                let given = |name, flops| Term::new(name).times(flops, "FLOPs");
                pricing.charge(Component::Other, Unit::Token, given("linear", linear), training);
                let causal = Unit::Pair(Mask::Causal);
                pricing.charge(Component::AttentionScores, causal, given("pair", pair), training);
            }
        }
        if training.mode == Mode::Lora {
            pricing.check_adapters(training)?;
        }
        Ok(pricing)
    }

    fn add(&mut self, Repeated { operation, layers }: Repeated, training: &Training) {
        let flops = |multiply_adds: Term| multiply_adds.times(2u8, "FLOPs");
        match operation {
            Operation::Product(product) => {
                let weights = product.weights(layers, product.active);
                self.charge(product.component, Unit::Token, flops(weights), training);
                let targeted =
                    product.targets.iter().any(|one| training.lora_targets.contains(one));
                if training.mode == Mode::Lora && targeted {
                    let adapter = |copies| adapter(&product, layers, copies, training.lora_rank);
                    self.adapter_weights.push(adapter(product.copies));
                    let rate = flops(adapter(product.active));
                    self.charge(Component::Adapters, Unit::Token, rate, training);
                }
            }
            Operation::Scores(scores) => {
                let pair = Term::new(format!("{}, {}", scores.name, scores.mask.describe()))
                    .repeated(layers, "layers")
                    .times(scores.heads, "heads")
                    .times(scores.width(), "wide");
                self.charge(
                    Component::AttentionScores,
                    Unit::Pair(scores.mask),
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
            Operation::Lookup(_) | Operation::Norm(_) | Operation::Elementwise(_) => {}
        }
    }

    fn charge(&mut self, component: Component, unit: Unit, rate: Term, training: &Training) {
        let backward = match (training.mode, component) {
            (Mode::Forward, _) => 0,
            // Both factors of a score are activations, so both always need a gradient.
            (_, Component::AttentionScores | Component::Adapters) => 2,
            (Mode::Full, _) if !training.frozen.contains(&component) => 2,
            _ => 1,
        };
        let recomputed = backward > 0
            && match training.recompute {
                Recompute::None => false,
                Recompute::Attention => component == Component::AttentionScores,
                Recompute::Full => component != Component::LmHead,
            };
        self.charges.push(Charge { component, unit, rate, backward, recomputed });
    }

    /// With one score a token in place of the logits.
    pub(crate) fn with_value_head(mut self, model: &Model) -> Self {
        if let Shape::Config(reading) = &model.0 {
            for charge in self.charges.iter_mut().filter(|one| one.component == Component::LmHead) {
                let flops = charge.rate.value().get() / u128::from(reading.architecture.vocabulary);
                charge.rate = Term::new("Value head").times(flops, "FLOPs");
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
        let linear = self.charges.iter().filter(|charge| charge.unit == Unit::Token);
        linear.map(|charge| charge.rate.clone()).collect()
    }

    pub(crate) fn components(&self) -> Vec<Component> {
        let charged = |one: &Component| self.charges.iter().any(|charge| charge.component == *one);
        Component::ALL.iter().copied().filter(charged).collect()
    }

    /// The charges of `pass`, added up for each unit.
    pub(crate) fn rates(&self, pass: Pass) -> Rates {
        let mut rates: Vec<(Unit, Count)> = Vec::new();
        for charge in &self.charges {
            let rate = charge.rate.value() * charge.times_in(pass);
            match rates.iter_mut().find(|(unit, _)| *unit == charge.unit) {
                Some((_, total)) => *total += rate,
                None => rates.push((charge.unit, rate)),
            }
        }
        Rates(rates)
    }

    /// Asks `amount` once for each unit that this model pays for.
    pub(crate) fn work(&self, amount: impl Fn(Unit) -> Count) -> Work {
        Work(
            self.rates(Pass::Forward).0.into_iter().map(|(unit, _)| (unit, amount(unit))).collect(),
        )
    }

    pub(crate) fn attention_overtakes_at(&self) -> Option<u32> {
        let rates = self.rates(Pass::Forward);
        let overtakes = |tokens| {
            let (scores, rest) = rates.scores_and_rest(tokens);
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
            "Forward FLOPs a token",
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
            let (scores, rest) = self.rates(Pass::Forward).scores_and_rest(tokens);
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

/// FLOPs for one of each unit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rates(pub(super) Vec<(Unit, Count)>);

impl Rates {
    pub(crate) fn cost(&self, rule: RowRule, row: &[Sample]) -> Count {
        self.0.iter().map(|&(unit, rate)| rate * rule.amount(unit, row)).sum()
    }

    /// For one plain sequence.
    pub(crate) fn scores_and_rest(&self, tokens: u32) -> (Count, Count) {
        let (mut scores, mut rest) = (Count::ZERO, Count::ZERO);
        for &(unit, rate) in &self.0 {
            match unit {
                Unit::Token => rest += rate * tokens,
                Unit::Pair(mask) => scores += rate * mask.pairs(tokens.into()),
            }
        }
        (scores, rest)
    }
}
