//! Models, lengths and timings, in each of the forms that a caller may give them.

use flopsheet_core::{Error, Lengths, LengthsPreset, Model, Scenario, Settings, Timings};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScenarioInput {
    model: ModelInput,
    lengths: LengthsInput,
    settings: Settings,
    timings: Option<TimingsInput>,
}

impl ScenarioInput {
    pub(crate) fn read(self) -> Result<Scenario, Error> {
        let mut scenario = Scenario::new(self.model.read()?, self.lengths.read()?, self.settings);
        scenario.timings = self.timings.map(TimingsInput::read).transpose()?;
        scenario.anchored()
    }
}

/// A config as an object or as text, or a preset's id. `{text, read_as}` says which model of several.
#[derive(Deserialize)]
pub(crate) struct ModelInput(serde_json::Value);

impl ModelInput {
    pub(crate) fn read(self) -> Result<Model, Error> {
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
pub(crate) struct LengthsInput(serde_json::Value);

impl LengthsInput {
    pub(crate) fn read(self) -> Result<Lengths, Error> {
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
pub(crate) struct TimingsInput(serde_json::Value);

impl TimingsInput {
    pub(crate) fn read(self) -> Result<Timings, Error> {
        Timings::read(self.0.as_str().map_or_else(|| self.0.to_string(), String::from))
    }
}

fn settled(input: &serde_json::Value) -> Option<(&str, &str)> {
    Some((input.get("text")?.as_str()?, input.get("read_as")?.as_str()?))
}
