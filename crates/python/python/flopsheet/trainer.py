"""The `Trainer` of transformers, on balanced micro-batches. It is tested with transformers 5.27.1."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import torch
from torch.utils.data import DataLoader, IterableDataset
from transformers import Trainer, TrainingArguments

from . import BalancedBatchSampler, Error, MicroBatch, StepDataset, check_packing, collate
from ._errors import warn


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
        self._note_differences()
        self._has_checked_packing = False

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
                keywords[keyword] = _column(dataset, name)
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
        if not self._has_checked_packing:
            check_packing(model)
            self._has_checked_packing = True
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

    def _note_differences(self) -> None:
        strategy, config = self.args.train_sampling_strategy, getattr(self.model, "config", None)
        if strategy not in ("random", "sequential"):
            warn([f"The sampling strategy {strategy} is not used. Steps are drawn at random, and then balanced."])
        if getattr(config, "output_router_logits", False):
            warn(["The router's loss is added once for each micro-batch, so its weight changes with their number."])

    def _refuse_other_setups(self) -> None:
        splits_a_rank = self.get_tp_size() * self.get_cp_size() * self.get_sp_size() > 1
        processes = self.args.world_size
        ranks = self._balance.get("ranks", processes)
        is_streamed = isinstance(self.train_dataset, IterableDataset)
        for is_so, problem, advice in [
            (is_streamed, "The dataset is streamed.", "Give one whose rows have indices."),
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


def _column(dataset: Any, name: str) -> Any:
    is_stored = name in getattr(dataset, "column_names", ()) and dataset.format["type"] != "custom"
    return dataset[name] if is_stored else (dataset[row][name] for row in range(len(dataset)))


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
