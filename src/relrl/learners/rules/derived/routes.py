"""The graphs that actions move things along, for `closer` to measure in."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from relrl.learners.rules.derived.definitions import Background
from relrl.logic.signature import NUMBER
from relrl.logic.terms import Predicate, Rule, Term, Var, substitute, variables
from relrl.worlds.model import Domain, Schema

_FROM, _TO = Var("From"), Var("To")


class Route(NamedTuple):
    """A graph that an action moves along. All but `edges` are positions of the action's parameters."""

    edges: str
    context: tuple[int, ...]
    origin: int
    destination: int
    changes: bool = False

    @property
    def predicate(self) -> Predicate:
        return self.edges, len(self.context) + 2


class _Move(NamedTuple):
    """A fluent that a schema moves, the precondition that allows it, and the route that this is, as yet unnamed."""

    fluent: str
    link: Term
    route: Route

    @property
    def arguments(self) -> tuple[Var, ...]:
        return (*(Var(f"C{index}") for index in range(len(self.route.context))), _FROM, _TO)


def routes(background: Background) -> list[list[Route]]:
    """For each schema, the graphs that it moves along, and the union of all that move the same thing."""
    moves = [list(_moves(background.domain, schema)) for schema in background.domain.schemas]
    plain = [move for move in itertools.chain(*moves) if not move.route.context]

    def graphs(move: _Move) -> Iterator[str]:
        yield _edges(background, move.link.name, move.arguments, (move.link,))
        alike = tuple(dict.fromkeys(other.link for other in plain if other.fluent == move.fluent))
        if not move.route.context and len(alike) > 1:
            yield _edges(background, move.fluent, move.arguments, alike)

    return [list({move.route._replace(edges=name): None for move in own for name in graphs(move)}) for own in moves]


def _edges(background: Background, of: str, arguments: tuple[Var, ...], links: tuple[Term, ...]) -> str:
    if len(links) == 1 and links[0].args == arguments:
        return links[0].name
    name = background.name("edge", of, links)
    background.add(Rule(Term(name, *arguments), (link,)) for link in links)
    return name


def shifts(schema: Schema) -> Iterator[tuple[Term, Var, Var]]:
    """The facts in which a schema replaces one parameter by another, each with the old and the new one."""
    deletes = [atom for effect in schema.effects for atom in effect.deletes if atom in schema.precondition]
    adds = [atom for effect in schema.effects for atom in effect.adds]
    for before, after in itertools.product(deletes, adds):
        changes = [pair for pair in zip(before.args, after.args, strict=False) if pair[0] != pair[1]]
        if before.key == after.key and len(changes) == 1 and set(changes[0]) <= set(variables(schema.action)):
            origin, destination = variables(changes[0])
            yield before, origin, destination


def _moves(domain: Domain, schema: Schema) -> Iterator[_Move]:
    """The shifts in which a static precondition links the old to the new."""
    parameters = variables(schema.action)
    changing = {*domain.fluents, *(axiom.head.key for axiom in domain.axioms)}
    atoms = [atom for atom in schema.precondition if isinstance(atom, Term)]
    links = [a for a in atoms if a.key not in changing and NUMBER not in domain.signature.predicates.get(a.name, ())]
    for (before, origin, destination), link in itertools.product(shifts(schema), links):
        if {origin, destination} <= set(link.args):
            context = [v for v in variables(link) if v in before.args and v != origin and v in parameters]
            names = {variable: Var(f"_{index}") for index, variable in enumerate(variables(link))}
            names |= {variable: Var(f"C{index}") for index, variable in enumerate(context)}
            places = tuple(map(parameters.index, context)), parameters.index(origin), parameters.index(destination)
            yield _Move(before.name, substitute(link, names | {origin: _FROM, destination: _TO}), Route("", *places))
