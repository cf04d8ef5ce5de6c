//! The settings that can be changed to save memory, each with its values from the mildest up.

use crate::choice::Choice;
use crate::cluster::{FrozenWeights, Fusion, Loss, Optimizer, PpSchedule, Sharding};
use crate::cost::{Mode, Recompute};
use crate::display::{binary, counted};
use crate::input::Texts;
use crate::job::Settings;
use crate::limits;

/// One value of one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// In words, to stand within a sentence.
    pub label: String,
    /// What to type, by the ids of inputs. An empty text lets an input follow from the others.
    pub texts: Texts,
}

/// In the order in which they are tried. A lower capacity comes last, since its values depend on the others.
pub(super) const LEVERS: [fn(&Settings) -> Vec<Change>; 10] = [
    fused_loss,
    recomputation,
    sharding,
    one_shard_group,
    plain_schedule,
    expert_parallelism,
    context_parallelism,
    fused_kernels,
    four_bits,
    offloading,
];

/// Of the degrees of parallelism that may run.
const TRIED: usize = 4;

impl Change {
    fn new<const N: usize>(label: impl Into<String>, texts: [(&str, &str); N]) -> Self {
        Self { label: label.into(), texts: texts.map(|(id, text)| (id.into(), text.into())).into() }
    }

    /// A given number of micro-batches grows `times` as large, so that a step holds as many tokens.
    fn keeping_the_batch(mut self, settings: &Settings, times: f64) -> Self {
        let count = settings.micro_batches.map(|count| (f64::from(count) * times).ceil());
        self.texts.extend(count.map(|count| ("micro_batches".into(), count.to_string())));
        self
    }
}

fn fused_loss(settings: &Settings) -> Vec<Change> {
    let change = || Change::new("a fused loss", [("loss", Loss::Chunked.id())]);
    Vec::from_iter((settings.software.loss == Loss::Plain).then(change))
}

fn recomputation(Settings { training, .. }: &Settings) -> Vec<Change> {
    let change = || Change::new("full recomputation", [("recompute", Recompute::Full.id())]);
    Vec::from_iter(
        (training.mode != Mode::Forward && training.recompute != Recompute::Full).then(change),
    )
}

fn sharding(settings: &Settings) -> Vec<Change> {
    let mesh = settings.mesh();
    let stronger = Sharding::ALL.iter().filter(|&&one| one > mesh.sharding && mesh.replicas() > 1);
    stronger.map(|one| Change::new(one.label(), [("sharding", one.id()), ("sync", "")])).collect()
}

fn one_shard_group(settings: &Settings) -> Vec<Change> {
    Vec::from_iter(
        settings.mesh().shard_group.map(|_| Change::new("one shard group", [("shard_group", "")])),
    )
}

/// It has the fewest micro-batches in flight.
fn plain_schedule(settings: &Settings) -> Vec<Change> {
    let (mesh, plain) = (settings.mesh(), PpSchedule::OneForwardOneBackward);
    let mut change = Change::new("the 1F1B schedule", [("pp_schedule", plain.id())]);
    if mesh.virtual_stages > 1 {
        change.texts.extend(Change::new("", [("virtual_stages", "1"), ("pp_split", "")]).texts);
    }
    Vec::from_iter((mesh.schedule != plain).then_some(change))
}

/// Those that do not divide the model's experts are refused later.
fn expert_parallelism(settings: &Settings) -> Vec<Change> {
    let mesh = settings.mesh();
    let gpus = mesh.replicas() * u64::from(mesh.tp);
    let degrees = (1..=TRIED)
        .map(|doublings| u64::from(mesh.ep) << doublings)
        .filter(|&ep| gpus.is_multiple_of(ep));
    degrees
        .map(|ep| {
            Change::new(format!("expert parallel {ep}"), [("ep", &ep.to_string()), ("sync", "")])
        })
        .collect()
}

fn four_bits(settings: &Settings) -> Vec<Change> {
    let change =
        || Change::new("4-bit frozen weights", [("frozen_weights", FrozenWeights::FourBit.id())]);
    Vec::from_iter(
        (settings.training.mode == Mode::Lora && !settings.has_quantized_weights()).then(change),
    )
}

/// On the same GPUs, and so with fewer ranks.
fn context_parallelism(settings: &Settings) -> Vec<Change> {
    let mesh = settings.mesh();
    let factors =
        (2..=limits::SHARDS / mesh.cp).filter(|&factor| mesh.ranks.is_multiple_of(factor));
    let change = |factor: u32| {
        let [cp, ranks] = [mesh.cp * factor, mesh.ranks / factor];
        let label = format!("context parallel {cp} on {}", counted(ranks, "rank"));
        let mut change = Change::new(
            label,
            [("cp", &cp.to_string()), ("ranks", &ranks.to_string()), ("gpus_per_rank", "")],
        );
        // The GPUs per rank alone stood for it.
        change.texts.extend(
            (settings.parallelism.tp.is_none() && mesh.tp > 1)
                .then(|| ("tp".into(), mesh.tp.to_string())),
        );
        change.keeping_the_batch(settings, factor.into())
    };
    factors.take(TRIED).map(change).collect()
}

fn fused_kernels(settings: &Settings) -> Vec<Change> {
    let change = || Change::new("fused kernels", [("fusion", Fusion::Full.id())]);
    Vec::from_iter((settings.software.fusion != Fusion::Full).then(change))
}

fn offloading(Settings { training, software, .. }: &Settings) -> Vec<Change> {
    let change =
        || Change::new("the optimizer on the CPU", [("optimizer", Optimizer::AdamwOffload.id())]);
    Vec::from_iter(
        (training.mode != Mode::Forward && software.optimizer == Optimizer::Adamw).then(change),
    )
}

pub(super) fn capacity(settings: &Settings, capacity: u32) -> Change {
    let label = format!("a capacity of {}", binary(capacity.into()));
    Change::new(label, [("capacity", &capacity.to_string())])
        .keeping_the_batch(settings, f64::from(settings.capacity) / f64::from(capacity))
}
