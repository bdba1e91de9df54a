"""Reading a PDDL domain."""

import dataclasses

from relrl.errors import Location
from relrl.files import PathLike
from relrl.logic.signature import NUMBER, Signature
from relrl.logic.strata import Definitions
from relrl.logic.terms import Rule
from relrl.worlds.model import Domain, Effect, Schema
from relrl.worlds.pddl.actions import ActionReader, parts_of
from relrl.worlds.pddl.declarations import argument_types, read_objects, read_types, refuse_second
from relrl.worlds.pddl.formulas import Formulas
from relrl.worlds.pddl.numbers import REWARD, TOTAL_COST
from relrl.worlds.pddl.syntax import Document, FlawError, Node, expect_items, headed, word

_SECTIONS = (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action")
_REFUSED = {
    ":durative-action": "durative actions",
    ":constraints": "constraints",
    ":process": "processes",
    ":event": "events",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
}
_RESERVED = ("and", "or", "not", "imply", "exists", "forall", "when", "increase", "decrease", "probabilistic", "=")
_REWARDS = (":rewards", ":mdp")


def read_domain(path: PathLike) -> Domain:
    """The domain in a file. If it states no costs and does not require rewards, each action costs 1."""
    document = Document(path, "domain")
    with document.located():
        sections = document.sections(*_SECTIONS, refused=_REFUSED)
        signature = _signature(document.name, sections)
        axioms = tuple(_axiom(node, signature, document.start_of(node)) for node in sections[":derived"])
        Definitions(axioms)
        derived = {axiom.head.name for axiom in axioms}
        readers = [ActionReader(signature, derived) for _ in sections[":action"]]
        actions = zip(readers, sections[":action"], strict=True)
        schemas = [reader.read(node, document.start_of(node)) for reader, node in actions]
    rewarded = any(flag in section for section in sections[":requirements"] for flag in _REWARDS)
    if not rewarded and not any(reader.states_costs for reader in readers):
        schemas = list(map(_costing_one, schemas))
    return Domain(signature, tuple(schemas), axioms, is_typed=True)


def _signature(name: str, sections: dict[str, list[Node]]) -> Signature:
    types = read_types(sections[":types"])
    predicates: dict[str, tuple[str, ...]] = {}
    actions: dict[str, tuple[str, ...]] = {}
    declarations = [
        (headed(node, at, "a predicate"), ()) for node in sections[":predicates"] for at in range(1, len(node))
    ]
    for node, value in [*declarations, *((node, (NUMBER,)) for node in _functions(sections[":functions"]))]:
        if node[0] in _RESERVED or node[0][0] in "?:":
            raise FlawError(f"'{node[0]}' cannot be the name of a predicate.", node, 0)
        refuse_second(node[0], predicates, node, 0)
        predicates[node[0]] = (*argument_types(node, 1, types), *value)
    for node in sections[":action"]:
        parameters = parts_of(node).get(":parameters")
        refuse_second(node[1], actions, node, 1)
        actions[node[1]] = argument_types(node[parameters], 0, types) if parameters else ()
    signature = Signature(name, predicates, actions, types)
    return dataclasses.replace(signature, constants=read_objects(sections[":constants"], signature))


def _functions(sections: list[Node]) -> list[Node]:
    functions = []
    for section in sections:
        for index in range(1, len(section)):
            if isinstance(section[index], list):
                functions.append(headed(section, index, "a function"))
            elif word(section, index, "a type").lstrip("-") not in ("", NUMBER):
                raise FlawError("functions whose values are not numbers are not supported.", section, index)
    return [function for function in functions if function[0] != TOTAL_COST and function != [REWARD]]


def _axiom(node: Node, signature: Signature, where: Location) -> Rule:
    expect_items(node, 2)
    formulas, head = Formulas(signature, signature.constants), headed(node, 1, "a predicate")
    bound = formulas.bind(head, 1)
    try:
        atom = formulas.atom([head[0], *bound], bound)
    except FlawError as flaw:
        raise FlawError(flaw.cause, head, 0) from None
    return Rule(atom, formulas.typed(bound, formulas.condition(node, 2, bound)), where)


def _costing_one(schema: Schema) -> Schema:
    plain = next((effect for effect in schema.effects if not (effect.condition or effect.draws)), Effect())
    others = (effect for effect in schema.effects if effect is not plain)
    return dataclasses.replace(schema, effects=(dataclasses.replace(plain, cost=1), *others))
