"""Indexes of the candidates of a policy's rules, for large problems.

A rule looks through the facts of one of its atoms for a match. If it has none, or those at the front all fail its other
literals, it does so again at each step, and solving takes quadratic time. So an atom and the literals that test its
variables become a derived predicate, which the engine keeps up to date. That is added to the rule. It changes none of
its solutions, and is taken first for being the shortest list.

A background rule that counts a join would also go through it at each step. So that join is kept too, if it is small.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from relrl.logic.engine import Database
from relrl.logic.signature import GOAL, OBJECT, UNACHIEVED
from relrl.logic.terms import (
    IDENTITY_OPERATORS,
    Body,
    Compare,
    Literal,
    Not,
    Or,
    Predicate,
    Rule,
    Term,
    Var,
    substitute,
    variables,
)
from relrl.policy.calling import Routines
from relrl.policy.choosing import Chooser
from relrl.policy.policy import Tiers
from relrl.worlds.dynamics import Dynamics

Fanout = Callable[[Predicate, tuple[int, ...]], float]

LARGE = 2000
"""With fewer objects, looking through them is as quick."""

_MOST_FANOUT = 8
"""A change of one fact may concern so many of an index's candidates, on average."""


class Indexer:
    """Compiles a policy's rules with the indexes that suit a state."""

    def __init__(self, dynamics: Dynamics, chooser: Chooser) -> None:
        self._program, signature = dynamics.program, dynamics.domain.signature
        self._chooser = chooser
        self._changing = {*dynamics.domain.fluents, *self._program.derived}
        self._types = {(signature.type_predicate(type_), 1) for type_ in (OBJECT, *signature.types)}
        self._goal_of = {
            (signature.companion(UNACHIEVED, name), arity): (signature.companion(GOAL, name), arity)
            for name, arity in signature.keys
        }
        self._names: dict[tuple[int, frozenset[Literal]], str] = {}
        self._compiled: dict[tuple[Tiers, ...], Routines] = {}

    def routines(self, state: Database) -> Routines:
        """The policy for a state. Each index waits for a fact of its own, so that no other database has to keep it."""
        fanout, used = cache(lambda predicate, places: _fanout(state, predicate, places)), list[Term]()

        def indexed(rule: Rule) -> Rule:
            atoms = [*self._indexes(rule, fanout)]
            used.extend(_switch(atom.name) for atom in atoms)
            return Rule(rule.head, (*atoms, *rule.body), rule.where)

        self._program.keep_counts(lambda atoms: _has_few_solutions(atoms, fanout))
        tiers = tuple(tuple(tuple(map(indexed, tier)) for tier in part) for part in self._chooser.tiers)
        if tiers not in self._compiled:
            self._compiled[tiers] = self._chooser.compile(tiers)
        state.update(used)
        return self._compiled[tiers]

    def _indexes(self, rule: Rule, fanout: Fanout) -> Iterator[Term]:
        """An atom for each set of variables that has a source of candidates, and a test of them."""
        shared = {literal: _shared(literal, rule) for literal in rule.body if self._is_plain(literal)}
        types = [literal for literal in shared if isinstance(literal, Term) and literal.key in self._types]
        others = {literal: own for literal, own in shared.items() if literal not in types}
        done: set[frozenset[Var]] = set()
        for source in (*others, *types):
            if not isinstance(source, Term) or not (own := shared[source]) or frozenset(own) in done:
                continue
            tests = [
                _apart(literal, own, number)
                for number, (literal, its) in enumerate(others.items())
                if literal != source and _narrows(literal, its, own)
                if all(self._is_cheap(atom, source, own, fanout) for atom in _atoms(literal))
            ]
            # A type adds nothing to a single atom, whose facts are of that type already.
            if tests and not (source in types and len(tests) == 1 and isinstance(tests[0], Term)):
                done.add(frozenset(own))
                yield Term(self._defined(own, (source, *tests)), *own)

    def _is_plain(self, literal: Literal) -> bool:
        match literal:
            case Term():
                return literal.key not in self._program.definitions.inlined
            case Not(body):
                return len(body) == 1 and self._is_plain(body[0])
            case Or(branches):
                return all(len(branch) == 1 and self._is_plain(branch[0]) for branch in branches)
        return isinstance(literal, Compare) and literal.operator in IDENTITY_OPERATORS

    def _is_cheap(self, test: Term, source: Term, own: Sequence[Var], fanout: Fanout) -> bool:
        """Whether, in any state, a test's facts are each sure to meet few of a source's."""
        tested = set(variables(test))
        if test.key not in self._changing:
            return tested <= set(own)
        if tested == set(own) or tested >= set(variables(source)):
            return True
        bound = self._goal_of.get(source.key, source.key)
        places = tuple(place for place, argument in enumerate(source.args) if argument in own and argument in test.args)
        return bool(places) and bound not in self._changing and fanout(bound, places) <= _MOST_FANOUT

    def _defined(self, own: Sequence[Var], body: Body) -> str:
        """The name of an index, which rules share if they differ only in the names of its variables."""
        standard = {variable: Var(f"X{number}") for number, variable in enumerate(variables(tuple(own), body))}
        head, body = substitute((tuple(own), body), standard)
        if (key := (len(head), frozenset(body))) not in self._names:
            name = self._names[key] = f"#index{len(self._names)}"
            self._program.define(Rule(Term(name, *head), (_switch(name), *body)))
        return self._names[key]


def _switch(index: str) -> Term:
    return Term(f"{index}#kept")


def _shared(literal: Literal, rule: Rule) -> tuple[Var, ...]:
    elsewhere = variables(rule.head, *(other for other in rule.body if other != literal))
    return tuple(variable for variable in variables(literal) if variable in elsewhere)


def _narrows(literal: Literal, shared: Sequence[Var], own: Sequence[Var]) -> bool:
    """Whether a literal can test some variables. An atom can, for having any match at all, even if it has others."""
    return not set(shared).isdisjoint(own) and (isinstance(literal, Term) or set(shared) <= set(own))


def _apart(literal: Literal, own: Sequence[Var], number: int) -> Literal:
    others = {variable: Var(f"{variable.name}/{number}") for variable in variables(literal) if variable not in own}
    apart: Literal = substitute(literal, others)
    return apart


def _atoms(literal: Literal) -> Iterator[Term]:
    match literal:
        case Term():
            yield literal
        case Not((inner,)):
            yield from _atoms(inner)
        case Or(branches):
            for (inner,) in branches:
                yield from _atoms(inner)


def _has_few_solutions(atoms: Sequence[Term], fanout: Fanout) -> bool:
    """Whether each fact of one of the atoms meets only a few combinations of the others' facts."""

    def matches(atom: Term, source: Term) -> float:
        known = variables(source)
        places = tuple(place for place, arg in enumerate(atom.args) if not isinstance(arg, Var) or arg in known)
        return 1 if len(places) == len(atom.args) else max(1, fanout(atom.key, places)) if places else math.inf

    return any(math.prod(matches(atom, source) for atom in atoms) <= _MOST_FANOUT for source in atoms)


def _fanout(state: Database, predicate: Predicate, places: Sequence[int]) -> float:
    """How many facts have the same values in some places as a fact that is drawn at random."""
    rows = state.keys(state.true_atoms([predicate])).reshape(-1, 1 + predicate[1])[:, 1:]
    counts = np.unique(rows[:, places], axis=0, return_counts=True)[1]
    return float(counts @ counts) / max(1, len(rows))
