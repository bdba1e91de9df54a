"""The frame that all saved files share: a format version, sections of rules, and an end marker.

    :- relrl_format(1).
    ...the opening section, which has no name...
    :- section(background).
    ...
    :- end.

Without the marker, a file cut short after any rule would load as a smaller model.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from relrl.errors import InputError, Location, did_you_mean
from relrl.logic.reader import Directive, parse_clauses
from relrl.logic.terms import Rule

FORMAT = 1
OPENING = ""
"""The key of the section that follows the header."""

_HEADER = f":- relrl_format({FORMAT})."
_END = ":- end."
_END_LINE = re.compile(r"^[ \t]*:-\s*end\s*\.", re.MULTILINE)


def format_document(sections: Mapping[str, Sequence[str]]) -> str:
    """A file from the lines of each section, `OPENING` first. Sections without lines are left out."""
    paragraphs = [
        "\n".join(lines if name == OPENING else [f":- section({name}).", *lines])
        for name, lines in sections.items()
        if lines
    ]
    return "\n\n".join([_HEADER, *paragraphs, _END]) + "\n"


def parse_document(text: str, file: str, kind: str, names: Collection[str]) -> dict[str, tuple[Rule, ...]]:
    """The rules of the opening section and of each named one; a section that is absent has none.

    `kind` is what messages call the file, such as "policy".
    """
    clauses = parse_clauses(text, file)
    _check_header(clauses, text, file, kind)
    try:
        sections = _read_sections(clauses, names)
    except InputError:
        if _END_LINE.search(text):
            raise
        sections = None  # The cut is the cause, whatever it did to the last clause.
    if sections is None:
        raise _truncated(text, file)
    _check_nothing_follows(clauses)
    return {name: tuple(sections.get(name, ())) for name in (OPENING, *names)}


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


def _read_sections(clauses: Iterator[Rule | Directive], names: Collection[str]) -> dict[str, list[Rule]] | None:
    """The sections up to the end marker; None if it never comes."""
    current: list[Rule] = []
    sections = {OPENING: current}
    for clause in clauses:
        if isinstance(clause, Rule):
            current.append(clause)
        elif clause.term == ("end",):
            return sections
        elif (name := _section_name(clause, names)) in sections:
            raise InputError(f"the section '{name}' is repeated. Join the two.", clause.where)
        else:
            current = sections[name] = []
    return None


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
