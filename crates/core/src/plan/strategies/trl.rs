//! TRL's `bfd` packing in `data_utils.py`, applied to one step.
//!
//! TRL knows nothing of ranks. Dealing its bins in turn, unshuffled, is this project's convention;
//! packing first and shuffling is how TRL itself is run.

use super::{Habits, Strategy};
use crate::plan::{Overlong, Packer, Pieces, SyncModel, round_robin};

/// The rows that it packs at a time.
const BUFFER: u32 = 1000;

pub(super) const TRL: Strategy = Strategy {
    id: "trl",
    label: "TRL's packer, unshuffled",
    meaning: "Best-fit decreasing on 1,000 sequences at a time, dealt to the ranks in turn. TRL itself packs first and then shuffles.",
    version: "huggingface/trl at f2cd57710a, 2026-07-24",
    own_estimate: None,
    takes_micro_batches: false,
    habits: Habits {
        sync: Some(SyncModel::Step),
        overlong: Some(Overlong::Truncate),
        software: Habits::TRANSFORMERS,
        cp_layouts: &["zigzag-row", "ulysses"],
        lacks: &["pipeline", "expert"],
        note: "TRL itself packs first and then shuffles, which idles less. For that, choose “Pack first”.",
    },
    plan: |problem| {
        let mut pieces = Pieces { rooms: problem.tokens.to_vec(), ..Pieces::default() };
        let bins = Packer::BestFitDecreasing.pack(&mut pieces, problem.capacity, Some(BUFFER));
        Ok(round_robin(bins, problem.ranks))
    },
};
