"""What test_training.py runs under torchrun. One start serves all its tests, since importing PyTorch is slow."""

import contextlib
import io
import itertools
import json
import sys
from datetime import timedelta
from pathlib import Path

import flopsheet
import plain_loop
import torch
import torch.distributed as dist
import with_trainer
from datasets import Dataset
from made_up import conversations, tiny_model
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler
from transformers import Trainer, TrainingArguments

BATCH, SEED = 12, 5


def padded(rows):
    width = max(len(row["input_ids"]) for row in rows)

    def column(values, padding):
        return torch.tensor([one + [padding] * (width - len(one)) for one in values])

    return {
        "input_ids": column([row["input_ids"] for row in rows], 0),
        "attention_mask": column([[1] * len(row["input_ids"]) for row in rows], 0),
        "labels": column([row["labels"] for row in rows], -100),
    }


def flat(tensors):
    return torch.cat([(one.full_tensor() if hasattr(one, "full_tensor") else one).flatten() for one in tensors])


def difference(found, expected):
    return float((found - expected).norm() / expected.norm())


def plain_gradients(dataset):
    """Of each global batch, padded, in one process and with the model's own mean loss."""
    order = list(DistributedSampler(dataset, num_replicas=1, rank=0, seed=SEED))
    for start in range(0, len(order), BATCH):
        model = tiny_model()
        model(**padded([dataset[row] for row in order[start : start + BATCH]])).loss.backward()
        yield flat(weight.grad for weight in model.parameters())


def balanced_gradients(dataset, wrapper):
    model, is_sharded = tiny_model(), wrapper == "fsdp2"
    sampler = flopsheet.BalancedBatchSampler(
        dataset["input_ids"],
        labels=dataset["labels"],
        model=model.config,
        capacity=128,
        ranks=2,
        rank=dist.get_rank(),
        batch=BATCH,
        seed=SEED,
        sync="microbatch" if is_sharded else "step",
    )
    if is_sharded:
        for module in [*model.model.layers, model]:
            fully_shard(module)
    else:
        model = DistributedDataParallel(model)
    gradients, fillers = [], 0
    for batch in DataLoader(flopsheet.StepDataset(dataset), batch_sampler=sampler, collate_fn=flopsheet.collate):
        micro_batch = batch.pop("micro_batch")
        fillers += micro_batch.is_filler
        with contextlib.nullcontext() if is_sharded or micro_batch.ends_step else model.no_sync():
            (model(**batch).loss * micro_batch.loss_scale).backward()
        if micro_batch.ends_step:
            gradients.append(flat(weight.grad for weight in model.parameters()))
            model.zero_grad()
    dist.all_reduce(fillers := torch.tensor(fillers))
    return gradients, int(fillers)


def gradients():
    full = [{"input_ids": [token] * 128, "labels": [token] * 128} for token in range(3)]
    datasets = {
        "whole steps": conversations(24),
        "a short last step": conversations(29),
        "a last step of one sequence": conversations(13),
        "fewer sequences than ranks": conversations(1),
        "three full micro-batches": Dataset.from_list(full),
    }
    for (name, dataset), wrapper in itertools.product(datasets.items(), ["ddp", "fsdp2"]):
        found, fillers = balanced_gradients(dataset, wrapper)
        differences = [difference(*pair) for pair in zip(found, plain_gradients(dataset), strict=True)]
        yield f"{name}, {wrapper}", {"differences": differences, "fillers": fillers}


def loops(folder):
    def losses(is_sharded, checkpoint=None, stop_after=None):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            plain_loop.train(is_sharded, checkpoint, stop_after)
        return [float(line.split()[3]) for line in printed.getvalue().splitlines()]

    for wrapper, is_sharded in [("ddp", False), ("fsdp2", True)]:
        (checkpoint := folder / wrapper).mkdir(exist_ok=True)
        # Within an epoch, at its end, and within the next.
        pieces = [losses(is_sharded, checkpoint, stop_after) for stop_after in [2, 3, 4, None]]
        yield f"loop, {wrapper}", {"whole": losses(is_sharded), "pieces": pieces}


def trainers(folder):
    def trained(trainer, **how):
        trainer.train(**how)
        return {
            "losses": [entry["loss"] for entry in trainer.state.log_history if "loss" in entry],
            "norms": [entry["grad_norm"] for entry in trainer.state.log_history if "loss" in entry],
        }

    arguments = with_trainer.arguments(str(folder / "plain"))
    yield "Trainer", trained(Trainer(tiny_model(), arguments, padded, conversations()))
    yield "BalancedTrainer", trained(with_trainer.trainer(str(folder / "balanced")))
    dist.barrier()
    resumed = with_trainer.trainer(str(folder / "resumed"))
    yield "BalancedTrainer, resumed", trained(resumed, resume_from_checkpoint=str(folder / "balanced/checkpoint-4"))


def page(folder):
    """Runs the code that the page writes, and says how far the weights then moved."""
    for file in sorted(Path(__file__).with_name("page").glob("*.txt")):
        dataset, model = conversations(), tiny_model()
        before = flat(model.parameters()).detach()
        names = {
            "dataset": dataset,
            "lengths": [len(row) for row in dataset["input_ids"]],
            "model": model if "Trainer" in file.read_text() else DistributedDataParallel(model),
            "optimizer": torch.optim.SGD(model.parameters(), lr=0.1),
            "args": TrainingArguments(str(folder / "page"), use_cpu=True, num_train_epochs=1, save_strategy="no"),
        }
        exec(file.read_text(), names)  # noqa: S102 - running it is the test
        yield f"page, {file.stem}", {"moved": difference(flat(model.parameters()), before), "plan": names.get("plan")}


if __name__ == "__main__":
    out = Path(sys.argv[1])
    dist.init_process_group("gloo", timeout=timedelta(seconds=120))
    results = dict(itertools.chain(gradients(), loops(out), trainers(out), page(out)))
    if dist.get_rank() == 0:
        (out / "results.json").write_text(json.dumps(results))
    dist.destroy_process_group()
