"""Small changes to clauses and to lists of them."""

from collections.abc import Iterator

from relrl.learners.rules.language import (
    EVERYTHING,
    Clause,
    Condition,
    Form,
    Move,
    Path,
    Question,
    RuleList,
    Step,
)
from relrl.learners.rules.vocabulary import TRUTH, Vocabulary

_FILTERING = (Move.KEEP, Move.DROP)


def simpler_in_place(clauses: RuleList, index: int, vocabulary: Vocabulary) -> Iterator[RuleList]:
    """The list without one clause, or with less in it."""
    rest = _without(clauses, index)
    yield rest
    yield from (_inserted(rest, index, simpler) for simpler in _simpler(clauses[index], vocabulary))


def reordered(clauses: RuleList, index: int, vocabulary: Vocabulary) -> Iterator[RuleList]:
    """The list with one clause moved, perhaps with less in it, or with another for the same action in its place."""
    clause, rest = clauses[index], _without(clauses, index)
    for variant in [*_simpler(clause, vocabulary), clause]:
        yield from (_inserted(rest, place, variant) for place in range(len(clauses)) if place != index)
    for place, other in enumerate(rest):
        if other.schema == clause.schema:
            yield _inserted(_without(rest, place), index, other)


def stricter(clauses: RuleList, index: int, vocabulary: Vocabulary) -> Iterator[RuleList]:
    """The list with one more filter in one clause, or with one filter in place of another."""
    clause, rest = clauses[index], _without(clauses, index)
    for subject, sort in enumerate(vocabulary.parameters[clause.schema]):
        for move, feature in _filters(sort, vocabulary):
            test = Condition(Form(Question.MEMBER, subject), (Step(Move.KEEP, feature),), move == Move.KEEP)
            yield _inserted(rest, index, clause.with_conditions(*clause.conditions, test))
    for move, feature in _filters(TRUTH, vocabulary):
        test = Condition(Form(Question.ANY, TRUTH), (Step(Move.KEEP, feature),), move == Move.KEEP)
        yield _inserted(rest, index, clause.with_conditions(*clause.conditions, test))
    for place, condition in enumerate(clause.conditions):
        others = clause.conditions[:place] + clause.conditions[place + 1 :]
        for path in _filtered(condition.path, vocabulary):
            if vocabulary.can_ask(condition.form.question, path):
                yield _inserted(rest, index, clause.with_conditions(*others, condition._replace(path=path)))


def _simpler(clause: Clause, vocabulary: Vocabulary) -> Iterator[Clause]:
    for place, condition in enumerate(clause.conditions):
        others = clause.conditions[:place] + clause.conditions[place + 1 :]
        yield clause.with_conditions(*others)
        for path in _shorter(condition, vocabulary):
            yield clause.with_conditions(*others, condition._replace(path=path))


def _shorter(condition: Condition, vocabulary: Vocabulary) -> Iterator[Path]:
    """A condition's path without one filter or, if it starts from everything, without its first steps."""
    path, free = condition.path, condition.form.origin == EVERYTHING
    for place, step in enumerate(path):
        shorter = path[:place] + path[place + 1 :] if step.move in _FILTERING else path[place:] if free else ()
        if free and shorter and shorter[0].move not in _FILTERING:
            shorter = (Step(Move.KEEP, vocabulary.range_of(shorter[0].feature)), *shorter[1:])
        if vocabulary.can_ask(condition.form.question, shorter):
            yield shorter


def _filtered(path: Path, vocabulary: Vocabulary) -> Iterator[Path]:
    for place, step in enumerate(path):
        for new in _filters(vocabulary.features[step.feature].target_sort, vocabulary):
            yield (*path[: place + 1], new, *path[place + 1 :])
            if step.move in _FILTERING:
                yield (*path[:place], new, *path[place + 1 :])


def _filters(sort: int, vocabulary: Vocabulary) -> list[Step]:
    return [step for step in vocabulary.steps_from(sort) if step.move in _FILTERING]


def _without(clauses: RuleList, index: int) -> RuleList:
    return clauses[:index] + clauses[index + 1 :]


def _inserted(clauses: RuleList, place: int, clause: Clause) -> RuleList:
    return (*clauses[:place], clause, *clauses[place:])
