"""A training loop on balanced micro-batches, under DDP or FSDP2. It resumes from its checkpoint.

    torchrun --nproc-per-node 2 plain_loop.py [--fsdp] [--checkpoint FOLDER] [--stop-after STEPS]

The model and the data are tiny and made up, so that it runs on a CPU.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path

import flopsheet
import torch
import torch.distributed as dist
from made_up import conversations, tiny_model
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel
from torchdata.stateful_dataloader import StatefulDataLoader

EPOCHS = 2


def train(is_sharded: bool, checkpoint: Path | None, stop_after: int | None) -> None:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    dataset, model = conversations(), tiny_model().to(device)
    sampler = flopsheet.BalancedBatchSampler(
        dataset["input_ids"],
        labels=dataset["labels"],
        model=model.config,
        capacity=128,
        batch=16,
        ranks=dist.get_world_size(),
        rank=dist.get_rank(),
        # FSDP's ranks wait for each other in every micro-batch, and DDP's only at the end of a step.
        sync="microbatch" if is_sharded else "step",
    )
    loader = StatefulDataLoader(
        flopsheet.StepDataset(dataset), batch_sampler=sampler, collate_fn=flopsheet.collate, num_workers=1
    )
    if is_sharded:
        for module in [*model.model.layers, model]:
            fully_shard(module)
    else:
        model = DistributedDataParallel(model, device_ids=None if device.type == "cpu" else [device])
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)

    parts, steps = {"model": model, "optimizer": optimizer, "loader": loader}, 0
    file = checkpoint / f"rank{dist.get_rank()}.pt" if checkpoint else None
    if file and file.exists():
        steps, states = torch.load(file, weights_only=False)
        for name, part in parts.items():
            part.load_state_dict(states[name])

    step_loss = torch.zeros((), device=device)
    for epoch in range(steps // sampler.steps, EPOCHS):
        sampler.set_epoch(epoch)
        for batch in loader:
            micro_batch = batch.pop("micro_batch")
            with nullcontext() if is_sharded or micro_batch.ends_step else model.no_sync():
                # The model divides by the batch's num_items_in_batch: the labels of the whole step.
                loss = model(**batch).loss
                (loss * micro_batch.loss_scale).backward()
            step_loss += loss.detach()
            if not micro_batch.ends_step:
                continue
            optimizer.step()
            optimizer.zero_grad()
            steps += 1
            dist.all_reduce(step_loss)
            if dist.get_rank() == 0:
                print(f"step {steps}: loss {step_loss:.5f} on {micro_batch.step_tokens} tokens")
            step_loss.zero_()
            if file:
                torch.save((steps, {name: part.state_dict() for name, part in parts.items()}), file)
            if steps == stop_after:
                return


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--fsdp", action="store_true")
    parser.add_argument("--checkpoint", type=Path)
    parser.add_argument("--stop-after", type=int)
    args = parser.parse_args()
    if torch.accelerator.is_available():
        torch.accelerator.set_device_index(dist.get_node_local_rank())
    dist.init_process_group()
    train(args.fsdp, args.checkpoint, args.stop_after)
    dist.destroy_process_group()
