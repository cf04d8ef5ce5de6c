//! Scenario B beside a pinned A: the inputs that differ, and each figure's change.

use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Model, Result, Saved};
use serde::Serialize;

use super::inputs::{Stated, Whole, describe};
use super::{Digest, FigureChange, pinned_in_view};
use crate::document::{Block, Cell, Column, Medium, Row, Table};

/// With more keys apart than this, two configs are simply different models.
const MOST_KEYS: usize = 4;
pub(super) const ABSENT: &str = "–";

/// How B differs from A.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changes {
    /// The change of the mean over the steps, in a sentence, if both have several.
    pub finding: Option<String>,
    /// Only those that differ.
    pub inputs: Vec<InputChange>,
    /// All that either has.
    pub figures: Vec<FigureChange>,
    /// Why A has no result in this view. Both lists are then empty.
    pub refused: Option<String>,
}

/// One input, in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InputChange {
    /// Its name for people.
    pub name: String,
    /// In A, and in B.
    pub shown: [String; 2],
}

/// What A and B have under one key. At least one of them has something.
struct Pair<'a, T> {
    either: &'a T,
    sides: [Option<&'a T>; 2],
}

impl Changes {
    /// In the view that `saved` opens on. None if nothing is pinned.
    ///
    /// # Errors
    /// When B is refused.
    pub fn of(saved: &Saved, evaluator: &Evaluator) -> Result<Option<Self>> {
        let Some(pinned) = pinned_in_view(saved) else { return Ok(None) };
        let a = pinned.and_then(|pinned| Digest::answered(&pinned, evaluator));
        Ok(Some(Self::between(&a, &Digest::answered(saved, evaluator)?)))
    }

    pub(super) fn between(a: &Result<Digest>, b: &Digest) -> Self {
        let a = match a {
            Ok(a) => a,
            Err(refusal) => return Self::refused(refusal),
        };
        let figures = paired(&a.figures, &b.figures, |figure| &figure.key);
        let inputs = paired(&a.inputs, &b.inputs, |input| &input.key);
        Self {
            finding: figures.iter().find_map(|pair| FigureChange::finding(pair.sides)),
            inputs: inputs.into_iter().flat_map(differences).collect(),
            figures: figures
                .iter()
                .map(|pair| FigureChange::new(pair.either, pair.sides))
                .collect(),
            refused: None,
        }
    }

    pub(super) fn refused(refusal: &Error) -> Self {
        let refused = Some(format!("A has no result in this view. {}", refusal.problem));
        Self { finding: None, inputs: Vec::new(), figures: Vec::new(), refused }
    }

    /// One for the inputs and one for the figures, or else the refusal.
    pub(super) fn blocks(&self) -> Vec<Block> {
        if let Some(refusal) = &self.refused {
            return vec![Block::warning(refusal)];
        }
        let sides = [
            Column::meaning("A", "As it was pinned."),
            Column::meaning("B", "As it stands, here and below."),
        ];
        let input = |InputChange { name, shown: [a, b] }: &InputChange| {
            Row::new(name, name, [Cell::quiet(&a[..]), b[..].into()])
        };
        let inputs = match self.inputs.is_empty() {
            true => Block::Aside(vec![
                Block::plain("In this view, B has the same inputs as the pinned A."),
                Block::note("Change any of them, and see what that does to each figure. One link holds both.").only(Medium::Page),
            ]),
            false => Table::new("differing", [&["Input".into()], &sides[..]].concat(), self.inputs.iter().map(input)).named("Inputs that differ").into(),
        };
        let (means, others): (Vec<_>, Vec<_>) =
            self.figures.iter().partition(|one| one.interval.is_some());
        let columns = [&["Figure".into()], &sides[..], &["Change".into()]].concat();
        vec![
            inputs,
            Table::new("changes", columns, means.into_iter().chain(others).map(FigureChange::row))
                .named("Changes")
                .into(),
        ]
    }
}

/// Each item of `b`, and then the rest of `a`.
fn paired<'a, T>(a: &'a [T], b: &'a [T], key: fn(&T) -> &String) -> Vec<Pair<'a, T>> {
    let find = |all: &'a [T], one: &T| all.iter().find(|other| key(other) == key(one));
    let all = b.iter().chain(a.iter().filter(|one| find(b, one).is_none()));
    all.map(|either| Pair { either, sides: [find(a, either), find(b, either)] }).collect()
}

fn differences(Pair { either, sides }: Pair<Stated>) -> Vec<InputChange> {
    let [a, b] = sides.map(|input| input.map(|input| (&input.value, &input.whole)));
    // An input that only one of them has a use for says nothing while it is at its default.
    if a == b || (sides.contains(&None) && !either.is_notable) {
        return Vec::new();
    }
    let mut shown = sides.map(|input| input.map_or(ABSENT.into(), |input| input.value.clone()));
    let mut keys = Vec::new();
    match sides.map(|input| input?.whole.as_ref()) {
        // A preset's name beside a description would hide what was edited.
        [Some(Whole::Lengths(a)), Some(Whole::Lengths(b))]
            if a.report().preset.is_some() != b.report().preset.is_some() =>
        {
            shown = [a, b].map(describe);
        }
        [Some(Whole::Model(a)), Some(Whole::Model(b))] => keys = keys_apart(a, b),
        _ => {}
    }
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
    let brief = |value: &serde_json::Value| match value.to_string() {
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
