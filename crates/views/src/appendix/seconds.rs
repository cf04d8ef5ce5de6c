//! How the estimate of a step's time does on published runs.

use flopsheet_charts::Scatter;
use flopsheet_core::display::{counted, percent};
use flopsheet_core::time::{BANDS, FITTED, TimedRun};

use super::sources;
use crate::document::{Block, Panel};

pub(super) fn blocks() -> Vec<Block> {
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
        sources(
            TimedRun::sources(),
            runs.iter().map(|(run, estimated)| (run.source, estimated / run.seconds)),
        )
        .into(),
        Block::foot(format!(
            "A dot is one of {}. On the dashed line the estimate is exact.",
            counted(runs.len() as u64, "run")
        )),
    ]
}
