//! An imported job as the texts of a form. They are numbers and ids of Flopsheet's own, never a script's text.

use super::Import;
use super::backend::software_beside;
use super::job::{ENTRIES, Key};
use crate::choice::Choice;
use crate::cluster::{Sharding, Stack};
use crate::input::{InputValue, Inputs, Texts};
use crate::job::{Settings, TrainerPreset};
use crate::limits;
use crate::model::Model;
use crate::parallel::split_with_ends;
use crate::plan::{Packer, Strategy, SyncModel};

/// What the user has given in another way, and so is no example's.
#[derive(Clone, Copy, Default, PartialEq)]
#[allow(missing_docs, reason = "each names one input")]
pub struct Own {
    pub model: bool,
    pub lengths: bool,
    pub device: bool,
}

/// The inputs that a job's settings say nothing of, or that have no default to go back to.
const KEPT: [&str; 14] = [
    "capacity",
    "ranks",
    "batch",
    "device",
    "precision",
    "peak_tflops",
    "percent_of_peak",
    "bandwidth_gb_s",
    "memory_gib",
    "gpus_per_node",
    "link_gb_s",
    "network_gbit",
    "steps",
    "seed",
];

impl Import {
    /// The lengths that it implies: a log's summary, or the rows of one length that pre-training cuts.
    pub fn lengths(&self) -> Option<String> {
        const STEPS: f64 = 8.0;
        let rows = (self.job.get(Key::Batch).number().unwrap_or(512.0) * STEPS).min(1e9);
        let fixed =
            self.row_length().map(|length| format!("fixed length={length} sequences={rows}"));
        self.job.text(Key::Lengths).map(String::from).or(fixed)
    }

    /// Whether it plans each step's sequences, as RL trainers do after generating them.
    pub fn has_rollouts(&self) -> bool {
        self.job.text(Key::Strategy).is_some() && self.job.text(Key::Packer).is_none()
    }

    /// In GiB, if a log gives it.
    pub fn peak_memory(&self) -> Option<f64> {
        self.job.get(Key::PeakMemory).number()
    }

    /// [`Self::lengths`], or else made-up ones that suit the job.
    pub fn lengths_to_plan(&self) -> Option<String> {
        self.lengths().or_else(|| self.stand_in_lengths())
    }

    /// For a job whose lengths are missing. The example's would be far from its limit, and lead every finding.
    fn stand_in_lengths(&self) -> Option<String> {
        let most = self
            .job
            .get(Key::MaxLength)
            .or(self.job.get(Key::Capacity) / 2)
            .number()?
            .clamp(8.0, 1e8)
            .floor();
        Some(format!(
            "# Made up. Paste your own.\nlognormal median={} sigma=0.7 cap={most}",
            (most / 4.0).floor()
        ))
    }

    fn row_length(&self) -> Option<&str> {
        self.job.text(Key::MaxLength).filter(|_| self.job.text(Key::Packer) == Some("chunk"))
    }

    /// The job's inputs. Where its settings were read, any input that they do not name goes back to its default.
    pub fn texts(&self, own: Own) -> Texts {
        let (job, mut texts) = (&self.job, Texts::new());
        let mut set = |id: &str, text: &str| drop(texts.insert(id.into(), text.into()));
        if self.parts.command || self.parts.config || job.text(Key::Ranks).is_some() {
            let defaults = Settings::new(1, 1).texts();
            defaults
                .iter()
                .filter(|(id, _)| !KEPT.contains(&id.as_str()))
                .for_each(|(id, text)| set(id, text));
            // These two follow from the layout and the sharding.
            set("gpus_per_rank", job.replica().text().unwrap_or_default());
            let sharding = job.text(Key::Sharding).and_then(Sharding::from_id);
            let sync = sharding
                .map(|sharding| Settings::sync_of(sharding, job.get(Key::Ep).number() > Some(1.0)));
            let habits = job
                .text(Key::Strategy)
                .and_then(Strategy::from_id)
                .into_iter()
                .flat_map(Strategy::real_settings);
            habits.for_each(|(id, text)| set(id, text));
            set("sync", sync.unwrap_or(SyncModel::Microbatch).id());
        }
        if job.text(Key::Packer).is_some() {
            set("pack_first", "true");
        }
        let (packer, stack) = (
            job.text(Key::Packer).and_then(Packer::from_id),
            job.text(Key::Stack).and_then(Stack::from_id),
        );
        packer.map(TrainerPreset::rows_of).iter().flatten().for_each(|(id, text)| set(id, text));
        software_beside(packer, stack.unwrap_or(Stack::Pytorch))
            .for_each(|(id, text)| set(id, text));
        if self.row_length().is_some() {
            set("overlong", "split");
        }
        let model =
            self.config().filter(|_| !own.model).and_then(|config| Model::read(config).ok());
        model
            .and_then(|model| self.split_of(&model))
            .into_iter()
            .for_each(|split| set("pp_split", &split));
        if job.text(Key::LoraRank).is_some() {
            set("mode", "lora");
        }
        for entry in
            ENTRIES.iter().filter(|entry| !entry.input.is_empty() && self.applies(entry.key))
        {
            job.text(entry.key).into_iter().for_each(|text| set(entry.input, text));
        }
        // Rollouts end at their limit. And lengths that only stand in for the job's must not stop it.
        let is_cut = job.text(Key::MaxLength).is_some() && self.applies(Key::MaxLength);
        if job.text(Key::Strategy).is_some() && (is_cut || !own.lengths && self.lengths().is_none())
        {
            set("overlong", "truncate");
        }
        let is_whole = self.missing(Own { device: true, ..own }).is_empty();
        if let Some(seconds) = job.get(Key::StepSeconds).number().filter(|_| is_whole) {
            set("measured_step_seconds", &short(seconds));
        }
        texts
    }

