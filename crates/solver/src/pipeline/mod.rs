//! A pipeline, simulated action by action. An action starts once its stage is free and its input has come.

mod actions;
mod order;

pub use self::actions::{Action, Kind, Pass, Shape};
pub use self::order::Order;

/// What one micro-batch takes on one chunk: forward, the inputs' gradients, and the weights'.
pub type Passes = [f64; 3];

/// The actions of a [`Shape`], ready to be timed. Its `costs` are by micro-batch, and within one by chunk.
pub struct Pipeline {
    shape: Shape,
    /// Each after all that it waits for, and as early as the micro-batches that it waits for allow.
    /// The first stands for the start, and takes no time.
    nodes: Vec<Node>,
    /// Where the nodes begin that wait for each micro-batch and for no later one; and then their end.
    first_nodes: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Node {
    action: Action,
    stage: u32,
    /// The places of the node before it on its stage, and of its input.
    after: [u32; 2],
}

/// An action, and when it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// What runs.
    pub action: Action,
    /// Where.
    pub stage: u32,
    /// From the start of the step.
    pub start: f64,
    /// For how long.
    pub duration: f64,
}

impl Pipeline {
    /// None if its stages would wait for each other for ever.
    pub fn new(shape: Shape) -> Option<Self> {
        let (stages, chunks) = (shape.stages, shape.chunks());
        let mut lists: Vec<_> =
            (0..stages).map(|stage| shape.actions(stage).into_iter().peekable()).collect();
        let key = |Action { pass, micro_batch, chunk }| {
            (micro_batch as usize * chunks + chunk as usize) * 3 + pass as usize
        };
        let start = Action { pass: Pass::Forward, micro_batch: 0, chunk: 0 };
        let mut nodes = vec![Node { action: start, stage: 0, after: [0; 2] }];
        // The place of each action that has one, or else 0.
        let mut places = vec![0; shape.micro_batches * chunks * 3];
        let (mut latest, mut first_nodes) = (vec![0; stages], vec![1]);
        for known in 0..shape.micro_batches as u32 {
            let mut woken: Vec<usize> = (0..stages).collect();
            while let Some(stage) = woken.pop() {
                let input =
                    |action: Action| action.input(chunks as u32).map(|one| places[key(one)]);
                let is_ready = |&one: &Action| one.micro_batch <= known && input(one) != Some(0);
                let Some(action) = lists[stage].next_if(is_ready) else { continue };
                let after = [latest[stage], input(action).unwrap_or(0)];
                (latest[stage], places[key(action)]) = (nodes.len() as u32, nodes.len() as u32);
                nodes.push(Node { action, stage: stage as u32, after });
                let onward = if action.pass == Pass::Forward { 1 } else { stages - 1 };
                woken.extend([(stage + onward) % stages, stage]);
            }
            first_nodes.push(nodes.len());
        }
        lists.iter().all(|list| list.len() == 0).then_some(Self { shape, nodes, first_nodes })
    }

    /// What it was made from.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// When its last action ends.
    pub fn makespan(&self, costs: &[Passes]) -> f64 {
        self.ends(costs).into_iter().fold(0.0, f64::max)
    }

    /// Every action, each stage's in order. Each starts when it would under `pace`, which are the
    /// costs of the slowest pipeline that this one waits for, or else its own.
    pub fn events(&self, costs: &[Passes], pace: &[Passes]) -> Vec<Event> {
        let ends = self.ends(pace);
        let event = |node: &Node| Event {
            action: node.action,
            stage: node.stage,
            start: node.start(&ends),
            duration: self.duration(node.action, node.action.micro_batch, costs),
        };
        self.nodes[1..].iter().map(event).collect()
    }

    fn ends(&self, costs: &[Passes]) -> Vec<f64> {
        let mut ends = vec![0.0; self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate().skip(1) {
            ends[place] =
                node.start(&ends) + self.duration(node.action, node.action.micro_batch, costs);
        }
        ends
    }

    /// Of `action`, if the micro-batch in its place is number `micro_batch` of `costs`.
    #[inline(always)]
    fn duration(&self, action: Action, micro_batch: u32, costs: &[Passes]) -> f64 {
        let passes = &costs[micro_batch as usize * self.shape.chunks() + action.chunk as usize];
        match action.pass {
            Pass::Backward if self.shape.kind != Kind::ZeroBubble => passes[1] + passes[2],
            pass => passes[pass as usize],
        }
    }
}

impl Node {
    #[inline(always)]
    fn start(&self, ends: &[f64]) -> f64 {
        let [previous, input] = self.after.map(|place| ends[place as usize]);
        if previous > input { previous } else { input }
    }
}
