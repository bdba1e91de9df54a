"""Turning a failure on a large problem into a small problem that shows it, and can be explored whole."""

import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from relrl.learners.rules import edits
from relrl.learners.rules.census import Census
from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.worlds.model import Problem
from relrl.worlds.names import names_in
from relrl.worlds.space import StateSpace

_PARTNERS = 3
_MOST_OBJECTS_TO_PRUNE = 40


class Licence(NamedTuple):
    """How far a counterexample may be from the real problems, and how many times the usual number of states it has."""

    merges: bool
    new_roles: bool
    room: int


# Odd problems ask for rules that the real ones never need, so each licence is used only when the last finds nothing.
LICENCES = (Licence(False, False, 1), Licence(True, False, 4), Licence(True, True, 4), Licence(True, True, 16))


class Shrinker:
    """Delta debugging of problems: drops goals, and drops or merges objects, for as long as a policy still fails."""

    def __init__(self, lab: Laboratory, census: Census, licence: Licence, rng: random.Random) -> None:
        self._lab, self._census, self._licence, self._rng = lab, census, licence, rng

    def counterexample(self, examiner: Examiner, failure: Failure) -> StateSpace | None:
        """A small solvable problem that the policy fails on, made from some state of a failed episode."""
        if space := self._lab.as_it_stands(failure.problem):
            return space

        def fails(problem: Problem) -> bool:
            return examiner.fails(problem) and not self._lab.rules_out(problem)

        # The last state shows the fault best, but it may be a dead end already.
        for steps in dict.fromkeys([failure.steps, self._rng.randint(0, failure.steps), 0]):
            problem = examiner.after(failure.problem, failure.seed, steps)
            if not self._lab.rules_out(problem):
                self._census.record(problem)
                if space := self._shrink(problem, fails, examiner.is_refuted_by):
                    return space
        return None

    def _shrink(
        self, problem: Problem, fails: Callable[[Problem], bool], shows: Callable[[StateSpace], bool]
    ) -> StateSpace | None:
        chain = [problem, *self._reductions(problem, fails)]
        for smaller in reversed(chain):
            space = self._lab.explore(smaller, self._licence.room)
            if space is None:
                return None
            if shows(space):
                break
        else:
            return None
        spaces = [space]

        def fails_avoidably(problem: Problem) -> bool:
            if fails(problem) and (space := self._lab.explore(problem, self._licence.room)) and shows(space):
                spaces.append(space)
            return spaces[-1].problem is problem

        if smaller is not chain[-1]:
            # The relaxation let something needed go. From here on, problems are small enough to be solved exactly.
            list(self._reductions(smaller, fails_avoidably))
        return spaces[-1]

    def _reductions(self, problem: Problem, keeps: Callable[[Problem], bool]) -> Iterator[Problem]:
        """Ever smaller problems that `keeps` accepts."""
        signature = self._lab.domain.signature
        goals, fixed = edits.ground_goals(problem, signature), edits.fixed_objects(problem, signature)
        objects = [name for name in problem.objects if name not in fixed]
        self._rng.shuffle(goals)
        self._rng.shuffle(objects)
        wanted = set(names_in(goals))
        objects.sort(key=lambda name: name not in wanted)
        groups: list[Sequence[object]] = [goals, objects]
        self._rng.shuffle(groups)

        steps = [partial(self._without, set(piece)) for group in groups for piece in _pieces(group)]
        if self._licence.merges:
            steps += [partial(self._merges, name) for name in objects]
        steps += [partial(self._without, {piece}) for group in groups for piece in group]
        for step in steps:
            if smaller := next(filter(keeps, step(problem)), None):
                problem = smaller
                yield problem

    def _without(self, gone: set[object], problem: Problem) -> Iterator[Problem]:
        """The problem less some goals or objects: with their chains closed up, or less all that they leave odd."""
        if gone.isdisjoint(problem.objects) and gone.isdisjoint(problem.goal):
            return
        self._lab.budget.spend(60_000 + 8_000 * len(problem.facts))
        spliced = edits.spliced(problem, gone, self._census.kinds(problem))
        if spliced and (spliced := self._realistic(spliced)):
            yield spliced
        # Pruning takes a chain apart link by link, which is slow for a long one.
        if not (spliced and len(problem.objects) > _MOST_OBJECTS_TO_PRUNE):
            pruned = self._census.pruned(edits.without(problem, gone), roles=not self._licence.new_roles)
            yield from [pruned] if pruned else []

    def _merges(self, name: str, problem: Problem) -> Iterator[Problem]:
        """The problem with an object merged into another of its kind."""
        kinds = self._census.kinds(problem) if name in problem.objects else {}
        others = [other for other, kind in kinds.items() if kind == kinds[name] and other != name]
        for other in self._rng.sample(others, min(len(others), _PARTNERS)):
            if merged := self._realistic(edits.renamed(problem, {name: other})):
                yield merged

    def _realistic(self, merged: Problem) -> Problem | None:
        """A problem less the links from objects to themselves that merging made, if it is then like real ones."""
        census = self._census
        self._lab.budget.spend(60_000 + 8_000 * len(merged.facts))
        facts, goal = tuple(filter(census.may_hold, merged.facts)), tuple(filter(census.may_hold, merged.goal))
        problem = dataclasses.replace(merged, facts=facts, goal=goal)
        if not goal or census.misfits(problem, roles=not self._licence.new_roles):
            return None
        return None if census.clashes(census.facts_and_goals(problem)) else problem


def _pieces(items: Sequence[object]) -> Iterator[Sequence[object]]:
    """Halves first, and single items last."""
    size = len(items) // 2
    while size > 1:
        yield from (items[start : start + size] for start in range(0, len(items), size))
        size //= 3
    yield from ([item] for item in items)
