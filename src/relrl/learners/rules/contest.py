"""Campaigns with different approaches take turns, and the best policy of any is kept."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from relrl.learners.rules.budget import SECOND, OutOfWorkError
from relrl.learners.rules.campaign import Campaign
from relrl.learners.rules.covering import Approach
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Laboratory
from relrl.learners.rules.values.judging import ChanceJudge
from relrl.worlds.model import Problem

_IDLE_CAMPAIGNS = 8
_FEW = 3

# After each gain in progress, training may take as much work again as it has so far, and this much more.
_WORK_TO_SOLVE_MORE = 60 * SECOND
_WORK_TO_REMOVE_DOUBTS = 10 * SECOND
_WORK_TO_POLISH = 4 * SECOND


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
    """The best grade so far, with its campaign. It stands whenever the work is cut short."""

    def __init__(self, lab: Laboratory, depth: int, rng: random.Random, report: Callable[[Grade], None]) -> None:
        self._lab, self._depth, self._rng, self._report = lab, depth, rng, report
        self._effort = lab.budget.limit
        self.best: tuple[Grade, Campaign] | None = None

    def run(self, curriculum: Curriculum) -> list[Problem]:
        """Run campaigns until one succeeds or none helps. If problems prove to have no plan, return them instead."""
        budget, idle = self._lab.budget, 0
        judge = (ChanceJudge if self._lab.domain.has_chance else Judge)(self._lab, curriculum)
        if self.best:
            regraded, campaign, self.best = judge.grade(self.best[0].policy), self.best[1], None
            self._offer(regraded, campaign)
        # The plain approach has a head start, as its policies are the easiest to read.
        lanes = [_Lane(False, True, 0), _Lane(True, True, 6 * SECOND), _Lane(True, False, 10 * SECOND)]
        if self._lab.domain.has_chance:
            # Bad luck leads to many odd states, in which only long lists are at their best.
            lanes.append(_Lane(False, False, 2 * SECOND))
        while idle < _IDLE_CAMPAIGNS:
            lane, before = min(lanes, key=lambda lane: lane.charged), budget.spent
            if lane.campaign is None:
                approach = lane.next_approach(curriculum, self._depth)
                lane.campaign = Campaign(self._lab, curriculum.census, judge, approach, self._rng)
                lane.grades = lane.campaign.run(curriculum.first_examples)
            grade = self._next_grade(lane.grades, lane.campaign, judge)
            if grade and self._offer(grade, lane.campaign):
                idle = 0
            elif hopeless := self._hopeless():
                return hopeless
            if lane.campaign.succeeded:
                break
            if not grade:
                lane.campaign, idle = None, idle + 1
                lane.charged += 4 * SECOND
            # Lists that grow far longer than the domain's actions are patching, not converging, so they yield the turn.
            bloat = len(grade.policy.rules) / (3 + len(self._lab.domain.schemas)) if grade else 1
            lane.charged += round((budget.spent - before) * max(1, bloat) ** 2)
        return []

    def polish(self) -> None:
        """Improve the best policy, if it solves all problems."""
        if self.best and not self.best[0].failures:
            budget, campaign = self._lab.budget, self.best[1]
            budget.limit = min(self._effort, 1.25 * budget.spent + _WORK_TO_POLISH)
            with suppress(OutOfWorkError):
                for grade in campaign.polish():
                    self._offer(grade, campaign)

    def _next_grade(self, grades: Iterator[Grade], campaign: Campaign, judge: Judge) -> Grade | None:
        try:
            return next(grades, None)
        finally:
            # Cut short in its further tests, the first policy to solve all problems is still the best.
            if judge.unfinished and (self.best is None or self.best[0].failures):
                self.best = judge.unfinished, campaign

    def _offer(self, grade: Grade, campaign: Campaign) -> bool:
        """Keep a grade if it is the best so far. Returns whether it gets further, and is not just neater."""
        if self.best and grade.merit <= self.best[0].merit:
            return False
        budget, gained = self._lab.budget, not self.best or grade.progress > self.best[0].progress
        if gained:
            more = _WORK_TO_SOLVE_MORE if grade.failures else _WORK_TO_REMOVE_DOUBTS
            budget.limit = min(self._effort, 2 * budget.spent + more)
        self.best = grade, campaign
        self._report(grade)
        return gained

    def _hopeless(self) -> list[Problem]:
        """When only a few problems resist, those of them that have no plan."""
        failures = self.best[0].failures if self.best else []
        return [each.problem for each in failures if len(failures) <= _FEW and self._lab.has_no_plan(each.problem)]
