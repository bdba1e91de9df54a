"""Facts, actions and goals as a caller writes them, turned into terms."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

from relrl.errors import InputError, Location
from relrl.logic.reader import parse_fact, parse_query
from relrl.logic.signature import Signature
from relrl.logic.terms import Body, Literal, Not, Predicate, Term, Value
from relrl.worlds.model import NO_GOAL
from relrl.worlds.names import require_predicates, why_unknown

Fact: TypeAlias = str | Sequence[Any]
"""`"on(a, b)"`, `("on", "a", "b")`, `["on", "a", "b"]` or a `Term`. Actions are written in the same ways."""

Goal: TypeAlias = str | Iterable[Fact | Literal]

_GOAL = Location("<goal>")

# Nearly all facts are of this form, and the full reader would take ten times as long over each.
_NAME = re.compile(r"[a-z]\w*(?:-[a-z0-9]\w*)*", re.ASCII)
_PLAIN_FACT = re.compile(rf"{_NAME.pattern}\({_NAME.pattern}(?:, ?{_NAME.pattern})*\)", re.ASCII)


def read_term(item: object, noun: str = "fact") -> Term:
    """A fact or an action in any of its forms."""
    if isinstance(item, str):
        return _parse(item, noun)
    if isinstance(item, Sequence) and _is_atom(atom := tuple(item)):
        return _plain_term(atom)
    raise not_a_term(item, noun)


def read_action(item: object, signature: Signature) -> Term:
    """An action that the signature declares."""
    action = read_term(item, "action")
    if action.name not in signature.actions or len(signature.actions[action.name]) != len(action.args):
        known = [(name, len(types)) for name, types in signature.actions.items()]
        cause = why_unknown(action.key, known, f"an action of domain '{signature.name}'")
        raise InputError(f"in the action {action}: {cause}")
    return action


def read_goal(goal: Goal, known: Collection[Predicate], domain: str) -> Body:
    """A query, a fact, or a collection of facts and literals, as a body over the known predicates."""
    if isinstance(goal, str):
        body = parse_query(goal, _GOAL.file)
    else:
        body = (goal,) if isinstance(goal, Term) else tuple(map(_read_literal, goal))
    if not isinstance(goal, str | Sequence):
        body = tuple(sorted(body, key=repr))
    require_predicates(body, known, domain, _GOAL)
    return body


def read_start(start: Any, what: str) -> tuple[Iterable[Fact], Goal]:
    """The facts and the goal of a pair. The goal is empty if there is none."""
    if not isinstance(start, tuple) or len(start) != 2 or isinstance(start[1], dict):
        raise InputError(f"{what} must be a pair (facts, goal), not {brief(start)}. The goal may be ().")
    return start[0], () if start[1] in (None, "", NO_GOAL) else start[1]


def read_discount(discount: object) -> float:
    if not isinstance(discount, Real) or not 0 <= float(discount) <= 1:
        raise InputError(f"the discount must be a number from 0 to 1, not {discount!r}.")
    return float(discount)


def as_set(items: Iterable[Fact], noun: str = "fact") -> frozenset[Any]:
    """Facts or actions in the form that they are given in, unless that cannot be hashed."""
    if isinstance(items, str) or not hasattr(items, "__iter__"):
        found = "one string" if isinstance(items, str) else repr(items)
        raise InputError(f"expected a collection of {noun}s, not {found}. Write ['name(a, b)', 'other(a)'].")
    given = items if hasattr(items, "__len__") else list(items)
    try:
        return frozenset(given)
    except TypeError:
        return frozenset(read_term(item, noun) for item in given)


def not_a_term(item: object, noun: str) -> InputError:
    what = "an action" if noun == "action" else f"a {noun}"
    return InputError(f"{item!r} is not {what}. Write a name with names or finite numbers, as in ('on', 'a', 'b').")


def brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _read_literal(item: Fact | Literal) -> Literal:
    if isinstance(item, str) and item.startswith("not "):
        return Not((read_term(item.removeprefix("not ")),))
    return item if isinstance(item, Literal) else read_term(item)


def _parse(text: str, noun: str) -> Term:
    if _PLAIN_FACT.fullmatch(text):
        return Term(*_NAME.findall(text))
    try:
        return parse_fact(text)
    except InputError as error:
        raise InputError(f"in the {noun} {text!r}: {error.cause}") from None


def _is_value(value: Any) -> bool:
    return isinstance(value, str) or _is_atom(value) or (isinstance(value, Real) and math.isfinite(value))


def _is_atom(item: Any) -> bool:
    return isinstance(item, tuple) and bool(item) and isinstance(item[0], str) and all(map(_is_value, item[1:]))


def _plain_term(atom: tuple[Any, ...]) -> Term:
    return tuple.__new__(Term, map(_plain, atom))


def _plain(value: Any) -> Value:
    """NumPy's numbers and strings, and members of enumerations, would print and sort in their own ways."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, tuple):
        return _plain_term(value)
    return int(value) if isinstance(value, Integral) else float(value)
