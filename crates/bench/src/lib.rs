//! The work that `speed.js` times, through the core's public functions. Reading is not timed.

use flopsheet_core::{
    Choice, Device, Lengths, Model, Packer, Packing, Scenario, Settings, Strategy, SyncModel, pack,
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
    /// `plain-ID` and `layout-ID` give the seconds of a step of 1,024 GPUs, as the strategy with that id plans it.
    pub fn run(&mut self, task: &str) -> Option<f64> {
        if let Some((kind, strategy)) = task.split_once('-') {
            return self.on_many_gpus(Strategy::from_id(strategy)?, kind == "layout");
        }
        if task == "pack" {
            let mut packing = Packing::new(self.0.settings.capacity);
            packing.packer = Packer::BestFitDecreasing;
            return Some(pack(&self.0.lengths, &packing).ok()?.assignment.len() as f64);
        }
        self.0.settings.sync = if task == "step" { SyncModel::Step } else { SyncModel::Microbatch };
        Some(self.0.step(0).ok()?.figures.step_cost.to_f64())
    }
}

impl Work {
    /// Without a layout it has no device either, so nothing at all is simulated.
    fn on_many_gpus(&self, strategy: Strategy, has_layout: bool) -> Option<f64> {
        let mut settings = Settings::new(self.0.settings.capacity, 16);
        (settings.strategy, settings.gpus_per_rank, settings.sync) =
            (strategy, 64, SyncModel::Step);
        if has_layout {
            settings.hardware.device = Device::from_id("h100-sxm");
            let layout = &mut settings.parallelism;
            (layout.tp, layout.cp, layout.pp) = (Some(4), 2, 8);
        }
        let scenario =
            Scenario::new(Model::preset("llama-3.1-70b").ok()?, self.0.lengths.clone(), settings);
        Some(scenario.step(0).ok()?.figures.step_seconds)
    }
}
