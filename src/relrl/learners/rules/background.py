"""Background predicates that are derived from the shape of a domain."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from relrl.learners.rules.census import Census
from relrl.learners.rules.itineraries import itinerary
from relrl.learners.rules.needs import need_rules
from relrl.learners.rules.sorts import Sorts
from relrl.logic.signature import GOAL, NUMBER, UNACHIEVED, fresh_name
from relrl.logic.terms import (
    Aggregate,
    Body,
    Compare,
    Not,
    Predicate,
    Rule,
    Term,
    Var,
    group_by_head,
    substitute,
    variables,
)
from relrl.worlds.model import Domain, Schema

_X, _Y, _Z, _M, _N = map(Var, "XYZMN")


class Route(NamedTuple):
    """A static graph that an action moves along. All but `edges` are positions of the action's parameters."""

    edges: str
    context: tuple[int, ...]
    origin: int
    destination: int

    @property
    def predicate(self) -> Predicate:
        return self.edges, len(self.context) + 2


class Background:
    """Invents predicates, under names that nothing else has."""

    def __init__(self, domain: Domain, given: Sequence[Rule], sorts: Sorts, census: Census) -> None:
        self._domain, self._sorts, self._census = domain, sorts, census
        self.rules = list(given)
        self.taken = {*domain.signature.names, *(rule.head.name for rule in (*given, *domain.axioms))}
        self._name_for = functools.cache(lambda kind, name: self._claim(f"{kind}_{name}"))
        self._defined: dict[tuple[tuple[Var, ...], tuple[Body, ...]], str] = {}

    def towers(self, goals: Sequence[Predicate]) -> Iterator[Predicate]:
        """For each goal predicate p that builds chains: the objects that must move, or rest by p on one that must.

        `misplaced_p` takes the goal to place every object. `astray_p` leaves alone an object that has no goal and is
        in nobody's way.
        """
        companion = self._domain.signature.companion
        unary = [name for name, arity in goals if arity == 1]
        for name, arity in goals:
            if not self._builds_chains((name, arity)):
                continue
            fact, goal = Term(name, _X, _Y), Term(companion(GOAL, name), _X, _Y)
            unachieved, wrong = (Term(companion(UNACHIEVED, name), _X, Var("_Y")),), (fact, Not((goal,)))
            yield self._chain(f"misplaced_{name}", fact, [unachieved, wrong])

            # A constant, such as a table, may have room for all.
            roomy = tuple(Compare("\\=", _Y, constant) for constant in self._domain.signature.constants)
            in_the_way: list[Body] = [(*wrong, Term(goal.name, Var("_X"), _Y), *roomy)]
            for other, (position, variable) in itertools.product(unary, enumerate((_X, _Y))):
                alike = self._sorts.of((other, 1))[0] == self._sorts.of((name, 2))[0]
                if alike and self._census.exclude_each_other((name, position), (other, 0)):
                    in_the_way.append((fact, Term(companion(GOAL, other), variable)))
            yield self._chain(f"astray_{name}", fact, [unachieved, *in_the_way])

    def summits(self) -> Iterator[Predicate]:
        """For each fluent by which an object rests on at most one other: the objects that end a longest chain."""
        for name, arity in self._domain.fluents:
            if self._builds_chains((name, arity)) and self._census.is_determined((name, 1)):
                height, highest = self._claim(f"height_{name}"), self._claim(f"highest_{name}")
                # A second support could close a cycle, round which heights would grow without end.
                alone = Not((Term(name, _X, _Z), Compare("\\=", _Z, _Y)))
                step = (Term(name, _X, _Y), alone, Term(height, _Y, _M), Compare("is", _N, Term("+", _M, 1)))
                most = Aggregate("max", _M, (Term(height, _Y, _M),), _N)
                self.rules += [
                    Rule(Term(highest, _X), (most, Term(height, _X, _N))),
                    Rule(Term(height, _X, 0), (Term(name, Var("_Y"), _X), Not((Term(name, _X, Var("_Z")),)))),
                    Rule(Term(height, _X, _N), step),
                ]
                yield highest, 1

    def stages(self, goals: Sequence[Predicate]) -> list[Predicate]:
        """Where each thing that is handed on goes next, and what that and the other goals rest on."""
        wanted = {goal: self._domain.signature.companion(UNACHIEVED, goal[0]) for goal in goals}
        stops = []
        for goal in goals:
            if found := itinerary(self._domain, goal, self._name_for):
                self._add(found.rules)
                wanted |= dict.fromkeys(found.kinds, found.next_stop)
                stops.append((found.next_stop, 2))
        return [*stops, *self._add(need_rules(self._domain, wanted, self._name_for))]

    def routes(self) -> list[list[Route]]:
        """For each schema, the graphs that it moves along, and the union of those that move the same thing."""
        moves = [list(self._moves(schema)) for schema in self._domain.schemas]
        unions: dict[str, dict[Body, None]] = {}
        for moved, link, context, _, _ in itertools.chain(*moves):
            if not context:
                unions.setdefault(moved, {})[link,] = None
        routes: list[list[Route]] = []
        for schema_moves in moves:
            found = []
            for moved, link, context, origin, destination in schema_moves:
                head = (*(Var(f"C{index}") for index in range(len(context))), _X, _Y)
                name = link.name if link.args == head else self._define(f"{link.name}_edge", head, [(link,)])
                found.append(Route(name, context, origin, destination))
                if not context and len(unions[moved]) > 1:
                    found.append(
                        Route(self._define(f"{moved}_edge", head, list(unions[moved])), (), origin, destination)
                    )
            routes.append(list(dict.fromkeys(found)))
        return routes

    def _moves(self, schema: Schema) -> Iterator[tuple[str, Term, tuple[int, ...], int, int]]:
        """Where a schema replaces one argument of a fact, and a static precondition links the old to the new."""
        parameters = schema.action.args
        changing = {*self._domain.fluents, *(axiom.head.key for axiom in self._domain.axioms)}
        links = [atom for atom in schema.precondition if isinstance(atom, Term) and atom.key not in changing]
        links = [atom for atom in links if NUMBER not in self._domain.signature.predicates.get(atom.name, ())]
        deletes = [atom for effect in schema.effects for atom in effect.deletes]
        adds = [atom for effect in schema.effects for atom in effect.adds]
        for before, after in itertools.product(deletes, adds):
            changes = [pair for pair in zip(before.args, after.args, strict=False) if pair[0] != pair[1]]
            if before.key != after.key or len(changes) != 1 or not set(changes[0]) <= set(parameters):
                continue
            origin, destination = changes[0]
            for link in links:
                if origin in link.args and destination in link.args and before in schema.precondition:
                    context = [v for v in variables(link) if v in before.args and v != origin and v in parameters]
                    names: dict[Any, Var] = {
                        variable: Var(f"_{index}") for index, variable in enumerate(variables(link))
                    }
                    names |= {variable: Var(f"C{index}") for index, variable in enumerate(context)}
                    names[origin], names[destination] = _X, _Y
                    edge = substitute(link, names)
                    places = tuple(map(parameters.index, context))
                    yield before.name, edge, places, parameters.index(origin), parameters.index(destination)

    def _add(self, rules: Iterable[Rule]) -> list[Predicate]:
        definitions = group_by_head(rule for rule in dict.fromkeys(rules) if rule not in self.rules)
        self.rules += itertools.chain(*definitions.values())
        return list(definitions)

    def _builds_chains(self, predicate: Predicate) -> bool:
        return predicate[1] == 2 and not self._census.exclude_each_other((predicate[0], 0), (predicate[0], 1))

    def _chain(self, name: str, link: Term, bases: list[Body]) -> Predicate:
        name = self._claim(name)
        self.rules += [Rule(Term(name, _X), body) for body in [*bases, (link, Term(name, _Y))]]
        return name, 1

    def _define(self, name: str, head: tuple[Var, ...], bodies: list[Body]) -> str:
        key = head, tuple(bodies)
        if key not in self._defined:
            self._defined[key] = self._claim(name)
            self.rules += [Rule(Term(self._defined[key], *head), body) for body in bodies]
        return self._defined[key]

    def _claim(self, name: str) -> str:
        name = fresh_name(name, self.taken)
        self.taken.add(name)
        return name
