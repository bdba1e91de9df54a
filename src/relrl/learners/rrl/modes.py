"""The default language: mode declarations derived from a vocabulary.

A test is one literal; or a link from a known object to a new one, with a literal about that; or a comparison of a
quantity with another, or with a constant.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from relrl.errors import Location
from relrl.induction.language import Mark, Mode, Slot
from relrl.learners.rrl.vocabulary import Vocabulary
from relrl.logic.signature import NUMBER
from relrl.logic.terms import Compare, Literal, Predicate, Term, Value, Var

Predicates = Mapping[Predicate, Sequence[str]]
Thresholds = Callable[[Predicate, int], tuple[Value, ...]]
"""Some of the numbers that occur in one place of a predicate."""

_WHERE = Location("<default language>")
_X, _Y, _N, _M, _D, _C = map(Var, "XYNMDC")
_LOCAL = Slot(Mark.NEW, "#local")
"""A new variable of a type that no mode takes, so that later tests leave it alone."""
_MOST_FREE = 4
"""A predicate with more places would give too many forms with each known or new. It gets at most two known ones."""
_MOST_DIFFERENCE = 5


def default_modes(
    vocabulary: Vocabulary, predicates: Predicates, thresholds: Thresholds, *, lookahead: bool, new_variables: bool
) -> tuple[Mode, ...]:
    """Of tests that tie, the shortest wins and then the first. Those with numbers transfer worst, so they are last."""
    tables = {key: sorts for key, sorts in predicates.items() if sorts.count(NUMBER) != 1}
    quantities = {key: sorts for key, sorts in predicates.items() if key not in tables}
    if any(NUMBER in sorts for sorts in (*tables.values(), *vocabulary.actions.values())):
        tables = dict(predicates)  # Numbers stand for things here, as coordinates do.
    sorts = list(dict.fromkeys(itertools.chain(*tables.values(), *quantities.values(), *vocabulary.actions.values())))
    sorts = [sort for sort in sorts if sort != NUMBER or len(tables) == len(predicates)]
    return (
        *_identities(vocabulary, sorts),
        *(mode for key, own in tables.items() for mode in _literals(key[0], own, vocabulary.constants, new_variables)),
        *_links(tables if lookahead else {}, new_variables),
        *(mode for key, own in quantities.items() for mode in _comparisons(key[0], own)),
        *_with_constants(tables, quantities, thresholds),
        *_differences(vocabulary, quantities),
    )


def _mode(body: Sequence[Literal], *slots: Mapping[Var, Slot]) -> Mode:
    return Mode(tuple(body), {name: slot for some in slots for name, slot in some.items()}, _WHERE)


def _places(prefix: str, sorts: Sequence[str], mark: Mark | None) -> dict[Var, Slot]:
    return {Var(f"{prefix}{n}"): Slot(mark, sort) if mark else _LOCAL for n, sort in enumerate(sorts)}


def _identities(vocabulary: Vocabulary, sorts: Sequence[str]) -> Iterator[Mode]:
    """Equality, and the background's rules that only test their arguments."""
    for sort in sorts:
        for key in vocabulary.inlined:
            own = [known or sort for known in vocabulary.sorts_of(key)]
            if set(own) <= set(sorts):
                places = _places("X", own, Mark.OLD | Mark.DISTINCT)
                yield _mode([Term(key[0], *places)], places)
        pair = dict.fromkeys((_X, _Y), Slot(Mark.OLD | Mark.DISTINCT, sort))
        yield from (_mode([Compare(operator, _X, _Y)], pair) for operator in ("=", "<")[: 1 + (sort == NUMBER)])
        if names := tuple(name for name, own in vocabulary.constants.items() if own == sort):
            yield _mode([Compare("=", _X, _C)], {_X: Slot(Mark.OLD, sort), _C: Slot(Mark.CONSTANT, sort, names)})


def _literals(name: str, sorts: Sequence[str], constants: Mapping[str, str], new_variables: bool) -> Iterator[Mode]:
    count = len(sorts)
    news, olds = _places("X", sorts, Mark.NEW if new_variables else None), _places("X", sorts, Mark.OLD)
    atom = Term(name, *news)
    for known in range(count if count <= _MOST_FREE else 2, -1, -1):
        for old in itertools.combinations(olds, known):
            places = news | {place: olds[place] for place in old}
            yield _mode([atom], places)
            for place, slot in olds.items():
                names = tuple(constant for constant, sort in constants.items() if sort == slot.type)
                if names and place not in old:
                    yield _mode([atom], places, {place: Slot(Mark.CONSTANT, slot.type, names)})


