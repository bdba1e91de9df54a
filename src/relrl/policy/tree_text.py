"""Reading a tree in the papers' yes/no layout. The order of its lines counts, and their margins do not."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from relrl.errors import InputError, Location, did_you_mean
from relrl.induction.tree import Leaf, Node, Test
from relrl.logic.document import Drawing
from relrl.logic.reader import parse_query
from relrl.logic.terms import Body
from relrl.policy.tree import NONOPTIMAL, OPTIMAL, P_TREE, Q_TREE, ActionTree

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_LINE = re.compile(r"(?:[|\s]*\+-+\s*(?P<branch>yes|no)\s*:)?\s*(?P<rest>(?:'[^']*'|[^%])*)")


class _Line(NamedTuple):
    branch: str | None
    text: str
    where: Location

    @property
    def is_node(self) -> bool:
        return bool(self.branch) or self.text.endswith("?") or self.text.startswith("[")


def read_p_tree(drawing: Drawing) -> ActionTree:
    return _read(P_TREE, drawing)


def read_q_tree(drawing: Drawing) -> ActionTree:
    return _read(Q_TREE, drawing)


def _read(kind: str, drawing: Drawing) -> ActionTree:
    lines = list(_lines(drawing))
    first = next((number for number, line in enumerate(lines) if line.is_node), None)
    if first is None:
        raise InputError("the tree has no test, which ends with '?', and no leaf, which is in brackets.", drawing.where)
    for line, following in itertools.pairwise(lines[: first + 1]):
        if following.branch or (not line.text.endswith(",") and not following.is_node):
            raise InputError("a test ends with '?', and a root that goes on in the next line with ','.", line.where)
    root = _query("\n".join(line.text for line in lines[:first]), drawing.where) if first else ()
    nodes: list[Node] = []
    pending: list[str | None] = [None]
    for line in lines[first:]:
        if not pending:
            raise InputError("the tree is complete above this line.", line.where)
        if (branch := pending.pop()) != line.branch:
            raise InputError(f"expected '+--{branch}:'." if branch else "a branch needs a test above it.", line.where)
        if line.text.endswith("?"):
            pending += "no", "yes"
            nodes.append(Test(_query(line.text[:-1], line.where)))
        else:
            nodes.append(_leaf(kind, line))
    if pending:
        raise InputError(f"the tree ends here, and lacks a '+--{pending[-1]}:' branch.", lines[-1].where)
    return ActionTree(kind, root, tuple(nodes), (drawing.where, *(line.where for line in lines[first:])))


def _lines(drawing: Drawing) -> Iterator[_Line]:
    file, first, column = drawing.where
    for number, text in enumerate(drawing.text.split("\n")):
        match = _LINE.match(text)
        assert match
        if match["branch"] or match["rest"].strip(" \t|"):
            where = Location(file, first + number, match.start("rest") + (1 if number else column))
            yield _Line(match["branch"], match["rest"].rstrip(), where)


def _query(text: str, where: Location) -> Body:
    try:
        return parse_query(text)
    except InputError as error:
        _, line, column = error.where or Location("", 1, 1)
        place = Location(where.file, where.line + line - 1, column + (where.column - 1 if line == 1 else 0))
        raise InputError(error.cause, place) from None


def _leaf(kind: str, line: _Line) -> Leaf:
    if not (match := re.fullmatch(r"\[\s*([^\]]*?)\s*\]", line.text)):
        raise InputError("expected a test, which ends with '?', or a leaf, which is in brackets.", line.where)
    if kind == P_TREE and match[1] in (OPTIMAL, NONOPTIMAL):
        return Leaf(match[1], ())
    number = float(match[1]) if _NUMBER.fullmatch(match[1]) else math.inf
    if kind == P_TREE and not 0 <= number <= 1:
        hint = did_you_mean(match[1], (OPTIMAL, NONOPTIMAL))
        raise InputError(f"a leaf of a P-tree is [optimal], [nonoptimal] or a share from 0 to 1.{hint}", line.where)
    if math.isinf(number):
        raise InputError("a leaf of a Q-tree is a finite number, such as [0.81].", line.where)
    return Leaf(number, ())
