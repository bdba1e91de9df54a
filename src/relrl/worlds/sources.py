"""A world's problems, to be read one at a time: together, large ones need not fit in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from relrl.worlds.model import Model, Problem
from relrl.worlds.pddl import PddlModel, read_problem
from relrl.worlds.subgoal import Subgoal


class Source(NamedTuple):
    """A problem that may not have been read yet. One without a file has its name for a path."""

    path: Path
    read: Callable[[], Problem]


def sources(world: Model, seed: int = 0) -> list[Source]:
    """The source of each of `world.problems(seed)`."""
    if isinstance(world, Subgoal):
        return [Source(path, partial(_read_and_pose, read, world)) for path, read in sources(world.model, seed)]
    if isinstance(world, PddlModel):
        return [Source(path, partial(read_problem, path, world.domain)) for path in world.paths]
    return [Source(problem.path or Path(problem.name), partial(_given, problem)) for problem in world.problems(seed)]


def _read_and_pose(read: Callable[[], Problem], subgoal: Subgoal) -> Problem:
    return subgoal.pose(read())


def _given(problem: Problem) -> Problem:
    return problem
