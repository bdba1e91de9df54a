"""Predicates about chains, such as towers: a binary predicate whose two slots one object can fill."""

import itertools
from collections.abc import Iterator, Sequence

from relrl.learners.rules.census import Census
from relrl.learners.rules.derived.definitions import Background
from relrl.learners.rules.sorts import Sorts
from relrl.logic.signature import GOAL, UNACHIEVED
from relrl.logic.terms import Aggregate, Body, Compare, Not, Predicate, Rule, Term, Var

_X, _Y, _Z, _M, _N, _ANY, _OTHER = map(Var, ["X", "Y", "Z", "M", "N", "_Any", "_Other"])


def out_of_place(
    background: Background, goals: Sequence[Predicate], census: Census, sorts: Sorts
) -> Iterator[Predicate]:
    """For each goal predicate p that builds chains: the objects that must move, or rest by p on one that must.

    `misplaced_p` takes the goal to place every object. `astray_p` leaves alone an object that has no goal and is in
    nobody's way.
    """
    signature = background.domain.signature
    for name in _chaining(goals, census):
        fact, goal = Term(name, _X, _Y), Term(signature.companion(GOAL, name), _X, _Y)
        unachieved, unasked = (Term(signature.companion(UNACHIEVED, name), _X, _ANY),), (fact, Not((goal,)))
        # A constant, such as a table, may have room for all.
        narrow = (Compare("\\=", _Y, constant) for constant in signature.constants)
        in_the_way: list[Body] = [(*unasked, Term(goal.name, _ANY, _Y), *narrow)]
        alike = [other for other, arity in goals if arity == 1 and sorts.of((other, 1))[0] in sorts.of(fact.key)]
        for other, (position, variable) in itertools.product(alike, enumerate(fact.args)):
            if census.exclude_each_other((name, position), (other, 0)):
                in_the_way.append((fact, Term(signature.companion(GOAL, other), variable)))
        for kind, bodies in (("misplaced", [unachieved, unasked]), ("astray", [unachieved, *in_the_way])):
            head = background.name(kind, name)
            yield from background.add(Rule(Term(head, _X), body) for body in [*bodies, (fact, Term(head, _Y))])


def summits(background: Background, census: Census) -> Iterator[Predicate]:
    """For each fluent by which an object rests on at most one other: the objects that end a longest chain."""
    for name in _chaining(background.domain.fluents, census):
        if census.is_determined((name, 1)):
            height, highest = background.name("height", name), background.name("highest", name)
            greatest = Aggregate("max", _M, (Term(height, _Y, _M),), _N)
            # A second support could close a cycle, round which heights would grow without end.
            rests = Term(name, _X, _Y), Not((Term(name, _X, _Z), Compare("\\=", _Z, _Y)))
            rules = [
                Rule(Term(highest, _X), (greatest, Term(height, _X, _N))),
                Rule(Term(height, _X, 0), (Term(name, _ANY, _X), Not((Term(name, _X, _OTHER),)))),
                Rule(Term(height, _X, _N), (*rests, Term(height, _Y, _M), Compare("is", _N, Term("+", _M, 1)))),
            ]
            yield background.add(rules)[0]


def _chaining(predicates: Sequence[Predicate], census: Census) -> list[str]:
    return [name for name, arity in predicates if arity == 2 and not census.exclude_each_other((name, 0), (name, 1))]
