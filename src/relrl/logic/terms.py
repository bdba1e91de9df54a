"""Terms, literals and rules.

A symbol is a `str` and a number is an `int` or a `float`, so facts are ordinary Python values.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from relrl.errors import Location


@dataclass(frozen=True, slots=True)
class Var:
    """A variable. One whose name starts with `_` and which occurs only once prints as `_`."""

    name: str

    def __hash__(self) -> int:
        return hash(self.name)  # The generated one builds a tuple first.


class Term(tuple[Any, ...]):
    """A name with arguments: a fact, an action, an atom of a rule or an arithmetic operation.

    It is a tuple, so `Term("on", "a", "b") == ("on", "a", "b")`, and it prints as `on(a, b)`.
    """

    __slots__ = ()

    def __new__(cls, name: str, *args: Argument) -> Term:
        return tuple.__new__(cls, (name, *args))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    @property
    def name(self) -> str:
        return self[0]  # type: ignore[no-any-return]

    @property
    def args(self) -> tuple[Argument, ...]:
        return self[1:]

    @property
    def key(self) -> Predicate:
        return self[0], len(self) - 1

    def __str__(self) -> str:
        from relrl.logic.printer import format_term

        return format_term(self)

    __repr__ = __str__


Value: TypeAlias = str | int | float | Term
Argument: TypeAlias = Value | Var
Predicate: TypeAlias = tuple[str, int]

_CONSTANTS = (str, int, float)

IDENTITY_OPERATORS = ("=", "\\=", "==", "\\==")
ARITHMETIC_OPERATORS = ("is", "<", "=<", ">", ">=", "=:=", "=\\=")
AGGREGATES = ("count", "sum", "min", "max")


@dataclass(frozen=True, slots=True)
class Compare:
    """`left operator right`. The arithmetic operators evaluate their sides; `=` and `is` can bind a variable."""

    operator: str
    left: Argument
    right: Argument


@dataclass(frozen=True, slots=True)
class Not:
    """The conjunction has no solution. Variables that occur only inside are local to it."""

    body: Body


@dataclass(frozen=True, slots=True)
class Or:
    """One of the conjunctions holds. With no branch it is false."""

    branches: tuple[Body, ...]


@dataclass(frozen=True, slots=True)
class Aggregate:
    """`aggregate_all(function(expression), body, result)`, over the distinct bindings of the body's own variables.

    For `count`, the expression is 1 and is not printed.
    """

    function: str
    expression: Argument
    body: Body
    result: Argument


@dataclass(frozen=True, slots=True)
class Distance:
    """`distance(edge, target, node, steps)`: the nearest target is `steps` edges from `node`.

    `edge` and `target` are closures, as in Prolog's `call`: `road(Truck)` stands for `road(Truck, From, To)`,
    and `wanted(Truck)` for `wanted(Truck, Node)`. It fails if no target can be reached.
    """

    edge: Term
    target: Term
    node: Argument
    steps: Argument


@dataclass(frozen=True, slots=True)
class Closer:
    """`closer(edge, target, origin, destination)`: the destination is nearer than the origin to a target."""

    edge: Term
    target: Term
    origin: Argument
    destination: Argument


Literal: TypeAlias = Term | Compare | Not | Or | Aggregate | Distance | Closer
Body: TypeAlias = tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    """`head :- body`."""

    head: Term
    body: Body = ()
    where: Location | None = field(default=None, compare=False)

    def __str__(self) -> str:
        from relrl.logic.printer import format_rule

        return format_rule(self)


def occurrences(item: Any) -> Iterator[Var]:
    """Each occurrence of a variable in an argument, a literal or a tuple of them, from left to right."""
    pending: list[Iterator[Any]] = [iter((item,))]
    while pending:
        for part in pending[-1]:
            if isinstance(part, Var):
                yield part
            elif not isinstance(part, _CONSTANTS):
                pending.append(iter(part if isinstance(part, tuple) else [getattr(part, n) for n in part.__slots__]))
                break
        else:
            pending.pop()


def variables(*items: Any) -> tuple[Var, ...]:
    """The distinct variables of the items, in order of first occurrence."""
    return tuple(dict.fromkeys(occurrences(items)))


def substitute(item: Any, bindings: Mapping[Var, Argument]) -> Any:
    """An argument, a literal or a tuple of them, with its variables replaced."""
    if isinstance(item, Var):
        return bindings.get(item, item)
    if isinstance(item, _CONSTANTS):
        return item
    if isinstance(item, tuple):
        return tuple.__new__(type(item), [substitute(part, bindings) for part in item])
    return type(item)(*[substitute(getattr(item, part), bindings) for part in item.__slots__])


def uses(body: Body, monotone: bool = True) -> Iterator[tuple[Predicate, bool]]:
    """Each predicate that a body reads, and whether more facts of it can only give the body more solutions."""
    for literal in body:
        match literal:
            case Term():
                yield literal.key, monotone
            case Not():
                yield from uses(literal.body, not monotone)
            case Or():
                for branch in literal.branches:
                    yield from uses(branch, monotone)
            case Aggregate():
                for predicate in dict(uses(literal.body)):
                    yield from ((predicate, True), (predicate, False))
            case Distance() | Closer():
                for predicate in graph_predicates(literal):
                    yield from ((predicate, True), (predicate, False))


def graph_predicates(literal: Distance | Closer) -> tuple[Predicate, Predicate]:
    """The edge predicate and the target predicate that the closures stand for."""
    return (literal.edge.name, len(literal.edge.args) + 2), (literal.target.name, len(literal.target.args) + 1)


def unnegated(literal: Literal) -> Literal:
    """What a literal negates, if that is one literal, and else the literal itself."""
    return literal.body[0] if isinstance(literal, Not) and len(literal.body) == 1 else literal


def atom_of(literal: Literal) -> Term:
    """Of a literal that is an atom, or the negation of one."""
    atom = unnegated(literal)
    assert isinstance(atom, Term)
    return atom


def overriding(rules: Iterable[Rule], others: Iterable[Rule]) -> tuple[Rule, ...]:
    """Some rules, and those of some others that define a predicate of their own."""
    defined = group_by_head(own := tuple(rules))
    return *own, *(rule for rule in others if rule.head.key not in defined)


def needed_rules(bodies: Iterable[Body], rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The rules that the bodies depend on, directly or not, in their given order."""
    rules = tuple(rules)
    definitions = group_by_head(rules)
    needed: set[Predicate] = set()
    pending = list(bodies)
    while pending:
        for predicate, _ in uses(pending.pop()):
            if predicate not in needed:
                needed.add(predicate)
                pending.extend(rule.body for rule in definitions.get(predicate, ()))
    return tuple(rule for rule in rules if rule.head.key in needed)


def group_by_head(rules: Iterable[Rule]) -> dict[Predicate, list[Rule]]:
    """The rules that define each predicate."""
    definitions: dict[Predicate, list[Rule]] = {}
    for rule in rules:
        definitions.setdefault(rule.head.key, []).append(rule)
    return definitions
