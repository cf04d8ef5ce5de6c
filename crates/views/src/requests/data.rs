//! Questions about a model, some lengths or some timings, which need no ranks.

use flopsheet_charts::{FlopsChart, HistogramChart};
use flopsheet_core::markup::text;
use flopsheet_core::{
    Calibration, Choice, Convention, Count, Figures, Flops, Lengths, LengthsReport, Model,
    ModelReport, OverlongReport, Packed, Packing, Result, Timings, Training, count_bins,
    count_flops, pack,
};
use serde::Serialize;

use super::Request;
use crate::compare::fit_charts;
use crate::document::{Block, Document, Fact, Medium, Panel, Row, Table, Text, Value};

/// A model's parameters and its FLOPs per token.
#[allow(missing_docs, reason = "each field is the input of that name")]
pub struct DescribeModel {
    pub model: Model,
    pub training: Training,
}

impl Request for DescribeModel {
    type Figures = ModelReport;

    fn figures(&self) -> Result<ModelReport> {
        self.model.report(&self.training)
    }

    fn document(&self) -> Result<Document> {
        let (report, formulas) = (self.figures()?, self.model.formulas(&self.training)?);
        let parameters = |name, key, count: Count| {
            Fact::new(name, Value::compact(count).explained(key, &formulas).with_every_digit())
        };
        let mut facts =
            vec![Fact::new("Model", model_name(&report)), Fact::new("Read as", &report.read_as)];
        facts.extend(report.layer_kinds.iter().map(|kind| {
            Fact::new("", text!("{} × {}", Value::count(kind.layers), &kind.description))
        }));
        facts.extend(
            report.params_total.map(|total| parameters("Parameters", "params_total", total)),
        );
        facts.extend(
            report
                .params_active
                .filter(|&active| Some(active) != report.params_total)
                .map(|active| parameters("Active", "params_active", active)),
        );
        facts.extend(
            (report.params_adapters > Count::ZERO)
                .then(|| parameters("Adapters", "params_adapters", report.params_adapters)),
        );
        let linear = Value::flops(report.linear_flops_per_token)
            .explained("linear_flops_per_token", &formulas);
        let attention =
            report.attention_overtakes_at.map_or("never overtakes the rest".into(), |tokens| {
                text!(
                    "overtakes the rest at {} tokens",
                    Value::count(tokens).explained("attention_overtakes_at", &formulas)
                )
            });
        facts.push(Fact::new(
            "Per token",
            text!("{} forward, attention scores aside", linear.with_every_digit()),
        ));
        facts.push(Fact::new("Attention", attention));
        facts.extend(warnings(&report));
        Ok(Document::of(vec![Block::Facts(facts)]))
    }
}

/// How lengths are read, and their totals.
pub struct DescribeLengths(pub Lengths);

impl Request for DescribeLengths {
    type Figures = LengthsReport;

    fn figures(&self) -> Result<LengthsReport> {
        Ok(self.0.report())
    }

    fn document(&self) -> Result<Document> {
        let report = self.figures()?;
        let [min, p50, p99, max] =
            [report.min, report.p50, report.p99, report.max].map(Value::count);
        let facts = [
            Some(Fact::new("Read as", &report.read_as)),
            Some(Fact::new("Sequences", Value::count(report.sequences))),
            if_any("Empty rows", report.empty_rows.into()),
            Some(Fact::new("Tokens", Value::compact(report.tokens).with_every_digit())),
            report.tokens_range.map(|[least, most]| {
                Fact::new(
                    "",
                    text!("the input allows {} to {}", Value::count(least), Value::count(most)),
                )
            }),
            if_any("In prompts", report.prompt_tokens.unwrap_or_default()),
            Some(Fact::new(
                "Lengths",
                text!("min {} · p50 {} · p99 {} · max {}", min, p50, p99, max),
            )),
        ];
        Ok(Document::of(vec![
            Block::Facts(facts.into_iter().flatten().collect()),
            Block::from(Panel::new(HistogramChart::new(&report))).only(Medium::Page),
        ]))
    }
}

/// The FLOPs of all sequences: as they are, or in rows if there is a `packing`.
#[allow(missing_docs, reason = "each field is the input of that name")]
pub struct CountFlops {
    pub model: Model,
    pub lengths: Lengths,
    pub training: Training,
    pub packing: Option<Packing>,
}

/// The FLOPs of a whole input, and what they rest on.
#[derive(Serialize)]
pub struct CountedFlops {
    #[serde(flatten)]
    flops: Flops,
    #[serde(skip_serializing_if = "Option::is_none")]
    overlong: Option<OverlongReport>,
    model: ModelReport,
    lengths: LengthsReport,
}

impl Request for CountFlops {
    type Figures = CountedFlops;

    fn figures(&self) -> Result<CountedFlops> {
        let Self { model, lengths, training, packing } = self;
        Ok(CountedFlops {
            flops: count_flops(model, lengths, training, packing.as_ref())?,
            overlong: packing.as_ref().map(|packing| packing.overlong(lengths)).transpose()?,
            model: model.report(training)?,
            lengths: lengths.report(),
        })
    }

