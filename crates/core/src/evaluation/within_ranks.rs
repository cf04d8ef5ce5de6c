//! What context and pipeline parallelism make of a strategy's plan.

use super::Step;
use super::planning::{Planned, Planner};
use crate::cluster::{Mesh, PpSchedule, Stack};
use crate::cost::RowRule;
use crate::count::Count;
use crate::display::{counted, grouped};
use crate::error::{Error, Field, Result};
use crate::job::{Scenario, Settings};
use crate::limits;
use crate::model::Shape;
use crate::parallel::{
    Shard, Sharder, divides_heads, dynamic_groups, layers_per_chunk, megatron_split, runs_in,
};
use crate::plan::{Fitted, Layout, Slot};

/// Packs each rank's sequences again for dynamic groups, and adds the fillers that a schedule needs.
pub(super) fn fitted_to(
    mesh: &Mesh,
    capacity: u32,
    mut layout: Layout,
    fitted: &Fitted,
) -> Result<Layout> {
    if mesh.has_dynamic_groups() {
        let regrouped = layout.iter().map(|rank| regrouped(rank, mesh.cp, capacity, fitted));
        layout = regrouped.collect::<Result<_>>()?;
    }
    let count = mesh.runnable(layout.iter().map(Vec::len).max().unwrap_or(0))?;
    let (all, pieces) = (count as u64 * u64::from(mesh.ranks), mesh.chunks().max(mesh.cp));
    if pieces > 1 && all * u64::from(pieces) > limits::STEP_PIECES {
        let problem = format!(
            "{} times {} chunks of layers or shards pass the limit of 2^22 (4,194,304) for one step.",
            counted(all, "micro-batch"),
            grouped(pieces)
        );
        return Err(Error::new(Field::Batch, problem, "Use a smaller step, or a larger capacity."));
    }
    layout.iter_mut().for_each(|rank| rank.resize(count, Slot::EMPTY));
    Ok(layout)
}

fn regrouped(rank: &[Slot], shards: u32, capacity: u32, fitted: &Fitted) -> Result<Vec<Slot>> {
    let trained = rank.iter().filter(|slot| !slot.filler);
    let places: Vec<u32> = trained.flat_map(|slot| slot.bin.iter().copied()).collect();
    if places.len() > limits::DYNAMIC_SEQUENCES {
        let problem = format!(
            "A rank has {}, above the limit of 2^14 (16,384) for dynamic groups.",
            counted(places.len() as u64, "sequence")
        );
        return Err(Error::new(Field::Batch, problem, "Use a smaller step, or more ranks."));
    }
    let rooms: Vec<u32> = fitted.row(&places).iter().map(|sample| sample.room()).collect();
    let micro_batches = dynamic_groups(&rooms, shards, capacity / shards).into_iter().flatten();
    let slots = micro_batches.map(|groups| {
        let sequences = groups.iter().flat_map(|group| &group.sequences);
        Slot { bin: sequences.map(|&place| places[place as usize]).collect(), filler: false }
    });
    Ok(slots.collect())
}

impl Planner {
    pub(super) fn sharder(&self) -> Sharder {
        let settings = &self.scenario.settings;
        Sharder::new(
            &self.mesh,
            settings.capacity,
            RowRule::new(&settings.training, settings.capacity),
        )
    }

    /// Rank → micro-batch → shard. Without context parallelism there are none.
    pub(super) fn shards(&self, planned: &Planned) -> Vec<Vec<Vec<Shard>>> {
        let (sharder, masks) = (self.sharder(), self.counter.masks());
        let shards = |slot: &Slot| sharder.shards(&planned.batch.fitted.row(&slot.bin), &masks);
        let ranks = planned.layout.iter().filter(|_| self.mesh.cp > 1);
        ranks.map(|rank| rank.iter().map(shards).collect()).collect()
    }
}

