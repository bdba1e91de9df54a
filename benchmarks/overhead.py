"""Measure the CPU microseconds of a step (and of a reset) through the adapters, beside the bare environment."""

import random
import runpy
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from adapters import EXAMPLES, SYSADMIN, example
from minigrid.envs import DoorKeyEnv
from minigrid.wrappers import FullyObsWrapper
from table import Row, print_table

import relrl
from relrl.logic.terms import Rule
from relrl.worlds.blackbox.legality import legality
from relrl.worlds.blackbox.wrapping import black_box

_STEPS = 3000
_EPISODE = 100
_REPEATS = 3


class Driver(NamedTuple):
    """How to begin an episode from a seed, and how to take a random step, which says whether the episode is over."""

    reset: Callable[[int | None], None]
    step: Callable[[], bool]


def microseconds(driver: Driver) -> str:
    """The mean CPU time of a step and of a reset, each from the quickest of a few runs."""
    steps, resets = zip(*(_run(driver) for _ in range(_REPEATS)), strict=True)
    return f"{min(steps) * 1e6:.0f} ({min(resets) * 1e6:.0f})"


def _run(driver: Driver) -> tuple[float, float]:
    driver.reset(0)
    resets, began = [], time.process_time()
    for step in range(1, _STEPS + 1):
        if driver.step() or step % _EPISODE == 0:
            start = time.process_time()
            driver.reset(None)
            resets.append(time.process_time() - start)
    return (time.process_time() - began - sum(resets)) / _STEPS, statistics.fmean(resets)


def in_gymnasium(env: gymnasium.Env, actions: list[Any] | None = None) -> Driver:
    """Steps out of the given actions, or else those of the mask."""
    chance, info = random.Random(0), {}

    def reset(seed: int | None) -> None:
        info.update(env.reset(seed=seed)[1])

    def step() -> bool:
        _, _, terminated, truncated, new = env.step(chance.choice(actions or np.flatnonzero(info["action_mask"])))
        info.update(new)
        return terminated or truncated

    return Driver(reset, step)


def in_a_world(world: Any, agent: relrl.Agent | None = None) -> Driver:
    """An agent is asked at each step, and is not obeyed, so that the walk stays the same."""
    chance, facts = random.Random(0), None

    def reset(seed: int | None) -> None:
        nonlocal facts
        facts, goal = world.reset(seed)
        if agent:
            agent.reset(facts, goal)

    def step() -> bool:
        nonlocal facts
        if not (legal := world.legal_actions()):
            return True
        if agent:
            agent.act(facts, legal)
        facts, _, terminated, truncated = world.step(chance.choice(legal))
        return terminated or truncated

    return Driver(reset, step)


def any_action(world: relrl.World) -> relrl.Agent:
    """The least policy, so that the time is the agent's own."""
    return relrl.Policy(world.signature, tuple(Rule(rule.head) for rule in legality(world.signature))).agent()


def cases() -> Iterator[tuple[str, Driver, relrl.World]]:
    warehouse = runpy.run_path(str(EXAMPLES / "warehouse.py"))["Warehouse"]
    for size in (5, 200):
        yield f"Warehouse, {size} boxes", in_a_world(warehouse(size)), black_box(warehouse(size))
    yield "Taxi", in_gymnasium(gymnasium.make("Taxi-v4"), list(range(6))), example("taxi")
    for size in (5, 16):
        bare = FullyObsWrapper(DoorKeyEnv(size=size))
        yield f"DoorKey {size}x{size}", in_gymnasium(bare, list(range(6))), example("doorkey", size=str(size))
    for instance, size in ((1, 10), (10, 50)):
        with warnings.catch_warnings(action="ignore"):
            import pyRDDLGym

            bare = pyRDDLGym.make(SYSADMIN.removeprefix("rddl:"), str(instance))
        actions = [{}, *({name: True} for name in bare.action_space)]
        yield f"SysAdmin, {size} computers", in_gymnasium(bare, actions), relrl.rddl(SYSADMIN, instance)


def ways_in() -> Iterator[Row]:
    for name, bare, world in cases():
        runs = {"bare": bare, "as a world": in_a_world(world), "and an agent": in_a_world(world, any_action(world))}
        yield {"world": name, "facts": len(world.reset(0).facts)} | {k: microseconds(v) for k, v in runs.items()}


def ways_out() -> Iterator[Row]:
    for size in (5, 50):
        model = relrl.blocks("arrange", size)
        env = relrl.to_gymnasium(model)
        runs = {"Simulator": in_a_world(relrl.Simulator(model)), "to_gymnasium": in_gymnasium(env)}
        sizes = {"world": f"blocks:arrange, {size} blocks", "entries": env.encoding.size, "actions": env.action_space.n}
        yield sizes | {name: microseconds(run) for name, run in runs.items()}


if __name__ == "__main__":
    print_table(ways_in(), first_width=26)
    print()
    print_table(ways_out(), first_width=26)
