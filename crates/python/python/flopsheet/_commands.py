"""The subcommands. Their flags are keywords, with `_` for `-`: `flopsheet plan --help` lists those of `plan`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _arguments
from ._errors import CheckFailed
from ._native import Answer
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _keywords as of
    from ._keywords import Lengths, Model, Source


def model(model: Model, **keywords: Unpack[of.ModelKeywords]) -> Result:
    """A model's parameters and its FLOPs per token."""
    return _result("model", {"model": model, **keywords})


def lengths(lengths: Lengths, **keywords: Unpack[of.LengthsKeywords]) -> Result:
    """How sequence lengths are read, and their totals."""
    return _result("lengths", keywords, files=_arguments.lengths(lengths))


def flops(model: Model | None = None, lengths: Lengths | None = None, **keywords: Unpack[of.FlopsKeywords]) -> Result:
    """The FLOPs of all sequences, by component and by pass."""
    return _result("flops", {"model": model, "lengths": lengths, **keywords})


def pack(lengths: Lengths, **keywords: Unpack[of.PackKeywords]) -> Result:
    """All sequences, packed into bins of `capacity` tokens. With `assignment=True`, the indices in each."""
    return _result("pack", {"lengths": lengths, **keywords})


def plan(model: Model | None = None, lengths: Lengths | None = None, **keywords: Unpack[of.PlanKeywords]) -> Result:
    """Each step packed and dealt to the ranks, and who waits. With a `device`, its seconds and its memory.

    >>> plan(cost=(1, 0), lengths=[3000, 1000, 1000, 1000], capacity=4096, ranks=2)["steps"][0]["step_cost"]
    4000
    """
    return _result("plan", {"model": model, "lengths": lengths, **keywords})


def tune(model: Model, lengths: Lengths, **keywords: Unpack[of.TuneKeywords]) -> Result:
    """A trainer's fastest settings that fit. It needs a `device`, `gpus` and a `batch`."""
    return _result("tune", {"model": model, "lengths": lengths, **keywords})


def compare(
    model: Model | None = None, lengths: Lengths | None = None, **keywords: Unpack[of.CompareKeywords]
) -> Result:
    """Cost proxies, strategies and packers side by side. It takes the keywords of `plan`."""
    return _result("compare", {"model": model, "lengths": lengths, **keywords})


def calibrate(timings: Source) -> Result:
    """fixed + a·Σn + b·Σn², fitted to a file of measured micro-batches, or to dicts with `ms` and `lengths`."""
    return _result("calibrate", {}, file=[_arguments.source(timings, "timings")])


def count(model: Model | None = None, **keywords: Unpack[of.CountKeywords]) -> Result:
    """The FLOPs of an `input` such as `{"seqlens": [4096]}`, as the paper or tool in `convention` counts them."""
    return _result("count", {"model": model, **keywords})


def mfu(model: Model, lengths: Lengths | None = None, **keywords: Unpack[of.MfuKeywords]) -> Result:
    """A run's MFU, and the mistakes that would give a `reported` one."""
    return _result("mfu", {"model": model, "lengths": lengths, **keywords})


def import_(
    *files: Source, model: Model | None = None, lengths: Lengths | None = None, **keywords: Unpack[of.ImportKeywords]
) -> Result:
    """A job from its launch script, its trainer's config or its log. Nothing in them is run."""
    sources = [_arguments.source(file, "import") for file in files]
    if not sources:
        raise TypeError("import_() needs a script, a config or a log.")
    return _result("import", {"model": model, "lengths": lengths, **keywords}, files=sources)


def run(saved: Source, **keywords: Unpack[of.RunKeywords]) -> Result:
    """Every figure of a link or a scenario file. Raises `CheckFailed` if `max_idle` or `must_fit` is not met."""
    return _result("run", keywords, saved=[_arguments.source(saved, "saved")])


def schema() -> dict[str, Any]:
    """The JSON Schema of scenario files."""
    return dict(json.loads(Answer("schema", {}).json()))


def _result(subcommand: str, keywords: Mapping[str, Any], **positional: _arguments.Items) -> Result:
    answer = Answer(subcommand, {**_arguments.arguments(keywords), **positional})
    if answer.failed_check:
        raise CheckFailed(answer.failed_check)
    return Result(answer)
