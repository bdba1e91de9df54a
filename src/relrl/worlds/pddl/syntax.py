"""PDDL text as nested lists of lower-case words. Lines and columns are worked out only for an error."""

import itertools
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeAlias

from relrl import limits
from relrl.errors import InputError, Location, did_you_mean
from relrl.files import PathLike, read_text

Node: TypeAlias = list[Any]

_TOKEN = re.compile(r"[()]|\??[^\s()?]+|\?")
# Nearly all of a large file is plain words, and lists of them. Those are taken in runs.
_PIECE = re.compile(rf"(?:\([^()?]*\)\s*){{1,256}}|[^\s()?][^()?]*|{_TOKEN.pattern}")
_COMMENT = re.compile(r";.*")


class Bare(list[Any]):
    """A word that stands for the list of just that word."""

    def __init__(self, parent: Node, index: int) -> None:
        super().__init__([parent[index]])
        self.place = parent, index


class FlawError(Exception):
    """Something wrong with a list, or with one of its items. `Document.located` makes it an `InputError`."""

    def __init__(self, cause: str, node: Node, index: int | None = None) -> None:
        self.cause, self.node, self.index = cause, node, index


class Document:
    """A file of the form `(define (KIND name) section...)`."""

    def __init__(self, path: PathLike, kind: str) -> None:
        self.file = str(path)
        self._text = unicodedata.normalize("NFC", _COMMENT.sub("", read_text(path)))
        if (stray := self._text.find("\N{REPLACEMENT CHARACTER}")) >= 0:
            # Names that differ only in such bytes would be taken for one.
            raise InputError("this is not UTF-8 text. Save the file as UTF-8.", self._at_offset(stray))
        match _parse(self._text.lower()):
            case [["define", *_] as root]:
                self._root = root
            case _:
                raise self._malformed(kind)
        with self.located():
            self.name, self._sections = self._open(kind)

    def sections(self, *known: str, refused: dict[str, str]) -> dict[str, list[Node]]:
        """The sections with each of the known keywords."""
        found: dict[str, list[Node]] = {keyword: [] for keyword in known}
        for section in self._sections:
            if section[0] in refused:
                raise FlawError(f"{refused[section[0]]} are not supported.", section, 0)
            if section[0] not in found:
                raise FlawError(f"'{section[0]}' is not a section.{did_you_mean(section[0], known)}", section, 0)
            found[section[0]].append(section)
        return found

    def only(self, keyword: str, sections: dict[str, list[Node]]) -> Node:
        """A section that there must be exactly one of."""
        if not sections[keyword]:
            raise FlawError(f"there is no {keyword}.", self._root, len(self._root))
        if sections[keyword][1:]:
            raise FlawError(f"there is a second {keyword}.", sections[keyword][1], 0)
        return sections[keyword][0]

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except FlawError as flaw:
            raise InputError(flaw.cause, self.location(flaw.node, flaw.index)) from None

    def location(self, node: Node, index: int | None = None) -> Location:
        """Where a list begins, or one of its items, or its end if it has no such item."""
        if isinstance(node, Bare):
            node, index = node.place
        if index is not None and index < len(node) and isinstance(node[index], list):
            node, index = node[index], None
        wanted = index if index is None else min(index, len(node))
        places = enumerate(_places(self._root))
        return self._at(next(token for token, (owner, place) in places if owner is node and place == wanted))

    def start_of(self, section: Node) -> Location:
        """Where a section begins. A ground domain has thousands, so all are found in one pass."""
        return self._starts[id(section)]

    @cached_property
    def _starts(self) -> dict[int, Location]:
        starts, depth = [], 0
        for line, text in enumerate(self._text.split("\n"), 1):
            for match in re.finditer("[()]", text):
                if match[0] == "(" and depth == 1:
                    starts.append(Location(self.file, line, match.end()))
                depth += 1 if match[0] == "(" else -1
        return dict(zip(map(id, self._sections), starts[1:], strict=True))

    def _at(self, token: int) -> Location:
        match = next(itertools.islice(_TOKEN.finditer(self._text), token, None), None)
        return self._at_offset(match.start() if match else 0)

    def _at_offset(self, offset: int) -> Location:
        return Location(self.file, self._text.count("\n", 0, offset) + 1, offset - self._text.rfind("\n", 0, offset))

    def _malformed(self, kind: str) -> InputError:
        """Why the text is not one list that begins with `define`."""
        tokens, depth = _TOKEN.findall(self._text.lower()), 0
        if tokens[:2] != ["(", "define"]:
            return InputError(f"this is not a PDDL file: it should begin with '(define ({kind} ...'.", self._at(0))
        for number, token in enumerate(tokens):
            depth += (token == "(") - (token == ")")
            if depth > limits.NESTING:
                return InputError(f"parentheses nest more than {limits.NESTING} deep.", self._at(number))
            if not depth:
                early, what = _closed_early(tokens[: number + 1])
                return InputError(f"this ')' ends {what}, but more follows. Is there one too many?", self._at(early))
        return InputError("this '(' is not closed: a ')' is missing.", self._at(_unclosed(tokens)))

    def _open(self, kind: str) -> tuple[str, list[Node]]:
        root = self._root
        match root[1:2]:
            case [[str() as found, str() as name]] if found == kind:
                return name, [headed(root, index, "a section") for index in range(2, len(root))]
            case [["domain" | "problem" as found, *_]] if found != kind:
                raise FlawError(
                    f"expected a {kind}, but this is a {found}. The domain comes first, then problems.", root, 1
                )
        raise FlawError(f"expected '({kind} NAME)'.", root, 1)


