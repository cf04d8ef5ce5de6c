//! A generate call on its engines: which limit binds, and who waits for the longest response.

use serde::{Deserialize, Serialize};

use super::figures::Throughput;
use crate::count::Count;
use crate::generation::{Load, Rollouts, Serving};

/// Decoding is timed in this many stretches, since the limit that binds changes as responses end.
const STRETCHES: u32 = 24;

/// What one call generates. Its times are the least possible.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// Over all engines.
    pub prefill: Load,
    /// Over all engines.
    pub decode: Load,
    /// In all responses.
    pub tokens: Count,
    /// Those that have a prompt.
    pub engines: Vec<Engine>,
    /// Those that have none.
    pub unused_engines: u32,
    /// The place of the one that the others wait for.
    pub slowest_engine: u32,
    /// The share of all engines' time that is spent waiting for it.
    pub idle_share: f64,
}

/// One engine's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Engine {
    /// How many it generates.
    pub responses: u32,
    /// The tokens of the longest.
    pub longest: u32,
    /// Its prefill, and then its decoding.
    pub stretches: Vec<Stretch>,
}

/// Some passes in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    /// The first and the last token of a response that they yield, from 1.
    pub tokens: [u32; 2],
    /// The responses that are unfinished as it starts.
    pub running: u32,
    /// FLOPs a byte.
    pub intensity: f64,
    /// At the peak or at the bandwidth, whichever takes longer.
    pub least_seconds: f64,
}

impl Engine {
    /// From its first prompt to its last token.
    pub fn least_seconds(&self) -> f64 {
        self.stretches.iter().map(|stretch| stretch.least_seconds).sum()
    }
}

impl Generation {
    /// `limits` are one engine's, per second.
    pub(super) fn new(
        serving: &Serving,
        rollouts: &Rollouts,
        count: u32,
        limits: Throughput,
    ) -> Self {
        let (mut prefill, mut decode, mut engines) = (Vec::new(), Vec::new(), Vec::new());
        for own in rollouts.dealt_to(count.into()) {
            let stretch = |load: Load, tokens: [u32; 2]| Stretch {
                tokens,
                running: own.responses.iter().filter(|&&response| response >= tokens[0]).count()
                    as u32,
                intensity: load.intensity(),
                least_seconds: limits.least_seconds(load),
            };
            let (first, passes) = (serving.prefill(&own.prompts), own.longest() - 1);
            let (mut stretches, span) =
                (vec![stretch(first, [1, 1])], passes.div_ceil(STRETCHES).max(1));
            prefill.push(first);
            for start in (0..passes).step_by(span as usize) {
                let end = passes.min(start + span);
                let load = serving.decode(own.samples(), start..end);
                stretches.push(stretch(load, [start + 2, end + 1]));
                decode.push(load);
            }
            engines.push(Engine {
                responses: own.responses.len() as u32,
                longest: own.longest(),
                stretches,
            });
        }
        let times: Vec<f64> = engines.iter().map(Engine::least_seconds).collect();
        let most = times.iter().copied().fold(0.0, f64::max);
        let unused_engines = count - engines.len() as u32;
        let waits =
            times.iter().map(|time| 1.0 - time / most).sum::<f64>() + f64::from(unused_engines);
        Self {
            prefill: prefill.into_iter().sum(),
            decode: decode.into_iter().sum(),
            tokens: rollouts.responses.iter().copied().sum(),
            engines,
            unused_engines,
            slowest_engine: times.iter().position(|&time| time == most).unwrap_or(0) as u32,
            idle_share: waits / f64::from(count),
        }
    }

    /// Prefill and decoding together.
    pub fn load(&self) -> Load {
        [self.prefill, self.decode].into_iter().sum()
    }

    /// The engine that the others wait for.
    pub fn slowest(&self) -> &Engine {
        &self.engines[self.slowest_engine as usize]
    }
}
