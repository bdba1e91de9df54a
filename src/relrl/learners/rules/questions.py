"""The answers that conditions give on state-action pairs."""

from functools import cache, lru_cache

import numpy as np

from relrl.kernels import BitMatrix, Flags, IndexMatrix, Indices
from relrl.learners.rules import bits
from relrl.learners.rules.derived.routes import Route
from relrl.learners.rules.example import FAR
from relrl.learners.rules.graph import Layout
from relrl.learners.rules.language import Clause, Form, Path, Question, RuleList
from relrl.learners.rules.scene import Origin, Scene
from relrl.learners.rules.vocabulary import Vocabulary


class Pairs:
    """Edges of one schema, from a scene's states. Those with one action on one page share a slot, a bit each."""

    def __init__(self, scene: Scene, schema: int, edges: Indices) -> None:
        graph = scene.graph
        self.scene, self.schema, self.edges = scene, schema, edges
        self.sorts = {form: (origin, sort) for form, origin, sort in scene.vocabulary.forms(schema)}
        sources = graph.source[edges]
        slots, slot = np.unique(
            scene.page[sources] * np.int64(len(graph.arguments)) + graph.action[edges], return_inverse=True
        )
        self._page, self._action = np.divmod(slots, len(graph.arguments))
        self.slot, self.bit = slot.astype(np.int32), scene.bit[sources]
        self.states = np.zeros(len(slots), np.uint64)
        np.bitwise_or.at(self.states, slot, np.uint64(1) << self.bit)
        self._probes, self._route_visits = cache(self._find_probes), cache(self._find_route_visits)

    def ask(self, form: Form, sets: BitMatrix) -> BitMatrix:
        """For each slot and each set, the states where the answer is yes."""
        answers = self._probe(form, sets)
        if route := self._changing_route(form):
            # The set spreads back along the route. An action comes nearer if its destination is reached first.
            back, origin = self.scene.vocabulary.back_along(route), self.sorts[form][0]
            while not np.array_equal(sets, wider := sets | self.scene.take(back, origin, sets)):
                sets = wider
                answers |= self._probe(form, sets)
        return answers

    def _probe(self, form: Form, sets: BitMatrix) -> BitMatrix:
        answers = np.empty((len(self.states), sets.shape[1]), np.uint64)
        bits.probe(sets, *self._probes(form), self.states, np.empty(sets.shape[1], np.uint64), answers)
        return answers

    def _changing_route(self, form: Form) -> Route | None:
        route = self.scene.vocabulary.routes[self.schema][form.subject] if form.question == Question.CLOSER else None
        return route if route and route.changes else None

    def _find_probes(self, form: Form) -> tuple[Indices, IndexMatrix]:
        origin, sort = self.sorts[form]
        arguments, sizes = self.scene.graph.arguments[self._action], self.scene.sizes[sort][self._page]
        bases = self.scene.rows(origin, sort).start[self._page]
        if origin is not None:
            bases = bases + arguments[:, form.origin] * sizes
        if form.question == Question.MEMBER:
            visits = arguments[:, form.subject, None] + 1
        elif route := self._changing_route(form):
            visits = (arguments[:, [route.origin, route.destination]] + 1) * [-1, 1]
        elif form.question == Question.CLOSER:
            visits = self._route_visits(form.subject)
        else:
            everyone = np.arange(1, sizes.max(initial=0) + 1)
            visits = everyone * (everyone <= sizes[:, None])
            if form.question == Question.OTHER:
                visits[np.arange(len(visits)), arguments[:, form.subject]] = 0
        return bases, np.ascontiguousarray(visits, np.int32)

    def _find_route_visits(self, index: int) -> IndexMatrix:
        """Objects by distance: unwanted as seen from the origin, which wins ties, and wanted from the destination."""
        graph, vocabulary = self.scene.graph, self.scene.vocabulary
        route = vocabulary.routes[self.schema][index]
        width = self.scene.sizes[vocabulary.parameters[self.schema][route.origin]].max(initial=0)
        actions, slot_action = np.unique(self._action, return_inverse=True)
        distances = np.full((len(actions), 2, width), FAR)
        bounds = np.searchsorted(actions, graph.first_action)
        for number in np.flatnonzero(np.diff(bounds)):
            own = slice(bounds[number], bounds[number + 1])
            ends = graph.examples[number].distances[self.schema, route][actions[own] - graph.first_action[number]]
            distances[own, :, : ends.shape[2]] = ends
        flat = distances.reshape(len(actions), 2 * width)
        visits = np.concatenate([-np.arange(1, width + 1), np.arange(1, width + 1)]) * (flat < FAR)
        return np.take_along_axis(visits, np.argsort(flat, axis=1, kind="stable"), axis=1)[slot_action]


class Matcher:
    """The edges of a whole graph that clauses match."""

    def __init__(self, graph: Layout, vocabulary: Vocabulary) -> None:
        self.graph, self.vocabulary = graph, vocabulary
        self._scene = Scene(graph, vocabulary, np.flatnonzero(graph.alive).astype(np.int32))
        self._pairs, self._sets = cache(self._find_pairs), lru_cache(256)(self._find_sets)
        self.holds, self.edges = lru_cache(2048)(self._find_holds), lru_cache(512)(self._find_edges)

    def __call__(self, clauses: RuleList) -> list[Indices]:
        return list(map(self.edges, clauses))

    def _find_edges(self, clause: Clause) -> Indices:
        edges = self._pairs(clause.schema).edges
        matched = np.ones(len(edges), np.bool_)
        for form, path, positive in clause.conditions:
            matched &= self.holds(clause.schema, form, path) == positive
        return edges[matched]

    def _find_holds(self, schema: int, form: Form, path: Path) -> Flags:
        pairs = self._pairs(schema)
        if form.question == Question.INHERITED:
            return np.concatenate([example.inherited[form.subject] for example in self.graph.examples])[pairs.edges]
        answers = pairs.ask(form, self._sets(*pairs.sorts[form], path))
        return (answers[:, 0][pairs.slot] >> pairs.bit & 1).astype(np.bool_)

    def _find_sets(self, origin: Origin, sort: int, path: Path) -> BitMatrix:
        if not path:
            return self._scene.start(origin, sort)
        before = self.vocabulary.features[path[-1].feature].source_sort
        return self._scene.take(path[-1], origin, self._sets(origin, before, path[:-1]))

    def _find_pairs(self, schema: int) -> Pairs:
        edges = np.flatnonzero(self.graph.schema == schema)
        return Pairs(self._scene, schema, edges.astype(np.int32))
