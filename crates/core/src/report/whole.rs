//! Figures for a whole input, with no steps or ranks.

use serde::Serialize;

use crate::cost::{AttentionSpan, Flops, Pass, Pricing, Tally, Training};
use crate::display::counted;
use crate::error::{Error, Field, Result};
use crate::lengths::Sample;
use crate::plan::{Bin, Fitted, bounds};
use crate::{Count, Formula, Lengths, Model, OverlongReport, Packing, Scenario, limits};

/// A whole input, packed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Packed {
    /// How many bins it takes.
    pub bins: u64,
    /// No packing takes fewer.
    pub lower_bound: u64,
    /// The tokens in them.
    pub tokens: Count,
    /// The share of their room that those take.
    pub fill: f64,
    /// What the capacity does to the input.
    pub overlong: OverlongReport,
    /// Bin → input indices. A histogram counts as a list in ascending order, and the pieces of a
    /// split sequence share its index.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assignment: Vec<Vec<u32>>,
}

/// Packs a whole input into bins.
///
/// # Errors
/// When a setting is out of range, `packing` refuses a long sequence, or there are more than 50
/// million sequences.
pub fn pack(lengths: &Lengths, packing: &Packing) -> Result<Packed> {
    let (overlong, fitted, mut bins) = pack_samples(lengths, packing)?;
    let tokens: Count = fitted.tokens().into_iter().sum();
    bins.iter_mut().flatten().for_each(|place| *place = fitted.indices[*place as usize]);
    Ok(Packed {
        bins: bins.len() as u64,
        lower_bound: bounds::fewest_bins(&fitted.tokens(), packing.capacity),
        tokens,
        fill: tokens.share_of(Count::from(packing.capacity) * bins.len() as u64),
        overlong,
        assignment: bins,
    })
}

/// Counts the FLOPs of a whole input: of its sequences as they are, or of its rows under `packing`.
///
/// # Errors
/// When `training` pads rows or attends across them and there is no `packing`, and as for [`pack`].
pub fn count_flops(
    model: &Model,
    lengths: &Lengths,
    training: &Training,
    packing: Option<&Packing>,
) -> Result<Flops> {
    let pricing = Pricing::new(model, training)?;
    let tally = match packing {
        Some(packing) => {
            let (_, fitted, bins) = pack_samples(lengths, packing)?;
            let rows: Vec<Vec<Sample>> = bins.iter().map(|bin| fitted.row(bin)).collect();
            Tally::of_rows(&pricing, training, packing.capacity, &rows)
        }
        None if training.pad || training.attention == AttentionSpan::Row => {
            let problem = "Padding and attention across a row depend on how rows are packed.";
            return Err(Error::new(Field::Capacity, problem, "Give a capacity."));
        }
        None => Tally::of_samples(&pricing, training, lengths.table.samples()),
    };
    tally.flops(&pricing)
}

/// For each of `lengths`, the share of one sequence's forward FLOPs that attention scores take.
///
/// # Errors
/// When `training` does not apply to the model.
pub fn attention_share(model: &Model, training: &Training, lengths: &[u32]) -> Result<Vec<f64>> {
    let rates = Pricing::new(model, training)?.rates(Pass::Forward);
    let parts = lengths.iter().map(|&tokens| rates.scores_and_rest(tokens));
    Ok(parts.map(|(scores, rest)| scores.share_of(scores + rest)).collect())
}

impl Scenario {
    /// The FLOPs of the whole input, with no sequence cut, padded or joined to another.
    ///
    /// # Errors
    /// When the way of training does not apply to the model, or a count passes 128 bits.
    pub fn input_flops(&self) -> Result<Flops> {
        let (pricing, tally) = self.input_tally()?;
        tally.flops(&pricing)
    }

    /// The working behind [`Self::input_flops`].
    ///
    /// # Errors
    /// When the way of training does not apply to the model.
    pub fn input_formulas(&self) -> Result<Vec<Formula>> {
        let (pricing, tally) = self.input_tally()?;
        Ok(tally.formulas(&pricing))
    }

    fn input_tally(&self) -> Result<(Pricing, Tally)> {
        let training = &self.settings.training;
        let pricing = Pricing::new(&self.model, training)?;
        let tally = Tally::of_samples(&pricing, training, self.lengths.table.samples());
        Ok((pricing, tally))
    }
}

fn pack_samples(
    lengths: &Lengths,
    packing: &Packing,
) -> Result<(OverlongReport, Fitted, Vec<Bin>)> {
    let overlong = packing.overlong(lengths)?;
    let (table, most) = (&lengths.table, limits::LISTED_LENGTHS as u64);
    if table.population() > most {
        let sequences = counted(table.population(), "sequence");
        let problem = format!("There are {sequences}; the limit for packing is 50 million.");
        return Err(Error::new(Field::Lengths, problem, "Scale the counts down."));
    }
    let samples: Box<dyn Iterator<Item = Sample>> = match table.has_counts() {
        true => Box::new(
            table.samples().flat_map(|(one, times)| std::iter::repeat_n(one, times as usize)),
        ),
        false => Box::new((0..table.length.len()).map(|row| table.sample(row))),
    };
    let fitted = packing.overlong.apply((0..).zip(samples), packing.capacity, most)?;
    let bins = packing.packer.pack(&fitted.tokens(), packing.capacity);
    Ok((overlong, fitted, bins))
}
