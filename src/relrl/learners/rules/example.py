"""An explored problem, in the vocabulary's terms."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from relrl.kernels import IndexMatrix
from relrl.learners.rules.background import Route
from relrl.learners.rules.vocabulary import TRUTH, Vocabulary
from relrl.logic.terms import Argument, Term
from relrl.worlds.space import UNSOLVABLE, StateSpace

FAR = 2**20


class Example:
    """A state space with the truth of every feature in every state. Objects are numbered within each sort."""

    def __init__(self, space: StateSpace, vocabulary: Vocabulary) -> None:
        self.space, self._vocabulary = space, vocabulary
        self._objects: dict[int, dict[Argument, int]] = {sort: {} for sort in vocabulary.sorts}
        self._routes: dict[tuple[int, Route], NDArray[np.int32]] = {}
        seen = space.observe(vocabulary.predicates)
        addresses, rows = np.unique(seen.atoms, return_inverse=True)
        self.truth = np.zeros((len(addresses) + 1, len(space)), np.bool_)
        """A row for each atom that is ever true, and a last one that is always true."""
        self.truth[rows, np.repeat(np.arange(len(space)), np.diff(seen.start))] = self.truth[-1] = True

        actions, self.edge_action = np.unique(space.edges.action, return_inverse=True)
        self._actions = space.database.terms(actions)
        index = {schema.action.key: number for number, schema in enumerate(vocabulary.domain.schemas)}
        self.schemas = np.array([index[action.key] for action in self._actions], np.int32)
        self.arguments = np.zeros((len(actions), max(map(len, vocabulary.parameters), default=0)), np.int32)
        for row, (action, schema) in enumerate(zip(self._actions, self.schemas, strict=True)):
            self.arguments[row, : len(action) - 1] = self._number(action.args, vocabulary.parameters[schema])

        self.links = self._links(space.database.terms(addresses))
        """Rows of (feature, source object, target object, row of `truth`)."""
        self.sizes = {sort: len(objects) for sort, objects in self._objects.items()}

    @cached_property
    def fingerprint(self) -> bytes:
        """Equal for examples that differ only in names and in their start."""
        counts = np.bincount(self.links[:, 0], self.truth.sum(axis=1)[self.links[:, 3]])
        return counts.tobytes() + np.sort(self.space.distances).tobytes()

    @cached_property
    def alive(self) -> int:
        """The number of states from which there is something to do."""
        distances = self.space.distances
        return int(np.count_nonzero((distances > 0) & (distances < UNSOLVABLE)))

    def route_distances(self, schema: int, route: Route) -> NDArray[np.int32]:
        """For each action of a schema, the distances to all objects from the route's origin and from its destination."""
        if (schema, route) not in self._routes:
            objects = self._objects[self._vocabulary.parameters[schema][route.origin]]
            graphs = defaultdict(list)
            for edge in self.space.database.facts(route.predicate):
                graphs[edge.args[:-2]].append(edge.args[-2:])
            table = cache(lambda context: _all_distances(objects, graphs[context]))
            distances = self._routes[schema, route] = np.zeros((len(self._actions), 2, len(objects)), np.int32)
            for action in np.flatnonzero(self.schemas == schema):
                context = tuple(self._actions[action].args[position] for position in route.context)
                distances[action] = table(context)[self.arguments[action, [route.origin, route.destination]]]
        return self._routes[schema, route]

    def _number(self, values: tuple[Argument, ...], sorts: tuple[int, ...]) -> list[int]:
        tables = [self._objects[sort] for sort in sorts]
        return [table.setdefault(value, len(table)) for table, value in zip(tables, values, strict=True)]

    def _links(self, atoms: list[Term]) -> IndexMatrix:
        vocabulary, problem = self._vocabulary, self.space.problem
        signature = vocabulary.domain.signature
        facts = defaultdict(list)
        for row, atom in enumerate(atoms):
            facts[atom.key].append((self._number(atom.args or (TRUTH,), vocabulary.sorts_of[atom.key]), row))
        types = {name: set(map(signature.type_predicate, signature.supertypes(t))) for name, t in problem.objects.items()}
        links: list[tuple[int, int, int, int]] = []
        for index, feature in enumerate(vocabulary.features):
            if feature.predicate in vocabulary.sorts_of:
                links += [(index, args[feature.source], args[feature.target], row) for args, row in facts[feature.predicate]]
                continue
            for name, number in self._objects[feature.source_sort].items():
                if name == feature.constant or feature.predicate[0] in types.get(name, ()):  # type: ignore[arg-type]
                    links.append((index, number, number, len(atoms)))
        return np.array(links, np.int32).reshape(-1, 4)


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
