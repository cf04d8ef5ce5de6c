//! Prompts, their responses, and the engines that generate them.

use super::{Case, Figures};
use crate::Count;
use crate::display::counted;
use crate::error::{Error, Field, Result};

pub(super) struct Generation {
    pub(super) prompts: Vec<u32>,
    responses: Vec<u32>,
    samples_a_prompt: usize,
    pub(super) engines: u64,
}

impl Generation {
    pub(super) fn read(case: &Case) -> Result<Self> {
        let keys = &case.keys;
        let (prompts, responses) = (keys.lengths("prompt_lens")?, keys.lengths("response_lens")?);
        let samples = keys.whole_or("samples_per_prompt", 1, 1)?;
        if prompts.is_empty()
            || (prompts.len() as u64).checked_mul(samples) != Some(responses.len() as u64)
        {
            let (prompts, responses) = (
                counted(prompts.len() as u64, "prompt"),
                counted(responses.len() as u64, "response"),
            );
            let problem = format!(
                "There are {responses} for {prompts}, at {} a prompt.",
                counted(samples, "sample")
            );
            return Err(Error::new(
                Field::Input,
                problem,
                "Give samples_per_prompt responses for each prompt.",
            ));
        }
        if responses.contains(&0) {
            return Err(keys.wrong("response_lens", "at least one token in each response"));
        }
        Ok(Self {
            prompts,
            responses,
            samples_a_prompt: samples as usize,
            engines: keys.whole_or("engines", 1, 1)?,
        })
    }

    /// Each prompt with its responses.
    pub(super) fn groups(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.prompts.iter().copied().zip(self.responses.chunks(self.samples_a_prompt))
    }

    /// Each response after its prompt.
    pub(super) fn samples(&self) -> impl Iterator<Item = (u32, u32)> {
        self.groups().flat_map(|(prompt, responses)| {
            responses.iter().map(move |&response| (prompt, response))
        })
    }

    /// Added up. Engines take consecutive runs of prompts, and the first ones take one more.
    pub(super) fn longest_of_each_engine(&self) -> Count {
        let (count, mut groups) = (self.prompts.len() as u64, self.groups());
        let run = |engine: u64| {
            let share = count / self.engines + u64::from(engine < count % self.engines);
            groups
                .by_ref()
                .take(share as usize)
                .flat_map(|(_, responses)| responses)
                .copied()
                .max()
                .unwrap_or(0)
        };
        (0..self.engines.min(count)).map(run).sum()
    }

    /// Over all the engines' GPUs, if the input has a time.
    pub(super) fn utilization(
        &self,
        case: &Case,
        flops: Count,
        bytes: Count,
        figures: &mut Figures,
    ) -> Result<()> {
        if case.has("seconds") {
            let gpus = self.engines as f64 * case.keys.whole_or("gpus_per_engine", 1, 1)? as f64;
            figures.real(
                "actor_mfu_percent",
                case.keys.percent(flops.to_f64() / gpus, &["seconds", "peak_flops"])?,
            );
            figures.real(
                "actor_mbu_percent",
                case.keys.percent(bytes.to_f64() / gpus, &["seconds", "peak_bandwidth"])?,
            );
        }
        Ok(())
    }
}