def _links(tables: Predicates, new_variables: bool) -> Iterator[Mode]:
    """A literal that is true of every object, as `on(X, Y)` is, gains nothing until something is asked of Y."""
    for (link, arity), sorts in tables.items():
        for known, new in itertools.permutations(range(arity), 2) if arity < _MOST_FREE else ():
            ends = {_X: Slot(Mark.OLD, sorts[known]), _Y: Slot(Mark.NEW, sorts[new]) if new_variables else _LOCAL}
            first, others = _about(link, sorts, {known: _X, new: _Y}, "L")
            for (name, _), own in tables.items():
                for place in (place for place, sort in enumerate(own) if sort == sorts[new]):
                    back = [{other: _X} for other, sort in enumerate(own) if other != place and sort == sorts[known]]
                    for filled in ({}, *back):
                        second, more = _about(name, own, {place: _Y, **filled}, "R")
                        if name != link or place != new:
                            yield _mode([first, second], ends, others, more)


def _about(name: str, sorts: Sequence[str], filled: Mapping[int, Var], prefix: str) -> tuple[Term, dict[Var, Slot]]:
    """An atom with some places filled, and local variables in the others."""
    arguments = [filled.get(place, Var(f"{prefix}{place}")) for place in range(len(sorts))]
    return Term(name, *arguments), {name: _LOCAL for name in arguments if name not in filled.values()}


def _quantity(name: str, sorts: Sequence[str], value: Var, mark: Mark | None) -> tuple[Term, dict[Var, Slot]]:
    """An atom that gives a quantity of known objects, or without a mark of any."""
    places = _places(value.name, sorts, mark)
    arguments = [value if sort == NUMBER else place for place, sort in zip(places, sorts, strict=True)]
    return Term(name, *arguments), {place: places.get(place, _LOCAL) for place in arguments}


def _comparisons(name: str, sorts: Sequence[str]) -> Iterator[Mode]:
    if len(sorts) in (2, 3):
        one, ours = _quantity(name, sorts, _N, Mark.OLD)
        other, theirs = _quantity(name, sorts, _M, None)
        yield from (_mode([one, other, Compare(operator, _N, _M)], ours, theirs) for operator in "<>")
    if len(sorts) == 2:
        other, theirs = _quantity(name, sorts, _M, Mark.OLD)
        yield _mode([one, other, Compare("<", _N, _M)], ours, theirs)


def _with_constants(tables: Predicates, quantities: Predicates, thresholds: Thresholds) -> Iterator[Mode]:
    limit = Compare("=<", _N, _C)
    for key, sorts in quantities.items():
        constants = {_C: Slot(Mark.CONSTANT, NUMBER, thresholds(key, sorts.index(NUMBER)))}
        for mark in (Mark.OLD, None)[len(sorts) > _MOST_FREE :]:
            atom, places = _quantity(key[0], sorts, _N, mark)
            yield _mode([atom, limit], places, constants)
    places_of_numbers = [(key, n) for key, sorts in tables.items() for n, sort in enumerate(sorts) if sort == NUMBER]
    if numbers := tuple(dict.fromkeys(value for place in places_of_numbers for value in thresholds(*place))):
        yield _mode([limit], {_N: Slot(Mark.OLD, NUMBER), _C: Slot(Mark.CONSTANT, NUMBER, numbers)})


def _differences(vocabulary: Vocabulary, quantities: Predicates) -> Iterator[Mode]:
    """A background's function of two numbers, on a quantity of the whole state and one of an object."""
    functions = [key[0] for key in vocabulary.inlined if vocabulary.sorts_of(key) == (NUMBER,) * 3]
    wholes, parts = ([key for key in quantities if key[1] == arity] for arity in (1, 2))
    for function, whole, part in itertools.product(functions, wholes, parts):
        one, ours = _quantity(whole[0], quantities[whole], _N, None)
        other, theirs = _quantity(part[0], quantities[part], _M, Mark.OLD)
        result = {_D: _LOCAL, _C: Slot(Mark.CONSTANT, NUMBER, tuple(range(_MOST_DIFFERENCE)))}
        yield _mode([one, other, Term(function, _N, _M, _D), Compare("=<", _D, _C)], ours, theirs, result)
