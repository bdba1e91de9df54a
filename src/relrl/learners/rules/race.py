"""Flat lists and a hierarchy take turns at the training problems."""

import functools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

from relrl.learners.learner import Task
from relrl.learners.rules.budget import SECOND
from relrl.learners.rules.contest import Author, Contest
from relrl.learners.rules.curriculum import Curriculum
from relrl.learners.rules.hierarchy.run import Hierarchy
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Examiner, Laboratory
from relrl.learners.rules.rendering import policy_for
from relrl.learners.rules.values.judging import ChanceJudge
from relrl.logic.terms import overriding
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

Layering = Literal["auto", "always", "never"]

# Of the form that is being repaired, or else of flat lists: they are shorter, and can serve several goals at once.
_HEAD_START = 15 * SECOND
_FEW = 3
_NO_SUBGOALS = (
    "No subroutines were learned. They need a domain without chance, and goals that only list facts which actions "
    "change, none with the same object twice."
)


class _User:
    """The author of a policy to start from."""

    def polish(self) -> Iterator[Grade]:
        return iter(())

    def proof(self, policy: Policy) -> tuple[int, int]:
        return 0, 0


class Race:
    """Its contest holds the best policy of either kind."""

    def __init__(
        self, task: Task, lab: Laboratory, depth: int, hierarchy: Layering, report: Callable[[Grade], None]
    ) -> None:
        self._lab, self._depth, self._hierarchy, self._background = lab, depth, hierarchy, task.background
        self._rng = random.Random(task.seed)
        self._start = task.start_from
        self._inherited = () if task.start_from and task.start_from.subroutines else task.inherited
        self.remarks: tuple[str, ...] = ()
        self.contest = Contest(lab, depth, self._rng, report)

    def run(self, problems: list[Problem]) -> None:
        # Problems with no plan would skew what counts as realistic, so each find of some means a new beginning.
        while problems:
            curriculum = Curriculum(self._lab, problems, self._background, self._inherited, self._rng)
            hopeless = self._take_turns(curriculum) if curriculum.problems else []
            problems = [problem for problem in curriculum.problems if problem not in hopeless] if hopeless else []
        self.contest.polish()

    def _take_turns(self, curriculum: Curriculum) -> list[Problem]:
        """The one that has been charged less goes next. If problems prove to have no plan, stop and return them."""
        charged, budget = self._entries(curriculum), self._lab.budget
        while charged and not self.contest.succeeded:
            turns, before = min(charged, key=charged.__getitem__), budget.spent
            gained = next(turns, None)
            charged[turns] += budget.spent - before
            if gained is None:
                del charged[turns]
            if not gained and (hopeless := self._hopeless()):
                return hopeless
        return []

    def _entries(self, curriculum: Curriculum) -> dict[Iterator[bool], int]:
        """The turns of each kind of policy, with the work that it is charged before it begins."""
        lab, contest = self._lab, self.contest
        judge = (
            ChanceJudge(lab, curriculum)
            if lab.domain.has_chance
            else Judge(lab, curriculum.tests, curriculum.inherited, functools.partial(Examiner, lab=lab))
        )
        contest.regrade(judge)
        if self._start:
            self._offer(judge.grade(self._as_written(self._start)), _User())
        calling = self._start if self._start and self._start.subroutines else None
        hierarchy = Hierarchy(lab, curriculum, calling, self._depth, self._rng)
        flat = contest.run(curriculum, judge)
        layered = (grade is not None and self._offer(grade, hierarchy) for grade in hierarchy.run(judge))
        if not hierarchy.subgoals or self._hierarchy == "never":
            self.remarks = (_NO_SUBGOALS,) if self._hierarchy == "always" else ()
            return {flat: 0}
        if self._hierarchy == "always":
            return {layered: 0}
        if calling:
            return {layered: 0, flat: _HEAD_START}
        # With one goal a problem, a subroutine has nothing to leave out.
        has_parts = any(len(problem.goal) > 1 for problem in curriculum.problems)
        return {flat: 0, layered: _HEAD_START} if has_parts else {flat: 0}

    def _offer(self, grade: Grade, author: Author) -> bool:
        """A repair ends with the first policy that passes. Otherwise a flat list may yet do better."""
        self.contest.succeeded = bool(self._start) and grade.passes
        return self.contest.offer(grade, author)

    def _as_written(self, policy: Policy) -> Policy:
        """For this domain, and with the task's background in place of its own definitions of those predicates."""
        same = policy_for(self._lab.domain, policy.rules, overriding(self._background, policy.background))
        return replace(same, subgoal=policy.subgoal, subroutines=tuple(map(self._as_written, policy.subroutines)))

    def _hopeless(self) -> list[Problem]:
        """When only a few problems resist, those of them that have no plan."""
        failures = self.contest.best[0].failures if self.contest.best else []
        return [each.problem for each in failures if len(failures) <= _FEW and self._lab.has_no_plan(each.problem)]
