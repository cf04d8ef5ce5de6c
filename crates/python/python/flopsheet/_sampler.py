"""A batch sampler for PyTorch's `DataLoader`."""

from __future__ import annotations

import operator
import sys
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _columns
from ._balance import balancer, frozen
from ._errors import Error, warn
from ._micro_batch import MicroBatch
from ._native import Balancer, shuffled, whole_number

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import BalanceKeywords, Model

# The fewest for which a model has a next token to predict.
_FILLER_TOKENS = 2


class _Position(NamedTuple):
    """What comes next in an epoch."""

    yielded: int = 0
    step: int = 0
    micro_batch: int = 0
    plan: int = 0
    """Within a step, a checksum of its plan."""


class BalancedBatchSampler:
    """Yields one rank's micro-batches, each a `MicroBatch`: a list of indices that knows its step.

    A step has the `batch` sequences that `DistributedSampler` gives all ranks together with this `seed`.
    Only their packing differs. Every rank works out the same plan, with no communication.

    `lengths` has each sequence's token ids, or their number. If some tokens have no loss, `labels` has each
    sequence's labels, or how many of them count. `rank` is the data-parallel rank. `drop_last` leaves out
    a last step that is short. The other keywords are those of `balance`.
    """

    def __init__(
        self,
        lengths: Iterable[Any],
        model: Model | None = None,
        *,
        rank: int,
        batch: int | str,
        seed: int = 0,
        shuffle: bool = True,
        drop_last: bool = False,
        labels: Iterable[Any] | None = None,
        **keywords: Unpack[BalanceKeywords],
    ) -> None:
        self._job = frozen({"model": model, **keywords})
        self._balancer = balancer(self._job)
        self._rank = _within("rank", rank, 0, self._balancer.ranks - 1)
        _doubt_ranks(self._balancer.ranks)
        self._batch = _within("batch", whole_number(batch, "batch") if isinstance(batch, str) else batch, 1, 2**20)
        self._seed, self._shuffle = _within("seed", seed, -(2**63), 2**64 - 1), bool(shuffle)
        numbers = _columns.whole_numbers(_columns.lengths(lengths), "lengths")
        self._lengths = array("I", self._balancer.kept(numbers.tobytes()))
        self._labels = None if labels is None else self._counted(labels)
        self._sequences = len(self._lengths) - self._lengths.count(0)
        self._drop_last = drop_last
        if self.steps == 0:
            problem = f"{self._sequences:,} sequences make no step of {self._batch:,}."
            raise Error(problem, "Give more of them" + (", or keep the last step." if drop_last else "."), "lengths")
        self._checksum = zlib.crc32(self._lengths)
        # By its epoch, a position that was loaded and has not been taken up.
        self._loaded: dict[int, _Position] = {}
        self._micro_batches: int | None = None
        self._epoch, self._is_epoch_set = -1, False
        self._enter(0)

    @property
    def steps(self) -> int:
        """The optimizer steps of an epoch."""
        whole, rest = divmod(self._sequences, self._batch)
        return whole + (rest > 0 and not self._drop_last)

    def set_epoch(self, epoch: int) -> None:
        """Call it before each epoch, on every rank, for a new shuffle."""
        self._is_epoch_set = True
        _doubt_epoch(epoch, max(self._loaded, default=0))
        self._enter(_within("epoch", epoch, 0, 2**32))

    def step(self, step: int) -> list[MicroBatch]:
        """This rank's micro-batches in one step of the epoch."""
        return self._planned(_within("step", step, 0, self.steps - 1))[0]

    def __len__(self) -> int:
        """This rank's micro-batches in the epoch. It plans every step to know that, so prefer `steps`."""
        if self._micro_batches is None:
            self._micro_batches = sum(len(self._plan(self._rows(step))[0]) for step in range(self.steps))
        return self._micro_batches

    def __iter__(self) -> Iterator[MicroBatch]:
        self._position = self._loaded.get(self._epoch, _Position())
        # A loader makes iterators that it never starts, so a loaded position lasts until one does, or is empty.
        if self._position.step >= self.steps:
            self._loaded = {}
        return self._from(self._position)

    def state_dict(self) -> dict[str, Any]:
        """Its place in the epoch. Behind prefetching workers it runs ahead, so save a `StatefulDataLoader`'s."""
        return {"epoch": self._epoch, **self._position._asdict(), **self._what_steps_hold()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The next iteration goes on from `state`. Between steps, the ranks and the capacity may have changed."""
        expected = self.state_dict()
        if not expected.keys() <= state.keys():
            raise Error("It is not the state of this sampler.", "Give what its state_dict() returned.", "state")
        for name in self._what_steps_hold():
            if state[name] != expected[name]:
                problem = f"It was saved with {name} = {state[name]}, and this sampler has {expected[name]}."
                raise Error(problem, "Resume with the same data and settings, or start a new epoch.", "state")
        position = _Position(*(state[name] for name in _Position._fields))
        # A loader loads its state late, when the loop may have set the next epoch already.
        epoch = state["epoch"] if self._position.yielded else max(self._epoch, state["epoch"])
        if self._is_epoch_set:
            _doubt_epoch(self._epoch, state["epoch"])
        self._enter(state["epoch"])
        if position.micro_batch > 0 and self._planned(position.step)[1] != position.plan:
            problem = "It was saved within a step, which this sampler plans in another way."
            raise Error(problem, "Resume with the same settings, or from the end of a step.", "state")
        self._position, self._loaded = position, {self._epoch: position}
        self._enter(epoch)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_balancer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _balancer=Balancer(dict(state["_job"])))

    def _what_steps_hold(self) -> dict[str, Any]:
        return {"batch": self._batch, "seed": self._seed, "shuffle": self._shuffle, "lengths_crc32": self._checksum}

    def _counted(self, labels: Iterable[Any]) -> array[int]:
        counts = _columns.whole_numbers(_columns.labels(labels, self._balancer.limit), "labels")
        if len(counts) != len(self._lengths):
            problem = f"There are {len(counts):,} rows of labels, and {len(self._lengths):,} lengths."
            raise Error(problem, "Take both from the same dataset.", "labels")
        return counts

    def _enter(self, epoch: int) -> None:
        if epoch == self._epoch:
            return
        self._epoch, self._position = epoch, self._loaded.get(epoch, _Position())
        self._micro_batches = None
        self._order: Sequence[int] = range(len(self._lengths))
        if self._sequences < len(self._lengths):
            self._order = array("I", (row for row in self._order if self._lengths[row]))
        if self._shuffle:
            places = array("I", shuffled(self._sequences, (self._seed + epoch) % 2**32))
            is_whole = isinstance(self._order, range)
            self._order = places if is_whole else array("I", map(self._order.__getitem__, places))

    def _from(self, start: _Position) -> Iterator[MicroBatch]:
        self._loaded, yielded, skipped = {}, start.yielded, start.micro_batch
        for step in range(start.step, self.steps):
            micro_batches, checksum = self._planned(step)
            for done, micro_batch in enumerate(micro_batches[skipped:], skipped + 1):
                yielded += 1
                within = _Position(yielded, step, done, checksum)
                self._position = _Position(yielded, step + 1) if micro_batch.ends_step else within
                yield micro_batch
            skipped = 0

    def _rows(self, step: int) -> Sequence[int]:
        return self._order[step * self._batch : (step + 1) * self._batch]

    def _plan(self, rows: Sequence[int]) -> list[list[list[int]]]:
        return self._balancer.plan(array("I", map(self._lengths.__getitem__, rows)).tobytes())

    def _planned(self, step: int) -> tuple[list[MicroBatch], int]:
        """This rank's micro-batches, and a checksum of all ranks'."""
        rows, lengths, limit = self._rows(step), self._lengths, self._balancer.limit
        plan = self._plan(rows)
        step_tokens, step_labels = sum(map(lengths.__getitem__, rows)), self._labels_in(rows)
        filled = sum(bool(places) for rank in plan for places in rank)
        micro_batches: list[MicroBatch] = []
        for places in plan[self._rank]:
            one = MicroBatch([rows[place] for place in places] or [min(rows, key=lengths.__getitem__)])
            one.step, one.step_tokens, one.step_labels = step, step_tokens, step_labels
            one.step_micro_batches = filled
            one.ends_step, one.is_filler = len(micro_batches) + 1 == len(plan[0]), not places
            one.max_length = min(_FILLER_TOKENS, limit) if one.is_filler else limit
            one.lengths = [min(lengths[row], one.max_length) for row in one]
            one.labels, one.loss_scale = (0, 0) if one.is_filler else (self._labels_in(one), len(plan))
            micro_batches.append(one)
        return micro_batches, zlib.crc32(repr(plan).encode())

    def _labels_in(self, rows: Sequence[int]) -> int:
        if self._labels is None:
            return sum(map(self._lengths.__getitem__, rows)) - len(rows)
        return sum(map(self._labels.__getitem__, rows))


def _doubt_ranks(ranks: int) -> None:
    """The sequences of a rank that does not run would be lost in silence."""
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        processes = distributed.get_world_size()
        if processes % ranks:
            warn(
                [f"The plan is for {ranks} ranks, but {processes} processes run. Some sequences may not be trained on."]
            )


def _doubt_epoch(epoch: int, saved: int) -> None:
    if epoch < saved:
        warn([f"The loop is at epoch {epoch}, but the state was saved in {saved}. Start there, or data is repeated."])


def _within(name: str, value: int, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise Error(f"It is {value!r}.", f"Give a whole number from {least:,} to {most:,}.", name)
    return operator.index(value)
