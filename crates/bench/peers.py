"""Times the peers. `peers.py NAME FILE` prints the least time of three runs and the result;
`peers.py lognormal COUNT MEDIAN CAPACITY RANKS` prints an input."""

import importlib.util
import json
import math
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

Input = dict[str, Any]
# The work to time, and how to get a number from what it returns.
Peer = tuple[Callable[[], Any], Callable[[Any], int]]


def lognormal(count: int, median: int, capacity: int, ranks: int) -> Input:
    """With sigma 1, cut at the capacity, and priced as Llama 3 8B."""
    draw = random.Random(0)
    lengths = [min(capacity, max(1, round(draw.lognormvariate(math.log(median), 1)))) for _ in range(count)]
    return {"lengths": lengths, "capacity": capacity, "ranks": ranks, "linear": 15009316864, "pair": 524288}


def lightbinpack(work: Input) -> Peer:
    from lightbinpack import obfd

    return lambda: obfd(work["lengths"], work["capacity"]), len


def seqpacker(work: Input) -> Peer:
    import numpy
    from seqpacker import Packer

    # An array in and flat arrays out are its fastest path.
    lengths, packer = numpy.array(work["lengths"], dtype=numpy.int64), Packer(work["capacity"], "obfd")
    return lambda: packer.pack_flat(lengths), lambda flat: len(flat[1]) + 1


def verl(work: Input, sync: str) -> Peer:
    package = importlib.util.find_spec("verl")
    assert package and package.origin
    source = (Path(package.origin).parent / "utils/seqlen_balancing.py").read_text()
    # The partitioning uses none of these.
    for name in ("torch", "verl", "verl.protocol", "verl.utils", "verl.utils.device"):
        sys.modules[name] = MagicMock()
    module: dict[str, Any] = {}
    exec(source, module)  # noqa: S102 - importing it would need all of verl
    partition, lengths = module["get_seqlen_balanced_partitions"], work["lengths"]

    def plan() -> list[list[list[int]]]:
        weights = [24576 * n + n * n for n in lengths]
        shares = partition(weights, work["ranks"], True)
        slots = max(-(-sum(lengths[i] for i in share) // work["capacity"]) for share in shares)
        bins = [partition([weights[i] for i in share], slots, False) for share in shares]
        return [[[share[i] for i in one] for one in rank] for share, rank in zip(shares, bins)]

    return plan, lambda ranks: step_cost(work, ranks, sync)


def step_cost(work: Input, ranks: list[list[list[int]]], sync: str) -> int:
    """With each rank's bins in the order of their cost, which can only favour verl."""
    each = [work["linear"] * n + work["pair"] * n * (n + 1) // 2 for n in work["lengths"]]
    grid = [sorted(sum(each[i] for i in one) for one in rank) for rank in ranks]
    return max(map(sum, grid)) if sync == "step" else sum(map(max, zip(*grid)))


PEERS: dict[str, Callable[[Input], Peer]] = {
    "lightbinpack": lightbinpack,
    "seqpacker": seqpacker,
    "verl-microbatch": lambda work: verl(work, "microbatch"),
    "verl-step": lambda work: verl(work, "step"),
}


def measure(name: str, file: str) -> dict[str, float]:
    run, result_of = PEERS[name](json.loads(Path(file).read_text()))
    least = math.inf
    for _ in range(3):
        start = time.perf_counter()
        returned = run()
        least, result = min(least, time.perf_counter() - start), result_of(returned)
        del returned
    return {"ms": least * 1e3, "result": result}


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    print(json.dumps(lognormal(*map(int, arguments)) if name == "lognormal" else measure(name, *arguments)))
