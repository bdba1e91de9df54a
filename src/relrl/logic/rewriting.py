"""Bodies with other predicates, or other objects."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from relrl.logic.terms import (
    Aggregate,
    Argument,
    Body,
    Closer,
    Compare,
    Distance,
    Literal,
    Not,
    Or,
    Predicate,
    Term,
    graph_predicates,
)


def renamed(body: Body, names: Mapping[Predicate, str]) -> Body:
    """A body in which some predicates have other names."""
    return tuple(_renamed(literal, names) for literal in body)


def with_names(item: Any, names: Mapping[Any, Argument]) -> Any:
    """An argument, a literal or a tuple of them, with other names or with variables for some objects."""
    match item:
        case str():
            return names.get(item, item)
        case Term():
            return Term(item.name, *with_names(item.args, names))
        case tuple():
            return tuple(with_names(part, names) for part in item)
        case Compare() | Aggregate() | Not() | Or() | Distance() | Closer():
            fields = (name for name in item.__slots__ if name not in ("operator", "function"))
            return replace(item, **{name: with_names(getattr(item, name), names) for name in fields})
    return item


def _renamed(literal: Literal, names: Mapping[Predicate, str]) -> Literal:
    match literal:
        case Term():
            return Term(names.get(literal.key, literal.name), *literal.args)
        case Not() | Aggregate():
            return replace(literal, body=renamed(literal.body, names))
        case Or(branches):
            return Or(tuple(renamed(branch, names) for branch in branches))
        case Distance(edge, target) | Closer(edge, target):
            edges, targets = (names.get(key, key[0]) for key in graph_predicates(literal))
            return replace(literal, edge=Term(edges, *edge.args), target=Term(targets, *target.args))
    return literal
