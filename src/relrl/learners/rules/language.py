"""The rules that the learner can express.

A path denotes a set of objects. It starts from all objects, or from one of the action's parameters, and each step
either filters the set or follows a predicate from it. A condition asks one question about one path's set.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from relrl.logic.terms import Body

EVERYTHING = -1
"""The origin of a path that does not start from a parameter."""


class Move(IntEnum):
    KEEP = 0
    DROP = 1
    FOLLOW = 2
    REPEAT = 3
    """Follow once or more."""


class Step(NamedTuple):
    """One step of a path, by a feature of the vocabulary."""

    move: Move
    feature: int


Path = tuple[Step, ...]


class Question(IntEnum):
    MEMBER = 0
    """Is the parameter in the set?"""
    CLOSER = 1
    """Does the action, along one of its routes, come nearer to the set?"""
    ANY = 2
    """Is anything in the set?"""
    OTHER = 3
    """Is anything but the parameter in the set?"""
    INHERITED = 4
    """Does a rule of the policy that is being repaired match? It has no path."""


class Form(NamedTuple):
    """A question, the parameter or route that it is about, and where the path starts."""

    question: Question
    subject: int
    origin: int = EVERYTHING


class Condition(NamedTuple):
    form: Form
    path: Path
    positive: bool = True


class Clause(NamedTuple):
    """A rule in the making: a schema, by its index, and the sorted conditions on which to take it."""

    schema: int
    conditions: tuple[Condition, ...] = ()

    def with_conditions(self, *conditions: Condition) -> "Clause":
        return Clause(self.schema, tuple(sorted(set(conditions))))


class Binding(NamedTuple):
    """For an action that has only so many parameters of its own, the literals that give the others their one value."""

    arity: int
    body: Body


RuleList = tuple[Clause, ...]

# Sizes are in predicate symbols. The fractions settle ties in favour of what is easier to read. An inherited
# rule counts as next to nothing, so that a repair keeps it.
NEGATION_SIZE = 0.1
_QUESTION_SIZE = {
    Question.MEMBER: 0.3,
    Question.CLOSER: 0.5,
    Question.ANY: 0.8,
    Question.OTHER: 1.3,
    Question.INHERITED: -0.9,
}


def path_size(path: Path) -> int:
    return len(path) + sum(step.move == Move.REPEAT for step in path)


def form_size(form: Form, path_size: int) -> float:
    """The size of a positive condition."""
    return max(1, path_size) + _QUESTION_SIZE[form.question]


@lru_cache(4096)
def clause_size(clause: Clause) -> float:
    return 1 + sum(
        form_size(form, path_size(path)) + NEGATION_SIZE * (not positive) for form, path, positive in clause.conditions
    )


def list_size(clauses: RuleList) -> float:
    return sum(map(clause_size, clauses))


def is_anchored(path: Path) -> bool:
    """Whether a path from everything names its objects, instead of only ruling some out."""
    return any(step.move != Move.DROP for step in path)
