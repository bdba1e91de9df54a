"""Measure the waits that a user meets: start-up, the first run's compilation, and one decision of an agent."""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import run_relrl
from table import Row, print_table

import relrl

_DOMAIN = """(define (domain lamps) (:predicates (lit ?lamp))
  (:action light :parameters (?lamp) :effect (lit ?lamp)))"""
_PROBLEM = "(define (problem two) (:domain lamps) (:objects a b) (:init) (:goal (and (lit a) (lit b))))"

_REPEATS = 7
_EPISODES = 50
_BLOCKS = 50


def tiny_solve(folder: Path) -> list[object]:
    """The arguments that solve a tiny PDDL problem, with a policy learned here."""
    domain, problem, policy = folder / "domain.pddl", folder / "problem.pddl", folder / "policy.pl"
    domain.write_text(_DOMAIN)
    problem.write_text(_PROBLEM)
    run_relrl("train", domain, problem, "-o", policy)
    return ["solve", policy, domain, problem, "--plans", folder / "plans"]


def median_seconds(*args: object) -> float:
    return statistics.median(run_relrl(*args).seconds for _ in range(_REPEATS))


def act_seconds(policy: relrl.Policy, convert: Callable[[relrl.Term], object]) -> Iterator[float]:
    """The time of each decision. The whole state is built anew each step, as a user's own loop would."""
    simulator, agent = relrl.Simulator(relrl.blocks("arrange", _BLOCKS)), policy.agent()
    for seed in range(_EPISODES):
        facts, goal = simulator.reset(seed)
        agent.reset(list(map(convert, facts)), goal)
        over = False
        while not over:
            observed = list(map(convert, facts))
            start = time.perf_counter()
            action = agent.act(observed)
            yield time.perf_counter() - start
            step = simulator.step(action)
            facts, over = step.facts, step.terminated or step.truncated


def measurements(folder: Path, *, first_run: bool) -> Iterator[tuple[str, str]]:
    solve = tiny_solve(folder)
    yield f"relrl --help, median of {_REPEATS}", f"{median_seconds('--help'):.2f} s"
    yield f"A warm, tiny solve, median of {_REPEATS}", f"{median_seconds(*solve):.2f} s"
    policy = relrl.train(relrl.blocks("arrange", (3, 5))).policy
    for form, convert in {"tuples": tuple, "strings": str}.items():
        slow = statistics.quantiles(act_seconds(policy, convert), n=100)[98]
        yield f"agent.act, {_BLOCKS} blocks as {form}, 99th percentile", f"{slow * 1000:.2f} ms"
    if first_run:
        cold = run_relrl(*solve, environment=os.environ | {"RELRL_CACHE_DIR": str(folder / "cache")})
        yield "The tiny solve with an empty cache", f"{cold.seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warm-only", action="store_true", help="skip the first run, which compiles")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = measurements(Path(folder), first_run=not options.warm_only)
        rows: Iterator[Row] = ({"what": what, "wall time": wait} for what, wait in results)
        print_table(rows, first_width=48)


if __name__ == "__main__":
    main()
