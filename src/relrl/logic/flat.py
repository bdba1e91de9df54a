"""A short cut through runs of facts whose arguments are plain names and numbers, as most of a data file is.

The first argument may be such a term itself, as in `begin(model(m1))` and `regressionExample(q(s1), 0.5)`.
"""

import functools
import re
import sys
from collections.abc import Iterator

from relrl.logic.syntax import OPERATOR_WORDS, RESERVED, UNDECODED, WRAPPERS
from relrl.logic.terms import Rule, Term, Value
from relrl.logic.tokens import Tokens

_NAME = rf"(?!(?:{'|'.join(OPERATOR_WORDS)})\b)[a-z]\w*+"
_VALUE = rf"[ ]*+(?:{_NAME}|-?[0-9]{{1,18}}+(?:\.[0-9]++)?|'[^',\\\n{UNDECODED}]*+')[ ]*+"
_VALUES = rf"{_VALUE}(?:,{_VALUE})*+"
_FACT = re.compile(rf"({_NAME})\((?:({_VALUES})|({_NAME})\(({_VALUES})\)(?:,({_VALUES}))?)\)\.\s++")
_PLAIN_FACT = re.compile(rf"({_NAME})\(({_VALUES})\)\.(?:\s++|\Z)|\S.*", re.DOTALL)


def flat_facts(tokens: Tokens) -> Iterator[Rule]:
    """The facts from the current token on, up to the first clause that needs the parser."""
    offset = tokens.offset
    while match := _FACT.match(tokens.source, offset):
        name, values, inner, inner_values, rest = match.groups()
        if inner:
            fact = Term(name, _term(inner, inner_values), *map(_value, rest.split(",") if rest else ()))
        else:
            fact = _term(name, values)
        if (name, len(fact) - 1) in RESERVED or (inner and name in WRAPPERS):
            break
        yield Rule(fact, (), tokens.locate(offset))
        offset = match.end()
    if offset != tokens.offset:
        tokens.seek(offset)


def only_flat_facts(text: str) -> list[Term] | None:
    """The facts of a text that holds nothing else, or else None. Doing without locations halves the time."""
    found = _PLAIN_FACT.findall(text)
    if found and not found[-1][0]:
        return None
    facts = [_term(name, values) for name, values in found]
    doubtful = {name for name, _ in RESERVED}
    return None if any(fact[0] in doubtful and fact.key in RESERVED for fact in facts) else facts


def _term(name: str, values: str) -> Term:
    return tuple.__new__(Term, (sys.intern(name), *map(_value, values.split(","))))


@functools.lru_cache(4096)
def _value(text: str) -> Value:
    text = text.strip()
    if text[0] == "'":
        return text[1:-1]
    if text[0].isalpha():
        return sys.intern(text)
    return float(text) if "." in text else int(text)
