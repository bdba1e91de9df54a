"""A first-order decision tree: its structure, and how it is printed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from relrl.arguments import checked
from relrl.files import PathLike, write_text
from relrl.induction.dataset import Dataset, Target
from relrl.logic.printer import format_body, format_term
from relrl.logic.terms import Body, Rule, Value


class Test(NamedTuple):
    body: Body


class Leaf(NamedTuple):
    """A prediction, and the training examples that it rests on."""

    value: Value
    counts: tuple[int, ...]
    """The examples of each class; in regression, of all."""

    @property
    def examples(self) -> int:
        return sum(self.counts)


Node = Test | Leaf


class Place(NamedTuple):
    """A node, the answers that lead to it, and the query that holds there."""

    node: Node
    answers: tuple[bool, ...]
    query: Body


@dataclass(frozen=True, repr=False)
class Tree:
    """An example takes a yes-branch if the root, the tests that it has passed and the node's test hold together."""

    target: Target
    root: Body
    nodes: tuple[Node, ...]
    """Each test is followed by its yes-branch, and then by its no-branch."""
    background: tuple[Rule, ...] = ()

    @property
    def tests(self) -> int:
        return len(self.nodes) // 2

    @property
    def bodies(self) -> list[Body]:
        """The root and the tests."""
        return [self.root, *(node.body for node in self.nodes if isinstance(node, Test))]

    @property
    def heading(self) -> Body:
        """What prints above the first test."""
        return (self.target.atom, *self.root) if self.target.keys else self.root

    def walk(self) -> Iterator[Place]:
        """The nodes, in their order."""
        return walk(self.root, self.nodes)

    @checked
    def predict(self, dataset: Dataset) -> list[Value]:
        """The class or the number for each example of a data set."""
        from relrl.induction.prediction import classify

        return [leaf.value for leaf in classify(self, dataset)]

    @checked
    def save(self, path: PathLike) -> None:
        from relrl.induction.file import format_tree

        write_text(path, format_tree(self))

    def to_prolog(self) -> str:
        """A program for SWI-Prolog that predicts as the tree does."""
        from relrl.induction.prolog import format_program

        return format_program(self)

    def __str__(self) -> str:
        return "\n".join(draw(self.heading, self.nodes, self.describe))

    def __repr__(self) -> str:
        return f"<Tree for {self.target.atom} with {len(self.nodes)} nodes>"

    def _repr_html_(self) -> str:
        from relrl.report.pages import card

        return card(self)

    def describe(self, node: Leaf) -> str:
        """A leaf as it prints."""
        if self.target.regression:
            return f"[{node.value:.6g}] {node.examples}"
        counts = (f"{format_term(label)}:{n}" for label, n in zip(self.target.classes, node.counts, strict=True))
        return f"[{format_term(node.value)}] {node.examples} [{', '.join(counts)}]"


def walk(root: Body, nodes: Iterable[Node]) -> Iterator[Place]:
    """The place of each of a tree's nodes."""
    pending: list[tuple[tuple[bool, ...], Body]] = [((), root)]
    for node in nodes:
        answers, query = pending.pop()
        yield Place(node, answers, query)
        if isinstance(node, Test):
            pending += ((*answers, False), query), ((*answers, True), (*query, *node.body))


def no_branches(nodes: Iterable[Node]) -> dict[int, int]:
    """For the index of each test, that of its no-branch."""
    found, open_tests = {}, []
    for index, node in enumerate(nodes):
        if isinstance(node, Test):
            open_tests.append(index)
        elif open_tests:
            found[open_tests.pop()] = index + 1
    return found


def draw(heading: Body, nodes: Iterable[Node], describe: Callable[[Leaf], str]) -> Iterator[str]:
    """The lines of a tree, in ACE's yes/no layout."""
    if heading:
        yield format_body(heading)
    for node, answers, _ in walk((), nodes):
        margin = "".join("|       " if answer else "        " for answer in answers[:-1])
        branch = "" if not answers else "+--yes: " if answers[-1] else "+--no:  "
        yield margin + branch + (f"{format_body(node.body)} ?" if isinstance(node, Test) else describe(node))
