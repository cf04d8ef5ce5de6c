//! Flopsheet's JavaScript API. Each function takes one object and returns what the command prints
//! with `--json`, with exact counts as `BigInt`s. `docs/javascript.md` describes them.

mod inputs;

use flopsheet_core::review::SavedReport;
use flopsheet_core::{Error, Packing, Part, Questions, Saved, Training, count_bins, count_flops};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use self::inputs::{LengthsInput, ModelInput, ScenarioInput, TimingsInput};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

/// A model's parameters and its FLOPs a token.
#[wasm_bindgen(unchecked_return_type = "ModelReport")]
pub fn model(
    #[wasm_bindgen(unchecked_param_type = "{ model: Model; training?: Training }")] input: JsValue,
) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        model: ModelInput,
        #[serde(default)]
        training: Training,
    }
    answer(input, |Input { model, training }| model.read()?.report(&training))
}

/// How lengths are read, and their totals.
#[wasm_bindgen(unchecked_return_type = "LengthsReport")]
pub fn lengths(
    #[wasm_bindgen(unchecked_param_type = "{ lengths: Lengths }")] input: JsValue,
) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        lengths: LengthsInput,
    }
    answer(input, |Input { lengths }| Ok(lengths.read()?.report()))
}

/// The FLOPs of all sequences.
#[wasm_bindgen(unchecked_return_type = "Flops")]
pub fn flops(
    #[wasm_bindgen(
        unchecked_param_type = "{ model: Model; lengths: Lengths; training?: Training; packing?: Packing }"
    )]
    input: JsValue,
) -> Result<JsValue, JsValue> {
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

/// All sequences, packed into bins.
#[wasm_bindgen(unchecked_return_type = "Packed")]
pub fn pack(
    #[wasm_bindgen(
        unchecked_param_type = "{ lengths: Lengths; packing: Packing; assignment?: boolean }"
    )]
    input: JsValue,
) -> Result<JsValue, JsValue> {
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

/// Every figure of a scenario.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn plan(
    #[wasm_bindgen(unchecked_param_type = "Scenario")] input: JsValue,
) -> Result<JsValue, JsValue> {
    answer(input, |input: ScenarioInput| input.read()?.report())
}

/// Cost proxies, strategies and packers side by side.
#[wasm_bindgen(unchecked_return_type = "Comparison")]
pub fn compare(
    #[wasm_bindgen(
        unchecked_param_type = "{ scenario: Scenario; questions?: Questions; parts?: readonly Part[] }"
    )]
    input: JsValue,
) -> Result<JsValue, JsValue> {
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

/// A time fitted to measured micro-batches.
#[wasm_bindgen(unchecked_return_type = "Calibration")]
pub fn calibrate(
    #[wasm_bindgen(unchecked_param_type = "{ timings: Timings }")] input: JsValue,
) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        timings: TimingsInput,
    }
    answer(input, |Input { timings }| Ok(timings.read()?.calibration()))
}

/// What follows the `#` of a scenario's link.
#[wasm_bindgen(unchecked_return_type = "string")]
pub fn link(
    #[wasm_bindgen(unchecked_param_type = "Scenario")] input: JsValue,
) -> Result<JsValue, JsValue> {
    answer(input, |input: ScenarioInput| {
        let scenario = input.read()?;
        let first = scenario.step(0)?.figures;
        Saved::new(scenario, &first).to_fragment()
    })
}

/// Every figure of a link, or of a scenario file's text.
#[wasm_bindgen(unchecked_return_type = "SavedReport")]
pub fn run(
    #[wasm_bindgen(unchecked_param_type = "{ saved: string }")] input: JsValue,
) -> Result<JsValue, JsValue> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Input {
        saved: String,
    }
    answer(input, |Input { saved }| SavedReport::of(&Saved::open(saved)?))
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
