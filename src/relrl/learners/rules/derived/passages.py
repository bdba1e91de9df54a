"""Predicates about moves that other fluents can bar, as a locked door does.

`passage_p` holds the moves of p that are allowed now, and `reach_p` the places that they lead to. `gate_q` holds the
q-facts that bar a way out of that region.
"""

from collections.abc import Iterator
from typing import NamedTuple

from relrl.learners.rules.derived.definitions import Background
from relrl.learners.rules.derived.needs import Reach, Want
from relrl.learners.rules.derived.routes import Route, shifts
from relrl.logic.terms import Body, Literal, Not, Rule, Term, Var, atom_of, unnegated, variables
from relrl.worlds.model import Schema


class Passages(NamedTuple):
    """For each schema, its routes; for each fluent that they move, where it can get; and what would widen that."""

    routes: list[list[Route]]
    reaches: list[Reach]
    gates: list[Want]


def passages(background: Background) -> Passages:
    found = Passages([], [], [])
    for schema in background.domain.schemas:
        found.routes.append([])
        for moved, origin, destination in shifts(schema):
            body, ends = _conditions(schema, moved, origin, destination), (origin, destination)
            gates = [literal for literal in body if atom_of(literal).key in background.domain.fluents]
            if gates:
                passage = Term(background.name("passage", moved.name, (ends, body)), *ends)
                background.add([Rule(passage, body)])
                places = schema.action.args.index(origin), schema.action.args.index(destination)
                found.routes[-1].append(Route(passage.name, (), *places, changes=True))
                found.reaches.append(reach := _reach(background, moved, passage))
                found.gates.extend(_gates(background, reach, Rule(passage, body), gates))
    return Passages([list(dict.fromkeys(own)) for own in found.routes], found.reaches, found.gates)


def _conditions(schema: Schema, moved: Term, origin: Var, destination: Var) -> Body:
    """The preconditions on a move's two ends and on what links them, whoever moves, if something links them."""
    mover = set(variables(moved)) - {origin}
    plain = [each for each in schema.precondition if isinstance(unnegated(each), Term)]
    literals = [each for each in plain if atom_of(each).key != moved.key]
    literals = [each for each in literals if variables(each) and mover.isdisjoint(variables(each))]
    links = [each for each in literals if isinstance(each, Term) and {origin, destination} <= set(each.args)]
    return tuple(each for each in literals if set(variables(each)) <= set(variables(*links)))


def _reach(background: Background, moved: Term, passage: Term) -> Reach:
    position = moved.args.index(passage.args[0])
    name = background.name("reach", moved.name, position)
    here, there = (Term(name, end) for end in passage.args)
    background.add([Rule(here, (moved,)), Rule(there, (here, passage))])
    return Reach(name, moved.key, position)


def _gates(background: Background, reach: Reach, passage: Rule, gates: list[Literal]) -> Iterator[Want]:
    body, (here, there) = passage.body, (Term(reach.name, end) for end in passage.head.args)
    way_out = here, *(literal for literal in body if literal not in gates)
    for gate in gates:
        atom = atom_of(gate)
        barred = *way_out, Not((atom,)) if gate is atom else atom
        if set(variables(*body)) <= set(variables(*(literal for literal in barred if isinstance(literal, Term)))):
            name = background.name("gate", atom.name, gate is atom)
            background.add([Rule(Term(name, *atom.args), (*barred, Not((there,))))])
            yield Want(atom.key, name, gate is atom)
