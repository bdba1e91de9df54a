"""Time the commands on generated inputs, and on ten times as much. `scaling.py` does that for `solve`.

Each job runs as a command, and through the Python API in this process. All times are CPU times.
"""

import argparse
import contextlib
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from measure import run_relrl, warm_up
from table import Row, print_table

import relrl
from relrl.report.pages import policy_page
from relrl.worlds.naming import named_world

_EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_WAREHOUSE = f"{_EXAMPLES / 'warehouse.py'}:Warehouse"
_COLOURS = "red", "green", "blue"


class Job(NamedTuple):
    command: list[object]
    call: Callable[[], object]


def _scenes(count: int) -> Iterator[tuple[str, bool, list[tuple[str, ...]]]]:
    """Shapes within shapes. A scene is positive if a round one is inside a red one, but a twentieth are mislabelled."""
    rng = random.Random(0)
    for number in range(count):
        shapes = [f"s{place}" for place in range(rng.randint(2, 6))]
        facts = [("colour", shape, rng.choice(_COLOURS)) for shape in shapes]
        facts += [("round", shape) for shape in shapes if rng.random() < 0.5]
        pairs = [(shape, rng.choice(shapes[:place])) for place, shape in enumerate(shapes) if place]
        holds = any(("round", inner) in facts and ("colour", outer, "red") in facts for inner, outer in pairs)
        yield f"e{number}", holds != (rng.random() < 0.05), facts + [("inside", *pair) for pair in pairs]


def _clauses(facts: list[tuple[str, ...]], *key: str) -> str:
    return "".join(f"{name}({', '.join([*key, *arguments])}).\n" for name, *arguments in facts)


def _write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def ace_models(count: int) -> str:
    models = (
        f"begin(model({name})).\n{('neg', 'pos')[label]}.\n{_clauses(facts)}end(model({name})).\n"
        for name, label, facts in _scenes(count)
    )
    modes = "rmode(round(+-X)). rmode(colour(+-X, #)). rmode(inside(+X, +-Y))."
    _write({"models.s": f"load(models). classes([pos, neg]). {modes}", "models.kb": "".join(models)})
    return "models.s"


def ace_keys(count: int) -> str:
    rows = (
        f"scene({name}, {('neg', 'pos')[label]}).\n{_clauses(facts, name)}" for name, label, facts in _scenes(count)
    )
    types = "type(round(key, shape)). type(colour(key, shape, colour)). type(inside(key, shape, shape))."
    modes = "rmode(round(+K, +-X)). rmode(colour(+K, +-X, #)). rmode(inside(+K, +X, +-Y))."
    _write({"keys.s": f"predict(scene(+key, -class)). typed_language(yes). {types} {modes}", "keys.kb": "".join(rows)})
    return "keys.s"


def boostsrl(count: int) -> str:
    scenes = list(_scenes(count))
    modes = "scene(+key). round(+key, -shape). colour(+key, -shape, #colour). inside(+key, +shape, -shape)."
    files = {"background.txt": modes, "train/train_facts.txt": "".join(_clauses(f, name) for name, _, f in scenes)}
    for kind, wanted in {"pos": True, "neg": False}.items():
        files[f"train/train_{kind}.txt"] = "".join(f"scene({name}).\n" for name, label, _ in scenes if label == wanted)
    _write({f"boostsrl/{name}": text for name, text in files.items()})
    return "boostsrl"


def induce(write: Callable[[int], str], count: int) -> Job:
    data = write(count)
    return Job(["induce", data, "--set", "max_depth=6"], lambda: relrl.induce(data, settings={"max_depth": 6}))


def predict(write: Callable[[int], str], count: int) -> Job:
    tree = relrl.induce(write(1000), settings={"max_depth": 6}).tree
    tree.save("tree.pl")
    data = write(count)
    return Job(["predict", "tree.pl", data], lambda: tree.predict(relrl.read_dataset(data, tree)))


def folds(count: int) -> Job:
    data = ace_keys(count)
    command = ["induce", data, "--set", "max_depth=6", "--folds", 5]
    return Job(command, lambda: relrl.induce(data, settings={"max_depth": 6}, folds=5))


def check_pddl(cars: int, problems: int = 1) -> Job:
    domain, rng, folder = _EXAMPLES / "ferry" / "domain.pddl", random.Random(0), f"cars-{cars}-{problems}"
    objects = f"{' '.join(f'c{n}' for n in range(cars))} - car {' '.join(f'l{n}' for n in range(50))} - location"
    start, goal = (" ".join(f"(at c{n} l{rng.randrange(50)})" for n in range(cars)) for _ in range(2))
    sections = f"(:objects {objects}) (:init (empty) (at-ferry l0) {start}) (:goal (and {goal}))"
    _write({f"{folder}/p{n}.pddl": f"(define (problem cars) (:domain ferry) {sections})" for n in range(problems)})
    return Job(["check", domain, folder], lambda: relrl.check(relrl.pddl(domain, folder)))


def _world(name: str, size: object) -> relrl.Model | relrl.World:
    return named_world([name], {"size": str(size)})


@cache
def _learned(world: str) -> relrl.Policy:
    return relrl.train(_world(world, "3-5")).policy