def _parse(text: str) -> Node | None:
    """The list of all that a text holds, or None if its parentheses do not match or nest too deeply.

    Equal words are made one object, so that a large problem stays in the processor's cache.
    """
    node: Node = []
    above: list[Node] = []
    for piece in _PIECE.findall(text):
        if piece == ")":
            if not above:
                return None
            node = above.pop()
        elif piece[0] != "(":
            node += map(sys.intern, piece.split())
        elif len(above) == limits.NESTING:
            return None
        elif piece == "(":
            above.append(node)
            node.append(node := [])
        else:
            node += [[*map(sys.intern, words.split())] for words in piece.replace("(", "").split(")")[:-1]]
    return None if above else node


def is_domain(path: PathLike) -> bool:
    tokens = _TOKEN.finditer(_COMMENT.sub("", read_text(path)))
    return [token.group().lower() for token in itertools.islice(tokens, 4)] == ["(", "define", "(", "domain"]


def listed(node: Node, index: int, what: str) -> Node:
    """An item that must be a list."""
    if index >= len(node) or not isinstance(node[index], list):
        raise FlawError(f"expected {what}, in parentheses.", node, index)
    return node[index]  # type: ignore[no-any-return]


def word(node: Node, index: int, what: str) -> str:
    """An item that must be a word."""
    if index >= len(node) or not isinstance(node[index], str):
        raise FlawError(f"expected {what}.", node, index)
    return node[index]  # type: ignore[no-any-return]


def headed(node: Node, index: int, what: str) -> Node:
    """An item that must be a list that starts with a word."""
    item = listed(node, index, what)
    word(item, 0, what)
    return item


def names(node: Node, index: int, function: str) -> bool:
    """Whether an item is a function without arguments, which may be written with or without parentheses."""
    return index < len(node) and node[index] in (function, [function])


def expect_items(node: Node, count: int) -> None:
    if len(node) != count + 1:
        raise FlawError(f"'{node[0]}' takes {count} argument{'s' * (count != 1)}, not {len(node) - 1}.", node, 0)


def _places(root: Node) -> Iterator[tuple[Node, int | None]]:
    """For each token in turn, its list and its index there. A list's own '(' has the index None."""
    yield root, None
    stack = [(root, iter(range(len(root))))]
    while stack:
        node, indices = stack[-1]
        index = next(indices, None)
        if index is None:
            yield stack.pop()[0], len(node)
        elif isinstance(node[index], list):
            yield node[index], None
            stack.append((node[index], iter(range(len(node[index])))))
        else:
            yield node, index


def _closed_early(tokens: list[str]) -> tuple[int, str]:
    """The first ')' to end a section that is followed by no new one, or else the last, with what it ends."""
    depth = 0
    for number, token in enumerate(tokens[:-2]):
        depth += (token == "(") - (token == ")")
        if token == ")" and depth == 1 and not (tokens[number + 1] == "(" and tokens[number + 2].startswith(":")):
            return number, "the section"
    return len(tokens) - 1, "the definition"


def _unclosed(tokens: list[str]) -> int:
    """The '(' that is still open when a keyword comes where none can be, or else at the end."""
    opened: list[int] = []
    for number, token in enumerate(tokens):
        if token == "(":
            opened.append(number)
        elif token == ")":
            opened.pop()
        elif token.startswith(":") and len(opened) > 2:
            return opened[-2 if opened[-1] == number - 1 else -1]
    return opened[-1]
