"""The types that objects turn out to have when their facts do not say."""

from collections import defaultdict
from collections.abc import Iterable

from relrl.logic.signature import OBJECT, Signature
from relrl.worlds.model import Problem
from relrl.worlds.names import atoms_in


def default_types(signature: Signature, problems: Iterable[Problem]) -> dict[str, str]:
    """For each type, the one subtype of all the objects whose facts and goals imply no more than that type."""
    depth = {type_: len(signature.supertypes(type_)) for type_ in (OBJECT, *signature.types)}
    seen: dict[str, set[str]] = defaultdict(set)
    for problem in problems:
        implied: dict[object, str] = {}
        for atom in (*problem.facts, *atoms_in(problem.goal)):
            for argument, type_ in zip(atom[1:], signature.predicates.get(atom[0], ()), strict=False):
                if argument not in implied or depth.get(type_, 0) > depth.get(implied[argument], 0):
                    implied[argument] = type_
        for name, type_ in problem.objects.items():
            if name in implied and name not in signature.constants:
                seen[implied[name]].add(type_)
    return {type_: min(seen[type_]) for type_ in depth if len(seen[type_]) == 1 and type_ not in seen[type_]}
