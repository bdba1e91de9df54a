"""The types that a state's type facts give its objects."""

from collections.abc import Iterable
from typing import Any

from relrl.errors import InputError
from relrl.logic.signature import NUMBER, OBJECT, Signature
from relrl.logic.terms import Term


def object_types(signature: Signature, facts: Iterable[Term]) -> dict[Any, str]:
    """The narrowest type of each object, in the order of their names. Refuses an object of two types."""
    named = {signature.type_predicate(type_): type_ for type_ in (OBJECT, *signature.types)}
    found: dict[Any, set[str]] = {}
    facts = list(facts)
    for fact in facts:
        if fact[0] in named:
            found.setdefault(fact[1], set()).add(named[fact[0]])
    narrowest = {}
    for name in sorted(found, key=lambda name: (len(str(name)), repr(name))):
        types = found[name].difference(*(signature.supertypes(type_)[1:] for type_ in found[name]))
        if len(types) > 1:
            raise InputError(_why_two_types(signature, facts, name, sorted(types)[:2]))
        narrowest[name] = min(types)
    return narrowest


def require_numbers(signature: Signature, facts: Iterable[Term]) -> None:
    """Refuse a name where the signature has a number."""
    numeric = {name: types for name, types in signature.predicates.items() if NUMBER in types}
    for fact in facts if numeric else ():
        for argument, type_ in zip(fact.args, numeric.get(fact[0], ()), strict=False):
            if type_ == NUMBER and not isinstance(argument, int | float):
                raise InputError(f"in the fact {fact}: {argument!r} is not a number.")


def _why_two_types(signature: Signature, facts: list[Term], name: Any, types: list[str]) -> str:
    def evidence(type_: str) -> str:
        uses = (f for f in facts if (name, type_) in zip(f.args, signature.predicates.get(f.name, ()), strict=False))
        return f"a {type_}" + min((f" in {fact}" for fact in uses), default="")

    advice = "Check the order of the arguments, give the two objects different names, or declare a supertype."
    return f"'{name}' is {evidence(types[0])}, but {evidence(types[1])}. {advice}"
