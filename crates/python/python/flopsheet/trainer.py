"""The `Trainer` of transformers, on balanced micro-batches. It is tested with transformers 5.27.1."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import torch
from torch.utils.data import DataLoader
from transformers import Trainer, TrainingArguments

from . import BalancedBatchSampler, Error, MicroBatch, StepDataset, collate


class BalancedTrainer(Trainer):
    """Takes the arguments of `Trainer`, and under `balance` those of `BalancedBatchSampler`, such as `capacity`.

    The lengths, labels, model, ranks, global batch and seed follow from the others, unless `balance` has them.
    `train_dataset` has `input_ids` without padding, and perhaps `labels`. `data_collator` serves only evaluation.
    """

    def __init__(self, model: Any, args: TrainingArguments, *more: Any, balance: Mapping[str, Any], **named: Any):
        # Trainer accumulates a fixed number of micro-batches, so it gets a whole step as one batch.
        args = copy.copy(args)
        args.per_device_train_batch_size *= args.gradient_accumulation_steps
        args.gradient_accumulation_steps = 1
        super().__init__(model, args, *more, **named)
        self._balance = balance
        self._refuse_other_setups()

    def get_train_dataloader(self) -> DataLoader[Any]:
        args, dataset = self.args, self.train_dataset
        keywords = {
            "model": None if "cost" in self._balance else self.model,
            "ranks": args.world_size,
            "rank": args.process_index,
            "batch": args.per_device_train_batch_size * args.world_size,
            "seed": args.seed if args.data_seed is None else args.data_seed,
            "shuffle": args.train_sampling_strategy != "sequential",
            "drop_last": args.dataloader_drop_last,
            "sync": "step" if self._waits_once() else "microbatch",
            **self._balance,
        }
        for keyword, name in [("lengths", "input_ids"), ("labels", "labels")]:
            if keyword not in keywords and name in dataset[0]:
                keywords[keyword] = dataset[name] if hasattr(dataset, "features") else (row[name] for row in dataset)
        if "lengths" not in keywords:
            raise Error("Its rows have no input_ids.", "Tokenize it first.", "train_dataset")
        return DataLoader(
            _MicroBatches(dataset),
            batch_sampler=_Steps(BalancedBatchSampler(**keywords), self),
            collate_fn=_whole_step,
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
        )

    def training_step(self, model: Any, inputs: dict[str, Any], num_items_in_batch: Any = None) -> Any:
        losses = []
        for batch in inputs["micro_batches"]:
            micro_batch, labels = batch.pop("micro_batch"), batch.pop("num_items_in_batch")
            defers = self._waits_once() and not micro_batch.ends_step
            with self.accelerator.no_sync(model) if defers else nullcontext():
                losses.append(super().training_step(model, batch, labels))
        return sum(losses)

    def _waits_once(self) -> bool:
        """Sharded gradients would have to be kept whole to reduce them only once."""
        return not (self.is_fsdp_enabled or self.is_deepspeed_enabled)

    def _refuse_other_setups(self) -> None:
        splits_a_rank = self.get_tp_size() * self.get_cp_size() * self.get_sp_size() > 1
        processes = self.args.world_size
        ranks = self._balance.get("ranks", processes)
        for is_so, problem, advice in [
            (self.args.n_gpu > 1, "One process has several GPUs.", "Start one for each, with torchrun."),
            (ranks != processes, f"The plan is for {ranks} ranks, and {processes} run.", "Leave ranks out of balance."),
            (splits_a_rank, "A rank has several GPUs.", "Use BalancedBatchSampler in a loop of your own."),
            (
                not self.args.average_tokens_across_devices,
                "Ranks would weigh alike.",
                "Set average_tokens_across_devices.",
            ),
            (
                not (self.model_accepts_loss_kwargs or self.compute_loss_func),
                "The model's forward does not take num_items_in_batch.",
                "Give a compute_loss_func that divides by it.",
            ),
        ]:
            if is_so:
                raise Error(problem, advice, "args")


class _Steps:
    """Each step's micro-batches, in the epoch that the trainer has reached."""

    def __init__(self, sampler: BalancedBatchSampler, trainer: Trainer) -> None:
        self.sampler, self.trainer = sampler, trainer

    def __len__(self) -> int:
        return self.sampler.steps

    def __iter__(self) -> Iterator[list[MicroBatch]]:
        self.sampler.set_epoch(self.trainer.state.global_step // len(self))
        return map(self.sampler.step, range(len(self)))


class _MicroBatches:
    def __init__(self, dataset: Any) -> None:
        self.rows = StepDataset(dataset)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, micro_batch: MicroBatch) -> dict[str, Any]:
        return collate(self.rows.__getitems__(micro_batch))


def _whole_step(micro_batches: list[dict[str, Any]]) -> dict[str, Any]:
    """Trainer counts tokens and FLOPs by `input_ids`."""
    return {"micro_batches": micro_batches, "input_ids": torch.cat([one["input_ids"] for one in micro_batches], 1)}
