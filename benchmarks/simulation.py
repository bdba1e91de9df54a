"""Measure random walks, each step listing all legal actions, beside plado and pymimir. Figures are steps a CPU second.

The folder is the IPC 2023 learning track's. Each simulator keeps what it has cached between rounds, and the best of its
rounds counts. Only relrl tests the goal at each step.
"""

import argparse
import contextlib
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pymimir
from plado.parser import parse_and_normalize
from plado.semantics.applicable_actions_generator import ApplicableActionsGenerator
from plado.semantics.successor_generator import SuccessorGenerator
from plado.semantics.task import Task
from table import Row, print_table

import relrl
from relrl.kernels import cpu_seconds

PROBLEMS = {
    "5 blocks": "blocksworld/training/p16",
    "29 blocks": "blocksworld/testing/easy/p30",
    "146 blocks": "blocksworld/testing/medium/p30",
    "ferry, 52 cars": "ferry/testing/medium/p15",
    "miconic, 48 passengers": "miconic/testing/medium/p15",
}
OTHERS = {
    name: f"{name}/testing/easy/p30"
    for name in ("childsnack", "floortile", "rovers", "satellite", "sokoban", "spanner", "transport")
}

_EPISODE = 1000
_ROUNDS = 3

Walker = Callable[[int], int]
"""Takes about so many steps, and says how many."""


def walker(start: Any, legal: Callable[[Any], Any], successor: Callable[[Any, Any], Any]) -> Walker:
    choice = random.Random(0).choice

    def walk(steps: int) -> int:
        state = start
        for step in range(steps):
            if step % _EPISODE == 0 or not (actions := legal(state)):
                actions = legal(state := start)
            state = successor(state, choice(actions))
        return steps

    return walk


def plado(domain: Path, problem: Path) -> Walker:
    task = Task(*parse_and_normalize(str(domain), str(problem)))
    legal, successors = ApplicableActionsGenerator(task), SuccessorGenerator(task)
    return walker(task.initial_state, lambda state: list(legal(state)), lambda *pair: successors(*pair)[0][0])


def mimir(domain: Path, problem: Path, mode: str, *, raw: bool = False) -> Walker:
    with tempfile.TemporaryDirectory() as folder, _silence():
        # pymimir refuses `- object` in a problem unless the domain requires types.
        typed = Path(folder, "domain.pddl")
        typed.write_text(domain.read_text().replace("(:requirements :strips)", "(:requirements :strips :typing)"))
        task = pymimir.Problem(pymimir.Domain(typed), problem, mode)
    if not raw:
        legal = pymimir.State.generate_applicable_actions
        return walker(task.get_initial_state(), legal, lambda state, action: action.apply(state))
    legal = task._search_context.get_applicable_action_generator().generate_applicable_actions
    successor = task._search_context.get_state_repository().get_or_create_successor_state
    walk = walker(task.get_initial_state()._advanced_state, legal, lambda *pair: successor(*pair, 0.0)[0])
    return lambda steps, keep_alive=task: walk(steps)


def single_steps(model: relrl.Model) -> Walker:
    world, choice = relrl.Simulator(model, max_steps=_EPISODE), random.Random(0).choice

    def walk(steps: int) -> int:
        for _ in range(steps):
            if not (actions := world.legal_actions()):
                world.reset()
                actions = world.legal_actions()
            _, _, terminated, truncated = world.step(choice(actions))
            if terminated or truncated:
                world.reset()
        return steps

    return walk


def batches(model: relrl.Model) -> Walker:
    """Each call pays for its own setting up."""
    length = relrl.rollouts(None, model, episodes=20, max_steps=_EPISODE).lengths.mean()
    return lambda steps: len(relrl.rollouts(None, model, episodes=1 + int(steps / length), max_steps=_EPISODE).rewards)


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """pymimir's C++ prints every atom that it grounds."""
    kept = os.dup(1)
    with Path(os.devnull).open("w") as null:
        os.dup2(null.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def rates(walkers: dict[str, Walker], seconds: float) -> dict[str, float]:
    """The rounds take turns, so that a busy machine slows all alike."""
    best = {name: _rate(walk, 100) for name, walk in walkers.items()}
    for _ in range(_ROUNDS):
        best = {name: max(best[name], _rate(walk, int(best[name] * seconds) + 1)) for name, walk in walkers.items()}
    return best


def _rate(walk: Walker, steps: int) -> float:
    began = time.process_time()
    return walk(steps) / (time.process_time() - began)


def rows(folder: Path, problems: dict[str, str], seconds: float) -> Iterator[Row]:
    for name, path in problems.items():
        files = folder / path.split("/")[0] / "domain.pddl", folder / f"{path}.pddl"
        model = relrl.pddl(*files)
        walkers = {"plado": plado(*files), "pymimir": mimir(*files, "lifted"), "grounded": mimir(*files, "grounded")}
        walkers |= {"step": single_steps(model), "raw": mimir(*files, "grounded", raw=True), "rollouts": batches(model)}
        rate = rates(walkers, seconds)
        shown = {key: f"{float(f'{value:.3g}'):,.0f}" for key, value in rate.items()}
        yield {
            "problem": name,
            "plado": shown["plado"],
            "pymimir": shown["pymimir"],
            "pymimir grounded": shown["grounded"],
            "Simulator.step": shown["step"],
            "x lifted": rate["step"] / max(rate["plado"], rate["pymimir"]),
            "x grounded": rate["step"] / rate["grounded"],
            "pymimir grounded, raw": shown["raw"],
            "relrl.rollouts": shown["rollouts"],
            "x raw": rate["rollouts"] / rate["raw"],
        }


def load_seconds(folder: Path) -> tuple[Path, float]:
    """The time from the largest rovers problem's files to its first legal actions."""
    problem = max((folder / "rovers").rglob("*.pddl"), key=lambda path: path.stat().st_size)
    began = cpu_seconds()
    relrl.Simulator(relrl.pddl(folder / "rovers" / "domain.pddl", problem)).legal_actions()
    return problem, cpu_seconds() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--others", action="store_true", help="a problem of each other domain, in place of the five")
    parser.add_argument("--seconds", type=float, default=0.5, help="of each round")
    options = parser.parse_args()
    relrl.Simulator(relrl.blocks("on"))
    problem, seconds = load_seconds(options.folder)
    print(f"{problem.name} of rovers, {problem.stat().st_size / 1e6:.1f} MB, loads in {seconds:.2f} s.\n", flush=True)
    print_table(rows(options.folder, OTHERS if options.others else PROBLEMS, options.seconds), first_width=22)


if __name__ == "__main__":
    main()
