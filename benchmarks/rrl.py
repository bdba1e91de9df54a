"""Time the papers' learners through the API and the command, and try p-rrl on other domains with scrambled names."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from measure import run_relrl
from scramble import scramble_folder
from table import Row, print_table

import relrl

_RUNS = ("p-rrl", 3, 100), ("q-rrl", 3, 100), ("tabular", 3, 100), ("p-rrl", 5, 1000)
_SEEDS = 3
_TRAINING_PROBLEMS = 6
_STEPS = 20_000


def timings(folder: Path) -> Iterator[Row]:
    relrl.train(relrl.blocks("tower", 3), learner="p-rrl", episodes=1)
    for learner, size, episodes in _RUNS:
        seconds = []
        for seed in range(_SEEDS):
            start = time.process_time()
            training = relrl.train(relrl.blocks("tower", size), learner=learner, episodes=episodes, seed=seed)
            seconds.append(time.process_time() - start)
        options = "--size", size, "--learner", learner, "--episodes", episodes, "-o", folder / "policy.pl", "--json"
        command = run_relrl("train", "blocks:tower", *options)
        yield {
            "learner": learner,
            "blocks": size,
            "episodes": episodes,
            "steps": training.steps,
            "train(), CPU s": statistics.median(seconds),
            "command's learn_seconds": command.json["learn_seconds"],
            "command, wall s": command.seconds,
        }


def other_domains(source: Path, folder: Path) -> Iterator[Row]:
    scramble_folder(source, folder, seed=0)
    for domain in sorted(folder.glob("*/domain.pddl")):
        problems = sorted(domain.parent.glob("training/*.pddl"), key=lambda path: (path.stat().st_size, path))
        training = relrl.train(relrl.pddl(domain, *problems[:_TRAINING_PROBLEMS]), learner="p-rrl", steps=_STEPS)
        larger = relrl.solve(training.policy, relrl.pddl(domain, *problems[_TRAINING_PROBLEMS:]))
        yield {
            "domain": domain.parent.name,
            "training solved": f"{training.problems - len(training.unsolved)}/{training.problems}",
            "larger solved": f"{sum(outcome.solved for outcome in larger)}/{len(larger)}",
            "policy": training.policy.summary,
            "CPU s": training.learn_seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="?", type=Path, help="a folder of domains, such as unseen.py writes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(timings(Path(folder)))
        if options.domains:
            print_table(other_domains(options.domains, Path(folder) / "scrambled"))


if __name__ == "__main__":
    main()
