//! The fullest moment of a step, found by following each stage through its schedule.

use flopsheet_solver::pipeline::{Action, Kind, Pass};

use super::{Footprint, MemoryBreakdown, Moment, StepMemory};
use crate::cluster::PpSchedule;

/// One pass on one stage, and what is held as it starts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub(super) rank: usize,
    pub(super) stage: usize,
    pub(super) micro_batch: u32,
    chunk: usize,
    pub(super) tokens: u64,
    /// The forward passes whose backward is still to come, this one's included.
    pub(super) in_flight: u32,
    /// The bytes that the others of those keep.
    others: f64,
    has_gradients: bool,
}

type Bytes = MemoryBreakdown<f64>;

impl Footprint {
    /// `ranks` has the tokens that each of its micro-batches puts on one GPU. Their number is one that the
    /// schedule runs. None if they are all empty.
    pub(crate) fn peak(&self, ranks: &[Vec<u64>]) -> Option<StepMemory> {
        self.peak_beside(ranks, 0)
    }

    /// With `more` micro-batches like each rank's first in flight on every stage, all the time.
    fn peak_beside(&self, ranks: &[Vec<u64>], more: u32) -> Option<StepMemory> {
        let shape = self.mesh.pipeline(ranks.first()?.len())?;
        let frees = if shape.kind == Kind::ZeroBubble { Pass::Weight } else { Pass::Backward };
        let mut fullest: Option<(f64, Moment, Place)> = None;
        for stage in 0..shape.stages {
            let actions = shape.actions(stage);
            for (rank, tokens) in ranks.iter().enumerate() {
                let start = Place {
                    rank,
                    stage,
                    in_flight: more,
                    others: f64::from(more) * self.kept(stage, *tokens.first()?),
                    has_gradients: self.has_gradient_buffers,
                    ..Place::default()
                };
                self.follow(start, &actions, frees, tokens, &mut |moment, place| {
                    let bytes = self.at(moment, place).total();
                    if fullest.is_none_or(|(most, ..)| bytes > most) {
                        fullest = Some((bytes, moment, *place));
                    }
                });
            }
        }
        fullest.map(|(_, moment, place)| self.figures(self.at(moment, &place), moment, &place))
    }

    /// With `count` micro-batches on a rank, or the next number that the schedule runs, each of `tokens` over all its shards.
    pub(crate) fn peak_of_equal(&self, tokens: u64, count: usize) -> Option<StepMemory> {
        // After a few rounds a schedule only repeats itself. GPipe then still holds all that it has begun.
        let enough = 4 * self.mesh.pp.max(self.mesh.group.unwrap_or(0)) as usize;
        let more =
            if self.mesh.schedule == PpSchedule::Gpipe { count.saturating_sub(enough) } else { 0 };
        let followed = self.mesh.runnable(count.min(enough)).ok()?;
        self.peak_beside(&[vec![tokens.div_ceil(self.mesh.cp.into()); followed]], more as u32)
    }

    /// What a forward pass through `chunk` holds until its backward pass.
    fn kept(&self, chunk: usize, tokens: u64) -> f64 {
        let head = if chunk + 1 == self.chunks.len() { self.head.waiting } else { 0.0 };
        tokens as f64 * (self.chunks[chunk].saved + head)
    }

    /// Visits each moment at which the stage can be fullest.
    fn follow(
        &self,
        mut place: Place,
        actions: &[Action],
        frees: Pass,
        tokens: &[u64],
        visit: &mut impl FnMut(Moment, &Place),
    ) {
        let mut held = place.others;
        for &Action { pass, micro_batch, chunk } in actions {
            let (tokens, chunk) = (tokens[micro_batch as usize], chunk as usize);
            if tokens == 0 {
                continue;
            }
            let is_last = chunk + 1 == self.chunks.len();
            let kept = self.kept(chunk, tokens);
            if pass == Pass::Forward {
                (held, place.in_flight) = (held + kept, place.in_flight + 1);
            }
            place = Place { micro_batch, chunk, tokens, others: (held - kept).max(0.0), ..place };
            if is_last && pass != Pass::Weight {
                visit(Moment::Loss, &place);
            }
            match pass {
                Pass::Forward if !self.has_backward => visit(Moment::Forward, &place),
                Pass::Backward if self.has_backward => {
                    [Moment::TopLayer, Moment::BottomLayer, Moment::End]
                        .into_iter()
                        .for_each(|moment| visit(moment, &place));
                    place.has_gradients = true;
                }
                _ => {}
            }
            if pass == frees {
                (held, place.in_flight) = (held - kept, place.in_flight - 1);
            }
        }
    }

    fn at(&self, moment: Moment, place: &Place) -> Bytes {
        let (state, chunk, head) =
            (&self.states[place.stage], &self.chunks[place.chunk], &self.head);
        let tokens = place.tokens as f64;
        let head_gradient = if place.chunk + 1 == self.chunks.len() { head.gradient } else { 0.0 };
        let earlier = if place.has_gradients { state.gradients } else { 0.0 };
        let all = state.gradients + if place.has_gradients { state.late_buckets } else { 0.0 };
        // The next layer's weights are gathered while this one runs.
        let two_layers = 2.0 * state.gathered_layer;
        let in_backward = head_gradient + state.layer_gradients + tokens * chunk.backward;
        let (gradients, activations, gathered, temporaries) = match moment {
            Moment::Forward => (0.0, chunk.layer, state.copied + two_layers, 0.0),
            Moment::Loss => {
                let gradient = if head.is_fused { head_gradient } else { 0.0 };
                (
                    earlier,
                    chunk.saved + head.saved,
                    state.copied + state.gathered_layer,
                    gradient + tokens * head.hidden,
                )
            }
            Moment::TopLayer => {
                (earlier, chunk.saved + chunk.recomputed, state.copied + two_layers, in_backward)
            }
            Moment::BottomLayer => (all, chunk.layer, state.copied_ends + two_layers, in_backward),
            Moment::End => (all, 0.0, 0.0, state.end_gradients),
        };
        Bytes {
            parameters: state.parameters,
            gradients: gradients + state.lasting_buckets,
            optimizer: state.optimizer,
            activations: place.others + tokens * activations,
            logits: if moment == Moment::Loss {
                head.logits * tokens.min(head.most_tokens)
            } else {
                0.0
            },
            gathered,
            temporaries,
        }
    }
}
