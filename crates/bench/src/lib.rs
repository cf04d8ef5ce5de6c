//! The work that `speed.js` times, through the core's public functions. Reading is not timed.

use flopsheet_core::{
    Lengths, Model, Packer, Packing, Scenario, Settings, Strategy, SyncModel, pack,
};
use serde_json::Value;
use wasm_bindgen::prelude::*;

/// One input, in memory.
#[wasm_bindgen]
pub struct Work(Scenario);

#[wasm_bindgen]
impl Work {
    /// Takes JSON with `lengths`, `capacity`, `ranks`, `linear` and `pair`.
    pub fn read(json: &str) -> Option<Self> {
        let (start, end) = (json.find('[')?, json.find(']')? + 1);
        let rest: Value =
            serde_json::from_str(&format!("{}0{}", &json[..start], &json[end..])).ok()?;
        let mut settings =
            Settings::new(rest["capacity"].as_u64()? as u32, rest["ranks"].as_u64()? as u32);
        settings.strategy = Strategy::BEST;
        let model = Model::from_cost(rest["linear"].as_u64()?, rest["pair"].as_u64()?).ok()?;
        Some(Self(Scenario::new(
            model,
            Lengths::read(&json.as_bytes()[start..end]).ok()?,
            settings,
        )))
    }

    /// `pack` gives the bins of best-fit decreasing. `microbatch` and `step` give the cost of `best`'s plan.
    pub fn run(&mut self, task: &str) -> Option<f64> {
        if task == "pack" {
            let mut packing = Packing::new(self.0.settings.capacity);
            packing.packer = Packer::BestFitDecreasing;
            return Some(pack(&self.0.lengths, &packing).ok()?.assignment.len() as f64);
        }
        self.0.settings.sync = if task == "step" { SyncModel::Step } else { SyncModel::Microbatch };
        Some(self.0.step(0).ok()?.figures.step_cost.to_f64())
    }
}
