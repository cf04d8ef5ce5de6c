//! An engine whose cache cannot hold all its responses at once.
//!
//! As vLLM's scheduler does, it starts responses in turn while there is room. When the running ones
//! outgrow the cache, it stops the newest, and later computes that one's cache again.

use std::collections::VecDeque;

use super::{EngineMemory, Load, Rollout, Rollouts, Serving};

/// A response of the mean length is followed in this many rounds.
const ROUNDS: u64 = 16;

#[derive(Clone, Copy)]
struct Response {
    /// The place of its prompt.
    group: usize,
    rollout: Rollout,
    /// The tokens that it has so far.
    done: u32,
}

/// What an engine does when its cache is limited.
#[derive(Default)]
pub(crate) struct Queued {
    /// Each prefill and each round of decoding, through the caller's clock.
    pub(crate) seconds: f64,
    /// Whether any response had to wait.
    pub(crate) has_waited: bool,
    /// How often one was stopped.
    pub(crate) preemptions: u64,
}

impl Serving {
    /// The cache has `room` bytes, which hold any one response with its prompt.
    pub(crate) fn queued(
        &self,
        rollouts: &Rollouts,
        memory: &EngineMemory,
        room: f64,
        seconds: impl Fn(Load) -> f64,
    ) -> Queued {
        let responses = rollouts.groups().enumerate().flat_map(|(group, one)| {
            let prompt = one.prompt;
            one.responses.iter().map(move |&response| Response {
                group,
                rollout: Rollout { prompt, response },
                done: 0,
            })
        });
        let (mut waiting, mut running) = (VecDeque::from_iter(responses), Vec::<Response>::new());
        let tokens: u64 = rollouts.responses.iter().copied().map(u64::from).sum();
        let passes = (tokens / waiting.len() as u64 / ROUNDS).max(1) as u32;
        // Responses stay in their order, so one shares its prompt only with the one before.
        let shares = |one: &Response, before: Option<&Response>| {
            before.is_some_and(|before| before.group == one.group)
        };
        let by_the_end = |one: &Response, before: Option<&Response>| {
            let prompt = if shares(one, before) { 0.0 } else { memory.prompt(one.rollout.prompt) };
            prompt + memory.response(one.rollout.response.min(one.done.max(1) + passes))
        };
        let mut queued = Queued::default();
        while !(waiting.is_empty() && running.is_empty()) {
            let (mut used, mut kept, mut prefills) = (0.0, 0, Vec::new());
            for (place, one) in running.iter().enumerate() {
                used += by_the_end(one, running[..place].last());
                kept += usize::from(used <= room || place == 0);
            }
            let stopped = running.split_off(kept);
            queued.preemptions += stopped.len() as u64;
            stopped.iter().rev().for_each(|&one| waiting.push_front(one));
            while let Some(&next) = waiting.front().filter(|_| stopped.is_empty()) {
                used += by_the_end(&next, running.last());
                if used > room && !running.is_empty() {
                    break;
                }
                let prompt = if shares(&next, running.last()) { 0 } else { next.rollout.prompt };
                prefills.extend(Some(prompt + next.done).filter(|&tokens| tokens > 0));
                running.extend(
                    waiting.pop_front().map(|one| Response { done: one.done.max(1), ..one }),
                );
            }
            queued.has_waited |= !waiting.is_empty();
            let rest =
                |&Response { rollout: Rollout { prompt, response }, done, .. }: &Response| {
                    Rollout { prompt: prompt + done - 1, response: response - done + 1 }
                };
            queued.seconds += seconds(self.decode(running.iter().map(rest), 0..passes));
            queued.seconds +=
                if prefills.is_empty() { 0.0 } else { seconds(self.prefill(&prefills)) };
            running.retain_mut(|one| {
                one.done += passes;
                one.done < one.rollout.response
            });
        }
        queued
    }
}
