"""Making a complete list shorter and its plans quicker, by small changes that keep it safe."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from relrl.kernels import Flags
from relrl.learners.rules.budget import Budget
from relrl.learners.rules.language import EVERYTHING, Clause, Condition, Move, RuleList, Step, is_anchored, list_size
from relrl.learners.rules.questions import Matcher

_THRIFT = 20
_SLACK = 2


class Simplifier:
    """Minimises a list's size plus a multiple of its mean plan length over the optimum."""

    def __init__(self, matcher: Matcher, starts: Flags, budget: Budget) -> None:
        self._matcher, self._starts, self._budget = matcher, starts, budget
        graph = matcher.graph
        self._states = np.flatnonzero(starts)
        example = graph.example_of[self._states]
        weights = np.bincount(example)[example] ** -0.5
        self._weights = weights * _THRIFT / np.sum(weights * graph.optimum[self._states])
        self._losses: dict[RuleList, float] = {}

    def loss(self, clauses: RuleList) -> float:
        if clauses not in self._losses:
            safe, verdict = self._matcher.check(clauses, self._starts, self._budget, partial=False)
            waste = float(np.sum(self._weights * verdict.steps[self._states])) if safe else math.inf
            self._losses[clauses] = round(list_size(clauses) + waste, 6)
        return self._losses[clauses]

    def is_safe(self, clauses: RuleList) -> bool:
        return self.loss(clauses) < math.inf

    def neighbours(self, clauses: RuleList) -> list[RuleList]:
        """The safe lists that are one change away and may act otherwise, best first."""
        changes = (self._changes(clauses, index, far) for index in range(len(clauses)) for far in (False, True))
        distinct = {self.loss(other): other for other in itertools.chain(*changes)}
        return [distinct[loss] for loss in sorted(distinct) if loss < self.loss(clauses) + _SLACK]

    def simplify(self, clauses: RuleList) -> RuleList:
        """Cheap changes are tried until none helps, then those that also reorder the list."""
        reordering = False
        while True:
            before = clauses
            for index in reversed(range(len(clauses))):
                changes = self._changes(clauses, index, reordering) if index < len(clauses) else ()
                clauses = next((other for other in changes if self.loss(other) < self.loss(clauses)), clauses)
            if reordering and clauses == before:
                return clauses
            reordering = clauses == before

    def _changes(self, clauses: RuleList, index: int, reordering: bool) -> Iterator[RuleList]:
        clause, rest = clauses[index], clauses[:index] + clauses[index + 1 :]
        if not reordering:
            yield rest
            yield from (_inserted(rest, index, simpler) for simpler in self._simpler(clause))
            return
        for variant in [*self._simpler(clause), clause]:
            yield from (_inserted(rest, place, variant) for place in range(len(clauses)) if place != index)
        for place, other in enumerate(rest):
            if other.schema == clause.schema:
                yield _inserted(rest[:place] + rest[place + 1 :], index, other)

    def _simpler(self, clause: Clause) -> Iterator[Clause]:
        for index, condition in enumerate(clause.conditions):
            others = clause.conditions[:index] + clause.conditions[index + 1 :]
            yield clause.with_conditions(*others)
            yield from (clause.with_conditions(*others, shorter) for shorter in self._shorter(condition))

    def _shorter(self, condition: Condition) -> Iterator[Condition]:
        """The condition without one filter, or without the start of its path."""
        path = condition.path
        for index, step in enumerate(path):
            shorter = []
            if step.move in (Move.KEEP, Move.DROP):
                shorter.append(path[:index] + path[index + 1 :])
            elif step.move == Move.FOLLOW and condition.form.origin == EVERYTHING:
                shorter.append(path[index:])
            for option in shorter:
                if option and option[0].move == Move.FOLLOW and condition.form.origin == EVERYTHING:
                    option = (Step(Move.KEEP, self._matcher.vocabulary.range_of(option[0].feature)), *option[1:])
                if is_anchored(option) and option[0].move != Move.REPEAT:
                    yield condition._replace(path=option)


def _inserted(clauses: RuleList, place: int, clause: Clause) -> RuleList:
    return (*clauses[:place], clause, *clauses[place:])
