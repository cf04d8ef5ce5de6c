//! A model's layers in order, toned by kind.

use flopsheet_core::display::counted;
use flopsheet_core::{LayerKind, ModelReport};
use serde::{Deserialize, Serialize};

use crate::backend::Ink;
use crate::plot::{Frame, Mark, Plot};
use crate::{Chart, Detail, Table, Value};

#[derive(Clone, Copy)]
struct Look {
    ink: Ink,
    height: f64,
}

/// Each kind has its own height as well as its own tone.
const LOOKS: [Look; 6] = [
    Look { ink: Ink::Neutral, height: 0.7 },
    Look { ink: Ink::Accent, height: 1.0 },
    Look { ink: Ink::AccentSoft, height: 0.45 },
    Look { ink: Ink::AccentMid, height: 0.85 },
    Look { ink: Ink::NeutralSoft, height: 0.58 },
    Look { ink: Ink::Filler, height: 1.0 },
];

/// A strip with a cell for each layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayersChart {
    kinds: Vec<LayerKind>,
    layers: Vec<usize>,
}

impl LayersChart {
    /// Charts `model`.
    pub fn new(model: &ModelReport) -> Self {
        Self { kinds: model.layer_kinds.clone(), layers: model.layers.clone() }
    }

    /// The CSS class that the cells of a kind have, for a key beside the strip.
    pub fn class_of(&self, kind: usize) -> &'static str {
        self.look(kind).ink.class()
    }

    /// The commonest kind is the quietest.
    fn look(&self, kind: usize) -> Look {
        let commoner = |&(other, of): &(usize, &LayerKind)| {
            (of.layers, kind) > (self.kinds[kind].layers, other)
        };
        LOOKS[self.kinds.iter().enumerate().filter(commoner).count() % LOOKS.len()]
    }
}

impl Chart for LayersChart {
    fn name(&self) -> String {
        "layers".into()
    }

    fn topic(&self) -> String {
        "Layers".into()
    }

    fn title(&self) -> String {
        format!(
            "{} of {}",
            counted(self.layers.len() as u64, "layer"),
            counted(self.kinds.len() as u64, "kind")
        )
    }

    fn draw(&self, width: f64) -> String {
        let frame = Frame {
            width,
            height: if self.kinds.len() > 1 { 16.0 } else { 12.0 },
            ..Frame::default()
        };
        let plot = Plot::new(frame, 0.0..self.layers.len() as f64, 0.0..1.0);
        // Layers too thin to tell apart are drawn in runs.
        let joined = plot.across(1.0) < 2.0;
        let mut number = 0;
        for run in self.layers.chunk_by(|one, next| joined && one == next) {
            let Look { ink, height } = self.look(run[0]);
            let x = plot.parted(number as f64..(number + run.len()) as f64);
            plot.mark(x, 0.0..height, ink, Mark { number, ..Mark::default() });
            number += run.len();
        }
        plot.finish()
    }

    fn detail(&self, mark: usize) -> Option<Detail> {
        let kind = &self.kinds[*self.layers.get(mark)?];
        Some(Detail { heading: format!("Layer {mark}: {}", kind.description), facts: Vec::new() })
    }

    fn table(&self) -> Table {
        let rows = self
            .kinds
            .iter()
            .map(|kind| vec![kind.description.as_str().into(), Value::count(kind.layers)]);
        Table { columns: vec!["Kind".into(), "Layers".into()], rows: rows.collect() }
    }
}