    /// The layers of each chunk, as text, for a pipeline on Megatron. It does not count the embedding and the head among them.
    pub fn split_of(&self, model: &Model) -> Option<String> {
        let size = |key| self.job.get(key).number().map(|size| size as u32);
        let stages = size(Key::Pp).filter(|&stages| {
            (2..=limits::STAGES).contains(&stages) && self.job.text(Key::Stack) == Some("megatron")
        })?;
        let layers = model.layers()?;
        let virtual_stages = size(Key::VirtualStages).unwrap_or(1).min(limits::STAGES);
        let ends = [size(Key::FirstLayers), size(Key::LastLayers)];
        Some(split_with_ends(layers, stages, virtual_stages, ends)?.text())
    }

    /// Whether the job can be planned with what it says of `key`.
    fn applies(&self, key: Key) -> bool {
        let number = |key| self.job.get(key).number();
        match key {
            Key::MaxLength => number(Key::MaxLength) <= number(Key::Capacity),
            Key::MicroBatches => self.job.text(Key::Packer).is_some(),
            Key::CpLayout => number(Key::Cp) > Some(1.0),
            Key::VirtualStages | Key::Schedule => number(Key::Pp) > Some(1.0),
            Key::FrozenWeights => number(Key::LoraRank).is_some(),
            // A job on part of one node says nothing of the node's size.
            Key::GpusPerNode => number(Key::Gpus) > number(Key::GpusPerNode),
            _ => true,
        }
    }

    /// The inputs of a measured run, if a log gives its speed.
    pub fn run_texts(&self) -> Option<Texts> {
        let number = |key| self.job.get(key).number().map(short);
        let rates = [
            (Key::TokensPerSecond, "job-tokens"),
            (Key::GpuTokensPerSecond, "gpu-tokens"),
            (Key::StepSeconds, "step-seconds"),
        ];
        let (rate, unit) = rates.into_iter().find_map(|(key, unit)| Some((number(key)?, unit)))?;
        let (one, tokens) = (
            |key| number(key).or(Some("1".into())),
            number(Key::StepTokens).filter(|_| self.row_length().is_none()),
        );
        let reported =
            self.job.get(Key::Mfu).number().map(|percent| short((percent * 100.0).round() / 100.0));
        let texts = [
            ("gpus", number(Key::Gpus)),
            ("rate_unit", Some(unit.into())),
            ("rate", Some(rate)),
            ("seq_len", self.row_length().map(String::from)),
            (
                "step_rows",
                number(Key::Batch).filter(|_| tokens.is_none() && unit == "step-seconds"),
            ),
            ("step_tokens", tokens),
            ("tool", reported.as_ref().map(|_| self.trainer.convention.into())),
            ("reported", reported),
            ("tensor_parallel", one(Key::Tp)),
            ("context_parallel", one(Key::Cp)),
            ("pipeline_parallel", one(Key::Pp)),
            ("micro_batch", one(Key::Rows)),
            ("accumulation", one(Key::MicroBatches)),
            ("real_percent", Some("100".into())),
        ];
        Some(texts.into_iter().map(|(id, text)| (id.into(), text.unwrap_or_default())).collect())
    }
}

/// With no more decimals than a log has.
fn short(number: f64) -> String {
    let scale = if number < 1000.0 { 1e4 } else { 1.0 };
    ((number * scale).round() / scale).to_string()
}
