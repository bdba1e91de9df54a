"""Prolog files of facts and rules, as the users of other systems write them."""

import re
from collections.abc import Iterator

from relrl.errors import InputError
from relrl.logic.reader import Directive, parse_clauses
from relrl.logic.terms import Predicate, Rule, Term, variables

# The engine needs none of these. They are prefix operators in Prolog, and are given brackets to be read.
_DECLARATIONS = ("dynamic", "discontiguous", "multifile", "table")
_UNBRACKETED = re.compile(rf"^([ \t]*:-\s*(?:{'|'.join(_DECLARATIONS)}))[ \t]([^.]*)\.", re.MULTILINE)
_PLAIN = {str, int, float}


def read_program(text: str, file: str, dynamic: set[Predicate]) -> Iterator[Rule]:
    """The clauses of a text. The predicates that it declares dynamic are added to `dynamic`."""
    for clause in parse_clauses(_UNBRACKETED.sub(r"\1(\2).", text) if ":-" in text else text, file):
        if isinstance(clause, Rule):
            yield clause
        elif clause.term.name == "dynamic":
            dynamic.update(_indicators(clause))
        elif clause.term.name not in _DECLARATIONS:
            raise InputError(f"the directive '{clause.term.name}' is not supported.", clause.where)


def is_fact(clause: Rule) -> bool:
    """Whether a clause has no body and no variables."""
    return not clause.body and (_PLAIN.issuperset(map(type, clause.head)) or not variables(clause.head))


def _indicators(directive: Directive) -> Iterator[Predicate]:
    match directive.term.args:
        case [Term(name="[]", args=items)] | [*items]:
            for item in items:
                match item:
                    case ("/", str(name), int(arity)):
                        yield name, arity
                    case _:
                        raise InputError(f"expected name/arity, but found {item}.", directive.where)
