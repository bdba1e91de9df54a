"""An explored problem, in the vocabulary's terms."""

from collections import defaultdict
from functools import cache

import numpy as np
from numpy.typing import NDArray

from relrl.kernels import Bits, Flags, IndexMatrix
from relrl.learners.rules.derived.routes import Route
from relrl.learners.rules.matches import picks
from relrl.learners.rules.vocabulary import TRUTH, Vocabulary
from relrl.logic.engine import Database
from relrl.logic.terms import Argument, Term
from relrl.worlds.space import UNSOLVABLE, StateSpace

FAR = 2**20


class Description:
    """A state space with the truth of every feature in every state. Objects are numbered within each sort.

    The states from which there is something to do come first. Two more stand for all goals and for all dead ends.
    """

    has_dead_ends: bool

    def __init__(self, space: StateSpace, vocabulary: Vocabulary, alive: Flags, kept: Flags) -> None:
        """Of the space's states, those that are `alive` are described. Its `kept` edges stand for their actions."""
        self.problem, self._vocabulary = space.problem, vocabulary
        self.alive = int(np.count_nonzero(alive))
        number = np.where(alive, np.cumsum(alive) - 1, self.alive).astype(np.int32)
        self.source = number[space.edges.source[kept]]
        self.inherited = [picked[kept] for picked in picks(space, vocabulary.inherited)]
        """For each inherited rule, the edges that it matches."""

        seen = space.observe(vocabulary.predicates)
        states = np.repeat(number, np.diff(seen.start))
        atoms, rows = np.unique(seen.atoms[states < self.alive], return_inverse=True)
        self.truth = np.zeros((len(atoms) + 1, self.alive), np.bool_)
        """A row for each atom that is ever true, and a last one that is always true."""
        self.truth[rows, states[states < self.alive]] = self.truth[-1] = True

        self._objects: dict[int, dict[Argument, int]] = {sort: {} for sort in vocabulary.sorts}
        addresses, self.edge_action = np.unique(space.edges.action[kept], return_inverse=True)
        actions = space.database.terms(addresses)
        index = {schema.action.key: place for place, schema in enumerate(vocabulary.domain.schemas)}
        self.schemas = np.array([index[action.key] for action in actions], np.int32)
        self.arguments = np.zeros((len(actions), max(map(len, vocabulary.parameters), default=0)), np.int32)
        for row, (action, schema) in enumerate(zip(actions, self.schemas, strict=True)):
            self.arguments[row, : len(action) - 1] = self._number(action.args, vocabulary.parameters[schema])

        self.links = self._links(space.database.terms(atoms))
        """Rows of (feature, source object, target object, row of `truth`)."""
        self.sizes = {sort: len(objects) for sort, objects in self._objects.items()}
        self.distances = {
            (schema, route): self._route_distances(space.database, actions, schema, route)
            for schema, routes in enumerate(vocabulary.routes)
            for route in routes
            if not route.changes
        }
        """For each action of a schema, the distances to all objects from a route's origin and from its destination."""

    def __len__(self) -> int:
        return self.alive + 2

    def fingerprint(self, *, with_start: bool) -> bytes:
        """Equal for examples that differ only in names. It hashes the objects' colours, refined by their links."""
        features, (feature, source, target, row) = self._vocabulary.features, self.links.T
        first = dict(zip(self.sizes, np.cumsum([0, *self.sizes.values()]), strict=False))
        source = source + np.array([first[each.source_sort] for each in features], np.intp)[feature]
        target = target + np.array([first[each.target_sort] for each in features], np.intp)[feature]
        states = 2 * self.truth.sum(axis=1) + (self.truth[:, 0] & with_start)
        labels = _mixed(feature.astype(np.uint64) << np.uint64(32) | states[row].astype(np.uint64))
        colours = np.zeros(sum(self.sizes.values()), np.uint64)
        for _ in range(3):
            np.add.at(colours, source, _mixed(labels + colours[target]))
        return np.sort(colours).tobytes()

    def _route_distances(self, database: Database, actions: list[Term], schema: int, route: Route) -> NDArray[np.int32]:
        objects = self._objects[self._vocabulary.parameters[schema][route.origin]]
        graphs = defaultdict(list)
        for edge in database.facts(route.predicate):
            graphs[edge.args[:-2]].append(edge.args[-2:])
        table = cache(lambda context: _all_distances(objects, graphs[context]))
        distances = np.zeros((len(actions), 2, len(objects)), np.int32)
        for row in np.flatnonzero(self.schemas == schema):
            context = tuple(actions[row].args[position] for position in route.context)
            distances[row] = table(context)[self.arguments[row, [route.origin, route.destination]]]
        return distances

    def _number(self, values: tuple[Argument, ...], sorts: tuple[int, ...]) -> list[int]:
        tables = [self._objects[sort] for sort in sorts]
        return [table.setdefault(value, len(table)) for table, value in zip(tables, values, strict=True)]

    def _links(self, atoms: list[Term]) -> IndexMatrix:
        vocabulary, problem = self._vocabulary, self.problem
        signature = vocabulary.domain.signature
        facts = defaultdict(list)
        for row, atom in enumerate(atoms):
            facts[atom.key].append((self._number(atom.args or (TRUTH,), vocabulary.sorts_of[atom.key]), row))
        types = {
            name: set(map(signature.type_predicate, signature.supertypes(t))) for name, t in problem.objects.items()
        }
        links: list[tuple[int, int, int, int]] = []
        for index, feature in enumerate(vocabulary.features):
            if feature.predicate in vocabulary.sorts_of:
                links += [
                    (index, args[feature.source], args[feature.target], row) for args, row in facts[feature.predicate]
                ]
                continue
            for name, number in self._objects[feature.source_sort].items():
                if name == feature.constant or feature.predicate[0] in types.get(name, ()):  # type: ignore[arg-type]
                    links.append((index, number, number, len(atoms)))
        return np.array(links, np.int32).reshape(-1, 4)


class Example(Description):
    """A problem without chance: each edge has one target, and each state its fewest steps to a goal."""

    def __init__(self, space: StateSpace, vocabulary: Vocabulary) -> None:
        alive = (space.distances > 0) & (space.distances < UNSOLVABLE)
        kept = alive[space.edges.source]
        super().__init__(space, vocabulary, alive, kept)
        self.optimum = np.append(space.distances[alive], [0, UNSOLVABLE]).astype(np.int32)
        number = np.where(alive, np.cumsum(alive) - 1, self.alive + (space.distances > 0)).astype(np.int32)
        self.target = number[space.edges.target[kept]]
        self.has_dead_ends = bool((self.target > self.alive).any())
        self.cost = space.edges.cost[kept]


def _mixed(words: Bits) -> Bits:
    words = (words ^ words >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return words ^ words >> np.uint64(29)


def _all_distances(objects: dict[Argument, int], edges: list[tuple[Argument, ...]]) -> IndexMatrix:
    """Floyd and Warshall's algorithm; examples are small."""
    numbers = dict(objects)
    pairs = [[numbers.setdefault(node, len(numbers)) for node in edge] for edge in edges]
    distances = np.full((len(numbers), len(numbers)), FAR, np.int32)
    distances[tuple(np.array(pairs, np.intp).reshape(-1, 2).T)] = 1
    np.fill_diagonal(distances, 0)
    for via in range(len(numbers)):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return distances[: len(objects), : len(objects)]
