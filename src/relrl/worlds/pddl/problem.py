"""Reading a PDDL problem."""

from collections.abc import Mapping
from pathlib import Path

from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.model import Domain, Problem
from relrl.worlds.pddl.actions import REWARD, TOTAL_COST
from relrl.worlds.pddl.declarations import read_objects
from relrl.worlds.pddl.formulas import Formulas, cost
from relrl.worlds.pddl.syntax import Document, FlawError, Node, expect_items, headed, names

_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length")
_REFUSED = {":constraints": "constraints", ":goal-reward": "rewards", ":htn": "hierarchical tasks"}


def read_problem(path: PathLike, domain: Domain) -> Problem:
    """The problem in a file. It fits a domain if all that it uses is declared there, whatever domain it names."""
    document = Document(path, "problem")
    with document.located():
        sections = document.sections(*_SECTIONS, refused=_REFUSED)
        objects = read_objects(sections[":objects"], domain.signature)
        formulas = Formulas(domain.signature, objects)
        start = _Start(domain, objects, formulas)
        start.read(sections[":init"])
        goal = document.only(":goal", sections)
        expect_items(goal, 1)
        for metric in sections[":metric"]:
            _check_metric(metric)
        facts, numbers = tuple(start.facts), tuple(start.numbers.values())
        return Problem(document.name, objects, facts, formulas.condition(goal, 1, {}), numbers, Path(path))


def _check_metric(metric: Node) -> None:
    if names(metric, 2, REWARD):
        raise FlawError("rewards are not supported.", metric, 2)
    if metric[1:-1] != ["minimize"] or not (names(metric, 2, TOTAL_COST) or names(metric, 2, "total-time")):
        raise FlawError(f"the only metric that is supported is 'minimize ({TOTAL_COST})'.", metric, 0)


class _Start:
    """The facts of a start state, and the values of its functions."""

    def __init__(self, domain: Domain, objects: Mapping[str, str], formulas: Formulas) -> None:
        self._objects, self._formulas = objects, formulas
        self._derived = {axiom.head.name for axiom in domain.axioms}
        self._denied: list[Node] = []
        self.facts: dict[Term, None] = {}
        self.numbers: dict[tuple[object, ...], Term] = {}

    def read(self, sections: list[Node]) -> None:
        for section in sections:
            self._read_section(section)
        for node in self._denied:
            if self._formulas.atom(node, {}) in self.facts:
                raise FlawError(f"({' '.join(node)}) is stated to be both true and false.", node)

    def _read_section(self, section: Node) -> None:
        # A large file has few shapes of fact, meaning a predicate and its arguments' types. Each is checked once.
        checked: set[tuple[object, ...]] = set()
        facts, type_of = self.facts, self._objects.get
        for index in range(1, len(section)):
            node = section[index]
            if type(node) is list and node and list not in map(type, node) and node[0] not in ("=", "not"):
                if (shape := (node[0], *map(type_of, node[1:]))) not in checked:
                    self._check_fact(node)
                    checked.add(shape)
                facts[tuple.__new__(Term, node)] = None
            else:
                self._read_compound(headed(section, index, "a fact"))

    def _check_fact(self, node: Node) -> None:
        if self._formulas.atom(node, {}).name in self._derived:
            raise FlawError(f"'{node[0]}' is a derived predicate, so it cannot be a fact.", node, 0)

    def _read_compound(self, node: Node) -> None:
        match node:
            case ["=", *_]:
                self._assign(node)
            case ["not", *_]:
                expect_items(node, 1)
                self._denied.append(headed(node, 1, "a fact"))
            case ["at", str() as time, list()] if time[0].isdigit():
                raise FlawError("timed literals are not supported.", node, 0)
            case _:
                self._check_fact(node)  # It has a list for an argument, and this says what is wrong with that.

    def _assign(self, node: Node) -> None:
        expect_items(node, 2)
        if not names(node, 1, TOTAL_COST):
            fact = self._formulas.function(headed(node, 1, "a function"), {}, cost(node, 2))
            if (earlier := self.numbers.setdefault(fact[:-1], fact)) != fact:
                raise FlawError(f"'{fact.name}' already has the value {earlier[-1]} here.", node, 2)
