"""Measure what the adapters add to a step, in CPU microseconds, beside the bare environment in the same run."""

import random
import runpy
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
from adapters import EXAMPLES, SYSADMIN, example
from minigrid.envs import DoorKeyEnv
from minigrid.wrappers import FullyObsWrapper
from table import Row, print_table

import relrl
from relrl.logic.terms import Rule
from relrl.worlds.blackbox import black_box
from relrl.worlds.legality import legality

_STEPS = 3000
_REPEATS = 3

Run = Callable[[], None]


def microseconds(run: Run) -> float:
    """For one step of the quickest of a few runs, with the resets that fall in it."""
    times = []
    for _ in range(_REPEATS):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times) / _STEPS * 1e6


def in_gymnasium(env: gymnasium.Env, actions: list[Any] | None = None) -> Run:
    """Random steps, out of the given actions or else those of the mask."""

    def run() -> None:
        chance, (_, info) = random.Random(0), env.reset(seed=0)
        for _ in range(_STEPS):
            _, _, terminated, truncated, info = env.step(chance.choice(actions or np.flatnonzero(info["action_mask"])))
            if terminated or truncated:
                _, info = env.reset()

    return run


def in_a_world(world: Any, agent: relrl.Agent | None = None) -> Run:
    """Random steps. An agent is asked at each, and is not obeyed, so that the walk stays the same."""

    def run() -> None:
        chance, start = random.Random(0), world.reset(0)
        for _ in range(_STEPS):
            if start:
                facts, start = start[0], agent and agent.reset(*start)
            legal = world.legal_actions()
            if agent:
                agent.act(facts, legal)
            facts, _, terminated, truncated = world.step(chance.choice(legal))
            if terminated or truncated or not world.legal_actions():
                start = world.reset()

    return run


def any_action(world: relrl.World) -> relrl.Agent:
    """The least policy, so that the time is the agent's own."""
    return relrl.Policy(world.signature, tuple(Rule(rule.head) for rule in legality(world.signature))).agent()


def cases() -> Iterator[tuple[str, Run, relrl.World]]:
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
        yield {"world": name, "facts": len(world.reset(0).facts)} | {
            k: f"{microseconds(v):.0f}" for k, v in runs.items()
        }


def ways_out() -> Iterator[Row]:
    for size in (5, 50):
        model = relrl.blocks("arrange", size)
        env = relrl.to_gymnasium(model)
        runs = {"Simulator": in_a_world(relrl.Simulator(model)), "to_gymnasium": in_gymnasium(env)}
        sizes = {"world": f"blocks:arrange, {size} blocks", "entries": env.encoding.size, "actions": env.action_space.n}
        yield sizes | {name: f"{microseconds(run):.0f}" for name, run in runs.items()}


if __name__ == "__main__":
    print_table(ways_in(), first_width=26)
    print()
    print_table(ways_out(), first_width=26)
