"""A domain file with its problem files, and plans as files."""

import itertools
import os
import random
import re
import stat
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.model import Domain, Model, Problem, Source, rounds
from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.problem import read_problem
from relrl.worlds.pddl.start import RandomStart
from relrl.worlds.pddl.syntax import is_domain

_STARTS = 100  # Drawn from each problem whose start is random, to learn from.


class PddlModel(Model):
    """A domain and the paths of its problems, which are read when they are first needed."""

    def __init__(self, domain: Domain, paths: Sequence[Path]) -> None:
        self.domain, self.paths = domain, tuple(paths)

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        rng = random.Random(seed)
        return list(dict.fromkeys(_started(problem, rng) for problem in self._problems for _ in range(_STARTS)))

    def episodes(self, seed: int = 0) -> Iterator[Problem]:
        rng = random.Random(seed)
        return (_started(problem, rng) for problem in itertools.cycle(self._problems))

    @property
    def default_episodes(self) -> int:
        return rounds(len(self._problems), self.domain.has_chance or any(each.has_chance for each in self._problems))

    def sources(self, seed: int = 0) -> list[Source]:
        return [Source(path, partial(read_problem, path, self.domain)) for path in self.paths]

    @cached_property
    def _problems(self) -> tuple[Problem, ...]:
        return tuple(read_problem(path, self.domain) for path in self.paths)


def pddl(domain: PathLike, *problems: PathLike) -> PddlModel:
    """The world of a domain file and some problem files, or folders with them at any depth."""
    parsed = read_domain(domain)
    paths: dict[str, Path] = {}
    for given in problems:
        for path in _problem_files(Path(given)):
            paths.setdefault(os.path.realpath(path), path)
    paths.pop(os.path.realpath(domain), None)  # A shell pattern such as `*.pddl` takes in the domain too.
    if not paths:
        raise InputError("the domain must be followed by problem files or folders.", Location(str(domain)))
    return PddlModel(parsed, list(paths.values()))


def format_plan(actions: Sequence[Term], cost: float) -> str:
    """A plan in the format of the planning competitions."""
    return "".join(f"({' '.join(action)})\n" for action in actions) + f"; cost = {cost:.15g}\n"


def _started(problem: Problem, rng: random.Random) -> Problem:
    return problem.sample(rng) if isinstance(problem, RandomStart) else problem


def _problem_files(given: Path) -> list[Path]:
    try:
        return _search(given) if stat.S_ISDIR(given.stat().st_mode) else [given]
    except FileNotFoundError:
        raise InputError("there is no such file or folder.", Location(str(given))) from None
    except OSError as error:
        raise InputError(f"cannot read the file or folder: {error.strerror}.", Location(str(given))) from None


def _search(folder: Path) -> list[Path]:
    files = [path for path in folder.rglob("*") if path.suffix.lower() == ".pddl" and not path.is_dir()]
    visible = [path for path in files if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if not (found := [path for path in visible if not is_domain(path)]):
        raise InputError("the folder has no problem files (*.pddl).", Location(str(folder)))
    return sorted(found, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", str(path)))], path
