"""Background predicates for things that reach their goal by being handed from one carrier or place to the next.

A parcel is `at` a place or `in` a van. Places and vans are its stops, and the actions that change the one fact into the
other link them. `next_stop_p(X, S)` says that the stop S is one link nearer to where the goal wants X by p.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from relrl.logic.signature import GOAL, NUMBER, UNACHIEVED
from relrl.logic.terms import Closer, Predicate, Rule, Term, Var, variables
from relrl.worlds.model import Domain, Schema

_X, _HERE, _NEXT = Var("X"), Var("Here"), Var("Next")


class _Handover(NamedTuple):
    """A schema that deletes one binary fact and adds one of another predicate, about the same first argument."""

    schema: Schema
    before: Term
    after: Term


class Itinerary(NamedTuple):
    """The name of a `next_stop` predicate, the predicates that put a thing at a stop, and the definitions."""

    next_stop: str
    kinds: list[Predicate]
    rules: list[Rule]


def itinerary(domain: Domain, goal: Predicate, name_for: Callable[[str, str], str]) -> Itinerary | None:
    """None if nothing is handed over on its way to this goal predicate."""
    handovers, kinds = list(_handovers(domain)), [goal]
    for kind in kinds:
        kinds += {h.before.key: None for h in handovers if h.after.key == kind and h.before.key not in kinds}
    handovers = [handover for handover in handovers if handover.after.key in kinds]
    if not handovers:
        return None
    link, stop = name_for("link", goal[0]), name_for("next_stop", goal[0])
    is_open, wanted = (domain.signature.companion(kind, goal[0]) for kind in (UNACHIEVED, GOAL))
    nearer = Term(link, _HERE, _NEXT), Closer(Term(link), Term(wanted, _X), _HERE, _NEXT)
    rules = [
        Rule(Term(stop, _X, _NEXT), (Term(is_open, _X, Var("_Goal")), Term(name, _X, _HERE), *nearer))
        for name in dict.fromkeys(handover.before.name for handover in handovers)
    ]
    for schema, before, after in handovers:
        ends = [before.args[1], after.args[1]]
        body = [atom for atom in _atoms(domain, schema) if atom.args and set(atom.args) <= set(ends)]
        if set(variables(*body)) != set(ends):
            return None
        rules.append(Rule(Term(link, *ends), tuple(_possible(domain, atom, name_for) for atom in body)))
        for atom in body:
            rules += _reach_rules(domain, atom.key, name_for) if atom.key in domain.fluents else []
    return Itinerary(stop, kinds, list(dict.fromkeys(rules)))


def _handovers(domain: Domain) -> Iterator[_Handover]:
    for schema in domain.schemas:
        for effect in schema.effects:
            for before, after in itertools.product(effect.deletes, effect.adds):
                binary = len(before.args) == len(after.args) == 2 and len(variables(before, after)) == 3
                if binary and before.name != after.name and before.args[0] == after.args[0]:
                    yield _Handover(schema, before, after)


def _reach_rules(domain: Domain, fluent: Predicate, name_for: Callable[[str, str], str]) -> Iterator[Rule]:
    """`possible_p`: the p-facts that actions could bring about, if only their static and their p-conditions counted."""
    fact = Term(fluent[0], *(Var(f"X{position + 1}") for position in range(fluent[1])))
    yield Rule(_possible(domain, fact, name_for), (fact,))
    for schema in domain.schemas:
        body = [atom for atom in _atoms(domain, schema) if atom.key == fluent or atom.key not in domain.fluents]
        for added in (atom for effect in schema.effects for atom in effect.adds if atom.key == fluent):
            is_move = any(atom.key == fluent for atom in body)
            if is_move and set(variables(added)) <= set(variables(*body)):
                yield Rule(
                    _possible(domain, added, name_for), tuple(_possible(domain, atom, name_for) for atom in body)
                )


def _possible(domain: Domain, atom: Term, name_for: Callable[[str, str], str]) -> Term:
    return Term(name_for("possible", atom.name), *atom.args) if atom.key in domain.fluents else atom


def _atoms(domain: Domain, schema: Schema) -> list[Term]:
    atoms = [atom for atom in schema.precondition if isinstance(atom, Term)]
    return [atom for atom in atoms if NUMBER not in domain.signature.predicates.get(atom.name, ())]
