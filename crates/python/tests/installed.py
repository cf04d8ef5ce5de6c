"""Tries an installed package, in a Python that has nothing else."""

from importlib import metadata, resources

import flopsheet

lengths, job = [3000, 1000, 1000, 1000], {"cost": (1, 0), "capacity": 4096, "ranks": 2}
assert flopsheet.plan(lengths=lengths, **job, strategy="best")["steps"][0]["step_cost"] == 3000
samplers = [flopsheet.BalancedBatchSampler(lengths, **job, rank=rank, batch=4) for rank in range(2)]
assert sorted(sorted(one) for sampler in samplers for one in sampler) == [[0], [1, 2, 3]]

assert all("extra ==" in requirement for requirement in metadata.requires("flopsheet"))
assert "-abi3-" in metadata.distribution("flopsheet").read_text("WHEEL")
assert all((resources.files("flopsheet") / name).is_file() for name in ["py.typed", "_native.pyi", "_keywords.pyi"])
