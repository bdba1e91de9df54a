"""What the training problems offer the learner."""

import functools
import itertools
import random
from collections.abc import Sequence

from relrl.learners.rules.census import Census
from relrl.learners.rules.fresh import Inventor
from relrl.learners.rules.judging import Tests
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.vocabulary import Vocabulary
from relrl.logic.terms import Rule
from relrl.worlds.model import Problem
from relrl.worlds.space import UNSOLVABLE

_MISSES = 4
_FIRST_OBJECTS = 64  # sets of pairs of objects make larger examples dear, however few their states
_WALKS = 20
_PLENTY = 30


class Curriculum:
    """The problems not known to be unsolvable, smallest first; the first examples; and a census of their states."""

    def __init__(
        self,
        lab: Laboratory,
        problems: Sequence[Problem],
        given: Sequence[Rule],
        inherited: Sequence[Rule],
        rng: random.Random,
        census: Census | None = None,
    ) -> None:
        self._lab, self.given, self.inherited, self._rng = lab, given, inherited, rng
        self.problems = [problem for problem in problems if not lab.rules_out(problem)]
        self.first_examples: list[Problem] = []
        self._reversible = True
        self._explore_smallest()
        self.census = census or self._take_census()
        self.vocabulary = functools.cache(self._vocabulary)
        self.tests = Tests(self.problems, functools.cache(self.invent))

    def invent(self) -> list[Problem]:
        """Problems to validate on; more if the real ones are few or small."""
        if not self._reversible and len(self.problems) >= _PLENTY:
            # With dead ends, invented problems are often unsolvable or odd, and many real ones are the better test.
            return []
        inventor = Inventor(self._lab, self.census, self.problems, self._reversible, self._rng)
        return inventor.invent(min(200, max(30, 24_000 // (1 + sum(len(p.objects) for p in self.problems)))))

    def _vocabulary(self, wide: bool) -> Vocabulary:
        return Vocabulary(self._lab.domain, self.problems, self.given, self.census, wide=wide, inherited=self.inherited)

    def _explore_smallest(self) -> None:
        misses = states = 0
        for problem in list(self.problems):
            if misses == _MISSES or states > self._lab.states or len(problem.objects) > _FIRST_OBJECTS:
                break
            space = self._lab.explore(problem)
            if space is None:
                misses += 1
            elif space.solvable:
                self.first_examples.append(problem)
                self._reversible &= bool(space.distances.max() < UNSOLVABLE)
                states += len(space)
            else:
                self.problems.remove(problem)

    def _take_census(self) -> Census:
        census, walker = Census(self._lab.domain), Examiner(None, self._lab)
        for problem in self.problems:
            census.record(problem)
        spread = self.problems[:: 1 + len(self.problems) // _WALKS]
        for problem in itertools.islice(itertools.cycle(spread), _WALKS):
            for steps in (3, 10, 30, 100):
                census.record(walker.after(problem, self._rng.getrandbits(30), steps))
        return census
