"""BoostSRL's background file: modes, parameters and rules."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from relrl.errors import InputError, Location, did_you_mean
from relrl.files import read_text
from relrl.induction.dataset import PREDICTED, Target
from relrl.induction.formats.programs import read_program
from relrl.induction.language import Language, Mark, Mode, Slot
from relrl.induction.path import variable
from relrl.induction.settings import configure
from relrl.logic.terms import Predicate, Rule, Term

_MARKS = {"+": Mark.OLD, "-": Mark.OLD | Mark.NEW, "#": Mark.CONSTANT}
_DEPTHS = ("maxTreeDepth", "treeDepth")
_NOT_APPLIED = ("numOfClauses", "numOfCycles", "lineSearch")  # Budgets and steps of boosting's own search.
_ONLY_FALSE = ("recursion", "loadAllLibraries", "loadAllBasicModes")
_KEYWORDS = ("mode", "setParam", "import", "bridger", "okIfUnknown", "range")
_CASES = {"usePrologVariables": "true", "useStdLogicVariables": "false"}

_FOREIGN = r"""'[^'\n]*' | "(?P<string>[^"\n]*)" | (?P<comment>/\*.*?\*/ | (?://|%)[^\n]*)"""
_IN_RULES = re.compile(_FOREIGN, re.VERBOSE | re.DOTALL)
_IN_FACTS = re.compile(
    rf"""(?=['"/%A-Z_0-9])  # Only for speed.
    (?: (?<![\w.]) (?![0-9]+[eE][-+]?[0-9]+\b) (?P<word>[A-Z_]\w* | [0-9]+[^\W0-9]\w*) | {_FOREIGN} )""",
    _IN_RULES.flags,
)
_STATEMENT = re.compile(
    r"""(?: \A | (?<=\.) ) \s*+
    (?P<opening> (?P<keyword>\w+) [ \t]* :(?!-) | (?= \w+ \s* \( \s* [-+\#] \s* [^\W\d] ) )
    \s* (?P<value>.*?) \s* \.(?=\s|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_MODE = re.compile(r"(\w+)\s*\(((?:\s*[-+#]\s*\w+\s*,)*\s*[-+#]\s*\w+\s*)\)")
_RANGE = re.compile(r"\w+\s*=\s*\{[^{}]*\}")
_INDICATOR = re.compile(r"(\w+)\s*/\s*([0-9]{1,5})")


def as_prolog(text: str, *, ground: bool) -> str:
    """The text with no comments, and strings as quoted names; if `ground`, also the words that Prolog would misread."""

    def translate(match: re.Match[str]) -> str:
        if match.lastgroup == "comment":
            return re.sub(r"[^\n]", " ", match[0])
        return "'{}'".format(match[match.lastgroup].replace("'", "''")) if match.lastgroup else match[0]

    return (_IN_FACTS if ground else _IN_RULES).sub(translate, text)


class Background:
    """What some background files, and those that they import, say."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.rules: list[Rule] = []
        self.settings: dict[str, Any] = {}
        self.remarks: list[str] = []
        self._modes: list[Mode] = []
        self._bridgers: set[Predicate] = set()
        self.optional: set[Predicate] = set()
        self._capitals_are_variables = True
        self.files: set[Path] = set()
        for path in paths:
            self._read(path)

    def mode_of(self, example: Rule) -> Mode:
        """The mode of the target, which gives the types of the keys."""
        modes = {_atom(mode).key: mode for mode in reversed(self._modes)}
        name, arity = example.head.key
        if (name, arity) not in modes:
            hint = did_you_mean(f"{name}/{arity}", (f"{name}/{arity}" for name, arity in modes))
            raise InputError(f"the background has no mode for the target, {name}/{arity}.{hint}", example.where)
        return modes[name, arity]

    def language(self, target: Target) -> Language:
        slots = self.mode_of(Rule(target.atom)).slots.values()
        types = [str(slot.type) for slot, arg in zip(slots, target.atom.args, strict=True) if arg != PREDICTED]
        return Language(
            tuple(mode for mode in self._modes if _atom(mode).key != target.atom.key),
            dict(zip(target.keys, types, strict=True)),
            bridgers=frozenset(self._bridgers),
            optional=frozenset(self.optional),
        )

    def _read(self, path: Path) -> None:
        if path.resolve() in self.files:
            return
        self.files.add(path.resolve())
        text = as_prolog(read_text(path), ground=False)

        def take(match: re.Match[str]) -> str:
            where = Location(str(path), text.count("\n", 0, match.start("opening")) + 1)
            self._statement(match["keyword"] or "mode", match["value"], path, where)
            return re.sub(r"[^\n]", " ", match[0])

        rest = _STATEMENT.sub(take, text)
        if self._capitals_are_variables:
            self.rules += read_program(rest, str(path), self.optional)
        elif start := re.search(r"\S", rest):
            cause = "rules and facts are supported here only with 'usePrologVariables: true.'"
            raise InputError(cause, Location(str(path), rest.count("\n", 0, start.start()) + 1))

    def _statement(self, keyword: str, value: str, path: Path, where: Location) -> None:
        if keyword == "mode":
            self._modes.append(_mode(value, where))
        elif keyword == "setParam":
            name, _, setting = value.partition("=")
            self._parameter(name.strip(), setting.strip(), where)
        elif keyword == "import":
            self._read(path.parent / value.strip("'"))
        elif keyword in ("bridger", "okIfUnknown") and (match := _INDICATOR.fullmatch(value)):
            (self._bridgers if keyword == "bridger" else self.optional).add((match[1], int(match[2])))
        elif keyword in _CASES and value in ("true", "false"):
            self._capitals_are_variables = value == _CASES[keyword]
        elif keyword != "range" or not _RANGE.fullmatch(value):  # A constant that is in no fact makes no useful test.
            hint = did_you_mean(keyword, {*_KEYWORDS, *_CASES} - {keyword})
            raise InputError(f"'{keyword}: {value.splitlines()[0] if value else ''}' is not supported.{hint}", where)

    def _parameter(self, name: str, value: str, where: Location) -> None:
        if name in _DEPTHS:
            self.settings["max_depth"] = configure({"max_depth": value}, where).max_depth
        elif name == "nodeSize" and value.isdecimal():
            self.settings["exhaustive_lookahead"] = int(value) - 1
            configure(self.settings, where)
        elif name in _CASES and value in ("true", "false"):
            self._capitals_are_variables = value == _CASES[name]
        elif name in _NOT_APPLIED:
            self.remarks.append(f"{where}: {name} is not applied.")
        elif name not in _ONLY_FALSE or value != "false":
            hint = did_you_mean(name, {*_DEPTHS, "nodeSize", *_NOT_APPLIED} - {name})
            raise InputError(f"{name}={value} is not supported, and could change the tree.{hint}", where)


def _mode(text: str, where: Location) -> Mode:
    match = _MODE.fullmatch(text)
    if not match:
        raise InputError(f"expected a mode such as 'on(+block, -block, #colour).', but found {text[:60]!r}.", where)
    arguments = [argument.strip() for argument in match[2].split(",")]
    slots = {variable(n): Slot(_MARKS[argument[0]], argument[1:].strip()) for n, argument in enumerate(arguments)}
    return Mode((Term(match[1], *slots),), slots, where)


def _atom(mode: Mode) -> Term:
    [atom] = mode.body
    assert isinstance(atom, Term)
    return atom
