"""Prolog files of facts and rules, as the users of other systems write them."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from relrl.errors import InputError
from relrl.logic.reader import Directive, parse_clauses, parse_data
from relrl.logic.terms import Predicate, Rule, Term, variables

# The engine needs none of these. They are prefix operators in Prolog, and are given brackets to be read.
_DECLARATIONS = ("dynamic", "discontiguous", "multifile", "table")
_UNBRACKETED = re.compile(rf"^([ \t]*:-\s*(?:{'|'.join(_DECLARATIONS)}))[ \t]([^.]*)\.", re.MULTILINE)
_PLAIN = {str, int, float}
_Clause = TypeVar("_Clause")

Clauses = Iterable[Rule | list[Term]]
"""Rules, and lists of facts that need no location."""


def read_program(text: str, file: str, dynamic: set[Predicate]) -> Iterator[Rule]:
    """The clauses of a text. The predicates that it declares dynamic are added to `dynamic`."""
    return _obeyed(parse_clauses(_bracketed(text), file), dynamic)


def read_data(text: str, file: str, dynamic: set[Predicate], located: Iterable[str]) -> Clauses:
    """As `read_program`, for a text that is mostly facts. Those of the `located` predicates come as rules."""
    return _obeyed(parse_data(_bracketed(text), file, located), dynamic)


def _bracketed(text: str) -> str:
    return _UNBRACKETED.sub(r"\1(\2).", text) if ":-" in text else text


def _obeyed(clauses: Iterable[_Clause | Directive], dynamic: set[Predicate]) -> Iterator[_Clause]:
    for clause in clauses:
        if not isinstance(clause, Directive):
            yield clause
        elif clause.term.name == "dynamic":
            dynamic.update(_indicators(clause))
        elif clause.term.name not in _DECLARATIONS:
            raise InputError(f"the directive '{clause.term.name}' is not supported.", clause.where)


def is_fact(clause: Rule) -> bool:
    """Whether a clause has no body and no variables."""
    return not clause.body and is_ground(clause.head)


def is_ground(arguments: tuple[object, ...]) -> bool:
    return _PLAIN.issuperset(map(type, arguments)) or not variables(arguments)


def _indicators(directive: Directive) -> Iterator[Predicate]:
    match directive.term.args:
        case [Term(name="[]", args=items)] | [*items]:
            for item in items:
                match item:
                    case ("/", str(name), int(arity)):
                        yield name, arity
                    case _:
                        raise InputError(f"expected name/arity, but found {item}.", directive.where)
