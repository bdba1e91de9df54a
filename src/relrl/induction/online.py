"""Examples that arrive one state at a time, as they do in reinforcement learning."""

from collections.abc import Sequence

import numpy as np

from relrl.induction.dataset import Dataset, Fact
from relrl.induction.growth import Split
from relrl.induction.store import Store
from relrl.induction.tree import Leaf
from relrl.kernels import IndexMatrix, Indices, Words, kernel
from relrl.kernels.growing import Growing
from relrl.logic.engine import Query, packs
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.machine import advance
from relrl.logic.engine.packs import Examples, begin_for, enter
from relrl.logic.terms import Body, Term

# A node is a row of a matrix: its query, or 0 for a leaf, and the row of its no-branch. Its yes-branch is the next.
_QUERY, _NO = range(2)

Span = tuple[int, int]


class OnlineStore(Store):
    """A store that starts empty. An example is the facts of a state, which it may share, and one fact of its own."""

    def __init__(self, dataset: Dataset, bodies: Sequence[Body]) -> None:
        super().__init__(dataset, bodies)
        self._atoms, self._spans = Growing(self._examples.atoms), Growing(self._examples.spans)
        self._keys = Growing(self._examples.keys)
        self._own: dict[Fact, Span] = {}
        self._queries: dict[Split, int] = {}

    def add_state(self, keys: Words) -> Span:
        """Keep some encoded facts."""
        first = len(self._atoms)
        self._atoms.extend(self._database.intern(keys))
        self._examples = self._examples._replace(atoms=self._atoms.rows)
        return first, len(self._atoms)

    def solutions_in(self, state: Span, query: Query, most: int) -> list[Term]:
        """A query's first heads in a state."""
        self._database.run(packs.enter, self._examples._replace(spans=np.array([[*state, 0, 0]], np.int32)), 0)
        return self._database.solutions(query, most=most)

    def add_examples(self, state: Span, facts: Sequence[Fact], keys: list[int]) -> None:
        """An example for each fact. `keys` has the words of their keys, end to end."""
        for fact in facts:
            if fact not in self._own:
                self._own[fact] = self.add_state(self.program.symbols.encode([fact]))
        self._spans.extend([(*state, *self._own[fact]) for fact in facts])
        self._keys.extend(keys)
        self._examples = Examples(self._keys.rows, self._atoms.rows, self._spans.rows, self._examples.entered)

    def clear_examples(self) -> None:
        """Forget the examples, and keep the states."""
        self._spans, self._keys = Growing(self._spans.rows[:0].copy()), Growing(self._keys.rows[:0].copy())
        self._examples = self._examples._replace(keys=self._keys.rows, spans=self._spans.rows)
        self.forget_tests()

    def forget_tests(self) -> None:
        """Let go of the tables that earlier trees used."""
        self._queries = {}

    def compile_tree(self, nodes: Sequence[Split | Leaf]) -> IndexMatrix:
        """Trees, end to end, as `sort` reads them."""
        rows: list[list[int]] = []
        waiting: list[list[int]] = []
        for node in nodes:
            if rows and not rows[-1][_QUERY] and waiting:
                waiting.pop()[_NO] = len(rows)
            rows.append([self._query(node) if isinstance(node, Split) else 0, 0])
            if isinstance(node, Split):
                waiting.append(rows[-1])
        return np.array(rows, np.int32)

    def sort(self, tree: IndexMatrix, tops: Indices, rows: Indices) -> Indices:
        """The leaf that each of some examples reaches from a node."""
        leaves = np.empty(len(rows), np.int32)
        self._database.run(_sort_down, tree, tops, self._examples, rows, leaves)
        return leaves

    def _query(self, split: Split) -> int:
        if split not in self._queries:
            refinements = split.table.refinements
            above, test = refinements.path, refinements.test(split.column)[0]
            linked = above.constraints(above.extended(test).linked_to_last(len(test)))
            self._queries[split] = self.query(Term("test", *above.keys), (*linked, *test), above.key_count).address
        return self._queries[split]


@kernel
def _sort_down(
    code: Words, heap: Words, tree: IndexMatrix, tops: Indices, examples: Examples, rows: Indices, leaves: Indices
) -> None:
    for index in range(len(rows)):
        enter(code, heap, examples, rows[index])
        refresh(code, heap)
        node = int(tops[index])
        while tree[node, _QUERY]:
            begin_for(code, heap, tree[node, _QUERY], examples, rows[index])
            node = node + 1 if advance(code, heap, tree[node, _QUERY], False) else int(tree[node, _NO])
        leaves[index] = node
