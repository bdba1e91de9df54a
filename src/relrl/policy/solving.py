"""Running a policy on each of a world's problems, and keeping the plans."""

import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from relrl.errors import InputError, Location
from relrl.files import PathLike, write_text
from relrl.kernels import wall_seconds
from relrl.logic.terms import Term
from relrl.policy.compatibility import require_compatible
from relrl.policy.diagnosis import Diagnosis
from relrl.policy.player import Player, Status
from relrl.policy.policy import Policy
from relrl.settings import require_positive, require_time_limit
from relrl.worlds.model import Model, Source, step_limit
from relrl.worlds.pddl import format_plan
from relrl.worlds.world import World

# Loops are detected, so this only has to stop a policy that wanders.
_MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class Outcome:
    """How a policy fared on one problem."""

    problem: str
    """Its file, or its name if it has none."""
    status: Status
    steps: int
    cost: float
    seconds: float
    """Wall time, reading included."""
    actions: tuple[Term, ...] = field(default=(), repr=False)
    """The plan, if the problem was solved."""
    plan: Path | None = None
    """The file that the plan was written to."""
    old_plan: Path | None = None
    """A file from an earlier run, which was kept though the problem is now unsolved."""
    reason: str | None = None
    """Why the problem was not solved."""
    unsolvable: bool = False
    """Whether the problem was proved to have no plan."""
    searched: bool = False

    @property
    def solved(self) -> bool:
        return self.status == "solved"


def solve(
    policy: Policy | None,
    world: Model | World,
    *,
    plans: PathLike | None = None,
    time_limit: float | None = None,
    max_steps: int | None = None,
    first: int | None = None,
    random_ties: bool = False,
    seed: int = 0,
    progress: Callable[[int, int, Outcome], None] | None = None,
) -> list[Outcome]:
    """Follow a policy on each problem, without search. `None` chooses at random among the legal actions.

    Each plan is written under the folder `plans` as soon as it is found. `time_limit` is in seconds for each problem.
    `first` keeps to so many of the problems. `progress` is told how many are done, of how many, and the latest outcome.
    """
    require_time_limit(time_limit)
    require_positive({"the number of problems": first})
    if not isinstance(world, Model):
        raise _no_plan_for("the world is a black box")
    if world.domain.has_chance:
        raise _no_plan_for(f"domain '{world.domain.signature.name}' is probabilistic")
    if policy:
        require_compatible(policy, world.domain)
    problems = world.sources(seed)
    files = [None] * len(problems) if plans is None else _plan_files(Path(plans), [source.path for source in problems])
    jobs = list(zip(problems, files, strict=True))[:first]
    solver = _Solver(
        Player(policy, world.domain),
        time_limit or math.inf,
        max_steps,
        seed if random_ties or not policy else None,
    )
    outcomes = []
    for source, file in jobs:
        outcomes.append(_keep_plan(solver.solve(source), file))
        if progress:
            progress(len(outcomes), len(jobs), outcomes[-1])
    return outcomes


def _no_plan_for(cause: str, where: Location | None = None) -> InputError:
    return InputError(f"{cause}, so there is no one plan to write. Use `relrl evaluate` to score the policy.", where)


def _plan_files(folder: Path, problems: Sequence[Path]) -> Sequence[Path | None]:
    """Where each problem's plan goes: its path below the problems' common folder, mirrored under `folder`."""
    if os.path.isfile(folder):  # noqa: PTH113 (unlike Path.is_file, it never raises)
        raise InputError("this is a file, and plans need a folder.", Location(str(folder)))
    paths = [Path(os.path.normpath(path.absolute())) for path in problems]
    common = os.path.commonpath([path.parent for path in paths])
    stems = Counter(path.with_suffix("") for path in paths)
    # Files such as `problem.1` and `problem.2` differ only in their suffixes, and must keep them.
    names = [path.with_suffix("") if stems[path.with_suffix("")] == 1 else path for path in paths]
    return [folder / f"{name.relative_to(common)}.plan" for name in names]


class _Solver:
    def __init__(self, player: Player, time_limit: float, max_steps: int | None, seed: int | None) -> None:
        self._player, self._diagnosis = player, Diagnosis(player)
        self._time_limit, self._max_steps, self._seed = time_limit, max_steps, seed

    def solve(self, source: Source) -> Outcome:
        began = wall_seconds()
        deadline = began + self._time_limit
        problem = source.read()
        if problem.has_chance or not problem.has_goal:
            cause = "the problem's start is probabilistic" if problem.has_chance else "the problem has no goal"
            raise _no_plan_for(cause, Location(str(source.path)))
        max_steps = step_limit(problem, self._max_steps, _MAX_STEPS)
        episode = self._player.play(problem, max_steps, seed=self._seed, time_limit=deadline - wall_seconds())
        cost = int(episode.cost) if episode.cost.is_integer() else episode.cost
        summary = str(source.path), episode.status, len(episode.actions), cost
        if episode.status == "solved":
            actions = tuple(episode.plan)
            return Outcome(*summary, wall_seconds() - began, actions)
        reason = self._diagnosis.explain(problem, episode, max_steps)
        if unsolvable := self._diagnosis.has_no_plan(problem, deadline - wall_seconds()):
            reason = f"The problem is unsolvable: no plan exists. {reason}"
        return Outcome(*summary, wall_seconds() - began, reason=reason, unsolvable=unsolvable)


def _keep_plan(outcome: Outcome, file: Path | None) -> Outcome:
    if file and outcome.solved:
        write_text(file, format_plan(outcome.actions, outcome.cost))
        return replace(outcome, plan=file)
    return replace(outcome, old_plan=file) if file and os.path.isfile(file) else outcome  # noqa: PTH113
