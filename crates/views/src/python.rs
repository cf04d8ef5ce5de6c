//! Python that trains on a job's plan. It holds only numbers and ids, never a user's text.

use flopsheet_core::display::counted;
use flopsheet_core::input::{InputState, Inputs, ValueKind};
use flopsheet_core::{Balancer, Choice, Overlong, ScoreBy, Settings, Strategy, SyncModel};

use crate::context::Job;
use crate::document::Snippet;

/// The RL trainers whose place for the call is documented: the start of their strategies' ids, and that place.
const PLACES: [(&str, &str); 3] = [
    ("prime-rl", "In prime-rl it goes into prepare_batch, in trainer/batch.py."),
    ("slime", "In slime it goes into build_dp_schedule, in utils/dp_schedule.py."),
    (
        "verl",
        "verl gives every rank equally many sequences, so it cannot run this whole plan. In its rearrange_micro_batches, balance evens out one rank's micro-batches.",
    ),
];

/// One for each way to train on the plans of `settings`, which are `job`'s with Flopsheet's own planner.
pub(crate) fn snippets(job: &Job, settings: &Settings) -> Vec<Snippet> {
    let keywords = Keywords::new(job, settings);
    let trainer = (settings.gpus_per_rank == 1).then(|| trainer(&keywords, settings));
    let mut all = vec![plain_loop(&keywords, settings)];
    all.extend(trainer);
    let own = job.scenario.settings.strategy;
    // A job that an RL trainer plans opens on the call for one.
    all.insert(if place_in(own).is_some() { 0 } else { all.len() }, rollouts(&keywords, own));
    all
}

fn plain_loop(keywords: &Keywords, settings: &Settings) -> Snippet {
    let rank = match settings.gpus_per_rank {
        1 => "torch.distributed.get_rank(),".into(),
        gpus => format!("data_parallel_rank,  # the same on a rank's {}", counted(gpus, "GPU")),
    };
    let waiting = match settings.sync {
        SyncModel::Step => {
            "    # Ranks are to wait once, so reduce the gradients only when micro_batch.ends_step.\n"
        }
        _ => "",
    };
    let code = format!(
        "import flopsheet, torch

sampler = flopsheet.BalancedBatchSampler(
    dataset[\"input_ids\"],
    labels=dataset[\"labels\"],  # leave it out if every token has a loss
    rank={rank}
{model}{job}{batch})
loader = torch.utils.data.DataLoader(
    flopsheet.StepDataset(dataset), batch_sampler=sampler, collate_fn=flopsheet.collate
)
for batch in loader:
    micro_batch = batch.pop(\"micro_batch\")
{waiting}    (model(**batch).loss * micro_batch.loss_scale).backward()
    if micro_batch.ends_step:
        optimizer.step()
        optimizer.zero_grad()",
        model = keywords.model,
        job = keywords.job,
        batch = keywords.batch,
    );
    let note = "Each step trains on the same sequences as with DistributedSampler, and gives the same gradients. The model needs a kernel for packed rows, such as FlashAttention.";
    Snippet { name: "PyTorch loop".into(), note: note.into(), code }
}

fn trainer(keywords: &Keywords, settings: &Settings) -> Snippet {
    let code = format!(
        "from flopsheet.trainer import BalancedTrainer

balance = dict(
{}{})
BalancedTrainer(model, args, train_dataset=dataset, balance=balance).train()",
        keywords.job, keywords.batch
    );
    let note = format!(
        "It takes the place of Trainer. Start it on {}, and tokenize the dataset without padding.",
        counted(settings.ranks, "GPU")
    );
    Snippet { name: "transformers Trainer".into(), note, code }
}

fn rollouts(keywords: &Keywords, own: Strategy) -> Snippet {
    let code = format!(
        "import flopsheet

# Rank → micro-batch → indices of the rollouts.
plan = flopsheet.balance(
    lengths,  # of each prompt and its response together
{}{})",
        keywords.model, keywords.job
    );
    let place = place_in(own).unwrap_or("It goes where the trainer deals a step to its ranks.");
    let note = format!(
        "Call it after each rollout. {place} Flopsheet's docs/rl-trainers.md has the patch for verl, prime-rl and slime."
    );
    Snippet { name: "RL trainer".into(), note, code }
}

fn place_in(trainer: Strategy) -> Option<&'static str> {
    PLACES.iter().find(|(id, _)| trainer.id().starts_with(id)).map(|&(_, place)| place)
}

/// Lines of a call.
struct Keywords {
    model: String,
    /// Those that `balance` takes besides.
    job: String,
    batch: String,
}

impl Keywords {
    fn new(job: &Job, settings: &Settings) -> Self {
        let model = match (&job.model.figures.preset, job.scenario.model.coefficients()) {
            (_, Some((linear, pair))) => format!("    cost=({linear}, {pair}),\n"),
            (Some(preset), _) => format!("    model=\"{preset}\",\n"),
            _ => "    model=\"config.json\",\n".into(),
        };
        let states = settings.states(&job.facts()).into_iter().filter(|state| {
            let is_stated = ["capacity", "ranks", "strategy", "sync"].contains(&&state.id[..]);
            let is_used = !Balancer::UNUSED.contains(&&state.id[..]) && state.id != "overlong";
            is_stated || (is_used && state.applies && state.text != state.default)
        });
        let mut lines: String = states.filter_map(|state| keyword(&state)).collect();
        if settings.score_by == ScoreBy::Time {
            lines += "    timings=\"timings.csv\",  # the measured micro-batches\n";
        }
        let is_cut = job.overlong().is_ok_and(|overlong| overlong.sequences > 0);
        lines += &match settings.overlong {
            Overlong::Split if is_cut => {
                "    # Split the sequences that are too long in the dataset first.\n".into()
            }
            Overlong::Split | Overlong::Refuse => String::new(),
            policy => format!("    overlong=\"{}\",\n", policy.id()),
        };
        let batch = settings.batch.map_or("len(dataset)".into(), |batch| batch.to_string());
        Self { model, job: lines, batch: format!("    batch={batch},\n") }
    }
}

fn keyword(state: &InputState) -> Option<String> {
    let (name, text) = (state.declared.flag()?.replace('-', "_"), &state.exact);
    let value = match state.kind.value {
        ValueKind::Switch => "True".into(),
        ValueKind::Whole | ValueKind::Real if !state.kind.is_list => text.clone(),
        _ => format!("\"{}\"", text.replace(' ', ",")),
    };
    Some(format!("    {name}={value},\n"))
}
