//! Scenario B beside a pinned A: the inputs that differ, and each figure's change.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Digest;
use super::digest::{Figure, Unit};
use super::inputs::{Input, Whole, describe};
use crate::display::{ratio, signed_percent};
use crate::error::Result;
use crate::model::Model;
use crate::saved::Saved;

/// With more keys apart than this, two configs are simply different models.
const MOST_KEYS: usize = 4;
const ABSENT: &str = "–";

/// How B differs from A.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// Only those that differ.
    pub inputs: Vec<InputChange>,
    /// All that either has.
    pub figures: Vec<FigureChange>,
    /// Why A has no result in this view. Both lists are then empty.
    pub refused: Option<String>,
}

/// One input, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputChange {
    /// Its name for people.
    pub name: String,
    /// In A, and in B.
    pub shown: [String; 2],
}

/// One figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureChange {
    /// Its name for programs.
    pub key: String,
    /// Its name for people.
    pub name: String,
    /// In A, and in B. A share is from 0 to 1.
    pub values: [Option<f64>; 2],
    /// The same in words.
    pub shown: [String; 2],
    /// From one to the other, in words.
    pub change: String,
}

impl Changes {
    /// In the view that `saved` opens on. None if nothing is pinned.
    ///
    /// # Errors
    /// When B is refused.
    pub fn of(saved: &Saved) -> Result<Option<Self>> {
        let Some(pinned) = &saved.pinned else { return Ok(None) };
        Ok(Some(Self::between(&Digest::in_view_of(pinned, saved), &Digest::of(saved)?)))
    }

    /// From `a` to `b`.
    pub fn between(a: &Result<Digest>, b: &Digest) -> Self {
        let a = match a {
            Ok(a) => a,
            Err(refusal) => {
                let refused = Some(format!("A has no result in this view. {}", refusal.problem));
                return Self { inputs: Vec::new(), figures: Vec::new(), refused };
            }
        };
        let inputs = paired(&a.inputs, &b.inputs, |input| &input.key);
        let figures = paired(&a.figures, &b.figures, |figure| &figure.key);
        let figure = |(either, pair): (&Figure, [Option<&Figure>; 2])| FigureChange {
            key: either.key.clone(),
            name: either.name.clone(),
            values: pair.map(|figure| Some(figure?.value)),
            shown: pair.map(|figure| figure.map_or(ABSENT.into(), |figure| figure.shown.clone())),
            change: pair[0].zip(pair[1]).map_or(ABSENT.into(), |(a, b)| change(a, b)),
        };
        Self {
            inputs: inputs.into_iter().flat_map(differences).collect(),
            figures: figures.into_iter().map(figure).collect(),
            refused: None,
        }
    }
}

/// Each item of `b` and then the rest of `a`, with what both have under its key.
fn paired<'a, T>(
    a: &'a [T],
    b: &'a [T],
    key: fn(&T) -> &String,
) -> Vec<(&'a T, [Option<&'a T>; 2])> {
    let find = |all: &'a [T], one: &T| all.iter().find(|other| key(other) == key(one));
    let either = b.iter().chain(a.iter().filter(|one| find(b, one).is_none()));
    either.map(|one| (one, [find(a, one), find(b, one)])).collect()
}

fn differences((either, pair): (&Input, [Option<&Input>; 2])) -> Vec<InputChange> {
    let [a, b] = pair.map(|input| input.map(|input| (&input.value, &input.whole)));
    if a == b {
        return Vec::new();
    }
    let mut shown = pair.map(|input| input.map_or(ABSENT.into(), |input| input.value.clone()));
    // A preset's name beside a description would hide what was edited.
    if let (Some((_, Some(Whole::Lengths(a)))), Some((_, Some(Whole::Lengths(b))))) = (a, b)
        && a.report().preset.is_some() != b.report().preset.is_some()
    {
        shown = [a, b].map(describe);
    }
    let keys = match (a, b) {
        (Some((_, Some(Whole::Model(a)))), Some((_, Some(Whole::Model(b))))) => keys_apart(a, b),
        _ => Vec::new(),
    };
    if shown[0] == shown[1] {
        if !keys.is_empty() {
            return keys;
        }
        shown[1] += ", but not the same";
    }
    [InputChange { name: either.name.clone(), shown }].into_iter().chain(keys).collect()
}

fn keys_apart(a: &Model, b: &Model) -> Vec<InputChange> {
    let configs = [a, b].map(Model::to_object);
    let keys =
        configs[1].keys().chain(configs[0].keys().filter(|key| !configs[1].contains_key(*key)));
    let brief = |value: &Value| match value.to_string() {
        text if text.chars().count() > 40 => text.chars().take(40).chain(['…']).collect(),
        text => text,
    };
    let change = |key: &String| InputChange {
        name: key.clone(),
        shown: configs.each_ref().map(|config| config.get(key).map_or(ABSENT.into(), brief)),
    };
    let apart: Vec<_> =
        keys.filter(|key| configs[0].get(*key) != configs[1].get(*key)).map(change).collect();
    if apart.len() <= MOST_KEYS { apart } else { Vec::new() }
}

fn change(a: &Figure, b: &Figure) -> String {
    match b.value / a.value {
        _ if a.unit != b.unit => ABSENT.into(),
        // Arithmetic in another order moves the last bits.
        _ if (a.value - b.value).abs() <= a.value.abs() * 1e-14 => "same".into(),
        _ if a.unit == Unit::Share => signed_percent(b.value - a.value).replace('%', " points"),
        times if !times.is_finite() => "from none".into(),
        times @ 2.0.. => ratio(times),
        times => signed_percent(times - 1.0),
    }
}
