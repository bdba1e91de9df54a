"""Dropping the type literals that a body's other atoms imply. Each would cost a look-up, and clutter a policy file."""

from collections.abc import Iterator
from dataclasses import replace

from relrl.logic.terms import Argument, Body, Literal, Not, Or, Term, Var
from relrl.worlds.model import Domain, Schema


def without_implied_types(domain: Domain) -> Domain:
    """The same domain, given one in which each typed variable has its type literal."""
    types = _ArgumentTypes(domain)
    axioms = tuple(replace(axiom, body=types.pruned(axiom.body)) for axiom in domain.axioms)
    return Domain(domain.signature, tuple(map(types.pruned_schema, domain.schemas)), axioms)


class _ArgumentTypes:
    """The types that each argument of a predicate is sure to have, in every reachable state."""

    def __init__(self, domain: Domain) -> None:
        signature = domain.signature
        of_type = {type_: set(map(signature.type_predicate, signature.supertypes(type_))) for type_ in signature.types}
        self._ancestors = {signature.type_predicate(type_): ancestors for type_, ancestors in of_type.items()}
        # Start states are checked against the declarations, but an effect or an axiom may put a wider type there.
        self._sure = {
            (name, place): set(of_type.get(type_, ()))
            for name, types in signature.predicates.items()
            for place, type_ in enumerate(types)
        }
        for atom, body in _writers(domain):
            for place, argument in enumerate(atom.args):
                if isinstance(argument, Var):
                    self._sure[atom.name, place] &= self._stated(argument, body)

    def pruned_schema(self, schema: Schema) -> Schema:
        effects = tuple(replace(effect, condition=self.pruned(effect.condition)) for effect in schema.effects)
        return replace(schema, precondition=self.pruned(schema.precondition), effects=effects)

    def pruned(self, body: Body) -> Body:
        implied = {
            Term(type_, argument)
            for atom in _atoms(body)
            for place, argument in enumerate(atom.args)
            for type_ in self._sure.get((atom.name, place), ())
        }
        return tuple(
            [self._within(literal) for literal in body if not (isinstance(literal, Term) and literal in implied)]
        )

    def _within(self, literal: Literal) -> Literal:
        match literal:
            case Not(body):
                return Not(self.pruned(body))
            case Or(branches):
                return Or(tuple(map(self.pruned, branches)))
        return literal

    def _stated(self, variable: Argument, body: Body) -> set[str]:
        own = (atom.name for atom in _atoms(body) if atom.args == (variable,))
        return {ancestor for name in own for ancestor in self._ancestors.get(name, ())}


def _writers(domain: Domain) -> Iterator[tuple[Term, Body]]:
    """Each atom that can become a fact, with the body that binds its variables."""
    yield from ((axiom.head, axiom.body) for axiom in domain.axioms)
    for schema in domain.schemas:
        for effect in schema.effects:
            yield from ((atom, schema.precondition + effect.condition) for atom in effect.adds)


def _atoms(body: Body) -> Iterator[Term]:
    return (literal for literal in body if isinstance(literal, Term))
