"""Judging policies on whole problems, and keeping the best."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from relrl.learners.rules.laboratory import Examiner, Failure, Laboratory
from relrl.logic.terms import Not, Rule
from relrl.policy.policy import Policy
from relrl.worlds.model import Problem

_QUICK_SEEDS = (None, 1, 2, 3)
_THOROUGH_OBJECTS = 30_000
_ENOUGH_FAILURES = 25
_ENOUGH_DOUBTS = 16
_SAMPLE = 10

# What a policy's loss counts, in literals. On a large problem every rare fault comes up, so a doubt weighs much.
_DOUBT = 5
_COST_DOUBLED = 40
_GOAL_MET = 100
_CLEARLY = 0.3


class Grade(NamedTuple):
    """How a policy does. `doubts` are failures under rare ties or on invented problems, sought once all else works."""

    policy: Policy
    size: float
    examiner: Examiner
    solved: list[Problem]
    failures: list[Failure]
    doubts: list[Failure]
    cost: float
    headway: float = 0
    """The shares of their goals that the smallest failures had met. With chance, it grows with that of success."""
    invented: Sequence[Problem] = ()
    """The invented problems that it was tried on."""
    remarks: tuple[str, ...] = ()
    unseen: int = 0
    """How many more doubts the tests that were left out would have raised, by estimate."""

    @property
    def passes(self) -> bool:
        return not self.failures and not self.doubts

    @property
    def progress(self) -> tuple[int, float, int]:
        """How far the policy gets, whatever its size. Doubts count only when they are halved."""
        return len(self.solved), self.headway, -(len(self.doubts) + self.unseen).bit_length()

    @property
    def merit(self) -> tuple[int, float]:
        if self.failures:
            return len(self.solved), _GOAL_MET * self.headway - self.size
        doublings = math.copysign(math.log2(abs(self.cost) + 1), self.cost)  # Rewards make costs negative.
        loss = self.size + _DOUBT * (len(self.doubts) + self.unseen) + _COST_DOUBLED * doublings
        return len(self.solved), _GOAL_MET * self.headway - loss


class Tests(NamedTuple):
    """The training problems, and the invented ones, which are made when they are first asked for."""

    problems: Sequence[Problem]
    invented: Callable[[], Sequence[Problem]] = tuple


class Judge:
    """Grades policies on the training problems, then on invented ones."""

    def __init__(
        self, lab: Laboratory, tests: Tests, inherited: Sequence[Rule], examiner: Callable[[Policy], Examiner]
    ) -> None:
        self._lab, (self.problems, self._invented) = lab, tests
        self._inherited, self.examiner = inherited, examiner
        self._sample_cost = functools.lru_cache(2)(self._find_sample_cost)
        self._grades: dict[tuple[object, ...], Grade] = {}
        self.unfinished: Grade | None = None
        """A policy that solves all training problems, while its further tests are under way."""

    def grade(self, policy: Policy) -> Grade:
        key = policy.rules, policy.background, *((part.rules, part.background) for part in policy.subroutines)
        if key not in self._grades:
            grade = self._first_look(policy, self.examiner(policy), _ENOUGH_FAILURES)
            self._grades[key], self.unfinished = self._second_look(grade), None
        return self._grades[key]

    def challenge(self, policy: Policy, holder: Grade) -> Grade | None:
        """A policy's grade, if it is clearly better than one that solves all problems."""
        least, examiner = (len(holder.solved), holder.merit[1] + _CLEARLY), self.examiner(policy)
        if not self._may_be_better(policy, examiner, holder, least):
            return None
        grade = self._first_look(policy, examiner, 1)
        return grade if grade.merit > least and (grade := self._second_look(grade)).merit > least else None

    def _may_be_better(self, policy: Policy, examiner: Examiner, holder: Grade, least: tuple[int, float]) -> bool:
        """Most challengers are not, which a few of the largest problems show at a tenth of the work."""
        ours, theirs = self._sample_cost(examiner), self._sample_cost(holder.examiner)
        if min(ours, theirs) <= 0:
            return True
        return not holder._replace(size=self._size(policy), cost=holder.cost * (ours / theirs)).merit <= least

    def _find_sample_cost(self, examiner: Examiner) -> float:
        sample = [*self.problems[-_SAMPLE:], *self._invented()[-_SAMPLE:]]
        outcomes = [examiner.attempt(problem, _QUICK_SEEDS[:2]) for problem in sample]
        costs = [outcome for outcome in outcomes if not isinstance(outcome, Failure)]
        return (1 + sum(costs)) / len(costs) if costs else math.inf

    def _first_look(self, policy: Policy, examiner: Examiner, enough: int) -> Grade:
        solved, failures, cost = self._try(examiner, self.problems, _QUICK_SEEDS, enough)
        if failures:
            headway = sum(map(examiner.headway, failures[:3]))
            return Grade(policy, self._size(policy), examiner, solved, failures, [], cost, headway)
        self.unfinished = Grade(policy, self._size(policy), examiner, solved, [], [], cost)
        invented = _spread(self._invented())
        passed, doubts, more = self._try(examiner, invented, _QUICK_SEEDS[:2], _ENOUGH_DOUBTS)
        cost += more * len(invented) / max(1, len(passed))
        tried = len(passed) + len(doubts)
        # Rare ties are not tried after so many doubts, and are taken to double them.
        unseen = 2 * len(doubts) * len(invented) // tried - len(doubts) if tried < len(invented) else 0
        doubts.sort(key=lambda doubt: len(doubt.problem.objects))
        return self.unfinished._replace(doubts=doubts, cost=cost, invented=[*invented[:tried]], unseen=unseen)

    def _second_look(self, grade: Grade) -> Grade:
        """Rare ties."""
        if grade.failures or grade.unseen:
            return grade
        doubted = {doubt.problem for doubt in grade.doubts}
        invented = [problem for problem in self._invented() if problem not in doubted]
        # An episode on a large problem meets as many ties as many episodes on small ones.
        objects = 1 + sum(len(problem.objects) for problem in self.problems)
        seeds = range(4, 5 + min(40, _THOROUGH_OBJECTS // objects))
        rare = self._try(grade.examiner, self.problems, seeds, _ENOUGH_FAILURES)[1]
        rare += self._try(grade.examiner, invented, range(2, 6), _ENOUGH_FAILURES)[1]
        return grade._replace(doubts=[*rare, *grade.doubts])

    def _try(
        self, examiner: Examiner, problems: Sequence[Problem], seeds: Sequence[int | None], enough: int
    ) -> tuple[list[Problem], list[Failure], float]:
        solved, failures, cost = [], [], 0.0
        for problem in problems:
            outcome = examiner.attempt(problem, seeds)
            if not isinstance(outcome, Failure):
                solved.append(problem)
                cost += outcome
                continue
            failures.append(outcome)
            if len(failures) >= enough:
                break
        return solved, failures, cost

    def _size(self, policy: Policy) -> float:
        return policy_size(policy, self._inherited)


def policy_size(policy: Policy, inherited: Sequence[Rule] = ()) -> float:
    """The literals that a reader must take in. A definition counts for less, and an inherited rule is known."""
    rules = sum(1 if rule in inherited else _rule_size(rule) for rule in policy.rules)
    return rules + sum(map(_rule_size, policy.background)) / 4 + sum(map(policy_size, policy.subroutines))


def _spread(problems: Sequence[Problem]) -> list[Problem]:
    """In an order of which any beginning has all sizes."""
    return [problem for start in range(8) for problem in problems[start::8]]


def _rule_size(rule: Rule) -> float:
    return 1 + sum(len(literal.body) if isinstance(literal, Not) else 1 for literal in rule.body)
