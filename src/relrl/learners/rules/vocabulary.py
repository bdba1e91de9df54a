"""The features that paths are made of, for one domain."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from relrl.learners.rules.census import Census
from relrl.learners.rules.derived import chains, itineraries, needs, passages, routes, supplies
from relrl.learners.rules.derived.definitions import Background
from relrl.learners.rules.derived.routes import Route
from relrl.learners.rules.language import (
    EVERYTHING,
    Binding,
    Clause,
    Condition,
    Form,
    Move,
    Path,
    Question,
    RuleList,
    Step,
    is_anchored,
)
from relrl.learners.rules.matches import match_rules
from relrl.learners.rules.sorts import Sorts
from relrl.logic.signature import GOAL, GOAL_NOT, NUMBER, UNACHIEVED, UNWANTED
from relrl.logic.strata import Definitions
from relrl.logic.terms import Predicate, Rule
from relrl.worlds.goals import missed_predicates
from relrl.worlds.model import Domain, Problem

TRUTH = -1
"""The sort of the one object that a predicate without arguments is taken to be about."""


class Feature(NamedTuple):
    """A predicate, read from one argument to another. Read from an argument to itself, it is a filter."""

    predicate: Predicate
    source: int
    target: int
    source_sort: int
    target_sort: int
    constant: str | None = None
    """The object, for a filter that is an equality and not a predicate."""

    @property
    def is_filter(self) -> bool:
        return self.source == self.target


class Vocabulary:
    """The world's predicates, their goal companions, types, constants and derived background, as features."""

    def __init__(
        self,
        domain: Domain,
        problems: Sequence[Problem],
        given: Sequence[Rule],
        census: Census,
        *,
        wide: bool,
        inherited: Sequence[Rule] = (),
        bindings: Mapping[str, Binding] | None = None,
    ) -> None:
        self.domain, self.wide, signature = domain, wide, domain.signature
        self.inherited, self._bindings = tuple(inherited), bindings or {}
        sorts = Sorts(domain, problems)
        sorts.add(given)
        missed = {key for problem in problems for key in missed_predicates(signature, problem.goal)}
        goals, forbidden = (
            [(name, arity) for name, arity in signature.keys if (signature.companion(kind, name), arity) in missed]
            for kind in (UNACHIEVED, UNWANTED)
        )
        background = Background(domain, given)
        invented = [*chains.out_of_place(background, goals, census, sorts), *chains.summits(background, census)]
        invented += supplies.shortages(background, goals)
        self.routes = routes.routes(background)
        if wide:
            barred = passages.passages(background)
            self.routes = [[*own, *more] for own, more in zip(self.routes, barred.routes, strict=True)]
            invented += _stages(background, goals, barred)
        self.background, self.taken = tuple(background.rules), background.taken
        sorts.add(self.background)

        kinds = [(UNACHIEVED, goals), (GOAL, goals), (UNWANTED, forbidden), (GOAL_NOT, forbidden)]
        self.types_of = {key: types for key in signature.keys if NUMBER not in (types := signature.predicates[key[0]])}
        for kind, keys in kinds:
            self.types_of |= {(signature.companion(kind, name), n): signature.predicates[name] for name, n in keys}
        inlined = Definitions(given).inlined
        users = [rule.head.key for rule in given if rule.head.key not in inlined]
        self.predicates = list(dict.fromkeys([*self.types_of, *users, *invented]))
        self.sorts_of = {key: sorts.of(key) or (TRUTH,) for key in self.predicates}
        self.parameters = [sorts.of_parameters(schema) for schema in domain.schemas]
        self.sorts = sorted({*itertools.chain(*self.sorts_of.values(), *self.parameters)})
        self.features = list(self._features())

    def inherited_clauses(self) -> RuleList:
        """The policy to start from, as it stands."""
        schemas = [schema.action.key for schema in self.domain.schemas]
        return tuple(
            Clause(schemas.index(rule.head.key), (Condition(Form(Question.INHERITED, index), ()),))
            for index, rule in enumerate(self.inherited)
        )

    def inherited_matches(self) -> list[Rule]:
        """For each inherited rule, the definition of a predicate that holds its legal matches."""
        return match_rules(self.inherited, [schema.rule for schema in self.domain.schemas])

    def has_features_of(self, other: "Vocabulary") -> bool:
        """Whether a clause means the same in both."""
        ours, theirs = ((each.features, each.routes, each.parameters, each.domain.schemas) for each in (self, other))
        return ours == theirs

    def binding(self, schema: int) -> Binding:
        action = self.domain.schemas[schema].action
        return self._bindings.get(action.name) or Binding(len(action.args), ())

    def steps_from(self, sort: int) -> list[Step]:
        """The steps that a path can take from a set of this sort."""
        steps = []
        for index, feature in enumerate(self.features):
            if feature.source_sort == sort:
                moves = [Move.KEEP, Move.DROP] if feature.is_filter else [Move.FOLLOW]
                if not feature.is_filter and feature.predicate[1] == 2 and feature.target_sort == sort:
                    moves.append(Move.REPEAT)
                steps += [Step(move, index) for move in moves]
        return sorted(steps)

    def can_ask(self, question: Question, path: Path) -> bool:
        """Whether the answer on an example is the one that the engine would give.

        An example knows only the objects that are in some fact, so it cannot say whether a type has any more.
        """
        known = (self.features[step.feature].predicate in self.sorts_of for step in path if step.move != Move.DROP)
        return any(known) if question in (Question.ANY, Question.OTHER) else is_anchored(path)

    def back_along(self, route: Route) -> Step:
        """The step from where a route that changes leads, to where it comes from."""
        places = [feature[:3] for feature in self.features]
        return Step(Move.FOLLOW, places.index((route.predicate, 1, 0)))

    def range_of(self, index: int) -> int:
        """The filter for the objects that a feature leads to."""
        feature = self.features[index]
        return self.features.index(feature._replace(source=feature.target, source_sort=feature.target_sort))

    def forms(self, schema: int) -> Iterator[tuple[Form, int | None, int]]:
        """The forms of a schema's conditions, each with the sorts of its path's origin and end."""
        parameters = self.parameters[schema]
        origins = [(EVERYTHING, None), *enumerate(parameters)]
        for (origin, origin_sort), (subject, sort) in itertools.product(origins, enumerate(parameters)):
            if origin != subject:
                yield Form(Question.MEMBER, subject, origin), origin_sort, sort
        for (origin, origin_sort), (subject, route) in itertools.product(origins, enumerate(self.routes[schema])):
            if origin not in (route.origin, route.destination):
                yield Form(Question.CLOSER, subject, origin), origin_sort, parameters[route.origin]
        for sort in self.sorts:
            yield Form(Question.ANY, sort), None, sort
        own = enumerate(parameters[: self.binding(schema).arity])
        for (subject, sort), (origin, origin_sort) in itertools.product(own, origins if self.wide else origins[:1]):
            if origin != subject:
                yield Form(Question.OTHER, subject, origin), origin_sort, sort

    def _features(self) -> Iterator[Feature]:
        signature = self.domain.signature
        places = [(key, position, sort) for key, sorts in self.sorts_of.items() for position, sort in enumerate(sorts)]
        objects = [sort for sort in self.sorts if sort != TRUTH]
        # Of equivalent conditions the first is kept, so the plainest features come first.
        for constant, sort in itertools.product(signature.constants, objects):
            yield Feature(("=", 1), 0, 0, sort, sort, constant)
        for type_, sort in itertools.product(signature.types, objects):
            yield Feature((signature.type_predicate(type_), 1), 0, 0, sort, sort)
        for key, position, sort in sorted(places, key=lambda place: place[0][1]):
            yield Feature(key, position, position, sort, sort)
        for key, sorts in self.sorts_of.items():
            for source, target in itertools.permutations(range(len(sorts)), 2):
                yield Feature(key, source, target, sorts[source], sorts[target])


def _stages(background: Background, goals: Sequence[Predicate], barred: passages.Passages) -> list[Predicate]:
    """Where each thing that is handed on goes next, what bars the way, and what those and the other goals rest on."""
    domain, stops = background.domain, []
    wanted = {goal: domain.signature.companion(UNACHIEVED, goal[0]) for goal in goals}
    for goal in goals:
        if itinerary := itineraries.itinerary(domain, goal, background.name):
            background.add(itinerary.rules)
            wanted |= dict.fromkeys(itinerary.kinds, itinerary.next_stop)
            stops.append((itinerary.next_stop, 2))
    wants = [*itertools.starmap(needs.Want, wanted.items()), *dict.fromkeys(barred.gates)]
    needed = background.add(needs.need_rules(domain, wants, list(dict.fromkeys(barred.reaches)), background.name))
    ways = [route.predicate for own in barred.routes for route in own]
    return [*stops, *needed, *ways, *((gate.name, gate.predicate[1]) for gate in barred.gates)]
