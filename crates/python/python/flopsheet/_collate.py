"""A micro-batch's rows as one packed row of tensors."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from ._columns import IGNORED_LABEL
from ._errors import Error
from ._micro_batch import MicroBatch

_OF_THE_LOSS = ("completion_mask", "assistant_masks", "loss_mask")
_OF_MEDIA = ("pixel_values", "pixel_values_videos", "input_features")


class _Rows(list[Any]):
    micro_batch: MicroBatch


class StepDataset:
    """Wraps a dataset, so that a micro-batch's place in its step reaches the collator, as `rows.micro_batch`.

    A loader's workers fetch ahead of the loop, so that place has to travel with the rows.
    """

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> Any:
        return self.dataset[index]

    def __getitems__(self, micro_batch: MicroBatch) -> list[Any]:
        if not isinstance(micro_batch, MicroBatch):
            advice = "Give the loader a BalancedBatchSampler as its batch_sampler, and do not shard it again."
            raise Error("These indices do not come from a BalancedBatchSampler.", advice, "batch_sampler")
        at_once = getattr(self.dataset, "__getitems__", None)
        rows = _Rows(at_once(list(micro_batch)) if at_once else [self.dataset[index] for index in micro_batch])
        rows.micro_batch = micro_batch
        return rows


def collate(rows: Sequence[Any]) -> dict[str, Any]:
    """Joins rows end to end, with no padding. A row is its token ids, or a dict with `input_ids` and perhaps `labels`.

    `input_ids`, `labels` and `position_ids` have the shape (1, tokens). `cu_seqlens` has the sequences' bounds, and
    `max_seqlen` the longest. Other keys repeat those under the names that a model of transformers takes.

    The rows of a `StepDataset` also give `micro_batch`, and `num_items_in_batch` to divide the loss by.
    They are cut as planned, and a filler has no labels.
    """
    import torch

    micro_batch: MicroBatch | None = getattr(rows, "micro_batch", None)
    tokens, labels = zip(*map(_tokens_and_labels, rows), strict=True)
    lengths = [len(row) for row in tokens] if micro_batch is None else micro_batch.lengths
    if micro_batch is not None:
        _check_lengths(micro_batch, tokens)
    input_ids, all_labels = (torch.cat([row[:n] for row, n in zip(one, lengths)]) for one in (tokens, labels))
    bounds = torch.tensor(list(accumulate(lengths, initial=0)), dtype=torch.int32)
    position_ids = torch.cat([torch.arange(length) for length in lengths])
    # Otherwise the end of one sequence would learn to predict the start of the next.
    all_labels[position_ids == 0] = IGNORED_LABEL
    batch = {
        "input_ids": input_ids[None],
        "labels": all_labels[None],
        "position_ids": position_ids[None],
        **dict.fromkeys(["cu_seqlens", "cu_seq_lens_q", "cu_seq_lens_k"], bounds),
        **dict.fromkeys(["max_seqlen", "max_length_q", "max_length_k"], max(lengths)),
        # With a cache, transformers lets the sequences of a row attend to each other.
        "use_cache": False,
    }
    if micro_batch is None:
        return batch
    if micro_batch.is_filler:
        all_labels[:] = IGNORED_LABEL
    _check_labels(micro_batch, int((all_labels != IGNORED_LABEL).sum()))
    return {**batch, "num_items_in_batch": max(micro_batch.step_labels, 1), "micro_batch": micro_batch}


def to_device(batch: Mapping[str, Any], device: Any) -> dict[str, Any]:
    """Moves the tensors of a collated batch, and leaves its other values as they are."""
    import torch

    return {key: value.to(device) if torch.is_tensor(value) else value for key, value in batch.items()}


def _tokens_and_labels(row: Any) -> tuple[Any, Any]:
    import torch

    row = row if isinstance(row, Mapping) else {"input_ids": row}
    if "input_ids" not in row:
        raise Error(f"A row has no input_ids, only {list(row)}.", "Tokenize the dataset first.", "dataset")
    unused = [key for key in _OF_MEDIA + (() if "labels" in row else _OF_THE_LOSS) if row.get(key) is not None]
    if unused:
        advice = "Put a mask into labels, as -100. For images or sound, write a collator of your own."
        raise Error(f"A row has {unused[0]}, which would be left out.", advice, "dataset")
    if 0 in row.get("attention_mask", ()):
        raise Error("A row is padded: its attention_mask has a 0.", "Tokenize without padding.", "dataset")
    tokens = torch.as_tensor(row["input_ids"], dtype=torch.long)
    labels = torch.as_tensor(row.get("labels", tokens), dtype=torch.long)
    if tokens.ndim != 1 or labels.shape != tokens.shape:
        problem = f"A row's input_ids have the shape {tuple(tokens.shape)}, and its labels {tuple(labels.shape)}."
        raise Error(problem, "Give one flat list of each, equally long, and do not shift the labels.", "dataset")
    return tokens, labels


def _check_lengths(micro_batch: MicroBatch, tokens: Sequence[Any]) -> None:
    for index, row, planned in zip(micro_batch, tokens, micro_batch.lengths, strict=True):
        if min(len(row), micro_batch.max_length) != planned:
            problem = f"Row {index} has {len(row):,} tokens, but the sampler planned for {planned:,}."
            raise Error(problem, "Take the lengths from this same dataset, in this order.", "lengths")


def _check_labels(micro_batch: MicroBatch, found: int) -> None:
    """A wrong count would scale the loss wrongly, and nothing else would show it."""
    if found != micro_batch.labels:
        problem = f"{found:,} tokens of a micro-batch have a loss, but the sampler counted {micro_batch.labels:,}."
        raise Error(problem, 'Give the sampler labels=dataset["labels"].', "labels")
