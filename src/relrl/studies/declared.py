"""A study from a user's file: each learner is trained with each seed, and its policy is evaluated."""

import contextlib
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import msgspec

from relrl.errors import InputError
from relrl.files import read_text, write_text
from relrl.learners.training import configure, require_taken, train
from relrl.policy.evaluation import evaluate
from relrl.policy.file import format_policy
from relrl.policy.subroutines import load_subroutine
from relrl.report import figures
from relrl.report.results import Cell, Results, Row, escaped, markdown_table
from relrl.studies.declaration import LearnerTable, WorldTable, line_of, read_declaration
from relrl.studies.study import Job, Outcome, grid
from relrl.worlds.blackbox.loading import python_file
from relrl.worlds.blackbox.wrapping import with_goal
from relrl.worlds.model import Model
from relrl.worlds.naming import files_named, named_world
from relrl.worlds.world import World

_MEASURES = {"mean_return": ".4g", "solved": ".3f", "optimal": ".3f", "accuracy": ".3f", "learn_seconds": ".2f"}
_SETTING = "set."
_QUICK_SEEDS = 2
_LONGEST_NAME = 100
_TEST_SEED = 10**6
"""Added to a run's seed, for test episodes that have nothing to do with its training."""


class DeclaredStudy:
    """Paths in the file are relative to its folder. Its worlds, learners and settings are checked before any run."""

    def __init__(self, path: Path) -> None:
        self._name, self._folder, self._declared = path.stem, path.resolve().parent, read_declaration(path)
        declared = self._declared
        own_world = {"world": declared.world, "world_set": declared.settings | declared.test.settings}
        own_world |= {key: getattr(declared.test, key) or getattr(declared, key) for key in ("goal", "max_steps")}
        self._test = declared.test if declared.test.world else msgspec.structs.replace(declared.test, **own_world)
        self._learners = {table.label or table.name: table for table in declared.learner}
        if len(self._learners) < len(declared.learner):
            raise InputError(
                "two learners have the same name. Give each a label.", line_of("learner", read_text(path), path)
            )
        for table in (declared, self._test):
            with _placed("world", path):
                self._world(table)
        for job in self._jobs(range(1)):
            learner = self._learners[str(job.settings["learner"])]
            with _placed(learner.name, path):
                given = [key for key in ("episodes", "steps", "language", "subroutines") if getattr(learner, key)]
                require_taken(configure(self._resolved(learner.name), _settings(job)), learner.name, given)
        for learner in declared.learner:
            for file in filter(None, [learner.language, *learner.subroutines]):
                read_text(self._folder / file)

    def jobs(self, quick: bool) -> Iterator[Job]:
        seeds = self._declared.seeds
        return self._jobs((range(seeds) if isinstance(seeds, int) else seeds)[: _QUICK_SEEDS if quick else None])

    def run(self, job: Job) -> Outcome:
        table, test = self._learners[str(job.settings["learner"])], self._test
        length: dict[str, Any] = {key: job.settings.get(key) for key in ("episodes", "steps")}
        training = train(
            self._world(self._declared),
            learner=self._resolved(table.name),
            settings=_settings(job),
            seed=job.seed,
            max_steps=self._declared.max_steps,
            background=table.background and self._resolved(table.background),
            language=table.language and self._folder / table.language,
            subroutines=[load_subroutine(self._folder / file) for file in table.subroutines],
            **length,
        )
        world, seed = self._world(test), _TEST_SEED + job.seed
        result = evaluate(training.policy, world, episodes=test.episodes, seed=seed, max_steps=test.max_steps)
        row: dict[str, Cell] = {
            "learn_seconds": training.learn_seconds,
            "training_steps": training.steps,
            "mean_return": result.mean_return,
            "solved": result.solved / result.episodes if result.has_goal else None,
            "optimal": None if result.optimal is None else result.optimal / result.episodes,
            "accuracy": result.accuracy,
        }
        return Outcome([row], {"policy": format_policy(training.policy)})

    def report(self, results: Results, finished: Sequence[tuple[Job, Outcome]], folder: Path) -> str:
        by_label: dict[str, list[Row]] = defaultdict(list)
        for job, outcome in finished:
            by_label[job.label] += outcome.rows
        variants = {label: Results(rows) for label, rows in by_label.items()}
        measures = [measure for measure in _MEASURES if results.values(measure)]
        _save_policies(finished, folder / "policies")
        figure, [[axes]] = figures.panels(1, 1)
        figures.draw_means(axes, variants, "mean_return")
        figure.set_size_inches(8, 1.2 + 0.3 * len(variants))
        figures.save(figure, folder / "returns.png")
        rows = (
            [label, *(f"{own.estimate(m):{_MEASURES[m]}}" if own.values(m) else "" for m in measures)]
            for label, own in variants.items()
        )
        note = "Means over the seeds, with 95% bootstrap intervals."
        return f"# {escaped(self._name)}\n\n{note}\n\n{markdown_table(['Learner', *measures], rows)}"

    def _jobs(self, seeds: Sequence[int]) -> Iterator[Job]:
        for label, table in self._learners.items():
            lengths = {key: value for key in ("episodes", "steps") if (value := getattr(table, key))}
            settings = {_SETTING + key: value for key, value in table.set.items()}
            yield from grid(seeds, learner=label, **lengths, **settings, inputs=self._digest(table))

    def _digest(self, table: LearnerTable) -> str:
        """Of all else that a run depends on, so that no run is reused after an edit."""
        worlds = [msgspec.structs.replace(self._declared, learner=[], seeds=1), self._test]
        fixed = msgspec.structs.replace(table, episodes=None, steps=None, set=dict.fromkeys(sorted(table.set), True))
        digest = hashlib.sha256(msgspec.json.encode([*worlds, fixed]))
        words = [table.name, table.background or "", table.language or "", *table.subroutines]
        words += [word for world in worlds for word in _words(world)]
        for path in files_named([self._resolved(word) for word in words if word]):
            for file in _contents(path):
                digest.update(file.read_bytes())
        return f"#{digest.hexdigest()[:8]}"

    def _world(self, table: WorldTable) -> Model | World:
        settings = {key: str(value) for key, value in table.settings.items()}
        world = named_world([*map(self._resolved, _words(table))], settings)
        return with_goal(world, table.goal) if table.goal else world

    def _resolved(self, word: str) -> str:
        """A word that names a file beside the study's, with that folder in front."""
        return str(self._folder / word) if (self._folder / (python_file(word) or word)).exists() else word


