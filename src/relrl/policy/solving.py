"""Running a policy on each of a world's problems, and keeping the plans."""

import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from relrl.errors import InputError, Location
from relrl.files import PathLike, write_text
from relrl.kernels import wall_seconds
from relrl.logic.terms import Term
from relrl.policy.compatibility import require_compatible
from relrl.policy.diagnosis import Diagnosis
from relrl.policy.player import Episode, Player, Status
from relrl.policy.policy import Policy
from relrl.settings import require_positive, require_time_limit
from relrl.worlds.model import Model, Problem, Source, step_limit
from relrl.worlds.pddl import format_plan
from relrl.worlds.world import World

if TYPE_CHECKING:
    from relrl.policy.search.planner import Planner

# Loops are detected, so this only has to stop a policy that wanders.
_MAX_STEPS = 1_000_000

# A search could go on for ever, so it has limits even when none are given.
_SEARCH_SECONDS, _SEARCH_MEGABYTES = 60, 2000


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
    """Why the policy did not solve the problem, and why a search did not."""
    unsolvable: bool = False
    """Whether the problem was proved to have no plan."""
    searched: bool = False
    """Whether the outcome is that of a search, and not of the policy alone."""
    expanded: int = 0
    """The states that the search looked at."""
    limit: Literal["time", "memory", "steps"] | None = None
    """The limit that was reached, if the status is `timeout`."""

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
    search: bool = False,
    memory_limit: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int, Outcome], None] | None = None,
) -> list[Outcome]:
    """Follow a policy on each problem. `None` chooses at random among the legal actions.

    Each plan is written under the folder `plans` as soon as it is found. `time_limit` is in seconds for each problem.
    `first` keeps to so many of the problems. `progress` is told how many are done, of how many, and the latest outcome.

    With `search`, the policy has half of the time, and guides a complete search of each problem that it fails. A search
    takes at most `memory_limit` megabytes, by default 2,000, and without a `time_limit` at most 60 seconds.
    """
    require_time_limit(time_limit)
    require_positive({"the number of problems": first, "the memory limit in megabytes": memory_limit})
    if memory_limit is not None and not search:
        raise InputError("the memory limit is for a search. Ask for one, or leave the limit out.")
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
        time_limit,
        max_steps,
        seed if random_ties or not policy else None,
        (memory_limit or _SEARCH_MEGABYTES) if search else None,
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


@dataclass
class _Solver:
    player: Player
    time_limit: float | None
    max_steps: int | None
    seed: int | None
    megabytes: int | None
    """For a search, if there is to be one."""

    def solve(self, source: Source) -> Outcome:
        began = wall_seconds()
        deadline = began + (self.time_limit or math.inf)
        problem = source.read()
        if problem.has_chance or not problem.has_goal:
            cause = "the problem's start is probabilistic" if problem.has_chance else "the problem has no goal"
            raise _no_plan_for(cause, Location(str(source.path)))
        outcome = self._solve(Outcome(str(source.path), "stuck", 0, 0, 0), problem, deadline)
        cost = int(outcome.cost) if float(outcome.cost).is_integer() else outcome.cost
        return replace(outcome, cost=cost, seconds=wall_seconds() - began)

    def _solve(self, outcome: Outcome, problem: Problem, deadline: float) -> Outcome:
        if self.megabytes and not self.player.chooser:
            # A random walk would only make a longer plan, and has no advice to give.
            return self._search(outcome, problem, None, deadline)
        max_steps = step_limit(problem, self.max_steps, _MAX_STEPS)
        seconds = (deadline - wall_seconds()) / (2 if self.megabytes else 1)
        episode = self.player.play(problem, max_steps, seed=self.seed, time_limit=seconds)
        outcome = replace(outcome, status=episode.status, steps=len(episode.actions), cost=episode.cost)
        if episode.status == "solved":
            return replace(outcome, actions=tuple(episode.plan))
        outcome = replace(outcome, reason=self._diagnosis.explain(problem, episode, max_steps))
        if self.megabytes:
            return self._search(outcome, problem, episode, deadline)
        if episode.status == "timeout":
            outcome = replace(outcome, limit="steps" if outcome.steps == max_steps else "time")
        return _unsolvable(outcome) if self._diagnosis.has_no_plan(problem, deadline - wall_seconds()) else outcome

    def _search(self, outcome: Outcome, problem: Problem, failed: Episode | None, deadline: float) -> Outcome:
        assert self.megabytes
        deadline = deadline if self.time_limit else wall_seconds() + _SEARCH_SECONDS
        result = self._planner.search(problem, failed, deadline, min(self.megabytes * 10**6, 2**60))
        reason = outcome.reason and f"The policy failed. {outcome.reason}"
        outcome = replace(outcome, searched=True, expanded=result.expanded, reason=reason)
        states, steps = f"{result.expanded:,} state{'s' * (result.expanded != 1)}", len(result.actions)
        if result.ended == "exhausted":
            return _unsolvable(_adding(f"The search ended after {states}.", replace(outcome, status="stuck")))
        if result.ended != "solved":
            amount = f"{self.time_limit or _SEARCH_SECONDS:g} s" if result.ended == "time" else f"{self.megabytes:,} MB"
            cause = f"The search reached its {result.ended} limit of {amount} after {states}."
            return _adding(cause, replace(outcome, status="timeout", limit=result.ended))
        if steps > step_limit(problem, self.max_steps, _MAX_STEPS):
            cause = f"The search found a plan of {steps:,} steps, which is over the step limit."
            return _adding(cause, replace(outcome, status="timeout", limit="steps"))
        return replace(outcome, status="solved", steps=steps, cost=result.cost, actions=result.actions)

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return Diagnosis(self.player)

    @cached_property
    def _planner(self) -> "Planner":
        from relrl.policy.search.planner import Planner  # Most runs need not wait for it.

        return Planner(self.player)


def _adding(sentence: str, outcome: Outcome) -> Outcome:
    return replace(outcome, reason=f"{sentence} {outcome.reason}" if outcome.reason else sentence)


def _unsolvable(outcome: Outcome) -> Outcome:
    return _adding("The problem is unsolvable: no plan exists.", replace(outcome, unsolvable=True))


def _keep_plan(outcome: Outcome, file: Path | None) -> Outcome:
    if file and outcome.solved:
        write_text(file, format_plan(outcome.actions, outcome.cost))
        return replace(outcome, plan=file)
    return replace(outcome, old_plan=file) if file and os.path.isfile(file) else outcome  # noqa: PTH113
