"""The Python package's benchmarks. `training.py PEERS` takes a Python that has the peers, and fails on a missed target.

It measures a small model on the CPU, calibrates, and predicts what a balanced plan gains over dealing in order.
Then two processes train on both, in turns. It also times planning beside verl's partitioning.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal

import flopsheet
from peers import lognormal, step_cost

CONFIG = {
    "model_type": "llama",
    "hidden_size": 128,
    "intermediate_size": 352,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "vocab_size": 256,
}
CAPACITY, BATCH, STEPS, ROUNDS = 2048, 16, 12, 3
LENGTHS = lognormal(BATCH * STEPS, 200, CAPACITY, 2)["lengths"]
WAITING: dict[str, Literal["step", "microbatch"]] = {"DDP": "step", "FSDP2": "microbatch"}
# First fit as the sequences come, and the bins dealt to the ranks in turn.
IN_ORDER: Literal["slime-round-robin"] = "slime-round-robin"
# Sequences, their median, the capacity, and ranks.
PLANNED = [(256, 1100, 16384, 8), (1024, 1100, 16384, 32), (8192, 1100, 16384, 256)]

MOST_POINTS_OFF, MOST_PLANNING_SHARE, LEAST_SPEED_UP = 5, 0.01, 3


def least_seconds(work: Callable[[], object], times: int) -> float:
    all_seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        all_seconds.append(time.perf_counter() - start)
    return min(all_seconds)


def job(folder: Path, wrapper: str) -> dict[str, Any]:
    inputs = {"model": CONFIG, "lengths": LENGTHS, "timings": folder / "timings.csv"}
    return {**inputs, "capacity": CAPACITY, "ranks": 2, "batch": BATCH, "sync": WAITING[wrapper]}


def train(folder: Path, wrapper: str) -> dict[str, float]:
    """On one rank: the seconds of all steps under each plan, and of planning them."""
    import torch
    import torch.distributed as dist
    from flopsheet.measure._model import Subject
    from torch.distributed.fsdp import fully_shard

    model = Subject(str(folder), "cpu", None, None, recompute=False).model
    model.zero_grad()
    if wrapper == "DDP":
        model = torch.nn.parallel.DistributedDataParallel(model)
    else:
        for module in [*model.model.layers, model]:
            fully_shard(module)
    optimizer = torch.optim.AdamW(model.parameters())
    dataset = flopsheet.StepDataset([torch.randint(256, (length,)) for length in LENGTHS])
    keywords = {**job(folder, wrapper), "rank": dist.get_rank(), "shuffle": False}
    samplers = {
        "in order": flopsheet.BalancedBatchSampler(**keywords, strategy=IN_ORDER),
        "balanced": flopsheet.BalancedBatchSampler(**keywords),
    }

    def seconds(name: str, step: int) -> float:
        dist.barrier()
        start = time.perf_counter()
        for micro_batch in samplers[name].step(step):
            batch = flopsheet.collate(dataset.__getitems__(micro_batch))
            del batch["micro_batch"]
            with model.no_sync() if wrapper == "DDP" and not micro_batch.ends_step else nullcontext():
                (model(**batch).loss * micro_batch.loss_scale).backward()
        optimizer.step()
        optimizer.zero_grad()
        dist.barrier()
        return time.perf_counter() - start

    seconds("balanced", 0)
    totals = dict.fromkeys(samplers, 0.0)
    for step in range(STEPS):
        rounds = [{name: seconds(name, step) for name in samplers} for _ in range(ROUNDS)]
        totals = {name: total + statistics.median(one[name] for one in rounds) for name, total in totals.items()}
    return {**totals, "planning": least_seconds(lambda: list(map(samplers["balanced"].step, range(STEPS))), 1)}


def gains(folder: Path) -> list[bool]:
    (folder / "config.json").write_text(json.dumps(CONFIG))
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    measure = ["-m", "flopsheet.measure", "--model", str(folder), "--capacity", str(CAPACITY), "--micro-batches=24"]
    subprocess.run([sys.executable, *measure, "--output", folder / "timings.csv"], check=True, env=environment)
    print(flopsheet.calibrate(folder / "timings.csv"), flush=True)
    subprocess.run([*launch, "--local-addr=127.0.0.1", __file__, "--rank", folder], check=True, env=environment)
    met = []
    for wrapper, measured in json.loads((folder / "measured.json").read_text()).items():
        plans = [flopsheet.plan(**job(folder, wrapper), strategy=strategy) for strategy in (IN_ORDER, "best")]
        before, after = (sum(step["step_seconds"] for step in plan["steps"]) for plan in plans)
        predicted, found = 100 * (1 - after / before), 100 * (1 - measured["balanced"] / measured["in order"])
        share = measured["planning"] / measured["balanced"]
        print(
            f"{wrapper}: predicted {before:.1f} s → {after:.1f} s, saving {predicted:.1f}%; "
            f"measured {measured['in order']:.1f} s → {measured['balanced']:.1f} s, saving {found:.1f}%. "
            f"Planning took {share:.4%} of that."
        )
        met += [abs(predicted - found) <= MOST_POINTS_OFF, share < MOST_PLANNING_SHARE]
    return met


def beside_verl(folder: Path, peers: str, work: dict[str, Any], sync: Literal["step", "microbatch"]) -> bool:
    (file := folder / "step.json").write_text(json.dumps(work))
    lengths, ranks = work["lengths"], work["ranks"]
    keywords = {"model": "llama-3.1-8b", "capacity": work["capacity"], "ranks": ranks, "sync": sync}
    ours, theirs = [], []
    for _ in range(5):
        ours.append(1e3 * least_seconds(lambda: flopsheet.balance(lengths, **keywords), 3))
        line = [peers, str(Path(__file__).with_name("peers.py")), f"verl-{sync}", str(file)]
        theirs.append(json.loads(subprocess.run(line, check=True, capture_output=True).stdout))
    cost, verl_ms = step_cost(work, flopsheet.balance(lengths, **keywords), sync), min(one["ms"] for one in theirs)
    best = step_cost(work, flopsheet.balance(lengths, **keywords, strategy="best"), sync)
    print(
        f"{len(lengths)} sequences, {ranks} ranks, sync {sync}: {min(ours):.2f} ms against verl's {verl_ms:.2f} ms, "
        f"{verl_ms / min(ours):.1f}× as fast. The step costs {1 - cost / theirs[0]['result']:.1%} less than verl's, "
        f"and {cost / best - 1:.2%} more than with strategy best."
    )
    return bool(verl_ms / min(ours) >= LEAST_SPEED_UP)


def main(peers: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        works = [lognormal(*size) for size in PLANNED]
        met = [beside_verl(Path(name), peers, work, sync) for work in works for sync in WAITING.values()]
        met += gains(Path(name))
    sys.exit(None if all(met) else f"{met.count(False)} of {len(met)} targets are missed.")


def one_rank(folder: Path) -> None:
    import torch.distributed as dist

    dist.init_process_group("gloo")
    measured = {wrapper: train(folder, wrapper) for wrapper in WAITING}
    if dist.get_rank() == 0:
        (folder / "measured.json").write_text(json.dumps(measured))
    dist.destroy_process_group()


if __name__ == "__main__":
    if sys.argv[1] == "--rank":
        one_rank(Path(sys.argv[2]))
    else:
        main(sys.argv[1])
