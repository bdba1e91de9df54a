"""Tokens to syntax trees, by operator precedence. What a tree means is the reader's business."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from relrl import limits
from relrl.errors import InputError
from relrl.logic.syntax import ARGUMENT_PRIORITY, CLAUSE_PRIORITY, INFIX, LIST, PREFIX, Operator
from relrl.logic.tokens import Tokens

Kind = Literal["name", "quoted", "variable", "number", "operator", "list"]


@dataclass(slots=True)
class Node:
    """A syntax tree. A run of `,` or of `;` is one node, so a long body is not a deep one."""

    kind: Kind
    name: str
    offset: int
    args: Sequence["Node"] = ()
    height: int = 0
    number: int | float = 0


class Parser:
    """With `hyphens`, `next-to` is a name. Without, it is refused, as Prolog would take it for a subtraction."""

    # A dialect may have more operators, and prefixes that can stand alone as an argument.
    infix: Mapping[str, Operator] = INFIX
    prefix: Mapping[str, int] = PREFIX
    alone: tuple[str, ...] = ()

    def __init__(self, tokens: Tokens, *, hyphens: bool = False) -> None:
        self._tokens = tokens
        self._hyphens = hyphens

    def clauses(self) -> Iterator[Node]:
        """Each term up to its full stop, parsed only when it is asked for."""
        tokens = self._tokens
        while tokens.kind != "end":
            clause = self._term(CLAUSE_PRIORITY, 0)
            if tokens.kind != "stop":
                raise tokens.unexpected("an operator, a comma or a full stop")
            tokens.advance()
            yield clause

    def only_term(self) -> Node:
        """The whole text as one term, with or without a full stop."""
        tokens = self._tokens
        term = self._term(CLAUSE_PRIORITY, 0)
        if tokens.kind == "stop":
            tokens.advance()
        if tokens.kind != "end":
            raise tokens.unexpected("the end of the text")
        return term

    def _term(self, limit: int, depth: int) -> Node:
        """The longest term whose operators have a priority of at most `limit`."""
        tokens = self._tokens
        if depth > limits.NESTING:
            raise self._too_deep(tokens.offset)
        term, priority = self._operand(limit, depth), 0
        while (operator := self.infix.get(tokens.text)) and operator.priority <= limit:
            name, operands = tokens.text, [term]
            if priority > operator.left:
                raise tokens.error(f"'{name}' cannot follow '{term.name}' without brackets.")
            while len(operands) == 1 or (name in (",", ";") and tokens.text == name):
                tokens.advance()
                operands.append(self._term(operator.right, depth + 1))
            term, priority = self._branch("operator", name, term.offset, operands), operator.priority
        return term

    def _operand(self, limit: int, depth: int) -> Node:
        tokens = self._tokens
        kind, text, offset = tokens.kind, tokens.text, tokens.offset
        if text in self.prefix:
            return self._prefixed(limit, depth)
        if kind in ("word", "quoted", "hyphenated"):
            leaf = self._word()
            if tokens.text != "(" or leaf.kind == "variable":
                return leaf
            tokens.advance()
            return self._branch(leaf.kind, leaf.name, offset, self._items(")", depth))
        if kind == "number":
            return self._number(1, offset)
        if text == "(":
            tokens.advance()
            term = self._term(CLAUSE_PRIORITY, depth + 1)
            self._close(")")
            return term
        if text == "[":
            tokens.advance()
            return self._branch("list", LIST, offset, self._items("]", depth))
        raise tokens.unexpected("a term")

    def _prefixed(self, limit: int, depth: int) -> Node:
        tokens = self._tokens
        name, offset = tokens.text, tokens.offset
        tokens.advance()
        if name == "-" and tokens.kind == "number":
            return self._number(-1, offset)
        if name in self.alone and tokens.text in (",", ")"):
            return Node("operator", name, offset)
        operand = self._term(min(self.prefix[name], limit), depth + 1)
        return self._branch("operator", name, offset, [operand])

    def _word(self) -> Node:
        tokens = self._tokens
        text = tokens.text
        if tokens.kind == "quoted":
            leaf = Node("quoted", tokens.unquote(), tokens.offset)
        elif tokens.kind == "hyphenated" and not self._hyphens:
            raise tokens.error(f"a name with a hyphen needs quotes: '{text}'. For a subtraction, put spaces round '-'.")
        else:
            leaf = Node("variable" if text[0] == "_" or text[0].isupper() else "name", text, tokens.offset)
        tokens.advance()
        return leaf

    def _number(self, sign: int, offset: int) -> Node:
        tokens = self._tokens
        leaf = Node("number", tokens.text, offset, number=sign * tokens.number())
        tokens.advance()
        return leaf

    def _items(self, closer: str, depth: int) -> list[Node]:
        """The terms between commas, up to and past the closing bracket."""
        tokens = self._tokens
        items = [] if tokens.text == closer else [self._term(ARGUMENT_PRIORITY, depth + 1)]
        while tokens.text == ",":
            tokens.advance()
            items.append(self._term(ARGUMENT_PRIORITY, depth + 1))
        self._close(closer)
        return items

    def _close(self, closer: str) -> None:
        if self._tokens.text != closer:
            raise self._tokens.unexpected(f"',' or '{closer}'")
        self._tokens.advance()

    def _branch(self, kind: Kind, name: str, offset: int, args: list[Node]) -> Node:
        # `1 + 1 + ...` is parsed by a loop, yet its tree is as deep as it is long.
        height = max([arg.height + 1 for arg in args], default=0)
        if height > limits.NESTING:
            raise self._too_deep(offset)
        return Node(kind, name, offset, args, height)

    def _too_deep(self, offset: int) -> InputError:
        cause = f"brackets and operators are nested deeper than the limit of {limits.NESTING}."
        return self._tokens.error(cause, offset)
