"""A domain file with its problem files, and plans as files."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.model import Domain, Model, Problem
from relrl.worlds.pddl.domain import read_domain
from relrl.worlds.pddl.problem import read_problem
from relrl.worlds.pddl.syntax import is_domain


class PddlModel(Model):
    """A domain and the paths of its problems, which are read when they are first needed."""

    def __init__(self, domain: Domain, paths: Sequence[Path]) -> None:
        self.domain, self.paths = domain, tuple(paths)

    def problems(self, seed: int = 0) -> Sequence[Problem]:
        return self._problems

    @cached_property
    def _problems(self) -> tuple[Problem, ...]:
        return tuple(read_problem(path, self.domain) for path in self.paths)


def pddl(domain: PathLike, *problems: PathLike) -> PddlModel:
    """The world of a domain file and some problem files, or folders with them at any depth."""
    read = read_domain(domain)
    paths: dict[Path, Path] = {}
    for given in problems:
        for path in _problem_files(Path(given)):
            paths.setdefault(path.resolve(), path)
    if not paths:
        raise InputError("the domain must be followed by problem files or folders.", Location(str(domain)))
    return PddlModel(read, list(paths.values()))


def format_plan(actions: Sequence[Term], cost: float) -> str:
    """A plan in the format of the planning competitions."""
    return "".join(f"({' '.join(action)})\n" for action in actions) + f"; cost = {cost:.15g}\n"


def _problem_files(given: Path) -> Iterator[Path]:
    if not given.exists():
        raise InputError("there is no such file or folder.", Location(str(given)))
    if not given.is_dir():
        # A shell pattern such as `*.pddl` takes in the domain too.
        yield from [] if is_domain(given) else [given]
        return
    files = [path for path in given.rglob("*") if path.suffix.lower() == ".pddl" and not path.is_dir()]
    visible = [path for path in files if not any(part.startswith(".") for part in path.relative_to(given).parts)]
    if not (found := [path for path in visible if not is_domain(path)]):
        raise InputError("the folder has no problem files (*.pddl).", Location(str(given)))
    yield from sorted(found, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[str | int], Path]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", str(path)))], path
