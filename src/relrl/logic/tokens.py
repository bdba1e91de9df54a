"""Prolog text as a stream of tokens."""

import math
import re
import sys

from relrl.errors import InputError, Location
from relrl.logic.syntax import ESCAPES, INFINITY, INFIX, NOT_A_NUMBER, OPERATOR_WORDS, PREFIX, UNDECODED

_IF_THEN = "if-then-else ('->') is not supported. Write '(If, Then ; not If, Else)'."
_REFUSED = {
    "!": "the cut ('!') is not supported. Rule out the other cases with 'not'.",
    "->": _IF_THEN,
    "*->": _IF_THEN,
    "-->": "grammar rules ('-->') are not supported.",
    "=..": "'=..' is not supported: rules cannot take terms apart.",
    "|": "'|' is not supported: a list has no tail, and a disjunction is written with ';'.",
    "<=": "'<=' is not an operator. Did you mean '=<'?",
    "=>": "'=>' is not an operator. Did you mean '>='?",
    "!=": "'!=' is not an operator. Did you mean '\\='?",
    **{order: f"'{order}' is not supported: only numbers have an order." for order in ("@<", "@>", "@=<", "@>=")},
    "/*": "this comment is never closed with '*/'.",
    "'": "this quoted name is not closed on its line, or has a malformed '\\x' escape.",
    '"': "strings are not supported. Write a name in single quotes.",
    ".": "a full stop must be followed by a space or the end of the line.",
    UNDECODED: "the text is not UTF-8 here. Save the file as UTF-8.",
}
_SYMBOLS = sorted({*INFIX, *PREFIX, *_REFUSED} - {*OPERATOR_WORDS}, key=lambda symbol: (-len(symbol), symbol))

# Some alternative matches at every position, so the pattern never backtracks into the layout.
_TOKEN = re.compile(
    rf"""
    \s* (?: (?: %[^\n]* | /\*.*?\*/ ) \s* )*
    (?: (?P<punctuation> [(),\[\]] )
      | (?P<hyphenated>  (?!(?:{"|".join(OPERATOR_WORDS)})-[0-9]) [a-z]\w*+ (?:-[a-z0-9]\w*)+ )
      | (?P<word>        [^\W\d]\w* )
      | (?P<number>      {re.escape(INFINITY)} | {re.escape(NOT_A_NUMBER)} | [0-9]+ (?:\.[0-9]+)? (?:[eE][-+]?[0-9]+)? )
      | (?P<stop>        \. (?=\s|%|/\*|\Z) )
      | (?P<quoted>      ' (?: [^'\\\n] | '' | \\x[0-9a-fA-F]+\\ | \\[^x\n] )* ' )
      | (?P<symbol>      {"|".join(map(re.escape, _SYMBOLS))} | . )
      | (?P<end>         \Z )
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"''|\\x([0-9a-fA-F]+)\\|\\(.)")
_LONGEST_QUOTATION = 40


class Tokens:
    """A cursor over a text. `kind`, `text` and `offset` describe the current token.

    Moving never fails: a bad token is an error only when the parser cannot use it.
    """

    kind: str
    text: str
    offset: int

    def __init__(self, source: str, file: str) -> None:
        self.source = source
        self._file = file
        self._end = self._located = self._line_start = 0
        self._line = 1
        self.advance()

    def advance(self) -> None:
        match = _TOKEN.match(self.source, self._end)
        assert match and match.lastgroup
        self.kind = kind = match.lastgroup
        self.text = match[kind]
        self.offset, self._end = match.span(kind)

    def seek(self, offset: int) -> None:
        """Move to the first token at or after an offset."""
        self._end = offset
        self.advance()

    def locate(self, offset: int) -> Location:
        """Lines are counted from the place that was located last, which is mostly just before."""
        source, last = self.source, self._located
        if lines := source.count("\n", last, offset) if last <= offset else -source.count("\n", offset, last):
            self._line, self._line_start = self._line + lines, source.rfind("\n", 0, offset) + 1
        self._located = offset
        return Location(self._file, self._line, offset - self._line_start + 1)

    def error(self, cause: str, offset: int | None = None) -> InputError:
        """An error at an offset, by default that of the current token."""
        return InputError(cause, self.locate(self.offset if offset is None else offset))

    def unexpected(self, expected: str) -> InputError:
        """Why the current token cannot stand where it does."""
        if self.kind == "symbol" and self.text in _REFUSED:
            return self.error(_REFUSED[self.text])
        if self.kind == "end":
            return self.error(f"expected {expected}, but the text ends.", len(self.source.rstrip()))
        return self.error(f"expected {expected}, but found {self.text[:_LONGEST_QUOTATION]!r}.")

    def number(self) -> int | float:
        """The value of the current token, which is a number."""
        if self.text in (INFINITY, NOT_A_NUMBER):
            raise self.error(f"{self.text} is not a finite number.")
        value = float(self.text)
        if math.isinf(value):
            raise self.error("this number is too large for a double-precision float.")
        # Leading zeros would count towards Python's limit on the digits of an integer.
        return int(self.text.lstrip("0") or "0") if self.text.isdigit() else value

    def unquote(self) -> str:
        """The name that the current token, which is quoted, stands for."""
        if UNDECODED in self.text:
            raise self.error(_REFUSED[UNDECODED])
        return _ESCAPE.sub(self._unescape, self.text[1:-1])

    def _unescape(self, escape: re.Match[str]) -> str:
        code, letter = escape.groups()
        if escape[0] == "''":
            return "'"
        if letter in ESCAPES:
            return ESCAPES[letter]
        if code and int(code, 16) <= sys.maxunicode:
            return chr(int(code, 16))
        cause = f"unknown escape '{escape[0][:_LONGEST_QUOTATION]}'. A backslash itself is written twice."
        raise self.error(cause, self.offset + 1 + escape.start())
