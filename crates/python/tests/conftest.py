import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
sys.path.insert(0, str(EXAMPLES))


@pytest.fixture(scope="session")
def command():
    """Runs the executable that Cargo built, which shares no code with the Python side."""

    def run(line, *more):
        words = [os.environ["FLOPSHEET_COMMAND"], *line.split(), *map(str, more)]
        printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
        return json.loads(printed) if "--json" in words else printed.rstrip()

    return run


@pytest.fixture(scope="session")
def on_two_ranks():
    """Runs a script under torchrun, on the CPU. If it hangs, the test fails."""

    def run(script, *words):
        launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
        paths = os.pathsep.join([os.environ.get("PYTHONPATH", ""), str(EXAMPLES)])
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1", "PYTHONPATH": paths}
        words = [*launch, "--local-addr=127.0.0.1", script, *words]
        done = subprocess.run(words, capture_output=True, text=True, timeout=600, env=environment, check=False)
        assert done.returncode == 0, done.stderr[-6000:]
        return done.stdout

    return run
