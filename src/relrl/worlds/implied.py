"""Preconditions without the type tests that cannot fail, which otherwise take a third of listing the legal actions."""

from dataclasses import replace

from relrl.logic.signature import OBJECT, Signature
from relrl.logic.terms import Argument, Body, Term
from relrl.worlds.model import Domain, Schema

_Place = tuple[str, int]


def without_implied_types(domain: Domain) -> Domain:
    """A domain that behaves the same, given that its problems' facts fit its signature."""
    if not domain.is_typed:
        return domain
    signature, loose = domain.signature, set[_Place]()
    made = [(axiom.head, axiom.body) for axiom in domain.axioms]
    for schema in domain.schemas:
        made += [(atom, (*schema.precondition, *effect.condition)) for effect in schema.effects for atom in effect.adds]
    # PDDL lets a variable of a wider type into a predicate.
    for atom, body in made:
        for place, (argument, type_) in enumerate(zip(atom.args, signature.predicates[atom.name], strict=True)):
            if type_ not in _stated_types(signature, argument, body):
                loose.add((atom.name, place))
    return replace(domain, schemas=tuple(_leaner(signature, schema, loose) for schema in domain.schemas))


def _stated_types(signature: Signature, argument: Argument, body: Body) -> set[str]:
    types = [type_ for type_ in signature.types if Term(signature.type_predicate(type_), argument) in body]
    types += [type_ for name, type_ in signature.constants.items() if name == argument]
    return {OBJECT}.union(*map(signature.supertypes, types))


def _leaner(signature: Signature, schema: Schema, loose: set[_Place]) -> Schema:
    implied = {
        Term(signature.type_predicate(ancestor), atom.args[place])
        for atom in schema.precondition
        if isinstance(atom, Term)
        for place, type_ in enumerate(signature.predicates.get(atom.name, ()))
        if type_ in signature.types and (atom.name, place) not in loose
        for ancestor in signature.supertypes(type_)
    }
    return replace(schema, precondition=tuple(literal for literal in schema.precondition if literal not in implied))
