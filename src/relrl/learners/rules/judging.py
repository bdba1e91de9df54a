"""Judging policies on whole problems, and keeping the best."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.logic.terms import Not, Rule
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_QUICK_SEEDS = (None, 1, 2, 3)
_THOROUGH_EPISODES = 1500
_ENOUGH_FAILURES = 25

# What a policy's loss counts, in literals. On a large problem every rare fault comes up, so a doubt weighs much.
_DOUBT = 5
_COST_DOUBLED = 40
_CLEARLY = 0.3


class Grade(NamedTuple):
    """How a policy does. `doubts` are failures under rare ties or on invented problems, sought once all else works."""

    policy: Policy
    examiner: Examiner
    solved: int
    failures: list[Failure]
    doubts: list[Failure]
    cost: float

    @property
    def merit(self) -> tuple[int, float]:
        loss = size_of(self.policy) + _DOUBT * len(self.doubts)
        return self.solved, -loss - (0 if self.failures else _COST_DOUBLED * math.log2(self.cost + 1))


class Judge:
    """Grades policies on the training problems, then on invented ones."""

    def __init__(self, lab: Laboratory, problems: Sequence[Problem], invent: Callable[[], list[Problem]]) -> None:
        self._lab, self.problems, self._invent = lab, problems, invent
        self._invented: list[Problem] | None = None
        self._grades: dict[tuple[object, ...], Grade] = {}

    def grade(self, policy: Policy) -> Grade:
        key = policy.rules, policy.background
        if key not in self._grades:
            grade = self._first_look(policy, _ENOUGH_FAILURES)
            self._grades[key] = grade if grade.failures else grade._replace(doubts=self._doubts(grade.examiner))
        return self._grades[key]

    def challenge(self, policy: Policy, holder: Grade) -> Grade | None:
        """A policy's grade, if it is clearly better than one that solves all problems."""
        least = holder.solved, holder.merit[1] + _CLEARLY
        grade = self._first_look(policy, 1)
        if grade.merit > least and (grade := grade._replace(doubts=self._doubts(grade.examiner))).merit > least:
            return grade
        return None

    def _first_look(self, policy: Policy, enough: int) -> Grade:
        examiner = Examiner(policy, self._lab)
        solved, failures, cost = self._try(examiner, self.problems, _QUICK_SEEDS, enough)
        return Grade(policy, examiner, solved, failures, [], cost)

    def _doubts(self, examiner: Examiner) -> list[Failure]:
        if self._invented is None:
            self._invented = self._invent()
        seeds = range(4, 4 + min(40, _THOROUGH_EPISODES // max(1, len(self.problems))) + 1)
        doubts = self._try(examiner, self.problems, seeds, _ENOUGH_FAILURES)[1]
        return doubts + self._try(examiner, self._invented, _QUICK_SEEDS, len(self._invented))[1]

    def _try(
        self, examiner: Examiner, problems: Sequence[Problem], seeds: Sequence[int | None], enough: int
    ) -> tuple[int, list[Failure], float]:
        costs, failures = [], []
        for problem in problems:
            outcome = examiner.attempt(problem, seeds)
            if not isinstance(outcome, Failure):
                costs.append(outcome)
                continue
            failures.append(outcome)
            if len(failures) >= enough:
                break
        return len(costs), failures, sum(costs)


def size_of(policy: Policy) -> float:
    """The literals that a reader must take in. A definition is read once, so it counts for less."""
    return sum(map(_rule_size, policy.rules)) + sum(map(_rule_size, policy.background)) / 4


def _rule_size(rule: Rule) -> float:
    return 1 + sum(len(literal.body) if isinstance(literal, Not) else 1 for literal in rule.body)
