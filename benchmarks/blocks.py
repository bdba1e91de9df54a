"""Train each blocks goal on 3 to 5 blocks, and run its policy from random starts in larger worlds.

`optimal` is the share solved in the fewest moves possible, of the starts for which that number is `known`.
"""

import argparse
import itertools
from collections.abc import Iterator

from table import Row, print_table

import relrl
from relrl.worlds.blocks.world import GOALS


def play(policy: relrl.Policy, world: relrl.Model, first_seed: int) -> Iterator[tuple[relrl.Outcome, int | None]]:
    """Outcomes without end, each with the fewest moves for its start, if known."""
    for seed in itertools.count(first_seed):
        for problem, outcome in zip(world.problems(seed), relrl.solve(policy, world, seed=seed), strict=True):
            yield outcome, world.optimum(problem)


def score(policy: relrl.Policy, goal: str, size: int, options: argparse.Namespace) -> dict[str, object]:
    results = list(itertools.islice(play(policy, relrl.blocks(goal, size), options.seed + 1), options.starts))
    steps = [outcome.steps for outcome, _ in results if outcome.solved]
    optimal = [outcome.solved and outcome.steps == fewest for outcome, fewest in results if fewest is not None]
    return {
        "blocks": size,
        "solved of all": f"{len(steps)}/{len(results)}",
        "most moves a block": max(steps) / size if steps else None,
        "optimal": f"{sum(optimal) / len(optimal):.1%}" if optimal else None,
        "known": len(optimal),
    }


def rows(options: argparse.Namespace) -> Iterator[Row]:
    for goal in options.goals:
        training = relrl.train(relrl.blocks(goal, (3, 5)), seed=options.seed)
        learned = {"goal": goal, "rules": len(training.policy.rules), "train s": training.learn_seconds}
        for size in options.sizes:
            yield learned | score(training.policy, goal, size, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--goals", nargs="+", choices=GOALS, default=list(GOALS), help="default: all")
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 50], metavar="N", help="default: 10 50")
    parser.add_argument("--starts", type=int, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    print_table(rows(parser.parse_args()))


if __name__ == "__main__":
    main()
