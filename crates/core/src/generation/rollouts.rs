//! Prompts and their responses.

use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};

/// Each prompt owns the next `samples` responses.
#[derive(Clone)]
pub(crate) struct Rollouts {
    pub(crate) prompts: Vec<u32>,
    pub(crate) responses: Vec<u32>,
    samples: usize,
}

/// One response after its prompt, in tokens.
#[derive(Clone, Copy)]
pub(crate) struct Rollout {
    pub(crate) prompt: u32,
    pub(crate) response: u32,
}

/// One prompt and all its responses, in tokens.
pub(crate) struct PromptGroup<'a> {
    pub(crate) prompt: u32,
    pub(crate) responses: &'a [u32],
}

impl Rollouts {
    /// `field` is where the responses came from.
    pub(crate) fn new(
        prompts: Vec<u32>,
        responses: Vec<u32>,
        samples: u64,
        field: Field,
    ) -> Result<Self> {
        let wanted = u128::from(samples) * prompts.len() as u128;
        if prompts.is_empty() || wanted != responses.len() as u128 {
            let problem = format!(
                "{} at {} each need {}, not {}.",
                counted(prompts.len() as u64, "prompt"),
                counted(samples, "sample"),
                counted(wanted, "response"),
                grouped(responses.len() as u64),
            );
            let advice = match prompts.is_empty() {
                true => "Give at least one prompt.",
                false => "List each prompt's responses in turn, or change the samples per prompt.",
            };
            return Err(Error::new(field, problem, advice));
        }
        if let Some(place) = responses.iter().position(|&tokens| tokens == 0) {
            let problem = format!("Response {} has no tokens.", grouped(place as u64 + 1));
            return Err(Error::new(field, problem, "Count its end-of-sequence token too."));
        }
        Ok(Self { prompts, responses, samples: samples as usize })
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = PromptGroup<'_>> {
        let groups = self.prompts.iter().zip(self.responses.chunks(self.samples));
        groups.map(|(&prompt, responses)| PromptGroup { prompt, responses })
    }

    pub(crate) fn samples(&self) -> impl Iterator<Item = Rollout> {
        self.groups().flat_map(|PromptGroup { prompt, responses }| {
            responses.iter().map(move |&response| Rollout { prompt, response })
        })
    }

    pub(crate) fn longest(&self) -> u32 {
        self.responses.iter().copied().max().unwrap_or(0)
    }

    /// Engines take consecutive runs of prompts, and the first ones take one more. Those that get
    /// none are left out.
    pub(crate) fn dealt_to(&self, engines: u64) -> impl Iterator<Item = Self> {
        let count = self.prompts.len() as u64;
        let start =
            move |engine: u64| (engine * (count / engines) + engine.min(count % engines)) as usize;
        (0..engines.min(count)).map(move |engine| self.part(start(engine), start(engine + 1)))
    }

    /// From one prompt up to another.
    pub(crate) fn part(&self, from: usize, to: usize) -> Self {
        Self {
            prompts: self.prompts[from..to].to_vec(),
            responses: self.responses[from * self.samples..to * self.samples].to_vec(),
            samples: self.samples,
        }
    }
}
