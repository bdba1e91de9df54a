"""Reading a PDDL problem."""

from collections.abc import Mapping
from pathlib import Path

from relrl.files import PathLike
from relrl.logic.terms import Term
from relrl.worlds.model import Domain, Problem
from relrl.worlds.pddl.actions import TOTAL_COST
from relrl.worlds.pddl.declarations import read_objects
from relrl.worlds.pddl.formulas import Formulas, cost
from relrl.worlds.pddl.syntax import Document, FlawError, Node, expect_items, headed

_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length")
_REFUSED = {":constraints": "constraints", ":goal-reward": "rewards", ":htn": "hierarchical tasks"}


def read_problem(path: PathLike, domain: Domain) -> Problem:
    """The problem in a file. It fits a domain if all that it uses is declared there, whatever domain it names."""
    document = Document(path, "problem")
    with document.located():
        sections = document.sections(*_SECTIONS, refused=_REFUSED)
        objects = read_objects(sections[":objects"], domain.signature)
        formulas = Formulas(domain.signature, objects)
        facts, numbers = _start(sections[":init"], domain, objects, formulas)
        goal = document.only(":goal", sections)
        expect_items(goal, 1)
        for metric in sections[":metric"]:
            if metric[1:] not in (["minimize", [TOTAL_COST]], ["minimize", TOTAL_COST], ["minimize", ["total-time"]]):
                raise FlawError(f"the only metric that is supported is 'minimize ({TOTAL_COST})'.", metric, 0)
        return Problem(document.name, objects, facts, formulas.condition(goal, 1, {}), numbers, Path(path))


def _start(
    sections: list[Node], domain: Domain, objects: Mapping[str, str], formulas: Formulas
) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The facts, and the values of functions."""
    derived = {axiom.head.name for axiom in domain.axioms}
    facts: dict[Term, None] = {}
    numbers: dict[tuple[object, ...], Term] = {}
    # A large file has few shapes of fact, meaning a predicate and its arguments' types. Each is checked once.
    checked: set[tuple[object, ...]] = set()
    type_of = objects.get
    for section in sections:
        for index in range(1, len(section)):
            node = section[index]
            if type(node) is list and node and list not in map(type, node):
                shape = (node[0], *map(type_of, node[1:]))
                if shape not in checked:
                    if formulas.atom(node, {}).name in derived:
                        raise FlawError(f"'{node[0]}' is a derived predicate, so it cannot be a fact.", node, 0)
                    checked.add(shape)
                facts[tuple.__new__(Term, node)] = None
            elif (node := headed(section, index, "a fact"))[0] == "=":
                _assign(node, formulas, numbers)
            elif node[0] == "at" and str(node[1])[0].isdigit():
                raise FlawError("timed literals are not supported.", node, 0)
            elif node[0] != "not":
                formulas.atom(node, {})
    return tuple(facts), tuple(numbers.values())


def _assign(node: Node, formulas: Formulas, numbers: dict[tuple[object, ...], Term]) -> None:
    expect_items(node, 2)
    function = headed(node, 1, "a function")
    if function != [TOTAL_COST]:
        fact = formulas.function(function, {}, cost(node, 2))
        if numbers.setdefault(fact[:-1], fact) != fact:
            raise FlawError(f"'{function[0]}' already has the value {numbers[fact[:-1]][-1]} here.", node, 2)