    fn document(&self) -> Result<Document> {
        let CountedFlops { flops: all, overlong, model, lengths } = self.figures()?;
        let mut inputs =
            [vec![model_line(&model)], warnings(&model), vec![lengths_line(&lengths)]].concat();
        inputs.extend(overlong.map(|overlong| Fact::new("", overlong.describe(lengths.tokens))));
        let total = |name, flops: Count, is_stated: bool| {
            is_stated.then(|| Fact::new(name, Value::flops(flops).with_every_digit()))
        };
        let recurrence = text!(
            "about {} more forward, an estimate kept apart",
            Value::flops(all.recurrence_estimate_flops)
        );
        let totals = [
            total("Forward", all.forward_flops, true),
            total("Training", all.train_flops, all.backward_flops > Count::ZERO),
            total("Hardware", all.hardware_flops, all.recomputed_flops > Count::ZERO),
            total("Useful", all.useful_flops, all.useful_flops < all.train_flops),
            (all.recurrence_estimate_flops > Count::ZERO)
                .then(|| Fact::new("Recurrence", recurrence)),
        ];
        Ok(Document::of(vec![
            Block::Facts(inputs),
            breakdown(&all).into(),
            Block::Facts(totals.into_iter().flatten().collect()),
            Block::from(Panel::new(FlopsChart::new(&all))).only(Medium::Page),
        ]))
    }
}

pub(crate) fn breakdown(all: &Flops) -> Table {
    let rows = all.breakdown.iter().map(|(component, &forward)| {
        let backward = all.backward_breakdown[component];
        let share = Value::share((forward + backward).share_of(all.train_flops));
        Row::new(
            component.id(),
            component.label(),
            [Value::flops(forward), Value::flops(backward), share],
        )
    });
    Table::new("", ["Component", "forward", "backward", "share"], rows)
}

/// All sequences, packed into bins.
#[allow(missing_docs, reason = "each field is the input of that name")]
pub struct Pack {
    pub lengths: Lengths,
    pub packing: Packing,
    /// Whether to list the input indices in each bin.
    pub lists_bins: bool,
}

impl Request for Pack {
    type Figures = Packed;

    fn figures(&self) -> Result<Packed> {
        if self.lists_bins {
            pack(&self.lengths, &self.packing)
        } else {
            count_bins(&self.lengths, &self.packing)
        }
    }

    fn document(&self) -> Result<Document> {
        let (packed, lengths) = (self.figures()?, self.lengths.report());
        let facts = [
            Some(lengths_line(&lengths)),
            Some(Fact::new("", packed.overlong.describe(lengths.tokens))),
            Some(Fact::new("Bins", text!("{}, {} full", Value::count(packed.bins), Value::fraction(packed.fill)))),
            Some(Fact::new("Lower bound", Value::count(packed.lower_bound))),
            if_any("Cut in two", packed.sequences_cut.into()),
            packed.sample.then(|| Fact::new("", "An estimate, scaled up from a seeded sample, since this packer depends on the order.")),
        ];
        let bins = packed.assignment.iter().enumerate().map(|(number, bin)| {
            Fact::new(&format!("Bin {number}"), Text::join(bin.iter().map(u32::to_string), " "))
        });
        Ok(Document::of(vec![Block::Facts(facts.into_iter().flatten().chain(bins).collect())]))
    }
}

/// A time fitted to measured micro-batches.
pub struct Calibrate(pub Timings);

impl Request for Calibrate {
    type Figures = Calibration;

    fn figures(&self) -> Result<Calibration> {
        Ok(self.0.calibration())
    }

    fn document(&self) -> Result<Document> {
        let calibration = self.figures()?;
        let finding = Block::heading("", calibration.headline());
        Ok(Document::of([vec![finding], fit_charts(&calibration)].concat()))
    }
}

/// FLOPs as a paper or a tool counts them.
pub struct CountByConvention {
    /// Whose way to count.
    pub convention: Convention,
    /// As it was written, for the convention to read in its own way.
    pub config: Option<Vec<u8>>,
    /// A JSON object.
    pub input: Vec<u8>,
}

impl Request for CountByConvention {
    type Figures = Figures;

    fn figures(&self) -> Result<Figures> {
        self.convention.count(self.config.as_deref(), &self.input)
    }

    fn document(&self) -> Result<Document> {
        let (convention, figures) = (self.convention, self.figures()?);
        Ok(Document::of(vec![
            Block::plain(format!("{} ({})", convention.label(), convention.source())),
            Block::plain(convention.meaning()),
            Block::Facts(
                figures.lines().iter().map(|(key, value)| Fact::new(key, value)).collect(),
            ),
        ]))
    }
}

fn model_name(report: &ModelReport) -> String {
    match report.exact {
        true => report.model_type.clone(),
        false => format!("read as {} (a guess: not exact)", report.family),
    }
}

pub(super) fn model_line(model: &ModelReport) -> Fact {
    Fact::new(
        "Model",
        text!(
            "{}{}",
            model_name(model),
            model.params_total.map(|total| text!(" · {} parameters", Value::compact(total)))
        ),
    )
}

pub(super) fn lengths_line(report: &LengthsReport) -> Fact {
    let (sequences, tokens) =
        (Value::counted(report.sequences, "sequence"), Value::compact(report.tokens));
    Fact::new("Lengths", text!("{} · {} tokens · read as {}", sequences, tokens, &report.read_as))
}

fn warnings(report: &ModelReport) -> Vec<Fact> {
    report.warnings.iter().map(|warning| Fact::new("Warning", warning)).collect()
}

fn if_any(name: &str, count: Count) -> Option<Fact> {
    (count > Count::ZERO).then(|| Fact::new(name, Value::compact(count).with_every_digit()))
}
