//! A case about generation: its prompts, its responses and its engines.

use super::{Case, Figures};
use crate::count::Count;
use crate::error::{Field, Result};
use crate::generation::Rollouts;

impl Case<'_> {
    pub(super) fn rollouts(&self) -> Result<Rollouts> {
        let (prompts, responses) =
            (self.keys.lengths("prompt_lens")?, self.keys.lengths("response_lens")?);
        Rollouts::new(
            prompts,
            responses,
            self.keys.whole_or("samples_per_prompt", 1, 1)?,
            Field::Input,
        )
    }

    pub(super) fn engines(&self) -> Result<u64> {
        self.keys.whole_or("engines", 1, 1)
    }

    /// Over all the engines' GPUs, if the input has a time.
    pub(super) fn actor_utilization(
        &self,
        flops: Count,
        bytes: Count,
        figures: &mut Figures,
    ) -> Result<()> {
        if self.has("seconds") {
            let gpus = self.engines()? as f64 * self.keys.whole_or("gpus_per_engine", 1, 1)? as f64;
            for (key, done, peak) in [
                ("actor_mfu_percent", flops, "peak_flops"),
                ("actor_mbu_percent", bytes, "peak_bandwidth"),
            ] {
                figures.real(key, self.keys.percent(done.to_f64() / gpus, &["seconds", peak])?);
            }
        }
        Ok(())
    }
}
