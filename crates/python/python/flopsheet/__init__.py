"""FLOPs, seconds and memory of a training step, and balanced micro-batches for PyTorch.

Each subcommand of `flopsheet` is a function here. To train on a better plan, use
`BalancedBatchSampler`, or `balance` where a step's lengths are known only after the rollout.
"""

from ._balance import balance
from ._collate import StepDataset, collate
from ._commands import calibrate, compare, count, flops, import_, lengths, mfu, model, pack, plan, run, schema, tune
from ._errors import CheckFailed, Error, Note
from ._micro_batch import MicroBatch
from ._native import VERSION as __version__
from ._packing_check import check_packing
from ._result import Result
from ._sampler import BalancedBatchSampler

__all__ = [
    "BalancedBatchSampler",
    "CheckFailed",
    "Error",
    "MicroBatch",
    "Note",
    "Result",
    "StepDataset",
    "__version__",
    "balance",
    "calibrate",
    "check_packing",
    "collate",
    "compare",
    "count",
    "flops",
    "import_",
    "lengths",
    "mfu",
    "model",
    "pack",
    "plan",
    "run",
    "schema",
    "tune",
]
