//! Flopsheet's JavaScript API. Each function takes one object and returns what the command prints
//! with `--json`, with exact counts as `BigInt`s. `docs/javascript.md` describes them.

use flopsheet_core::{
    Error, Lengths, LengthsPreset, Model, Packing, Part, Questions, Saved, Scenario, Settings,
    Timings, Training, count_bins, count_flops,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

/// A model's parameters and its FLOPs a token. Takes `{model, training?}`.
#[wasm_bindgen]
pub fn model(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        model: ModelInput,
        #[serde(default)]
        training: Training,
    }
    answer(input, |Input { model, training }| model.read()?.report(&training))
}

/// How lengths are read, and their totals. Takes `{lengths}`.
#[wasm_bindgen]
pub fn lengths(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        lengths: LengthsInput,
    }
    answer(input, |Input { lengths }| Ok(lengths.read()?.report()))
}

/// The FLOPs of all sequences. Takes `{model, lengths, training?, packing?}`.
#[wasm_bindgen]
pub fn flops(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        model: ModelInput,
        lengths: LengthsInput,
        #[serde(default)]
        training: Training,
        packing: Option<Packing>,
    }
    answer(input, |Input { model, lengths, training, packing }| {
        count_flops(&model.read()?, &lengths.read()?, &training, packing.as_ref())
    })
}

/// All sequences, packed into bins. Takes `{lengths, packing, assignment?}`.
#[wasm_bindgen]
pub fn pack(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        lengths: LengthsInput,
        packing: Packing,
        assignment: Option<bool>,
    }
    answer(input, |Input { lengths, packing, assignment }| match assignment {
        Some(false) => count_bins(&lengths.read()?, &packing),
        _ => flopsheet_core::pack(&lengths.read()?, &packing),
    })
}

/// Every figure of a scenario. Takes `{model, lengths, settings, timings?}`.
#[wasm_bindgen]
pub fn plan(input: JsValue) -> Result<JsValue, JsValue> {
    answer(input, |input: ScenarioInput| input.read()?.report())
}

/// Cost proxies, strategies and packers side by side. Takes `{scenario, questions?, parts?}`, where
/// `scenario` is what [`plan`] takes.
#[wasm_bindgen]
pub fn compare(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        scenario: ScenarioInput,
        #[serde(default)]
        questions: Questions,
        parts: Option<Vec<Part>>,
    }
    answer(input, |Input { scenario, questions, parts }| {
        scenario.read()?.compare(&questions, parts.as_deref().unwrap_or(Part::USUAL))
    })
}

/// A time fitted to measured micro-batches. Takes `{timings}`.
#[wasm_bindgen]
pub fn calibrate(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        timings: TimingsInput,
    }
    answer(input, |Input { timings }| Ok(timings.read()?.calibration()))
}

/// What follows the `#` of a scenario's link. Takes `{model, lengths, settings, timings?}`.
#[wasm_bindgen]
pub fn link(input: JsValue) -> Result<JsValue, JsValue> {
    answer(input, |input: ScenarioInput| {
        let scenario = input.read()?;
        let first = scenario.step(0)?.figures;
        Saved::new(scenario, &first).to_fragment()
    })
}

/// Every figure of a saved scenario. Takes `{saved}`: a link, or a scenario file's text.
#[wasm_bindgen]
pub fn run(input: JsValue) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        saved: String,
    }
    answer(input, |Input { saved }| Saved::open(saved)?.scenario.report())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioInput {
    model: ModelInput,
    lengths: LengthsInput,
    settings: Settings,
    timings: Option<TimingsInput>,
}

impl ScenarioInput {
    fn read(self) -> Result<Scenario, Error> {
        let mut scenario = Scenario::new(self.model.read()?, self.lengths.read()?, self.settings);
        scenario.timings = self.timings.map(TimingsInput::read).transpose()?;
        Ok(scenario)
    }
}

/// A config as an object or as text, or a preset's id. `{text, read_as}` says which model of several.
#[derive(Deserialize)]
struct ModelInput(serde_json::Value);

impl ModelInput {
    fn read(self) -> Result<Model, Error> {
        match (settled(&self.0), self.0.as_str()) {
            (Some((text, key)), _) => Model::read_as(text, key),
            (_, Some(text)) if text.contains(['{', ':', '=', ' ']) => Model::read(text),
            (_, Some(id)) => Model::preset(id),
            (_, None) => Model::read(self.0.to_string()),
        }
    }
}

/// An array, text in any format, or a preset's id. `{text, read_as}` says how to read the text.
#[derive(Deserialize)]
struct LengthsInput(serde_json::Value);

impl LengthsInput {
    fn read(self) -> Result<Lengths, Error> {
        match (settled(&self.0), self.0.as_str()) {
            (Some((text, way)), _) => Lengths::read_as(text.as_bytes(), way),
            (_, Some(text)) => {
                Lengths::read(LengthsPreset::find(text).map_or(text, |one| one.text).as_bytes())
            }
            (_, None) => Lengths::read(self.0.to_string().as_bytes()),
        }
    }
}

/// An array of `{ms, lengths}`, or text.
#[derive(Deserialize)]
struct TimingsInput(serde_json::Value);

impl TimingsInput {
    fn read(self) -> Result<Timings, Error> {
        Timings::read(self.0.as_str().map_or_else(|| self.0.to_string(), String::from))
    }
}

fn settled(input: &serde_json::Value) -> Option<(&str, &str)> {
    Some((input.get("text")?.as_str()?, input.get("read_as")?.as_str()?))
}

fn answer<I: DeserializeOwned, O: Serialize>(
    input: JsValue,
    compute: impl FnOnce(I) -> Result<O, Error>,
) -> Result<JsValue, JsValue> {
    // By way of a JSON value, since reading a struct straight from JavaScript ignores a misspelt key.
    let json: serde_json::Value = serde_wasm_bindgen::from_value(input)?;
    let input = I::deserialize(json).map_err(|fault| js_sys::TypeError::new(&fault.to_string()))?;
    let serializer = Serializer::json_compatible();
    match compute(input) {
        Ok(output) => Ok(output.serialize(&serializer)?),
        Err(refusal) => {
            let thrown = js_sys::Error::new(&refusal.to_string());
            Err(js_sys::Object::assign(&thrown, refusal.serialize(&serializer)?.unchecked_ref())
                .into())
        }
    }
}
