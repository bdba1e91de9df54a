"""Run a relrl command in a process of its own, and measure its time and peak memory."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Measured(NamedTuple):
    output: str
    seconds: float
    megabytes: float
    cpu_seconds: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run_relrl(*args: object, environment: Mapping[str, str] | None = None) -> Measured:
    # Linux counts a parent's peak memory in its child's, so a small process stands in between.
    command = [sys.executable, __file__, sys.executable, "-m", "relrl", *map(str, args)]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"This failed: relrl {' '.join(map(str, args))}")
    return Measured(*json.loads(done.stdout))


def warm_up() -> None:
    """Have the kernels compiled, so that no measured command pays for it."""
    run_relrl("check", "blocks:on", "--size", 2)


def _measure(command: list[str]) -> Measured:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    # Exit code 1 with a report means only that a problem is unsolved.
    if done.returncode not in (0, 1) or not done.stdout:
        raise SystemExit(1)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Measured(done.stdout, seconds, usage.ru_maxrss * _MAXRSS_UNIT / 1e6, usage.ru_utime + usage.ru_stime)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))
