"""The frame that all saved files share: a format version, sections of rules, and an end marker.

    :- relrl_format(1).
    ...the opening section, which has no name...
    :- section(background).
    ...
    :- end.

Without the marker, a file cut short after any rule would load as a smaller model. A file may go on with
further parts, such as `:- subroutine(name).`, each with sections of its own.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.printer import format_term
from relrl.logic.reader import Directive, clauses_at
from relrl.logic.terms import Rule
from relrl.logic.tokens import Tokens

FORMAT = 1
OPENING = ""
"""The key of the section that follows the header."""

_HEADER = f":- relrl_format({FORMAT})."
_END = ":- end."
_END_LINE = re.compile(r"^[ \t]*:-\s*end\s*\.", re.MULTILINE)
_DIRECTIVE_LINE = re.compile(r"^[ \t]*:-|\Z", re.MULTILINE)

Lines = Mapping[str, Sequence[str]]
"""The lines of each section."""


class Drawing(NamedTuple):
    """The text of a section that is laid out in lines and not in clauses, and where it starts."""

    text: str
    where: Location


@dataclass
class Part:
    """The sections of a file's main part, or of a subroutine."""

    where: Location
    rules: dict[str, list[Rule]] = field(default_factory=lambda: {OPENING: []})
    drawings: dict[str, Drawing] = field(default_factory=dict)

    def __getitem__(self, section: str) -> tuple[Rule, ...]:
        """A section that is absent has no rules."""
        return tuple(self.rules.get(section, ()))


def format_document(sections: Lines, subroutines: Mapping[str, Lines] | None = None) -> str:
    """A file from the lines of each section, `OPENING` first. Sections without lines are left out."""
    paragraphs = [_HEADER, *_paragraphs(sections)]
    for name, own in (subroutines or {}).items():
        paragraphs += [f":- subroutine({format_term(name)}).", *_paragraphs(own)]
    return "\n\n".join([*paragraphs, _END]) + "\n"


def parse_document(
    text: str, file: str, kind: str, names: Collection[str], drawn: Collection[str] = ()
) -> tuple[Part, dict[str, Part]]:
    """The main part, and each subroutine. `kind` is what messages call the file, such as "policy"."""
    tokens = Tokens(text, file)
    clauses = clauses_at(tokens)
    _check_header(clauses, text, file, kind)
    try:
        parts = _read_parts(tokens, clauses, [*names, *drawn], drawn)
    except InputError:
        if _END_LINE.search(text):
            raise
        parts = None  # The cut is the cause, whatever it did to the last clause.
    if parts is None:
        raise _truncated(text, file)
    _check_nothing_follows(clauses)
    return parts


def has_section(text: str, name: str) -> bool:
    """Whether a file has a section, which tells its kind without its being parsed."""
    return bool(re.search(rf"^[ \t]*:-\s*section\(\s*{name}\s*\)", text, re.MULTILINE))


def _check_header(clauses: Iterator[Rule | Directive], text: str, file: str, kind: str) -> None:
    try:
        first = next(clauses, None)
    except InputError:
        first = None
    match first:
        case Directive(("relrl_format", int(version)), where) if version > FORMAT:
            cause = f"the file has format {version}, and this version of relrl reads formats up to {FORMAT}."
            raise InputError(f"{cause} Upgrade relrl to load it.", where)
        case Directive(("relrl_format", int(version))) if version >= 1:
            return
    start = text.strip()
    if not start:
        raise InputError(f"the file is empty: it is truncated, or not a {kind} file.", Location(file))
    if _HEADER.startswith(start):
        raise _truncated(text, file)
    hint = " It looks like PDDL." if start[0] in "(;" else ""
    cause = f"this is not a {kind} file, which begins with '{_HEADER}'{hint}"
    raise InputError(cause, first.where if first else Location(file, 1, 1))


def _paragraphs(sections: Lines) -> Iterator[str]:
    for name, lines in sections.items():
        if lines:
            yield "\n".join(lines if name == OPENING else [f":- section({name}).", *lines])


def _read_parts(
    tokens: Tokens, clauses: Iterator[Rule | Directive], names: Collection[str], drawn: Collection[str]
) -> tuple[Part, dict[str, Part]] | None:
    """The parts up to the end marker; None if it never comes."""
    part = main = Part(Location(tokens.locate(0).file))
    subroutines: dict[str, Part] = {}
    current = part.rules[OPENING]
    for clause in clauses:
        match clause:
            case Rule():
                current.append(clause)
            case Directive(("end",)):
                return main, subroutines
            case Directive(("subroutine", str(name)), where):
                if name in subroutines:
                    raise InputError(f"there is already a subroutine '{name}'.", where)
                part = subroutines[name] = Part(where)
                current = part.rules[OPENING]
            case _:
                if (name := _section_name(clause, names)) in part.rules:
                    raise InputError(f"the section '{name}' is repeated. Join the two.", clause.where)
                current = part.rules[name] = []
                if name in drawn:
                    part.drawings[name] = _read_drawing(tokens)
    return None


def _read_drawing(tokens: Tokens) -> Drawing:
    start = tokens.offset
    following = _DIRECTIVE_LINE.search(tokens.source, tokens.source.rfind("\n", 0, start) + 1)
    assert following
    tokens.seek(max(start, following.start()))
    return Drawing(tokens.source[start : following.start()], tokens.locate(start))


def _section_name(directive: Directive, names: Collection[str]) -> str:
    match directive.term:
        case ("section", str(name)) if name in names:
            return name
        case ("section", name):
            advice = did_you_mean(str(name), names) or f" The sections are {', '.join(names)}."
            raise InputError(f"unknown section '{name}'.{advice}", directive.where)
    raise InputError(f"expected ':- section(Name).' or '{_END}', but found ':- {directive.term}.'", directive.where)


def _check_nothing_follows(clauses: Iterator[Rule | Directive]) -> None:
    cause = f"there is text after '{_END}' Move it above that line, or delete it."
    try:
        extra = next(clauses, None)
    except InputError as error:
        raise InputError(cause, error.where) from None
    if extra:
        raise InputError(cause, extra.where)


def _truncated(text: str, file: str) -> InputError:
    last_line = text.rstrip().count("\n") + 1
    return InputError(f"the file is truncated: it does not end with '{_END}'", Location(file, last_line))
