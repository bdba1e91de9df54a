"""A domain's actions, axioms and goals as Horn clauses over literals, which is what a relaxed plan is made of.

A fact and its negation are two literals: an action that deletes the one adds the other. A negated conjunction becomes
a literal of its own, which needs each possible instance of the conjunction to be refuted. What cannot be put so, such
as a negated derived fact, is taken to hold. So whatever the clauses cannot reach, no plan can.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from relrl.logic.normal import scope_of
from relrl.logic.strata import Definitions
from relrl.logic.terms import Body, Literal, Not, Or, Rule, Term, Var, substitute, uses, variables
from relrl.worlds.model import Domain
from relrl.worlds.relaxation import Relaxation, changes


class Signed(NamedTuple):
    atom: Term
    negated: bool = False


class Horn(NamedTuple):
    """For each solution of `body` among the facts in reach, an operator that gives `adds` once it has `needs`."""

    body: Body
    needs: tuple[Signed, ...]
    adds: tuple[Signed, ...]
    action: Term | None = None
    pooled: bool = False
    """Whether all instances that add the same literal are one operator, with all their needs."""


class Clauses:
    """Writes the Horn clauses of a domain."""

    def __init__(self, domain: Domain, relaxation: Relaxation) -> None:
        self._domain, self._relaxation = domain, relaxation
        self._definitions = Definitions(domain.axioms)
        self._serials = itertools.count()

    def of_domain(self) -> Iterator[Horn]:
        for axiom in self._domain.axioms:
            if axiom.head.key not in self._definitions.inlined:
                yield from self.of_rule(axiom.body, (Signed(axiom.head),))
        for schema, body, effect in changes(self._domain):
            adds = (*map(Signed, effect.adds), *(Signed(atom, negated=True) for atom in effect.deletes))
            yield from self.of_rule(body, adds, schema.action)

    def of_rule(self, body: Body, adds: tuple[Signed, ...], action: Term | None = None) -> Iterator[Horn]:
        head = Term("head", *variables(action or (), *(atom for atom, _ in adds)))
        for clause in self._definitions.clauses(Rule(head, body)):
            yield from self._conjunction(clause.body, (), set(), adds, action)

    def _conjunction(
        self, literals: Body, context: Body, bound: set[Var], adds: tuple[Signed, ...], action: Term | None = None
    ) -> Iterator[Horn]:
        body, bound = (*context, *self._relaxation.relaxed(literals)), bound.union(scope_of(literals))
        needs = []
        for literal in filter(self._changes, literals):
            match literal:
                case Term():
                    needs.append(Signed(literal))
                case Not((Or(((Term() as atom,),)),)) if bound.issuperset(variables(atom)):
                    needs += self._negation(atom)
                case Not((Or(branches),)):
                    none = self._new_atom(*(variable for variable in variables(literal) if variable in bound))
                    needs.append(Signed(none))
                    yield Horn(body, (), (Signed(none),), pooled=True)
                    for branch in branches:
                        yield from self._refutations(self._apart(branch, bound), body, bound, none)
        yield Horn(body, tuple(needs), adds, action)

    def _refutations(self, literals: Body, context: Body, bound: set[Var], none: Term) -> Iterator[Horn]:
        """The clauses by which `none` needs each instance of a conjunction to have a false literal."""
        body, bound = (*context, *self._relaxation.relaxed(literals)), bound.union(scope_of(literals))
        refuted = (Signed(self._new_atom(*variables(none, scope_of(literals)))),)
        yield Horn(body, refuted, (Signed(none),), pooled=True)
        for literal in filter(self._changes, literals):
            match literal:
                case Term():
                    yield Horn(body, self._negation(literal), refuted)
                case Not((Or(branches),)):
                    for branch in branches:
                        yield from self._conjunction(self._apart(branch, bound), body, bound, refuted)
                case _:
                    yield Horn(body, (), refuted)

    def _negation(self, atom: Term) -> tuple[Signed, ...]:
        return (Signed(atom, negated=True),) if atom.key in self._domain.fluents else ()

    def _changes(self, literal: Literal) -> bool:
        return any(predicate in self._relaxation.changing for predicate, _ in uses((literal,)))

    def _new_atom(self, *arguments: Var) -> Term:
        return Term(f"#{next(self._serials)}", *arguments)

    def _apart(self, literals: Body, bound: set[Var]) -> Body:
        """Two negations may each have a variable of the same name, and one of them is about to join the context."""
        own = [variable for variable in scope_of(literals) if variable not in bound]
        apart: Body = substitute(
            literals, {variable: Var(f"{variable.name}#{next(self._serials)}") for variable in own}
        )
        return apart
