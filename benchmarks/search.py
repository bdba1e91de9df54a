"""Search each test problem of a benchmark folder: with a policy, without one, and with Fast Downward's LAMA-first.

Each row is one planner on one domain. plado checks every plan.
  solved      problems with a valid plan, by any means
  by search   those of them that the policy alone fails
  shared      the problems that all planners solve, and that the policy alone fails; the next columns are sums over them
  CPU s       with reading, and without relrl's start-up
  expanded    states that the search looked at
  cost        of the plans
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import suite
from table import Row, print_table
from validate import plan_cost

import relrl
from relrl.kernels import cpu_seconds


class Attempt(NamedTuple):
    seconds: float
    cost: float | None
    searched: bool
    expanded: int


def run_relrl(policy: relrl.Policy | None, domain: Path, problem: Path, limit: int, work: Path) -> Attempt:
    began = cpu_seconds()
    [outcome] = relrl.solve(policy, relrl.pddl(domain, problem), search=True, time_limit=limit, plans=work)
    seconds = cpu_seconds() - began
    return Attempt(
        seconds, outcome.plan and plan_cost(domain, problem, outcome.plan), outcome.searched, outcome.expanded
    )


def run_lama(domain: Path, problem: Path, limit: int, work: Path) -> Attempt:
    driver = Path(find_spec("up_fast_downward").origin).parent / "downward" / "fast-downward.py"
    # It rounds down what is left of the limit for each of its stages.
    limits = ["--overall-time-limit", f"{limit + 1}s", "--overall-memory-limit", "2000M"]
    plan, began = work / "sas_plan", _childrens_seconds()
    plan.unlink(missing_ok=True)
    command = [sys.executable, driver, "--alias", "lama-first", *limits, domain, problem]
    output = subprocess.run(command, cwd=work, capture_output=True, text=True).stdout
    seconds = _childrens_seconds() - began
    if not plan.exists() or seconds > limit:
        return Attempt(seconds, None, True, 0)
    return Attempt(seconds, plan_cost(domain, problem, plan), True, int(re.search(r"Evaluated (\d+) state", output)[1]))


def _childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def load(file: Path, damage: bool) -> relrl.Policy:
    policy = relrl.load(file)
    return replace(policy, rules=policy.rules[:-1]) if damage else policy


def rows(options: argparse.Namespace, work: Path) -> Iterator[Row]:
    for folder in suite.domains(options.folder.resolve(), options.domains):
        problems = [path for part in options.only for path in suite.problems(folder / "testing" / part)]
        jobs = [(folder / "domain.pddl", problem, options.time_limit, work) for problem in problems]
        files = sorted(options.policies.glob(f"seed-*/{folder.name}/policy.pl")) if options.policies else []
        policies = {file.parent.parent.name: load(file, options.damage) for file in files} | {"no policy": None}
        attempts = {name: [run_relrl(policy, *job) for job in jobs] for name, policy in policies.items()}
        if options.lama:
            attempts["LAMA-first"] = [run_lama(*job) for job in jobs]
        together = zip(*attempts.values(), strict=True)
        shared = [all(one.cost is not None and one.searched for one in those) for those in together]
        for name, own in attempts.items():
            solved = [attempt for attempt in own if attempt.cost is not None]
            compared = [attempt for attempt, counts in zip(own, shared, strict=True) if counts]
            yield {
                "domain": folder.name,
                "with policy": name,
                "solved": f"{len(solved)}/{len(own)}",
                "by search": sum(attempt.searched for attempt in solved),
                "shared": len(compared),
                "CPU s": sum((attempt.seconds for attempt in compared), 0.0),
                "expanded": sum(attempt.expanded for attempt in compared),
                "cost": round(sum(attempt.cost for attempt in compared)),
            }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"FOLDER: {suite.__doc__}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--policies", type=Path, metavar="DIR", help="a folder that run.py --keep has filled")
    add("--domains", nargs="+", default=[], metavar="NAME", help="default: all")
    add("--only", nargs="+", default=[""], metavar="SUBFOLDER", help="keep to these subfolders of testing/")
    add("--time-limit", type=int, default=60, metavar="S", help="for each problem (default: 60)")
    add("--damage", action="store_true", help="drop the last rule of each policy")
    add("--lama", action="store_true", help="also run LAMA-first, from the package up-fast-downward")
    options = parser.parse_args()
    relrl.solve(None, relrl.blocks("arrange", 9), search=True, first=1)
    with tempfile.TemporaryDirectory() as work:
        print_table(rows(options, Path(work)))


if __name__ == "__main__":
    main()
