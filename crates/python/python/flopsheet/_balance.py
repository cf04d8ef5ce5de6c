"""The plan of one step."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from . import _columns
from ._arguments import arguments
from ._errors import warn
from ._native import Balancer

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import BalanceKeywords, Model


def balance(
    lengths: Iterable[Any], model: Model | None = None, **keywords: Unpack[BalanceKeywords]
) -> list[list[list[int]]]:
    """Packs one step's sequences and deals them to the ranks: rank → micro-batch → indices of `lengths`.

    Each sequence appears once, and all ranks get equally many micro-batches of at most `capacity` tokens.
    One is empty only if there are too few sequences. Any machine gives the same plan for the same call.
    The keywords are those of `plan`. A file that they name is read once.

    >>> plan = balance([3000, 1000, 1000, 1000], cost=(1, 0), capacity=4096, ranks=2)
    >>> sorted(sorted(micro_batch) for rank in plan for micro_batch in rank)
    [[0], [1, 2, 3]]
    """
    numbers = _columns.whole_numbers(_columns.lengths(lengths), "lengths")
    return _remembered(frozen({"model": model, **keywords})).plan(numbers.tobytes())


Job = tuple[tuple[str, bool | tuple[str | bytes, ...]], ...]


def frozen(keywords: Mapping[str, Any]) -> Job:
    """The keywords in a form that can be hashed and pickled."""
    return tuple((name, one if isinstance(one, bool) else tuple(one)) for name, one in arguments(keywords).items())


def balancer(job: Job) -> Balancer:
    made = Balancer(dict(job))
    warn(made.notes)
    return made


# Reading the model takes longer than planning a small step.
_remembered = lru_cache(maxsize=64)(balancer)
