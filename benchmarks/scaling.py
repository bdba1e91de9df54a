"""Time `solve`, `evaluate`, `check` and `agent.act` on generated problems, at some size and at ten times that.

The three functions' columns are CPU seconds, with reading. Time that grows in step with the job has a ratio of 10.
  act ms      the median decision of an agent that is shown each whole state, over the first 200 steps
  command     the CPU seconds and the peak MB of `relrl solve`, start-up included
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import suite
from large_problems import GENERATORS, problem_text
from measure import run_relrl
from table import Row, print_table

import relrl
from relrl.kernels import cpu_seconds

_DECISIONS = 200


def seconds(job: Callable[[], object]) -> float:
    began = cpu_seconds()
    job()
    return cpu_seconds() - began


def decision_seconds(policy: relrl.Policy, world: relrl.Model) -> Iterator[float]:
    simulator, agent = relrl.Simulator(world), policy.agent()
    facts, goal = simulator.reset(0)
    agent.reset(facts, goal, world.problems()[0].objects)
    for _ in range(_DECISIONS):
        if not simulator.solved:
            began, action = cpu_seconds(), agent.act(facts)
            yield cpu_seconds() - began
            facts = simulator.step(action).facts


def measured(policy_file: Path, domain: Path, problem: Path) -> dict[str, float]:
    policy = relrl.load(policy_file)
    command = run_relrl("solve", policy_file, domain, problem, "--plans", problem.parent, "--json")
    [outcome] = command.json["problems"]
    if outcome["status"] != "solved":
        raise SystemExit(f"{policy_file} fails on {problem.name}: {outcome['reason']}")
    return {
        "steps": outcome["steps"],
        "solve": seconds(lambda: relrl.solve(policy, relrl.pddl(domain, problem))),
        "evaluate": seconds(lambda: relrl.evaluate(policy, relrl.pddl(domain, problem))),
        "check": seconds(lambda: relrl.check(relrl.pddl(domain, problem))),
        "act ms": 1000 * statistics.median(decision_seconds(policy, relrl.pddl(domain, problem))),
        "command s": command.cpu_seconds,
        "command MB": round(command.megabytes),
    }


def rows(options: argparse.Namespace, work: Path) -> Iterator[Row]:
    for folder in suite.domains(options.folder, options.domains or GENERATORS):
        policy, before = options.policies / "seed-0" / folder.name / "policy.pl", None
        for size in (options.size, 10 * options.size):
            problem = work / f"{folder.name}-{size}.pddl"
            problem.write_text(problem_text(folder.name, size))
            figures = measured(policy, folder / "domain.pddl", problem)
            yield {"domain": folder.name, "size": size, **figures, "solve ratio": before and figures["solve"] / before}
            before = figures["solve"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="the IPC 2023 learning track's domains")
    add("policies", type=Path, metavar="POLICIES", help="a folder that run.py --keep has filled")
    add("--domains", nargs="+", default=[], choices=GENERATORS, metavar="NAME", help="default: all")
    add("--size", type=int, default=1000, metavar="N", help="the smaller size, a multiple of 100 (default: 1000)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        print_table(rows(options, Path(work)))


if __name__ == "__main__":
    main()
