"""Small changes to a valid text that mostly keep its brackets matched, so that they reach past the parser."""

import functools
import random
import re
from collections import defaultdict
from collections.abc import Iterable

Span = tuple[int, int]

_TOKEN = re.compile(r"\s*(?:-?[0-9]+(?:\.[0-9]+)?|'[^'\n]*'|[?:]?\w+(?:-\w+)*|[-+*/\\=<>:#]+|.)|\s+", re.DOTALL)
_ODD = {
    "number": ["0", "-1", "1", "2", "0.5", "1e-320", "1e308", "-1e308", "1e999", "1.0Inf", "1.5NaN", "1/0", "9" * 19],
    "name": ["''", "'a b'", r"'\xd800\'", "é", "²", "not", "true", "object", "number", "goal", "is", "either", "end"],
    "variable": ["_", "Value", "Z", "?", "?z"],
    "sign": ["-", "+", "=", "\\+", ":-", "**", "//", "<", "#", ":", "/*"],
    "other": [*"()[],;.|%'\"?\n\r\t\0\f", "\ufeff", "\u2028", "\udcff", "()", "[]", "9" * 5000],
}
_FEW, _MANY = (2, 2, 2, 3, 3, 3, 5), (30, 66, 99, 197, 400)


class Mutator:
    """It takes words and bracketed parts from the text itself and from some others of its kind."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._tokens = {text: _TOKEN.findall(text) for text in texts}
        self._spans = {text: _parts(tokens) for text, tokens in self._tokens.items()}
        self._parts = [self._tokens[text][start:end] for text, spans in self._spans.items() for start, end in spans]
        self._words: dict[str, list[str]] = defaultdict(list)
        for token in (token for tokens in self._tokens.values() for token in tokens):
            self._words[_kind(token)].append(token.strip())

    def mutant(self, text: str, rng: random.Random) -> bytes:
        tokens = list(self._tokens[text])
        for done in range(rng.choice((1, 1, 1, 2, 2, 4))):
            if parts := _parts(tokens) if done else self._spans[text]:
                self._change(tokens, parts, rng)
            if len(tokens) > 2000:
                break
        return "".join(tokens).encode(errors="surrogateescape")

    def _change(self, tokens: list[str], parts: list[Span], rng: random.Random) -> None:
        place, (start, end) = rng.randrange(len(tokens)), rng.choice(parts)
        kind, margin = _kind(tokens[place]), tokens[place][: -len(tokens[place].lstrip())]
        match rng.randrange(16):
            case 0 | 1 | 2 | 3:
                tokens[place] = margin + rng.choice([token.strip() for token in tokens if _kind(token) == kind])
            case 4:
                tokens[place] = margin + rng.choice(self._words[kind] or _ODD[kind])
            case 5 | 6:
                tokens[place] = margin + rng.choice(_ODD[kind])
            case 7:
                tokens[place : place + rng.randrange(2)] = [" " + rng.choice(rng.choice([*_ODD.values()]))]
            case 8:
                del tokens[place : rng.choice((place + 1, place + 1, place + 2, len(tokens)))]
            case 9:
                del tokens[start:end]
            case 10:
                tokens[start:end] = rng.choice(self._parts)
            case 11:
                tokens[place : place + 1] = [" ", *rng.choice(self._parts)]
            case 12:
                tokens[start:end] = [margin or " ", rng.choice(self._words[kind] or _ODD[kind])]
            case 13:
                tokens[start:end] = tokens[start : end + (tokens[end : end + 1] == [","])] * rng.choice(_FEW)
            case 14:
                lines = "".join(tokens).split("\n")
                lines.insert(rng.randrange(len(lines)), rng.choice((lines.pop(rng.randrange(len(lines))), *lines[:9])))
                tokens[:] = _TOKEN.findall("\n".join(lines))
            case _:
                # A part is put inside itself, many times over.
                first, last = rng.choice([part for part in parts if start <= part[0] and part[1] <= end])
                times = rng.choice(_MANY if rng.random() < 0.15 else _FEW)
                tokens[start:end] = tokens[start:first] * times + tokens[first:last] + tokens[last:end] * times


@functools.lru_cache(4096)
def _kind(token: str) -> str:
    token = token.strip() or " "
    if token.lstrip("-")[:1].isdigit():
        return "number"
    if token[0] in "?_" or token[0].isupper():
        return "variable"
    return "name" if token[-1].isalnum() or token[0] == "'" else "sign" if token[0] in "-+*/\\=<>:#" else "other"


def _parts(tokens: list[str]) -> list[Span]:
    """Each pair of brackets, with any name that is joined to it."""
    parts, opened = [], []
    for place, token in enumerate(tokens):
        if token.endswith(("(", "[")):
            opened.append(place - (token == "(" and place > 0 and tokens[place - 1][-1:].isalnum()))
        elif token.endswith((")", "]")) and opened:
            parts.append((opened.pop(), place + 1))
    return parts
