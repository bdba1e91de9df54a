"""Rules as HTML, with their variables and keywords marked, and with the definitions of their derived predicates."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from relrl.logic.printer import format_term
from relrl.logic.terms import Body, Predicate, Rule, Term, group_by_head, uses

_KEYWORDS = {":-", "not", "is", "aggregate_all", "distance", "closer"}
_QUOTED = r"'(?:[^'\\]|\\x[0-9a-f]+\\|\\[^x])*'"
_WORD = re.compile(rf"(:-|{_QUOTED}|\w+)")
_ATOM = re.compile(rf"((?:\bnot \(?)?(?:{_QUOTED}|\b\w+)\((?:{_QUOTED}|[^()'])*\)[,.]?|{_QUOTED})")
_RULES_IN_A_DEFINITION = 12
"""Background knowledge can be thousands of facts."""


class Definition(NamedTuple):
    """A derived predicate: its first rules, or in words when it holds."""

    name: str
    rules: list[str]
    meaning: str = ""
    left_out: int = 0


class Glossary:
    """The derived predicates of one part of a policy."""

    def __init__(self, rules: Iterable[Rule], meanings: Iterable[tuple[Term, str]] = ()) -> None:
        self._rules = group_by_head(rules)
        self._unused: dict[Predicate, Definition] = {
            atom.key: Definition(format_term(atom.name), [str(atom)], meaning) for atom, meaning in meanings
        }
        for key, own in self._rules.items():
            shown = [*map(str, own[:_RULES_IN_A_DEFINITION])]
            self._unused[key] = Definition(format_term(key[0]), shown, left_out=len(own) - len(shown))
        self._hints = {
            name: f"{rules[0]}: {meaning}" if meaning else "\n".join(rules)
            for name, rules, meaning, _ in self._unused.values()
        }

    def introduce(self, bodies: Iterable[Body]) -> list[Definition]:
        """The definitions that some bodies need, directly or not, and that no earlier call has given."""
        found, pending = [], list(bodies)
        for body in pending:
            for key, _ in uses(body):
                if key in self._unused:
                    found.append(self._unused.pop(key))
                    pending += [rule.body for rule in self._rules.get(key, ())]
        return found

    def mark(self, text: str) -> Markup:
        """Printed terms or rules, which break only between atoms. A derived name has its definition as a hint."""
        pieces = _ATOM.split(text.replace("\n    ", " "))
        return Markup().join(
            Markup('<span class="atom">{}</span>').format(self._words(piece)) if place % 2 else self._words(piece)
            for place, piece in enumerate(pieces)
        )

    def _words(self, text: str) -> Markup:
        return Markup().join(self._word(piece) if place % 2 else piece for place, piece in enumerate(_WORD.split(text)))

    def _word(self, word: str) -> str:
        if word in _KEYWORDS:
            return Markup("<b>{}</b>").format(word)
        if word[0].isupper() or word[0] == "_":
            return Markup("<var>{}</var>").format(word)
        return Markup('<abbr title="{}">{}</abbr>').format(self._hints[word], word) if word in self._hints else word