def _contents(path: Path) -> list[Path]:
    """A folder's problems, or a file with any modules that it imports from beside it."""
    if not path.is_file():
        return sorted(path.rglob("*.*ddl"))
    finder = ModuleFinder([str(path.parent)])
    if path.suffix == ".py":
        finder.run_script(str(path))
    files = (vars(module)["__file__"] for module in finder.modules.values())
    return sorted({path, *map(Path, filter(None, files))})


def _save_policies(finished: Sequence[tuple[Job, Outcome]], folder: Path) -> None:
    """Each under the number of its row in the summary. Those of runs that an edit has dropped go."""
    rows = dict[str, int]()
    stale = {file for file in folder.glob("*.pl") if re.fullmatch(r"\d+-[\w-]*-seed-\d+", file.stem, re.ASCII)}
    for job, outcome in finished:
        words = "-".join(re.findall(r"\w+", job.label, re.ASCII))[:_LONGEST_NAME]
        file = folder / f"{rows.setdefault(job.label, len(rows) + 1)}-{words}-seed-{job.seed}.pl"
        if file not in stale or read_text(file) != outcome.texts["policy"]:
            write_text(file, outcome.texts["policy"])
        stale.discard(file)
    for file in stale:
        file.unlink()


@contextlib.contextmanager
def _placed(name: str, path: Path) -> Iterator[None]:
    """Put an error that has no place of its own at a name in the study's file."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.where or line_of(name, read_text(path), path)) from None


def _words(table: WorldTable) -> list[str]:
    return [table.world] if isinstance(table.world, str) else table.world or []


def _settings(job: Job) -> dict[str, Cell]:
    return {key.removeprefix(_SETTING): value for key, value in job.settings.items() if key.startswith(_SETTING)}
