//! Evidence that is the same for every scenario.

use flopsheet_charts::Scatter;
use flopsheet_core::display::{counted, percent};
use flopsheet_core::evidence::{Errors, Source};
use flopsheet_core::time::{BANDS, FITTED, TimedRun};
use serde::{Deserialize, Serialize};

use crate::document::{Block, Cell, Column, Panel, Row, Table, Value};

/// Content that takes no input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Appendix {
    /// How the estimate of a step's time does on them.
    PublishedRuns,
}

impl Appendix {
    /// What stands on its fold.
    pub fn title(self) -> &'static str {
        "How far to trust it: predicted against measured"
    }

    /// Its contents.
    pub fn blocks(self) -> Vec<Block> {
        let runs: Vec<_> = TimedRun::all().iter().map(|run| (run, run.estimate(&FITTED))).collect();
        let lacks = Block::Stack(vec![
            Block::heading(
                "What the evidence lacks",
                "These are healthy NVIDIA runs, of one length each",
            ),
            Block::plain(
                "None packs sequences of mixed lengths, and none has LoRA, a slow GPU, a busy network or a data loader that \
                 falls behind. Published runs are also tuned, so yours may well be slower. Measure one step to anchor the estimate.",
            ),
            Block::plain(format!(
                "The constants were fitted to these runs, which flatters the chart. So the band comes from fits that leave \
                 each source out in turn. Nine in ten of those runs are within {}, and with experts within {}. \
                 That wider band also serves a device or a kind of layer that has no run.",
                percent(BANDS.usual),
                percent(BANDS.rough)
            )),
        ]);
        vec![
            Block::Columns(vec![Panel::keyed(Scatter::of_published(&runs)).into(), lacks]),
            sources(&runs).into(),
            Block::foot(format!(
                "A dot is one of {}. On the dashed line the estimate is exact.",
                counted(runs.len() as u64, "run")
            )),
        ]
    }
}

fn sources(runs: &[(&TimedRun, f64)]) -> Table {
    let row = |source: &Source| {
        let own = runs.iter().filter(|(run, _)| run.source == source);
        let errors = Errors::of(own.map(|(run, estimated)| estimated / run.seconds))?;
        let cells = [
            Value::count(errors.runs as u64).into(),
            Value::share(errors.median).into(),
            Cell::quiet(source.reference).phrase(),
            Cell::quiet(source.inferred).phrase(),
        ];
        Some(Row::new("", source.name, cells))
    };
    let columns = [
        "Source".into(),
        "runs".into(),
        "median error".into(),
        "where".into(),
        Column::meaning("inferred", "What the source does not state."),
    ];
    Table::new("sources", columns, TimedRun::sources().iter().filter_map(row)).named("Sources")
}
