"""The vocabulary of a world: its types, constants, predicates and actions."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property

OBJECT = "object"
NUMBER = "number"  # The type of a function's value, which is its last argument.

# Predicates that every world gains for each of its own. `goal_p` holds the p-facts that the goal asks for and
# `goal_not_p` those that it forbids; `unachieved_p` and `unwanted_p` hold the ones that the state gets wrong.
GOAL, GOAL_NOT, UNACHIEVED, UNWANTED = "goal", "goal_not", "unachieved", "unwanted"


@dataclass(frozen=True)
class Signature:
    """Names and their types, in the order of declaration. Every type descends from `object`."""

    name: str
    predicates: Mapping[str, tuple[str, ...]]
    actions: Mapping[str, tuple[str, ...]]
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The direct supertypes of each type other than `object`."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """The type of each object that all problems have."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """The subtype to assume for an object whose facts imply only a more general type."""

    def supertypes(self, type_: str) -> tuple[str, ...]:
        """The type itself and all its ancestors."""
        found = [type_]
        for known in found:
            found.extend(parent for parent in self.types.get(known, ()) if parent not in found)
        return tuple(dict.fromkeys([*found, OBJECT]))

    def type_predicate(self, type_: str) -> str:
        """The unary predicate that holds the objects of a type: its own name, unless a predicate has that."""
        return self._implicit_names["", type_]

    def companion(self, kind: str, predicate: str) -> str:
        """The name of a predicate's `GOAL`, `GOAL_NOT`, `UNACHIEVED` or `UNWANTED` companion."""
        return self._implicit_names[kind, predicate]

    @cached_property
    def keys(self) -> tuple[tuple[str, int], ...]:
        """The name and arity of each of the world's own predicates."""
        return tuple((name, len(types)) for name, types in self.predicates.items())

    @cached_property
    def names(self) -> Mapping[str, int]:
        """Every predicate name that this signature gives a meaning to, with its place in the order of declaration."""
        return {name: place for place, name in enumerate([*self.predicates, *self._implicit_names.values()])}

    @cached_property
    def _implicit_names(self) -> dict[tuple[str, str], str]:
        wanted = {("", type_): type_ for type_ in (OBJECT, *self.types)}
        for kind in (GOAL, UNACHIEVED, GOAL_NOT, UNWANTED):
            wanted |= {(kind, predicate): f"{kind}_{predicate}" for predicate in self.predicates}
        taken = set(self.predicates)
        for key, name in wanted.items():
            wanted[key] = fresh_name(name, taken)
            taken.add(wanted[key])
        return wanted


def fresh_name(name: str, taken: Container[str]) -> str:
    """The name, with the first number that sets it apart if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
