//! The order in which each stage runs its actions. PyTorch and Megatron agree on it wherever both run.

/// How a pipeline interleaves its passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Every forward, and then every backward.
    Gpipe,
    /// One forward and one backward in turn, once the pipeline is full.
    OneForwardOneBackward,
    /// That, over several chunks of layers on each stage.
    Interleaved,
    /// With the weights' gradients apart, to fill the gaps.
    ZeroBubble,
}

/// All that decides the actions of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// Its schedule.
    pub kind: Kind,
    /// Chunk c runs on stage c mod this.
    pub stages: usize,
    /// The chunks on each stage.
    pub virtual_stages: usize,
    /// How many cross it.
    pub micro_batches: usize,
    /// How many micro-batches pass one chunk before a stage turns to its next.
    pub group: usize,
}

/// What an action computes. As a number, it is the place of its cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    /// Activations.
    Forward,
    /// The inputs' gradients, and the weights' too unless the schedule has them apart.
    Backward,
    /// The weights' gradients.
    Weight,
}

/// One pass of one micro-batch through one chunk of layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Action {
    /// Which pass.
    pub pass: Pass,
    /// Its place in the order of the micro-batches, from 0.
    pub micro_batch: u32,
    /// From 0, at the embedding.
    pub chunk: u32,
}

impl Action {
    /// As in `F3.1`: micro-batch 3, forward, on chunk 1.
    pub fn name(self) -> String {
        format!("{}{}.{}", ["F", "B", "W"][self.pass as usize], self.micro_batch, self.chunk)
    }

    /// The action whose result it needs, in a pipeline of so many `chunks`.
    pub(super) fn input(self, chunks: u32) -> Option<Self> {
        Some(match self.pass {
            Pass::Forward => Self { chunk: self.chunk.checked_sub(1)?, ..self },
            Pass::Backward if self.chunk + 1 < chunks => Self { chunk: self.chunk + 1, ..self },
            Pass::Backward => Self { pass: Pass::Forward, ..self },
            Pass::Weight => Self { pass: Pass::Backward, ..self },
        })
    }
}

impl Shape {
    /// Over all stages.
    pub fn chunks(self) -> usize {
        self.stages * self.virtual_stages
    }

    /// What `stage` runs, in order.
    pub fn actions(self, stage: usize) -> Vec<Action> {
        let (forwards, backwards) =
            (self.passes(stage, Pass::Forward), self.passes(stage, Pass::Backward));
        let (warm_up, alternating) = forwards.split_at(self.warm_up(stage).min(forwards.len()));
        let has_weights = self.kind == Kind::ZeroBubble;
        let mut weights = backwards.iter().map(|&one| Action { pass: Pass::Weight, ..one });
        let mut actions = warm_up.to_vec();
        for (place, &backward) in backwards.iter().enumerate() {
            actions.extend(alternating.get(place));
            actions.push(backward);
            if has_weights && place >= stage {
                actions.extend(weights.next());
            }
        }
        actions.extend(weights.filter(|_| has_weights));
        actions
    }

    /// The most forwards whose activations `stage` holds at once.
    pub fn in_flight(self, stage: usize) -> usize {
        let frees = if self.kind == Kind::ZeroBubble { Pass::Weight } else { Pass::Backward };
        let held = self.actions(stage).into_iter().scan(0, |held, Action { pass, .. }| {
            *held = *held + usize::from(pass == Pass::Forward) - usize::from(pass == frees);
            Some(*held)
        });
        held.max().unwrap_or(0)
    }

    /// The forwards that `stage` runs before it starts to alternate.
    fn warm_up(self, stage: usize) -> usize {
        let (later, rounds) = (self.stages - 1 - stage, (self.virtual_stages - 1) * self.group);
        match self.kind {
            Kind::Gpipe => self.micro_batches * self.virtual_stages,
            Kind::OneForwardOneBackward => later,
            Kind::Interleaved => rounds + 2 * later,
            Kind::ZeroBubble => rounds + later,
        }
    }

    /// Group by group, and within a group chunk by chunk: upwards forward, and downwards backward.
    fn passes(self, stage: usize, pass: Pass) -> Vec<Action> {
        let mut actions = Vec::with_capacity(self.micro_batches * self.virtual_stages);
        for first in (0..self.micro_batches).step_by(self.group.max(1)) {
            for turn in 0..self.virtual_stages {
                let own = if pass == Pass::Forward { turn } else { self.virtual_stages - 1 - turn };
                let chunk = (own * self.stages + stage) as u32;
                let group = first..self.micro_batches.min(first + self.group);
                actions.extend(group.map(|place| Action {
                    pass,
                    micro_batch: place as u32,
                    chunk,
                }));
            }
        }
        actions
    }
}
