"""Time the prototype of the rule learner on the same terms as relrl.

Its `train_cpu` includes compiling its kernels, which it does in every process. Its `solve_cpu` leaves out reading and
validation, and with `rand=N` runs each problem N + 1 times. So it learns each domain twice in one process:

1. With `rand=0`, for its coverage and for one run of each test problem. The CPU time to read them is added, as relrl's
   times include reading. It keeps its own limit of 20 s a problem, fixed ties and its own validator.
2. Now compiled, with `budget=25 rand=3`, for its training time. relrl also trains with random ties.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import suite

_TIME_READING = """
import sys, time, sim
start = time.process_time()
domain = sim.Domain(sys.argv[1])
for path in sys.argv[2:]:
    sim.load(domain, path)
print(time.process_time() - start)
"""


class Baseline(NamedTuple):
    """Each figure is `None` if the prototype cannot handle the domain."""

    solved: str | None = None
    train_seconds: float | None = None
    solve_seconds: float | None = None


def run_prototype(prototype: Path, domain: Path, seed: int) -> Baseline:
    with tempfile.TemporaryDirectory() as data:
        _link(domain, Path(data, "whole"), "domain.pddl", "training", "testing")
        _link(domain, Path(data, "untested"), "domain.pddl", "training")
        # The first pass has a larger budget, since compiling comes out of it.
        passes = ["budget=40", "rand=0", "whole", "budget=25", "rand=3", "untested"]
        try:
            output = _python(prototype, "learn.py", f"seed={seed}", *passes, DATA=data + os.sep)
            reading = _python(
                prototype, "-c", _TIME_READING, domain / "domain.pddl", *suite.problems(domain / "testing")
            )
        except subprocess.CalledProcessError as error:
            print(f"The prototype failed on {domain.name}: {error.stderr.splitlines()[-1:]}", file=sys.stderr)
            return Baseline()
    solving, training = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    return Baseline(solving["test"], training["train_cpu"], solving["solve_cpu"] + float(reading))


def _link(source: Path, target: Path, *names: str) -> None:
    target.mkdir()
    for name in names:
        (target / name).symlink_to(source / name)


def _python(folder: Path, *args: object, **variables: str) -> str:
    # -B keeps bytecode out of the prototype's folder.
    command = [sys.executable, "-B", *map(str, args)]
    environment = os.environ | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout
