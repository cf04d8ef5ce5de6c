//! Refusals: where, why and what to try.

use serde::{Deserialize, Serialize};

/// The result of anything that can refuse its input.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an input was refused, in words for the person who gave it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{problem} {advice}")]
#[non_exhaustive]
pub struct Error {
    /// The input to change.
    pub field: Field,
    /// What is wrong, and where in the input.
    pub problem: String,
    /// What to try.
    pub advice: String,
    /// When the input can be read in several ways, each of them.
    pub alternatives: Vec<Alternative>,
    /// For a field of an RL step's call, the call's place, from 0.
    #[serde(default)]
    pub call: Option<u32>,
    /// The id of the input to change. Unlike `field`, it tells every setting apart.
    #[serde(default)]
    pub input: String,
}

/// One way to read an input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alternative {
    /// What to pass to `read_as` to get it.
    pub id: String,
    /// The reading in words.
    pub label: String,
}

impl Alternative {
    pub(crate) fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into() }
    }
}

/// An input that a refusal can point at. The list is closed: any later setting is [`Field::Setting`],
/// and [`Error::input`] names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each names the input or setting of the same name")]
pub enum Field {
    Model,
    Lengths,
    Capacity,
    Ranks,
    GpusPerRank,
    Batch,
    Seed,
    Steps,
    LoraRank,
    LoraTargets,
    PeakTflops,
    PercentOfPeak,
    /// A link or a scenario file.
    Link,
    MaxLength,
    PadMultiple,
    MicroBatches,
    Strategy,
    Packer,
    Buffer,
    BalanceBy,
    CustomCost,
    Timings,
    /// The lists of the fine-tuning table.
    MaxLengths,
    Capacities,
    /// What a convention is asked to count.
    Input,
    #[serde(alias = "run_device")]
    Device,
    #[serde(alias = "run_precision")]
    Precision,
    #[serde(alias = "run_peak_tflops")]
    DevicePeak,
    Gpus,
    SeqLen,
    RateUnit,
    /// A measured speed, in any unit.
    Rate,
    RealPercent,
    TensorParallel,
    PipelineParallel,
    ContextParallel,
    MicroBatch,
    Accumulation,
    Reported,
    Tool,
    AssumedPercent,
    RlDevice,
    RlPrecision,
    #[serde(alias = "rl_peak_tflops")]
    RlPeak,
    #[serde(alias = "bandwidth_gb_s", alias = "rl_bandwidth_gb_s")]
    Bandwidth,
    Prompts,
    Responses,
    PromptsPerStep,
    SamplesPerPrompt,
    RlPercentOfPeak,
    PercentOfRoofline,
    Calls,
    CallName,
    CallModel,
    CallLengths,
    CallGpus,
    GpusPerEngine,
    CallSeconds,
    /// Any other.
    Setting,
}

impl Field {
    /// The id of its input, which is also its name in JSON.
    #[doc(hidden)]
    pub fn id(self) -> String {
        serde_json::to_value(self)
            .ok()
            .and_then(|id| Some(id.as_str()?.to_owned()))
            .unwrap_or_default()
    }
}

impl Error {
    /// A refusal of `field`. Both texts are whole sentences.
    pub fn new(field: Field, problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            field,
            problem: problem.into(),
            advice: advice.into(),
            alternatives: Vec::new(),
            call: None,
            input: field.id(),
        }
    }

    /// A refusal of the declared input with this id.
    #[doc(hidden)]
    pub fn of_input(id: &str, problem: impl Into<String>, advice: impl Into<String>) -> Self {
        let field = serde_json::from_value(id.into()).unwrap_or(Field::Setting);
        Self { input: id.into(), ..Self::new(field, problem, advice) }
    }

    /// This refusal, of the input whose id has `scope` before it.
    pub(crate) fn scoped(self, scope: &str) -> Self {
        Self::of_input(&format!("{scope}{}", self.input), self.problem, self.advice)
    }

    /// This refusal, moved to another input. It loses its alternatives, which only the first could take.
    #[doc(hidden)]
    pub fn at(self, field: Field) -> Self {
        Self::new(field, self.problem, self.advice)
    }

    #[doc(hidden)]
    pub fn in_call(self, place: usize) -> Self {
        Self { call: Some(place as u32), ..self }
    }

    pub(crate) fn offering(self, alternatives: impl IntoIterator<Item = Alternative>) -> Self {
        Self { alternatives: alternatives.into_iter().collect(), ..self }
    }
}

/// A user's text, short and printable enough to stand in a message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown: String =
        text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    format!("“{shown}”")
}

/// The known name that `name` is likeliest to be a misspelling of.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    known
        .map(|candidate| (strsim::levenshtein(&name, candidate), candidate))
        .filter(|(distance, candidate)| distance * 3 <= candidate.len())
        .min()
        .map(|(_, candidate)| candidate)
}
