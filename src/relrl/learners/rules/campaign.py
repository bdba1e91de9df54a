"""The counterexample loop: learn on the examples, find where the result fails, and add that as an example."""

import logging
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from relrl.learners.rules.budget import SECOND
from relrl.learners.rules.census import Census
from relrl.learners.rules.covering import Approach
from relrl.learners.rules.example import Example
from relrl.learners.rules.judging import Grade, Judge
from relrl.learners.rules.laboratory import Laboratory
from relrl.learners.rules.language import RuleList
from relrl.learners.rules.rendering import render
from relrl.learners.rules.round import Round
from relrl.learners.rules.safety import SureCoverer
from relrl.learners.rules.shrinking import LICENCES, Shrinker
from relrl.learners.rules.values.covering import ValueCoverer
from relrl.learners.rules.values.example import ValuedExample
from relrl.policy.policy import Policy
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem

_PATIENCE = 8  # rounds; coverage often falls for a few before it jumps
_FAILURES_TRIED = 6
_COUNTEREXAMPLES = 4

_log = logging.getLogger(__name__)


class Campaign:
    """One run of the loop, from the first examples until it succeeds or stalls."""

    def __init__(self, lab: Laboratory, census: Census, judge: Judge, approach: Approach, rng: random.Random) -> None:
        self._lab, self._census, self._judge, self._approach, self._rng = lab, census, judge, approach, rng
        self._dynamics = Dynamics(
            lab.domain, (*approach.vocabulary.background, *approach.vocabulary.inherited_matches()), lab.encoder
        )
        self._examples: dict[bytes, Any] = {}
        self._licence = 0
        self._best: tuple[Grade, RuleList, Round | None] | None = None
        self.succeeded = False

    def run(self, first_examples: Sequence[Problem]) -> Iterator[Grade]:
        """The grade of each list that is learned."""
        for problem in first_examples:
            self._add(problem)
        latest, idle = self._approach.vocabulary.inherited_clauses(), 0
        while idle < _PATIENCE:
            graded, idle, round_ = [], idle + 1, None
            # A policy to repair is first tried as it stands, and so is the empty one if there are no examples.
            if self._examples and (self._best or not latest):
                round_ = self._round(self._approach)
            for clauses in round_.learn(latest) if round_ else [latest]:
                grade = self._judge.grade(render(clauses, self._approach.vocabulary))
                graded.append((grade, clauses))
                self._report(grade)
                if self._best is None or grade.merit > self._best[0].merit:
                    self._best, idle = (grade, clauses, round_), 0
                self.succeeded = grade.passes
                yield grade
                if self.succeeded:
                    return
            graded.sort(key=lambda pair: pair[0].merit, reverse=True)
            latest = graded[0][1]
            found = self._add_counterexamples([grade for grade, _ in graded])
            if not found and (round_ or not self._examples):
                # Where losses may or may not be bad luck, only other campaigns can show whether they are needless.
                self.succeeded = not self._lab.domain.has_chance and not self._is_pressing(graded[0][0])
                return

    def polish(self) -> Iterator[Grade]:
        """Ever better grades of lists near the best. Tiny examples hide much of what plans cost on real problems."""
        if not (self._best and (round_ := self._best[2])):
            return
        if not self._lab.domain.has_chance and any(np.ptp(example.cost) for example in self._examples.values()):
            round_ = self._round(self._approach._replace(by_cost=True))
        while True:
            holder, clauses, _ = self._best
            for other in round_.alternatives(clauses):
                if grade := self._judge.challenge(render(other, self._approach.vocabulary), holder):
                    self._best = grade, other, round_
                    self._report(grade)
                    yield grade
                    break
            else:
                return

    def proof(self, policy: Policy) -> tuple[int, int]:
        """The problems and the states that a policy is proved on, if it is this campaign's best."""
        if self._best and self._best[2] and self._best[0].policy.rules == policy.rules:
            return self._best[2].proof(self._best[1])
        return 0, 0

    def _round(self, approach: Approach) -> Round:
        kind = ValueCoverer if self._lab.domain.has_chance else SureCoverer
        return Round(kind([*self._examples.values()], approach, self._lab.budget, self._rng), self._rng)

    def _is_pressing(self, grade: Grade) -> bool:
        """Where there are dead ends, a doubt may be about a problem with no plan, unless some tie-break solved it."""
        if grade.failures or any(doubt.seed is not None and not doubt.unlucky for doubt in grade.doubts):
            return True
        return not any(example.has_dead_ends for example in self._examples.values())

    def _add_counterexamples(self, grades: list[Grade]) -> bool:
        pressing = self._is_pressing(grades[0])
        for licence in range(self._licence, len(LICENCES) if pressing else self._licence + 1):
            self._licence = licence
            shrinker = Shrinker(self._lab, self._census, LICENCES[licence], self._rng)
            if sum(self._add_counterexamples_of(grade, shrinker) for grade in grades):
                return True
        return False

    def _add_counterexamples_of(self, grade: Grade, shrinker: Shrinker) -> int:
        # Failures come smallest first, and small ones are quick to shrink.
        failures = grade.failures[: 2 * _FAILURES_TRIED] or grade.doubts
        others = self._rng.sample(failures[1:], len(failures[1:_FAILURES_TRIED]))
        added = 0
        for failure in [*failures[:1], *others]:
            if added < _COUNTEREXAMPLES and (space := shrinker.counterexample(grade.examiner, failure)):
                added += self._add(space.problem)
        return added

    def _add(self, problem: Problem) -> bool:
        """Take up a problem that is known to be small enough, unless it shows nothing new."""
        space = self._lab.explore(problem, LICENCES[self._licence].room, self._dynamics)
        if space is None:
            return False
        vocabulary, chance = self._approach.vocabulary, self._lab.domain.has_chance
        example = ValuedExample(space, vocabulary, self._lab.budget) if chance else Example(space, vocabulary)
        if not example.alive:
            return False
        fingerprint = example.fingerprint(with_start=not self._approach.all_states)
        return self._examples.setdefault(fingerprint, example) is example

    def _report(self, grade: Grade) -> None:
        vocabulary, doubts = "wide" if self._approach.vocabulary.wide else "plain", len(grade.doubts) + grade.unseen
        _log.info(
            f"work {self._lab.budget.spent / SECOND:.1f}: on {len(self._examples)} examples ({vocabulary}, "
            f"from {'all states' if self._approach.all_states else 'the start'}), "
            f"{len(grade.policy.rules)} rules solve {len(grade.solved)} problems, with {doubts} doubts"
        )
        _log.debug("%s", grade.policy)
