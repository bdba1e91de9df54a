"""The learner tiles: the time of a step, transfer to 20 blocks, growing variables, and memory over a long run."""

import argparse
import itertools
import runpy
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import run_relrl
from table import Row, print_table

import relrl

_BOXES = Path(__file__).parent.parent / "examples" / "nested_boxes.py"

# Carli is not on PyPI. Its microseconds a step were measured on a machine that ran `_LOOP` in `_LOOP_SECONDS`.
_LOOP, _LOOP_SECONDS = "x = 0\nfor i in range(5_000_000): x += i & 3", 0.467
_TIMED = (
    ("distractors, default", "distractors", 4, {}, 537),
    ("distractors, value, none", "distractors", 4, {"criterion": "value", "respecialize": "none"}, 537),
    ("plain, 4 blocks", "plain", 4, {}, 165),
    ("plain, 10 blocks", "plain", 10, {}, 367),
    ("plain, 20 blocks", "plain", 20, {}, 720),
)


def speed(seeds: range) -> Iterator[Row]:
    """CPU time of the whole call to `train`, over 200,000 steps."""
    relrl.train(relrl.blocks("plain"), learner="tiles", steps=1000)
    began = time.process_time()
    exec(_LOOP, {})
    scale = (time.process_time() - began) / _LOOP_SECONDS
    for task, name, size, settings, carli in _TIMED:
        times = []
        for seed in seeds:
            began = time.process_time()
            training = relrl.train(relrl.blocks(name, size), learner="tiles", settings=settings, seed=seed)
            times.append((time.process_time() - began) / training.steps * 1e6)
        ours = statistics.median(times)
        yield {"task": task, "us a step": ours, "Carli, scaled": carli * scale, "ratio": carli * scale / ours}


def transfer(seeds: range) -> Iterator[Row]:
    """Trained on 4 blocks for 20,000 steps, and run on 1,000 problems of 20 blocks."""
    for seed in seeds:
        policy = relrl.train(relrl.blocks("plain", 4), learner="tiles", steps=20_000, seed=seed).policy
        batches = (relrl.solve(policy, relrl.blocks("plain", 20), seed=other) for other in itertools.count(1000))
        outcomes = list(itertools.islice(itertools.chain.from_iterable(batches), 1000))
        moves = [outcome.steps for outcome in outcomes if outcome.solved]
        yield {
            "seed": seed,
            "tiles": policy.decision.size,
            "solved": len(moves),
            "most moves": max(moves, default=None),
        }


def variables(seeds: range) -> Iterator[Row]:
    """The share of 1,000 prizes that is found after 20,000 steps, with chains of up to 4 boxes."""
    world = runpy.run_path(str(_BOXES))["NestedBoxes"](depth=4)
    for kind in ("fixed", "growing"):
        found = []
        for seed in seeds:
            training = relrl.train(world, learner="tiles", steps=20_000, seed=seed, settings={"variables": kind})
            found.append(relrl.evaluate(training.policy, world, episodes=1000, seed=1000).mean_return)
        yield {"variables": kind, "least found": f"{min(found):.1%}", "most found": f"{max(found):.1%}"}


def memory(seeds: range) -> Iterator[Row]:
    """The peak memory of the command, with the default agent on `blocks:distractors`."""
    with tempfile.TemporaryDirectory() as folder:
        for steps in (100_000, 1_000_000, 10_000_000):
            policy = Path(folder, "policy.pl")
            run = run_relrl(
                "train", "blocks:distractors", "--learner", "tiles", "--steps", steps, "-o", policy, "--json"
            )
            tiles, reward = relrl.load(policy).decision.size, run.json["reward_per_episode"]
            yield {"steps": f"{steps:,}", "peak MB": run.megabytes, "tiles": tiles, "reward per episode": reward}


def main() -> None:
    parts = {part.__name__: part for part in (speed, transfer, variables, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="default: all")
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="default: 3")
    options = parser.parse_args()
    for name in options.parts:
        print(f"\n{parts[name].__doc__}\n")
        print_table(parts[name](range(options.seeds)), first_width=24)


if __name__ == "__main__":
    main()
