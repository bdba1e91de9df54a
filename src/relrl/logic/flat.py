"""A short cut through facts whose arguments are plain names and numbers, as most of a data file is."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import repeat

from relrl.logic.syntax import OPERATOR_WORDS, RESERVED, UNDECODED, WRAPPERS
from relrl.logic.terms import Rule, Term, Value
from relrl.logic.tokens import Tokens

_NAME = rf"(?!(?:{'|'.join(OPERATOR_WORDS)})\b)[a-z]\w*+"
_VALUE = rf"[ ]*+(?:{_NAME}|-?[0-9]{{1,18}}+(?:\.[0-9]++)?|'(?:[^'(,.\\\n{UNDECODED}]|\.(?!\s))*+')[ ]*+"
_VALUES = rf"{_VALUE}(?:,{_VALUE})*+"
# The first argument may be a flat term itself, as in `begin(model(m1))` and `regressionExample(q(s1), 0.5)`.
_FACT = re.compile(rf"({_NAME})\((?:({_VALUES})|({_NAME})\(({_VALUES})\)(?:,({_VALUES}))?)\)\.\s++")
_END = re.compile(r"\)?\.\s+")
_LONGEST_RUN = 1024  # Its pieces then stay in the processor's cache.


class _Values(dict[str, Value]):
    """The value of each text, so that it is worked out and stored once."""

    def __missing__(self, written: str) -> Value:
        text = written.strip()
        if text[0] == "'" or text[0].isalpha():
            value: Value = sys.intern(text.strip("'"))
        else:
            value = float(text) if "." in text else int(text)
        self[written] = value
        return value


class FlatFacts:
    """Reads them at a cursor. A fact comes as a rule, which has its location.

    With `located`, only those of these predicates are sure to. The others come in lists, five times as fast.
    """

    def __init__(self, tokens: Tokens, located: Iterable[str] | None = None) -> None:
        self._tokens, self._value = tokens, _Values().__getitem__
        self._run = None
        if located is not None:
            apart = "|".join(map(re.escape, sorted({*located, *(name for name, _ in RESERVED)})))
            self._run = re.compile(rf"(?:(?!(?:{apart})\b){_NAME}(?:\({_VALUES}\))?\.\s++){{1,{_LONGEST_RUN}}}+")

    def __iter__(self) -> Iterator[Rule | list[Term]]:
        """The facts from the current token on, up to the first clause that needs the parser."""
        tokens, run = self._tokens, self._run
        offset = tokens.offset
        while True:
            if run and (match := run.match(tokens.source, offset)):
                yield self._terms(match[0])
            elif (match := _FACT.match(tokens.source, offset)) and (fact := self._fact(*match.groups())):
                yield Rule(fact, (), tokens.locate(offset))
            else:
                break
            offset = match.end()
        if offset != tokens.offset:
            tokens.seek(offset)

    def _terms(self, text: str) -> list[Term]:
        """With no Python step for each fact."""
        pieces = map(str.split, _END.split(text.replace("(", ","))[:-1], repeat(","))
        return list(map(tuple.__new__, repeat(Term), map(map, repeat(self._value), pieces)))

    def _fact(self, name: str, values: str, inner: str, inner_values: str, rest: str) -> Term | None:
        if inner:
            fact = Term(name, self._term(inner, inner_values), *map(self._value, rest.split(",") if rest else ()))
        else:
            fact = self._term(name, values)
        return None if (name, len(fact) - 1) in RESERVED or (inner and name in WRAPPERS) else fact

    def _term(self, name: str, values: str) -> Term:
        return tuple.__new__(Term, map(self._value, (name, *values.split(","))))
