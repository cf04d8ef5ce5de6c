//! One step's prompts and responses, from lists or from distributions.
//!
//! A list is taken in its order, and anything else is drawn by the seed. Links store only the seed,
//! so these rules can never change.

use super::RlStep;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::generation::Rollouts;
use crate::lengths::{Draw, Lengths, Origin};
use crate::limits;

/// Sets the responses' stream apart from the prompts', whose seed never has this bit.
const RESPONSES: u64 = 1 << 62;

/// What a step has where its distributions do not say.
const USUAL_PROMPTS: u64 = 64;
const USUAL_SAMPLES: u32 = 8;
/// A distribution of more sequences than this is taken for a dataset, and not for one step.
const MOST_IN_ONE_STEP: u64 = 4096;

/// How large a step is, once its lengths have filled in what was not given.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// None takes them all.
    pub(crate) prompts: Option<u32>,
    /// Responses to each prompt.
    pub(crate) samples: u32,
}

impl RlStep {
    pub(crate) fn sizes(&self) -> Sizes {
        self.sizes_given(self.prompts_per_step, self.samples_per_prompt)
    }

    /// Gives as few of `sizes` as it takes, and leaves the rest for the lengths to suggest.
    pub(crate) fn set_sizes(&mut self, sizes: Sizes) {
        let count =
            |sizes: Sizes| sizes.prompts.map_or(self.prompts_given(sizes.samples), u64::from);
        let (prompts, samples) = (u32::try_from(count(sizes)).ok(), Some(sizes.samples));
        let keeps = |&(prompts, samples): &_| {
            let suggested = self.sizes_given(prompts, samples);
            count(suggested) == count(sizes) && suggested.samples == sizes.samples
        };
        let fewest = [(None, None), (None, samples), (prompts, None)].into_iter().find(keeps);
        (self.prompts_per_step, self.samples_per_prompt) = fewest.unwrap_or((prompts, samples));
    }

    fn sizes_given(&self, prompts_per_step: Option<u32>, samples_per_prompt: Option<u32>) -> Sizes {
        let rows =
            |lengths: &Lengths| (!lengths.table.has_counts()).then(|| lengths.table.population());
        let (prompts, responses) = (rows(&self.prompts), self.responses.as_ref().and_then(rows));
        let samples = samples_per_prompt.unwrap_or(
            match (prompts.or(prompts_per_step.map(u64::from)), responses) {
                // Equal prompts in a table need not be the same one.
                _ if !self.prompts.table.prompt.is_empty() => 1,
                (Some(prompts @ 1..), Some(responses)) => {
                    ((responses + prompts / 2) / prompts).max(1) as u32
                }
                (_, Some(_)) => 1,
                (_, None) => USUAL_SAMPLES,
            },
        );
        let suggested = match (prompts, responses) {
            (Some(_), _) => None,
            (None, Some(responses)) => Some(responses.div_ceil(samples.max(1).into())),
            (None, None) => {
                (self.prompts_given(samples) > MOST_IN_ONE_STEP).then_some(USUAL_PROMPTS)
            }
        };
        Sizes { prompts: prompts_per_step.or(suggested.map(|prompts| prompts as u32)), samples }
    }

    /// A table with both columns has a row for each response, so each prompt comes several times.
    fn prompts_given(&self, samples: u32) -> u64 {
        let (table, samples) = (&self.prompts.table, samples.max(1).into());
        match (table.prompt.is_empty(), table.has_counts()) {
            (true, _) => table.population(),
            (false, false) => table.population().div_ceil(samples),
            (false, true) => (table.population() / samples).max(1),
        }
    }

    /// `own` are a call's responses, in place of the step's.
    pub(super) fn rollouts(&self, own: Option<&Lengths>, seed: u64) -> Result<Rollouts> {
        let sizes = self.sizes();
        let samples = u64::from(sizes.samples);
        let field = if own.is_some() { Field::CallLengths } else { Field::Responses };
        let table = &self.prompts.table;
        let (is_paired, given) =
            (!table.prompt.is_empty() && !table.has_counts(), self.prompts_given(sizes.samples));
        let wanted = sizes.prompts.map_or(given, u64::from);
        if wanted.saturating_mul(samples) > limits::STEP_SEQUENCES {
            let problem = format!(
                "That makes {} per step; the limit is 2^20.",
                counted(u128::from(wanted) * u128::from(samples), "response")
            );
            return Err(Error::new(
                Field::PromptsPerStep,
                problem,
                "Take fewer prompts, or fewer samples.",
            ));
        }
        if wanted > given && !matches!(self.prompts.origin, Origin::Described(_)) {
            let problem = format!("The prompt lengths hold only {}.", counted(given, "prompt"));
            return Err(Error::new(
                Field::PromptsPerStep,
                problem,
                "Take fewer, or leave this empty for all.",
            ));
        }
        let missing = || {
            let advice =
                "Paste them here, or give the prompts as a table with prompt and response columns.";
            Error::new(field, "There are no response lengths.", advice)
        };
        let responses = own
            .or(self.responses.as_ref())
            .or((!table.prompt.is_empty()).then_some(&self.prompts))
            .ok_or_else(missing)?;

        let mut prompts = taken(&self.prompts, wanted, seed, Side::Prompt, Field::Prompts)?;
        if is_paired {
            prompts = one_of_each_group(&prompts, samples as usize)?;
        }
        if let Some(place) = prompts.iter().position(|&tokens| tokens == 0) {
            let problem = format!("Prompt {} has no tokens.", grouped(place as u64 + 1));
            return Err(Error::new(Field::Prompts, problem, "Count its first token too."));
        }
        // Two lists must match in whole, even if the step takes only their start.
        if table.has_counts() || responses.table.has_counts() {
            prompts.truncate(wanted as usize);
        }
        let responses =
            taken(responses, wanted * samples, seed | RESPONSES, Side::Response, field)?;
        Ok(Rollouts::new(prompts, responses, samples, field)?.part(0, wanted as usize))
    }
}

/// Which part of a sequence is meant, where a table has both.
enum Side {
    Prompt,
    Response,
}

/// All of a list, or `count` draws from anything else. A description is spread over just that many.
fn taken(lengths: &Lengths, count: u64, seed: u64, side: Side, field: Field) -> Result<Vec<u32>> {
    let table = lengths.resized(count).map_err(|refusal| refusal.at(field))?.table;
    let count = if table.has_counts() { count } else { table.population() };
    if count > table.population() {
        let problem = format!(
            "The step needs {}, and these are only {}.",
            counted(count, "length"),
            grouped(table.population())
        );
        return Err(Error::new(field, problem, "Give more, or take fewer prompts per step."));
    }
    let tokens = |row: u32| match (table.prompt.get(row as usize), &side) {
        (Some(&prompt), Side::Prompt) => prompt,
        (prompt, _) => table.length[row as usize] - prompt.unwrap_or(&0),
    };
    Ok(Draw::new(table.clone(), seed).rows(count).into_iter().map(tokens).collect())
}

fn one_of_each_group(rows: &[u32], samples: usize) -> Result<Vec<u32>> {
    match rows.chunks(samples).position(|group| group.iter().any(|tokens| *tokens != group[0])) {
        Some(group) => {
            let [first, last] = [group * samples + 1, rows.len().min((group + 1) * samples)]
                .map(|row| grouped(row as u64));
            let problem =
                format!("Rows {first} to {last} should share a prompt, but their prompts differ.");
            Err(Error::new(
                Field::SamplesPerPrompt,
                problem,
                "Use 1 if each row has its own prompt.",
            ))
        }
        None => Ok(rows.iter().copied().step_by(samples).collect()),
    }
}
