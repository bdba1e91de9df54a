"""A short cut through runs of facts whose arguments are plain names and numbers, as most of a data file is."""

import functools
import re
import sys
from collections.abc import Iterator

from relrl.logic.syntax import OPERATOR_WORDS, RESERVED, UNDECODED
from relrl.logic.terms import Rule, Term, Value
from relrl.logic.tokens import Tokens

_NAME = rf"(?!(?:{'|'.join(OPERATOR_WORDS)})\b)[a-z]\w*+"
_VALUE = rf"[ ]*+(?:{_NAME}|-?[0-9]{{1,18}}+(?:\.[0-9]++)?|'[^',\\\n{UNDECODED}]*+')[ ]*+"
_FACT = re.compile(rf"({_NAME})\(({_VALUE}(?:,{_VALUE})*+)\)\.\s++")


def flat_facts(tokens: Tokens) -> Iterator[Rule]:
    """The facts from the current token on, up to the first clause that needs the parser."""
    offset = tokens.offset
    while match := _FACT.match(tokens.source, offset):
        fact = tuple.__new__(Term, (sys.intern(match[1]), *map(_value, match[2].split(","))))
        if (fact[0], len(fact) - 1) in RESERVED:
            break
        yield Rule(fact, (), tokens.locate(offset))
        offset = match.end()
    if offset != tokens.offset:
        tokens.seek(offset)


@functools.lru_cache(4096)
def _value(text: str) -> Value:
    text = text.strip()
    if text[0] == "'":
        return text[1:-1]
    if text[0].isalpha():
        return sys.intern(text)
    return float(text) if "." in text else int(text)
