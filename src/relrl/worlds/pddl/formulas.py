"""PDDL's atoms and conditions as the engine's literals."""

import functools
import re
from collections.abc import Mapping, Sequence
from itertools import groupby, repeat
from typing import NamedTuple

from relrl.errors import did_you_mean
from relrl.logic.signature import NUMBER, OBJECT, Signature, fresh_name
from relrl.logic.terms import Argument, Body, Compare, Literal, Not, Or, Term, Var
from relrl.worlds.pddl.declarations import read_variables, refuse_second
from relrl.worlds.pddl.numbers import REWARD, TOTAL_COST
from relrl.worlds.pddl.syntax import Bare, FlawError, Node, expect_items, listed, word

UNSUPPORTED = {
    **dict.fromkeys(["<", "<=", ">", ">=", "assign", "decrease", "scale-up", "scale-down"], "numeric fluents"),
    "oneof": "choices without probabilities",
    "preference": "preferences",
}


_KEYWORDS = frozenset(["and", "or", "not", "imply", "exists", "forall", "=", "probabilistic"])


class Bound(NamedTuple):
    variable: Var
    types: tuple[str, ...]


Scope = Mapping[str, Bound]


class Formulas:
    """Reads the formulas of one action, axiom or problem, whose variables all get different names."""

    def __init__(self, signature: Signature, objects: Mapping[str, str]) -> None:
        self._signature, self._objects = signature, objects
        self._names: set[str] = set()
        self._supertypes = functools.cache(signature.supertypes)

    def bind(self, node: Node, start: int) -> dict[str, Bound]:
        """The variables of a typed list."""
        bound: dict[str, Bound] = {}
        for name, place, types in read_variables(node, start, self._signature.types):
            refuse_second(name, bound, node, place)
            bound[name] = Bound(self.variable(name), types)
        return bound

    def variable(self, name: str) -> Var:
        stem = "".join(part.capitalize() for part in re.findall("[a-z0-9]+", name))
        unused = fresh_name(stem if stem[:1].isalpha() else f"X{stem}", self._names)
        self._names.add(unused)
        return Var(unused)

    def typed(self, bound: Scope, body: Body) -> Body:
        """A body with the types of some of its variables, which also binds those that it does not."""
        named = {argument for literal in body if isinstance(literal, Term) for argument in literal.args}
        literals: list[Literal] = []
        for variable, types in bound.values():
            if len(types) > 1:
                literals.append(Or(tuple((self._is_a(type_, variable),) for type_ in types)))
            type_ = types[0] if len(types) == 1 else OBJECT
            if type_ != OBJECT or variable not in named:
                literals.append(self._is_a(type_, variable))
        return (*body, *literals)

    def part(self, parent: Node, index: int, what: str) -> Node:
        """An item that must be a list. PPDDL writes an atom without arguments with or without parentheses."""
        match parent[index : index + 1]:
            case [str() as name] if self._signature.predicates.get(name) == ():
                return Bare(parent, index)
        return listed(parent, index, what)

    def condition(self, parent: Node, index: int, scope: Scope, positive: bool = True) -> Body:
        """A condition, or its negation, with each negation moved as far in as it goes."""
        node = self.part(parent, index, "a condition")
        match word(node, 0, "a predicate") if node else "and":
            case "and" | "or" as connective:
                if connective == "and" and positive and not scope and (atoms := self.ground_atoms(node[1:])):
                    return tuple(dict.fromkeys(atoms))
                parts = [self.condition(node, place, scope, positive) for place in range(1, len(node))]
                return _all(parts) if (connective == "and") == positive else _any(parts)
            case "not":
                expect_items(node, 1)
                return self.condition(node, 1, scope, not positive)
            case "imply":
                expect_items(node, 2)
                parts = [self.condition(node, 1, scope, not positive), self.condition(node, 2, scope, positive)]
                return _any(parts) if positive else _all(parts)
            case "exists" | "forall" as quantifier:
                expect_items(node, 2)
                bound, exists = self.bind(listed(node, 1, "variables"), 0), quantifier == "exists"
                witness = self.typed(bound, self.condition(node, 2, {**scope, **bound}, exists))
                return witness if exists == positive else (Not(witness),)
            case "=":
                expect_items(node, 2)
                if not all(isinstance(side, str) for side in node):
                    raise FlawError("numeric fluents are not supported.", node, 0)
                return (
                    Compare("=" if positive else "\\=", *(self._argument(node, at, scope, OBJECT) for at in (1, 2))),
                )
        atom = self.atom(node, scope)
        return (atom if positive else Not((atom,)),)

    def atom(self, node: Node, scope: Scope) -> Term:
        name = word(node, 0, "a predicate")
        types = self._signature.predicates.get(name)
        if types is None or NUMBER in types:
            if name in UNSUPPORTED:
                raise FlawError(f"{UNSUPPORTED[name]} are not supported.", node, 0)
            if name == "probabilistic":
                raise FlawError("only an effect or a start state can be probabilistic.", node, 0)
            hint = did_you_mean(name, self._signature.predicates.keys() - {name})
            raise FlawError(f"'{name}' is not a predicate of domain '{self._signature.name}'.{hint}", node, 0)
        return self._applied(node, scope, types)

    def ground_atoms(self, nodes: Sequence[Node]) -> list[Term] | None:
        """Many atoms with no step for each, or None if any is flawed or is something else.

        A large file has few shapes of atom, meaning a predicate and its arguments' types. Each is checked once.
        """
        if not set(map(type, nodes)) <= {list} or not all(nodes):
            return None
        try:
            for _, group in groupby(sorted(nodes, key=len), len):
                names, *columns = zip(*(alike := list(group)), strict=True)
                shapes = zip(names, *(map(self._objects.get, column) for column in columns), strict=True)
                for node in dict(zip(shapes, alike, strict=True)).values():
                    if self.atom(node, {}).name in _KEYWORDS:
                        return None
        except (FlawError, TypeError):  # A list cannot be looked up.
            return None
        return list(map(tuple.__new__, repeat(Term), nodes))

    def function(self, parent: Node, index: int, scope: Scope, value: Argument) -> Term:
        """A function's value as an atom, with the value last."""
        node = Bare(parent, index) if isinstance(parent[index], str) else parent[index]
        name = word(node, 0, "a function")
        types = self._signature.predicates.get(name, ())
        if NUMBER not in types:
            functions = [other for other, types in self._signature.predicates.items() if NUMBER in types]
            cause = f"'{name}' is not a function of domain '{self._signature.name}'.{did_you_mean(name, functions)}"
            raise FlawError("numeric fluents are not supported." if name in (TOTAL_COST, REWARD) else cause, node, 0)
        return Term(*self._applied(node, scope, types[:-1]), value)

    def _is_a(self, type_: str, variable: Var) -> Term:
        return Term(self._signature.type_predicate(type_), variable)

    def _applied(self, node: Node, scope: Scope, types: tuple[str, ...]) -> Term:
        expect_items(node, len(types))
        return Term(node[0], *[self._argument(node, index, scope, type_) for index, type_ in enumerate(types, 1)])

    def _argument(self, node: Node, index: int, scope: Scope, wanted: str) -> Argument:
        name = word(node, index, "an object or a variable")
        if name in scope:
            variable, types = scope[name]
            # A variable may have a wider type than the predicate's, as long as some object can have both.
            shared = (self._supertypes(type_) for type_ in (OBJECT, *self._signature.types))
            if any(wanted in supertypes and not set(types).isdisjoint(supertypes) for supertypes in shared):
                return variable
        elif name in self._objects:
            types = (self._objects[name],)
            if wanted in self._supertypes(types[0]):
                return name
        elif name.startswith("?"):
            raise FlawError(f"'{name}' is not a declared variable.{did_you_mean(name, scope)}", node, index)
        else:
            raise FlawError(f"'{name}' is not a declared object.{did_you_mean(name, self._objects)}", node, index)
        cause = (
            f"'{name}' has the type {' or '.join(types)}, but argument {index} of '{node[0]}' has the type {wanted}."
        )
        raise FlawError(cause, node, index)


def _all(parts: list[Body]) -> Body:
    return tuple(dict.fromkeys(literal for part in parts for literal in part))


def _any(parts: list[Body]) -> Body:
    branches = tuple(branch for part in parts for branch in _branches(part))
    return branches[0] if len(branches) == 1 else (Or(branches),)


def _branches(body: Body) -> tuple[Body, ...]:
    match body:
        case (Or(branches),):
            return branches
    return (body,)
