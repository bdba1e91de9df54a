"""A best-first search from some state, which is run a slice at a time."""

import numpy as np

from relrl.kernels import Indices
from relrl.logic.engine import TooLargeError
from relrl.policy.search import expanding
from relrl.policy.search.expanding import CHANGED, ESTIMATE, FREE, NODE_SIZE, PARENT, QUEUES, STEPS, TURNS, Tree
from relrl.policy.search.heuristic import DEAD_END, Focus
from relrl.policy.search.task import NOTHING, Place, Task

_ORIGIN = 1
"""The root's parent, which only holds its state."""
_FIRST_ROOM = 1024


class BestFirst:
    """Searches for the whole goal, or else for a state where some of its literals hold. A node is an address."""

    def __init__(self, task: Task, *, whole: bool) -> None:
        self._task, self._origin = task, NOTHING
        records, queues = (task.widened(array, _FIRST_ROOM) for array in (NOTHING, np.zeros((QUEUES, 0), np.int64)))
        self._tree = Tree(records, queues, np.zeros(TURNS + QUEUES, np.int64), task.focus, whole, 0)
        self.root = 0
        self.advised: set[int] = set()
        """The nodes that the policy has been played from."""

    def begin(self, origin: Place, focus: Focus) -> None:
        """Forget the search so far, and start from a place."""
        end = _ORIGIN + NODE_SIZE + len(origin.changed)
        self._origin, self._tree = origin.plan, self._tree._replace(focus=focus, stamp=self._tree.stamp + 1)
        self._tree.queues[:, 0] = self._tree.counters[:] = 0
        while len(self._tree.records) < end:
            self._grow()
        self._tree.records[_ORIGIN:end] = np.concatenate([[0, 0, 0, len(origin.changed)], origin.changed])
        self._tree.counters[FREE] = end
        self.root, self.advised = self.follow(_ORIGIN, NOTHING), set()

    def advance(self, work: int) -> int:
        """Search for about so much work, and return how the search stands."""
        task, before = self._task, self.expanded
        until = task.state.work + work
        try:
            return task.run(expanding.advance, lambda: (self._tree, until), self._grow)
        finally:
            task.expanded += self.expanded - before

    def follow(self, node: int, actions: Indices) -> int:
        """The node that actions lead to, or 0 if its state is not new. The next `advance` begins by expanding it."""
        return self._task.run(expanding.follow, lambda: (self._tree, node, actions), self._grow)

    @property
    def expanded(self) -> int:
        return int(self._tree.counters[expanding.EXPANDED])

    @property
    def latest(self) -> int:
        """The node that was expanded last, dead ends apart."""
        return int(self._tree.counters[expanding.LATEST])

    @property
    def best(self) -> int:
        """The first node with the least estimate."""
        return int(self._tree.counters[expanding.BEST])

    def is_dead_end(self, node: int) -> bool:
        return bool(self._tree.records[node + ESTIMATE] == DEAD_END)

    def state_of(self, node: int) -> Indices:
        records = self._tree.records
        return records[node + NODE_SIZE + records[node + STEPS] :][: records[node + CHANGED]].copy()

    def place_of(self, node: int) -> Place:
        records, changed, parts = self._tree.records, self.state_of(node), []
        while node:
            parts.append(records[node + NODE_SIZE :][: records[node + STEPS]])
            node = records[node + PARENT]
        return Place(changed, np.concatenate([self._origin, *reversed(parts)]))

    def _grow(self) -> None:
        records, queues, *_ = self._tree
        if queues[:, 0].max() + 2 >= queues.shape[1]:
            self._tree = self._tree._replace(queues=self._task.widened(queues, queues.shape[1] * 3 // 2))
        elif len(records) * 3 // 2 < 2**31:
            self._tree = self._tree._replace(records=self._task.widened(records, len(records) * 3 // 2))
        else:
            raise TooLargeError("the search has more nodes than it can number.")
