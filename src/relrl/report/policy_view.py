"""A policy, or an induced tree, laid out in lines for a page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from relrl.induction.tree import Leaf, Node, Test, Tree, walk
from relrl.logic.printer import format_body
from relrl.logic.terms import Body
from relrl.policy.file import companion_meanings
from relrl.policy.policy import Policy
from relrl.policy.table import ActionTable
from relrl.policy.tiles import TileCoding
from relrl.policy.tree import NONOPTIMAL, OPTIMAL, P_TREE, ActionTree
from relrl.report.code import Definition, Glossary

Fired = Mapping[tuple[str | None, int], int]


@dataclass
class Line:
    """A rule, a state of a table, a node or a tile."""

    text: str
    definitions: list[Definition] = field(default_factory=list)
    """Of the derived predicates that it is the first to use."""
    depth: int = 0
    branch: str = ""
    rise: int = 0
    """How many lines up its parent is."""
    strength: float | None = None
    """How good a leaf is, from 0 to 1. None for a test."""
    note: str = ""
    fired: int = 0


@dataclass
class PartView:
    """A policy's own choices, or a subroutine's."""

    summary: str
    guide: str
    lines: list[Line]
    glossary: Glossary
    is_tree: bool = False
    root: str = ""
    definitions: list[Definition] = field(default_factory=list)
    """Those that no line has."""
    name: str | None = None
    call: str = ""
    subgoal: str = ""


def policy_parts(policy: Policy, fired: Fired) -> list[PartView]:
    views = []
    for name, part in ((None, policy), *zip(policy.calls, policy.subroutines, strict=True)):
        glossary = Glossary([*policy.axioms, *part.background], companion_meanings(policy.signature))
        view = _view(replace(part, subroutines=()), glossary)
        view.name = name
        if part.subgoal:
            view.call, view.subgoal = str(part.subgoal.head), format_body(part.subgoal.body)
        for number, line in enumerate(view.lines):
            line.fired = fired.get((name, number), 0)
        views.append(view)
    return views


def tree_part(tree: Tree) -> PartView:
    glossary, summary = Glossary(tree.background), f"a tree of {tree.tests:,} test{'s' * (tree.tests != 1)}"
    guide = "Each leaf has its prediction, and the training examples that it rests on."

    def leaf(node: Leaf) -> Line:
        value, _, examples = tree.describe(node)[1:].rpartition(f"] {node.examples}")
        return Line(value, strength=0.5, note=f"{node.examples:,}{examples}")

    lines = list(_nodes(tree.nodes, leaf))
    return PartView(summary, guide, lines, glossary, True, _root(tree.heading), glossary.introduce(tree.bodies))


def _view(part: Policy, glossary: Glossary) -> PartView:
    decision = part.decision
    if decision is None:
        lines = [Line(str(rule), glossary.introduce([rule.body])) for rule in part.rules]
        return PartView(part.summary, "The first rule with a legal match fires.", lines, glossary)
    definitions = glossary.introduce(test.body for test in decision.tests)
    if isinstance(decision, ActionTree):
        best = "an optimal leaf" if decision.kind == P_TREE else "the highest leaf"
        guide, lines = f"A legal action that reaches {best} is taken.", list(_nodes(decision.nodes, _shader(decision)))
        return PartView(part.summary, guide, lines, glossary, True, _root(decision.root), definitions)
    if isinstance(decision, TileCoding):
        guide = "The legal action with the highest Q is taken: the sum of the weights of its tiles."
        features = [Definition(feature.name, [*map(str, feature.rules)]) for feature in decision.features]
        return PartView(part.summary, guide, list(_tiles(decision)), glossary, True, "", features + definitions)
    assert isinstance(decision, ActionTable)
    guide = "The first state whose facts hold is taken, and in it an action with the highest value."
    return PartView(
        part.summary, guide, [Line(str(state)) for state in decision.tests], glossary, False, "", definitions
    )


def _root(body: Body) -> str:
    return format_body(body) if body else ""


def _shader(tree: ActionTree) -> Callable[[Leaf], Line]:
    numbers = [node.value for node in tree.nodes if isinstance(node, Leaf) and isinstance(node.value, int | float)]
    scale = _scale([0, 1] if tree.kind == P_TREE else numbers)

    def leaf(node: Leaf) -> Line:
        if isinstance(node.value, int | float):
            return Line(f"{node.value:.4g}", strength=scale(node.value))
        return Line(str(node.value), strength={OPTIMAL: 1, NONOPTIMAL: 0}[str(node.value)])

    return leaf


def _scale(numbers: Sequence[float]) -> Callable[[float], float]:
    low, high = min(numbers), max(numbers)
    return lambda number: (number - low) / (high - low) if high > low else 1


def _nodes(nodes: Sequence[Node], leaf: Callable[[Leaf], Line]) -> Iterator[Line]:
    above: dict[int, int] = {}
    for number, (node, answers, _) in enumerate(walk((), nodes)):
        line = Line(format_body(node.body)) if isinstance(node, Test) else leaf(node)
        line.depth, above[len(answers)] = len(answers), number
        if answers:
            line.branch, line.rise = "yes" if answers[-1] else "no", number - above[line.depth - 1]
        yield line


def _tiles(coding: TileCoding) -> Iterator[Line]:
    tiles, above = list(coding.root.walk()), dict[int, int]()
    scale = _scale([value for _, _, value in tiles])
    for number, (tile, conditions, value) in enumerate(tiles):
        depth, above[len(conditions)] = len(conditions), number
        yield Line(
            format_body(conditions[-1:]) if conditions else "any action",
            depth=depth,
            rise=number - above.get(depth - 1, number),
            strength=None if tile.children else scale(value),
            note=f"{tile.weight:+.4g}, so Q = {value:.4g}",
        )
