"""Train the default learner on Taxi, DoorKey and SysAdmin, and compare it with their optimum or baselines."""

import argparse
import random
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import gymnasium
import numpy as np
from table import Row, print_table

import relrl
from relrl.policy.interval import interval
from relrl.worlds.naming import named_world

EXAMPLES = Path(__file__).parents[1] / "examples"
SYSADMIN = "rddl:SysAdmin_MDP_ippc2011"
TEST_SEED = 10**6
"""Training seeds count from 0."""

Choice = Callable[[frozenset[relrl.Term], list[relrl.Term]], relrl.Term]


def example(name: str, **settings: str) -> relrl.World:
    return named_world([str(EXAMPLES / f"{name}.py")], settings)


def taxi_optimum() -> tuple[int, float]:
    """The number of starts and the best mean return, by backward induction on Gymnasium's own table."""
    env = gymnasium.make("Taxi-v4")
    table, starts = env.unwrapped.P, env.unwrapped.initial_state_distrib
    values = np.zeros(len(table))
    for _ in range(env.spec.max_episode_steps):
        values = [
            max(sum(p * (reward + (not end) * values[to]) for p, to, reward, end in row) for row in actions.values())
            for actions in table.values()
        ]
    return np.count_nonzero(starts), float(starts @ values)


def play(world: relrl.World, facts: frozenset[relrl.Term], choose: Choice) -> float:
    """The return of the episode that has just begun."""
    total, over = 0.0, False
    while not over:
        facts, reward, terminated, truncated = world.step(choose(facts, world.legal_actions()))
        total, over = total + reward, terminated or truncated
    return total


def mean_over_starts(policy: relrl.Policy, world: relrl.World, count: int) -> float:
    """Exact where the starts are equally likely and nothing else is random."""
    agent, returns = policy.agent(), {}
    while len(returns) < count:
        facts, goal = world.reset()
        if facts not in returns:
            agent.reset(facts, goal)
            returns[facts] = play(world, facts, agent.act)
    return statistics.fmean(returns.values())


def learned(world: relrl.World, seed: int) -> tuple[relrl.Policy, Row]:
    training = relrl.train(world, seed=seed)
    cost = {"rules": len(training.policy.rules), "steps": training.steps, "CPU s": f"{training.learn_seconds:.1f}"}
    return training.policy, {"policy": f"seed {seed}", **cost}


def taxi(seeds: int, episodes: int) -> Iterator[Row]:
    starts, best = taxi_optimum()
    for seed in range(seeds):
        policy, row = learned(example("taxi"), seed)
        mean = mean_over_starts(policy, example("taxi"), starts)
        yield row | {"mean return": f"{mean:.3f}", "optimum": f"{best:.3f}", "gap": f"{1 - mean / best:.1%}"}


def doorkey(seeds: int, episodes: int) -> Iterator[Row]:
    for seed in range(seeds):
        policy, row = learned(example("doorkey", size="5-6"), seed)
        result = relrl.evaluate(policy, example("doorkey", size="16"), episodes=episodes, seed=TEST_SEED)
        yield row | {"solved on 16x16": f"{result.solved} of {episodes}", "mean return": f"{result.mean_return:.3f}"}


def sysadmin(seeds: int, episodes: int) -> Iterator[Row]:
    """Every policy meets the same random numbers, so the differences are paired."""
    world, chance, noop = relrl.rddl(SYSADMIN, 10), random.Random(0), relrl.Term("noop")

    def reboot_a_failed_one(facts: frozenset[relrl.Term], legal: list[relrl.Term]) -> relrl.Term:
        return chance.choice([each for each in legal if each.args and ("running", *each.args) not in facts] or [noop])

    def returns(choose: Choice, begin: Callable[..., None] = lambda *start: None) -> np.ndarray:
        found = []
        for episode in range(episodes):
            begin(*(start := world.reset(TEST_SEED + episode)))
            found.append(play(world, start.facts, choose))
        return np.array(found)

    def scores(found: np.ndarray) -> Row:
        return {"mean return (95%)": with_interval(found), "over the reference": with_interval(found - reference)}

    reference, blank = returns(reboot_a_failed_one), dict.fromkeys(["rules", "steps", "CPU s"], "")
    yield {"policy": "reboot a random failed one (reference)", **blank} | scores(reference)
    yield {"policy": "random", **blank} | scores(returns(lambda facts, legal: chance.choice(legal)))
    yield {"policy": "no-op", **blank} | scores(returns(lambda facts, legal: noop))
    for seed in range(seeds):
        policy, row = learned(relrl.rddl(SYSADMIN, 1, 2, 3), seed)
        agent = policy.agent()
        yield row | scores(returns(agent.act, agent.reset))


def with_interval(values: np.ndarray) -> str:
    low, high = interval(values.tolist())
    return f"{values.mean():.1f} ± {(high - low) / 2:.1f}"


def main() -> None:
    tasks = {task.__name__: task for task in (taxi, doorkey, sysadmin)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tasks, action="append", help="a task to run (default: all)")
    parser.add_argument("--seeds", type=int, default=3, help="training runs for each task")
    parser.add_argument("--episodes", type=int, default=300, help="test episodes, where the mean is not exact")
    options = parser.parse_args()
    for name in options.only or tasks:
        print(f"\n{name}")
        print_table(tasks[name](options.seeds, options.episodes), first_width=38)


if __name__ == "__main__":
    main()