impl Step {
    /// The pairs that a micro-batch waits for if its keys pass round a ring: the most of any shard at
    /// each turn, added up. None under Ulysses, and without shards.
    #[doc(hidden)]
    pub fn ring_pairs(&self, rank: usize, micro_batch: usize) -> Option<Count> {
        let (planner, planned) = self.working.plan.as_deref()?;
        let row = planned.batch.fitted.row(&planned.layout.get(rank)?.get(micro_batch)?.bin);
        planner.sharder().ring_pairs(&row, &planner.counter.masks()).map(Count::from)
    }
}

impl Scenario {
    /// What is assumed of the layout, and what the chosen trainer lacks of it, each in a sentence.
    pub fn layout_notes(&self) -> Vec<String> {
        [self.layout_assumptions(), self.layout_warnings()].concat()
    }

    /// Those of them that only say what is assumed.
    #[doc(hidden)]
    pub fn layout_assumptions(&self) -> Vec<String> {
        let (settings, mesh) = (&self.settings, self.settings.mesh());
        let is_assumed =
            settings.is_estimated() && !settings.parallelism.splits_a_rank() && mesh.tp > 1;
        let assumed = is_assumed.then(|| {
            let uneven = if divides_heads(&self.model, mesh.tp) {
                ""
            } else {
                ", though they do not divide the heads"
            };
            format!(
                "The {} of a rank are taken as tensor parallel{uneven}.",
                counted(mesh.tp, "GPU")
            )
        });
        [assumed, self.megatron_note()].into_iter().flatten().collect()
    }

    /// Those of them that make a figure mislead.
    #[doc(hidden)]
    pub fn layout_warnings(&self) -> Vec<String> {
        let (settings, layout) = (&self.settings, &self.settings.parallelism);
        let untimed = (!settings.is_estimated() && (layout.cp > 1 || layout.pp > 1)).then(|| {
            let why = if settings.hardware.device.is_some() {
                "The fitted time"
            } else {
                "Without a device, the step time"
            };
            format!("{why} counts no bubble and no waiting for a shard.")
        });
        untimed.into_iter().chain(settings.unsupported()).collect()
    }

    fn megatron_note(&self) -> Option<String> {
        let (settings, Shape::Config(reading)) = (&self.settings, &self.model.0) else {
            return None;
        };
        let is_unsaid =
            settings.software.stack == Stack::Megatron && settings.parallelism.pp_split.is_empty();
        let (layers, chunks) = (reading.architecture.depth() as u32, settings.mesh().chunks());
        let taken = layers_per_chunk(layers, settings).ok().filter(|_| is_unsaid)?;
        let own =
            [[0, 0], [1, 1]].into_iter().find_map(|ends| megatron_split(layers, chunks, ends));
        match own {
            Some(own) if own == taken => None,
            Some(own) => Some(format!(
                "Layers are split as in torchtitan. Megatron would give each chunk {}.",
                counted(own[0], "layer")
            )),
            None => Some(
                "Layers are split as in torchtitan. Megatron needs such a split written out."
                    .into(),
            ),
        }
    }
}

impl Settings {
    /// If only the other stack runs its schedule with so many `micro_batches` per rank.
    #[doc(hidden)]
    pub fn schedule_warning(&self, micro_batches: u64) -> Option<String> {
        let mesh = self.mesh();
        let shape =
            mesh.pipeline(micro_batches as usize).filter(|_| mesh.pp > 1 && micro_batches > 0)?;
        let runs = runs_in(mesh.schedule, shape.stages, shape.micro_batches, shape.group);
        let (who, lacks) = match self.software.stack {
            // That it has no such schedule at all is said elsewhere.
            Stack::Megatron => {
                ("Megatron", !runs.megatron && mesh.schedule == PpSchedule::Interleaved)
            }
            _ => ("PyTorch", !runs.torch),
        };
        lacks.then(|| {
            let [count, stages] =
                [counted(micro_batches, "micro-batch"), counted(mesh.pp, "stage")];
            format!("{who} does not run this schedule with {count} on {stages}.")
        })
    }
}
