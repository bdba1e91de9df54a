"""Problems that the learner makes up, larger and more varied than its own, for accidental rules to fail on."""

import dataclasses
import functools
import math
import random
from collections.abc import Iterator, Sequence

from relrl.learners.rules.census import Census
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.mutations import Mutator
from relrl.logic.terms import Term
from relrl.worlds.model import Problem

_MOST_FACTS = 500
_SHARE_WALKED = 0.7
_SHARE_IN_HINDSIGHT = 0.6
_SHARE_SMALL = 0.6
_SHARE_RESTARTED = 0.5
_WALKS = 8
_PIECES = 5
_MISSES = 4


class Inventor:
    """Mutates real problems and, if that can do no harm, walks at random from their starts."""

    def __init__(
        self, lab: Laboratory, census: Census, problems: Sequence[Problem], reversible: bool, rng: random.Random
    ) -> None:
        self._lab, self._rng = lab, rng
        self._problems = [problem for problem in problems if len(problem.facts) <= _MOST_FACTS]
        self._reversible, self._too_many_objects = reversible, math.inf
        self._walker = Examiner(None, lab) if reversible or lab.domain.has_chance else None
        self._mutator = Mutator(lab, census, self._problems, rng)

    def invent(self, count: int) -> list[Problem]:
        """Up to so many problems, smallest first. Some may have no plan."""
        varied = [self._vary(self._rng.choice(self._problems)) for _ in range(count if self._problems else 0)]
        invented = list(self._not_unsolvable(varied))
        if invented and self._mutator.has_idle_map:
            pieces = [self._rng.choices(invented, k=self._rng.randint(2, _PIECES)) for _ in range(count // 4)]
            invented += self._not_unsolvable([functools.reduce(self._mutator.glued, some) for some in pieces])
        return sorted(invented, key=lambda problem: len(problem.objects))

    def _not_unsolvable(self, problems: list[Problem]) -> Iterator[Problem]:
        """The smallest are explored, until a few have been too large for that."""
        misses = _MISSES if self._lab.domain.has_chance else 0
        for problem in sorted(problems, key=lambda problem: len(problem.objects)):
            if not self._lab.rules_out(problem):
                space = self._lab.explore(problem) if misses < _MISSES else None
                misses += space is None
                if space is None or space.solvable:
                    yield problem

    def _vary(self, problem: Problem) -> Problem:
        if self._lab.domain.has_chance and self._rng.random() < _SHARE_SMALL:
            # Only on a small problem can a needless risk be told from bad luck.
            return self._in_hindsight(self._rng.choice([self._problems[0], problem]))
        problem = self._mutator.mutated(problem)
        if self._reversible and self._rng.random() < _SHARE_WALKED:
            return self._walked(problem, 5 * len(problem.objects) + 1)
        if self._lab.domain.has_chance and self._rng.random() < _SHARE_IN_HINDSIGHT:
            return self._in_hindsight(problem)
        return problem

    def _walked(self, problem: Problem, most: int) -> Problem:
        assert self._walker
        steps = self._rng.randint(1, most)
        return self._walker.after(problem, self._rng.getrandbits(30), steps)

    def _in_hindsight(self, problem: Problem) -> Problem:
        """With a goal that some later state meets, so that it has a plan despite any dead ends."""
        wanted, steps = [goal.key for goal in problem.goal if isinstance(goal, Term)], 4 * len(problem.objects) + 1
        for _ in range(_WALKS):
            start = self._walked(problem, steps) if self._rng.random() < _SHARE_RESTARTED else problem
            met = [fact for fact in self._some_later_state(start, 2 * steps) if fact.key in wanted]
            goal = self._rng.sample(met, min(len(met), len(wanted)))
            if not set(goal) <= set(start.facts):
                return dataclasses.replace(start, goal=tuple(goal))
        return problem

    def _some_later_state(self, problem: Problem, steps: int) -> Sequence[Term]:
        """Any at all, if they can be listed: a random walk seldom gets far where there are dead ends."""
        small = len(problem.objects) < self._too_many_objects
        if space := small and self._lab.explore(problem):
            state = self._rng.randrange(len(space))
            return space.database.terms(space.states.atoms[space.states.start[state] : space.states.start[state + 1]])
        self._too_many_objects = min(self._too_many_objects, len(problem.objects))
        return self._walked(problem, steps).facts
