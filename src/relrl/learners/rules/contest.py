"""Campaigns with different approaches take turns, and the best policy of any is kept."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from relrl.learners.rules.budget import SECOND
from relrl.learners.rules.campaign import Campaign
from relrl.learners.rules.covering import Approach
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Laboratory
from relrl.policy.policy import Policy

_IDLE_CAMPAIGNS = 8

# After each gain in progress, a contest may take as much work again as it has so far, and this much more.
_WORK_TO_SOLVE_MORE = 60 * SECOND
_WORK_TO_REMOVE_DOUBTS = 10 * SECOND
_WORK_FOR_A_RIVAL = 3 * SECOND
_WORK_TO_POLISH = 4 * SECOND


class Author(Protocol):
    """What made a policy."""

    def polish(self) -> Iterator[Grade]: ...

    def proof(self, policy: Policy) -> tuple[int, int]: ...


@dataclass
class _Lane:
    """Campaigns with one vocabulary and kind of start. The lane that has been charged the least work goes next."""

    wide: bool
    all_states: bool
    charged: int
    begun: int = 0
    campaign: Campaign | None = None
    grades: Iterator[Grade] = field(default_factory=lambda: iter(()))

    def next_approach(self, curriculum: Curriculum, depth: int) -> Approach:
        """Each restart differs from the last. The wide vocabulary says more in a predicate, so it first tries less."""
        turn, self.begun = self.begun, self.begun + 1
        depth = max(1, depth - 1) if self.wide and turn % 3 < 2 else depth
        return Approach(curriculum.vocabulary(self.wide), depth, self.all_states, thrift=3 if turn % 2 else 20)


class Contest:
    """The best grade so far, with its author. It stands whenever the work is cut short."""

    def __init__(
        self, lab: Laboratory, depth: int, rng: random.Random, report: Callable[[Grade], None] = lambda grade: None
    ) -> None:
        self._lab, self._depth, self._rng, self._report = lab, depth, rng, report
        self._spent = 0
        self.best: tuple[Grade, Author] | None = None
        self.succeeded = False

    @property
    def grade(self) -> Grade:
        """The best, once a turn has been taken."""
        assert self.best
        return self.best[0]

    def regrade(self, judge: Judge) -> None:
        """Begin again with other problems, and the best policy so far."""
        self.succeeded = False
        if self.best:
            self.best = judge.grade(self.grade.policy), self.best[1]

    def run(self, curriculum: Curriculum, judge: Judge) -> Iterator[bool]:
        """Give campaigns turns until one succeeds or none helps. Yields whether each turn got further."""
        budget, idle, allowed, lanes = self._lab.budget, 0, self._spent + _WORK_TO_SOLVE_MORE, self._lanes()
        has_passed = False
        while not self.succeeded and idle < _IDLE_CAMPAIGNS and self._spent < allowed:
            lane, before = min(lanes, key=lambda lane: lane.charged), budget.spent
            if lane.campaign is None:
                approach = lane.next_approach(curriculum, self._depth)
                lane.campaign = Campaign(self._lab, curriculum.census, judge, approach, self._rng)
                lane.grades = lane.campaign.run(curriculum.first_examples)
            grade = self._next_grade(lane.grades, lane.campaign, judge)
            self._spent += budget.spent - before
            gained = grade is not None and self.offer(grade, lane.campaign)
            if grade and gained:
                allowed = 2 * self._spent + (_WORK_TO_SOLVE_MORE if grade.failures else _WORK_TO_REMOVE_DOUBTS)
            # Lists far longer than the domain's actions are patching, not converging, so they yield the turn.
            bloat = len(grade.policy.rules) / (3 + len(self._lab.domain.schemas)) if grade else 1
            lane.charged += round((budget.spent - before) * max(1, bloat) ** 2)
            if lane.campaign.succeeded and bloat > 1 and not lane.wide:
                # Such a list may pass by accident, so the wide vocabulary gets a chance to say it in fewer words.
                lanes, has_passed = [other for other in lanes if other.wide], True
                allowed = self._spent + _WORK_FOR_A_RIVAL
            else:
                self.succeeded = lane.campaign.succeeded
            idle = 0 if gained else idle + (grade is None)
            if not grade:
                lane.campaign = None
                lane.charged += 4 * SECOND
            yield gained
        self.succeeded |= has_passed

    def offer(self, grade: Grade, author: Author) -> bool:
        """Keep a grade if it is the best so far. Returns whether it gets further, and is not just neater."""
        if self.best and grade.merit <= self.best[0].merit:
            return False
        gained = not self.best or grade.progress > self.best[0].progress
        self.best = grade, author
        self._report(grade)
        return gained

    def polish(self) -> None:
        """Improve the best policy, if it solves all problems."""
        if self.best and not self.best[0].failures:
            author = self.best[1]
            with self._lab.budget.at_most(self._spent / 4 + _WORK_TO_POLISH):
                for grade in author.polish():
                    self.offer(grade, author)

    def _lanes(self) -> list[_Lane]:
        # The plain approach has a head start, as its policies are the easiest to read.
        lanes = [_Lane(False, True, 0), _Lane(True, True, 6 * SECOND), _Lane(True, False, 10 * SECOND)]
        # Bad luck leads to many odd states, in which only long lists are at their best.
        return [*lanes, _Lane(False, False, 2 * SECOND)] if self._lab.domain.has_chance else lanes

    def _next_grade(self, grades: Iterator[Grade], campaign: Campaign, judge: Judge) -> Grade | None:
        try:
            return next(grades, None)
        finally:
            # Cut short in its further tests, the first policy to solve all problems is still the best.
            if judge.unfinished and (self.best is None or self.best[0].failures):
                self.best = judge.unfinished, campaign
