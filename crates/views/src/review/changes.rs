//! Scenario B beside a pinned A: the inputs that differ, and each figure's change.

use flopsheet_core::display::{ratio, signed_percent};
use flopsheet_core::evaluator::Evaluator;
use flopsheet_core::{Error, Model, Result, Saved};
use serde::Serialize;

use super::inputs::{Stated, Whole, describe};
use super::{Digest, pinned_in_view};
use crate::document::{Block, Cell, Column, KeyFigure, Medium, Row, Table, Tone, Value};

/// With more keys apart than this, two configs are simply different models.
const MOST_KEYS: usize = 4;
const ABSENT: &str = "–";
const SAME: &str = "same";

/// How B differs from A.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changes {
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

/// One figure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FigureChange {
    /// Its name for programs.
    pub key: String,
    /// Its name for people.
    pub name: String,
    /// In A, and in B. A share is from 0 to 1.
    pub values: [Option<f64>; 2],
    /// Those two, as people read them.
    pub shown: [String; 2],
    /// From one to the other, in words.
    pub change: String,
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
        match a {
            Ok(a) => Self {
                inputs: paired(&a.inputs, &b.inputs, |input| &input.key)
                    .into_iter()
                    .flat_map(differences)
                    .collect(),
                figures: paired(&a.figures, &b.figures, |figure| &figure.key)
                    .into_iter()
                    .map(FigureChange::new)
                    .collect(),
                refused: None,
            },
            Err(refusal) => Self::refused(refusal),
        }
    }

    pub(super) fn refused(refusal: &Error) -> Self {
        let refused = Some(format!("A has no result in this view. {}", refusal.problem));
        Self { inputs: Vec::new(), figures: Vec::new(), refused }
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
        let columns = [&["Figure".into()], &sides[..], &["Change".into()]].concat();
        vec![
            inputs,
            Table::new("changes", columns, self.figures.iter().map(FigureChange::row))
                .named("Changes")
                .into(),
        ]
    }
}

impl FigureChange {
    fn new(Pair { either, sides }: Pair<KeyFigure>) -> Self {
        Self {
            key: either.key.clone(),
            name: either.name.clone(),
            values: sides.map(|figure| figure?.value.to_f64()),
            shown: sides
                .map(|figure| figure.map_or(ABSENT.into(), |figure| figure.value.to_string())),
            change: sides[0].zip(sides[1]).and_then(|(a, b)| change(a, b)).unwrap_or(ABSENT.into()),
        }
    }

    fn row(&self) -> Row {
        let side = |place: usize, tone| match self.values[place] {
            Some(value) => Cell::toned(tone, Value::number(value, "", self.shown[place].clone())),
            None => Cell::absent(),
        };
        let change = Cell::toned(
            if self.change == SAME { Tone::Quiet } else { Tone::Changed },
            &self.change[..],
        );
        Row::new(&self.key, &self.name, [side(0, Tone::Quiet), side(1, Tone::Plain), change])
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

/// None for figures of different units.
fn change(a: &KeyFigure, b: &KeyFigure) -> Option<String> {
    let (from, to) = (a.value.to_f64()?, b.value.to_f64()?);
    (a.value.unit == b.value.unit).then(|| match to / from {
        // Arithmetic in another order moves the last bits.
        _ if (from - to).abs() <= from.abs() * 1e-14 => SAME.into(),
        _ if a.is_share => signed_percent(to - from).replace('%', " points"),
        times if !times.is_finite() => "from none".into(),
        times @ 2.0.. => ratio(times),
        times => signed_percent(times - 1.0),
    })
}