def check(world: str, size: int) -> Job:
    return Job(["check", world, "--size", size], lambda: relrl.check(_world(world, size)))


def evaluate(world: str, size: int, episodes: int = 3) -> Job:
    _learned(world).save("policy.pl")
    command = ["evaluate", "policy.pl", world, "--size", size, "--episodes", episodes]
    return Job(command, lambda: relrl.evaluate(relrl.load("policy.pl"), _world(world, size), episodes=episodes))


def explain(world: str, size: int) -> Job:
    _learned(world).save("policy.pl")
    command = ["explain", "policy.pl", world, "--size", size]
    return Job(command, lambda: str(relrl.explain(relrl.load("policy.pl"), _world(world, size))))


def explain_page(size: int) -> Job:
    command = [*explain("blocks:arrange", size).command, "--html", "page.html"]
    return Job(command, lambda: relrl.explain(relrl.load("policy.pl"), relrl.blocks("arrange", size)).html())


def show(rules: int) -> Job:
    lines = "".join(f"move(A, B) :- goal_on(A, B), on(A, C), not on(C, b{number}).\n" for number in range(rules))
    _learned("blocks:arrange").save("policy.pl")
    header, rest = Path("policy.pl").read_text().split("\n", 1)
    _write({"policy.pl": f"{header}\n{lines}{rest}"})
    return Job(["show", "policy.pl"], lambda: str(relrl.load("policy.pl")))


def show_page(rules: int) -> Job:
    return Job([*show(rules).command, "--html", "page.html"], lambda: policy_page(relrl.load("policy.pl"), "policy"))


def reproduce(seeds: int) -> Job:
    learner = '[[learner]]\nname = "tabular"\nepisodes = 2'
    _write({"study.toml": f'world = "blocks:on"\nworld_set.size = 2\nseeds = {seeds}\ntest.episodes = 2\n{learner}'})
    command = ["reproduce", "study.toml", "--jobs", 1, "--out", f"command-{seeds}"]
    return Job(command, lambda: relrl.reproduce("study.toml", f"python-{seeds}", jobs=1))


def train(learner: str, world: str, size: int, steps: int) -> Job:
    command = ["train", world, "--size", size, "--learner", learner, "--steps", steps, "-o", "policy.pl"]
    return Job(command, lambda: relrl.train(_world(world, size), learner=learner, steps=steps))


JOBS: dict[str, tuple[Callable[[int], Job], int, str]] = {
    "induce-models": (partial(induce, ace_models), 10_000, "examples"),
    "induce-keys": (partial(induce, ace_keys), 10_000, "examples"),
    "induce-boostsrl": (partial(induce, boostsrl), 10_000, "examples"),
    "induce-folds": (folds, 10_000, "examples"),
    "predict-models": (partial(predict, ace_models), 10_000, "examples"),
    "predict-boostsrl": (partial(predict, boostsrl), 10_000, "examples"),
    "check-pddl": (check_pddl, 9_000, "cars"),
    "check-folder": (partial(check_pddl, 10), 500, "files"),
    "check-blocks": (partial(check, "blocks:arrange"), 5_000, "blocks"),
    "check-python": (partial(check, _WAREHOUSE), 50, "boxes"),
    "evaluate-episodes": (partial(evaluate, "blocks:arrange", 20), 300, "episodes"),
    "evaluate-blocks": (partial(evaluate, "blocks:arrange"), 2_000, "blocks"),
    "evaluate-python": (partial(evaluate, _WAREHOUSE, 10), 300, "episodes"),
    "explain": (partial(explain, "blocks:arrange"), 2_000, "blocks"),
    "explain-html": (explain_page, 5_000, "blocks"),
    "show": (show, 2_000, "rules"),
    "show-html": (show_page, 2_000, "rules"),
    "reproduce": (reproduce, 10, "seeds"),
    "tiles": (partial(train, "tiles", "blocks:plain", 4), 20_000, "steps"),
    "tiles-python": (partial(train, "tiles", _WAREHOUSE, 4), 5_000, "steps"),
    "p-rrl": (partial(train, "p-rrl", "blocks:on", 6), 3_000, "steps"),
    "q-rrl": (partial(train, "q-rrl", "blocks:on", 6), 3_000, "steps"),
    "tabular": (partial(train, "tabular", "blocks:on", 5), 3_000, "steps"),
}


def _seconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def measure(name: str) -> Row:
    make, size, unit = JOBS[name]
    make(size // 10).call()  # Imports, and loads the kernels.
    commands, calls = [], []
    for job in map(make, (size, 10 * size)):
        commands.append(run_relrl(*job.command))
        calls.append(_seconds(job.call))
    return {
        "Job": f"{name}, {size:,} {unit}",
        "Command, s": " to ".join(f"{command.cpu_seconds:.1f}" for command in commands),
        "Command, MB": " to ".join(f"{command.megabytes:.0f}" for command in commands),
        "Python API, s": " to ".join(f"{seconds:.2f}" for seconds in calls),
        "Growth": f"{calls[1] / calls[0]:.1f}x",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS), help=f"some of: {', '.join(JOBS)}")
    names = parser.parse_args().jobs
    warm_up()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_table(map(measure, names), first_width=34)


if __name__ == "__main__":
    main()
