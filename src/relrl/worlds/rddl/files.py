"""Finding RDDL files and parsing them, with errors placed in the file that they are in."""

import contextlib
import functools
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from relrl.errors import InputError, Location
from relrl.files import PathLike, read_text
from relrl.worlds.extras import require
from relrl.worlds.rddl.repository import REPOSITORY, in_repository

MOST_VARIABLES = 2_000_000

_BLANK = re.compile(r"//.*|[^\S\n ]")  # Text pasted from a page or a paper has spaces that the lexer does not know.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Text(NamedTuple):
    """A file's text, with its lines but without its comments."""

    path: Path
    text: str

    def has(self, block: str, name: str | None = None) -> bool:
        return any(name in (None, found[1]) for found in self._blocks(block))

    def second_block(self) -> Location | None:
        """pyRDDLGym would keep only the last of a kind."""
        later = [found for block in ("instance", "non-fluents") for found in self._blocks(block)[1:]]
        return self._at(later[0]) if later else None

    def locate(self, name: str) -> Location | None:
        """Where a name first occurs."""
        found = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", self.text)
        return self._at(found) if found else None

    def _blocks(self, kind: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"(?<![\w-]){kind}\s+([\w-]+)\s*\{{", self.text))

    def _at(self, found: re.Match[str]) -> Location:
        return Location(str(self.path), self.text.count("\n", 0, found.start()) + 1)


def find(domain: PathLike, instances: Sequence[PathLike | int]) -> tuple[Text, list[Text]]:
    """A domain and its instances: files and folders, or a name in rddlrepository and the names of its instances."""
    if str(domain).startswith(REPOSITORY):
        domain, instances = in_repository(str(domain).removeprefix(REPOSITORY), list(map(str, instances)))
    first = _read(Path(domain))
    if not first.has("domain"):
        raise InputError("the file has no 'domain' block. The domain comes first.", Location(str(domain)))
    found = [text for path in instances for text in _instances(Path(str(path)))]
    if not instances and not first.has("instance"):
        raise InputError("the file has no 'instance' block. Give instance files after it.", Location(str(domain)))
    return first, found or [first]


def rddl_files(folder: Path) -> list[Path]:
    """Those at any depth, other than hidden ones."""
    return sorted(file for file in folder.rglob("*") if file.suffix.lower() == ".rddl" and file.name[0] != ".")


def lifted_model(domain: Text, instance: Text) -> Any:
    """pyRDDLGym's model of one instance."""
    files = [domain] if instance is domain else [domain, instance]
    parser = _parser()
    parser.lexer._lexer.lineno = 1
    if stray := next(filter(None, (file.second_block() for file in files)), None):
        raise InputError("a file may hold one instance and one block of non-fluents. Move this one to its own.", stray)
    with explained(*files):
        try:
            tree = parser.parse("\n".join(file.text for file in files))
        except _UnexpectedError as error:
            raise InputError(error.args[0], _place(files, error.args[1])) from None
    wanted = getattr(tree.instance, "non_fluents", "")
    if (where := wanted and instance.locate(wanted)) and not any(file.has("non-fluents", wanted) for file in files):
        raise InputError(f"there are no non-fluents named '{wanted}' in this file.", where)
    try:
        with explained(*files):
            _require_few_variables(tree, instance)
            return require("pyRDDLGym.core.compiler.model").RDDLLiftedModel(tree)
    except InputError:
        # Published instances misname their domain and still fit it, so this is only ever an explanation.
        if (wanted := getattr(tree.instance, "domain", tree.domain.name)) != tree.domain.name:
            cause = f"the instance is for domain '{wanted}', not for '{tree.domain.name}'."
            raise InputError(cause, instance.locate(wanted)) from None
        raise


@contextlib.contextmanager
def explained(*files: Text) -> Iterator[None]:
    """pyRDDLGym's errors have no line, but they do put the name at fault in angle brackets."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(_COLOUR.sub("", str(error)).split())
        own = type(error).__name__.startswith("RDDL")
        order = files[::-1] if re.search("init-state|non-fluents block|instance", cause) or not own else files
        places = (file.locate(name) for name in re.findall(r"<([^<>\s]+)>", cause) for file in order)
        where = next(filter(None, places), Location(str(order[0].path)))
        raise InputError(cause if own else f"pyRDDLGym fails: {type(error).__name__}: {cause}", where) from error


def _require_few_variables(tree: Any, instance: Text) -> None:
    """pyRDDLGym lists every grounding of every variable."""
    declared = [*tree.domain.types, *filter(None, tree.non_fluents.objects or ())]
    sizes = {type_: len(objects) for type_, objects in declared if objects != "object"}
    count = sum(math.prod(sizes.get(type_, 0) for type_ in each.param_types or ()) for each in tree.domain.pvariables)
    if count > MOST_VARIABLES:
        cause = f"the instance has {count:,} ground variables, and the limit is {MOST_VARIABLES:,}."
        raise InputError(cause, instance.locate("objects"))


class _UnexpectedError(Exception):
    """What was found, and on which line of the joined files; 0 at their end."""


@functools.cache
def _parser() -> Any:
    """Building its tables takes a second, so it is done once."""
    with warnings.catch_warnings(action="ignore"):  # Importing pygame may warn.
        module = require("pyRDDLGym.core.parser.parser")
    parser = module.RDDLParser(lexer=None, verbose=False)
    parser.build(debug=False, write_tables=False, errorlog=module.yacc.NullLogger())

    def unexpected_token(token: Any) -> None:
        if token is None:
            raise _UnexpectedError("the file ends inside a block.", 0)
        remark = ", which is a keyword" if token.value in parser.lexer.reserved else ""
        raise _UnexpectedError(f"unexpected '{token.value}'{remark}.", token.lineno)

    def unexpected_character(token: Any) -> None:
        raise _UnexpectedError(f"RDDL has no use for the character {token.value[0]!r}.", token.lineno)

    # Its own handlers count lines across both files, and skip a character that they do not know.
    parser._parser.errorfunc, parser.lexer._lexer.lexerrorf = unexpected_token, unexpected_character
    return parser


def _place(files: Sequence[Text], line: int) -> Location:
    for file in files:
        lines = file.text.count("\n") + 1
        if 0 < line <= lines:
            return Location(str(file.path), line)
        line -= lines
    return Location(str(files[-1].path), lines)


def _read(path: Path) -> Text:
    return Text(path, _BLANK.sub(" ", read_text(path)))


def _instances(path: Path) -> list[Text]:
    texts = [text for text in map(_read, rddl_files(path) if path.is_dir() else [path]) if text.has("instance")]
    if not texts:
        raise InputError("there is no RDDL instance here.", Location(str(path)))
    return texts
