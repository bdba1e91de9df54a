"""One problem as it is searched: its database, its relaxed graph, and the limits on time and memory."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from relrl import limits
from relrl.kernels import Indices, wall_seconds
from relrl.logic.engine import STEPS_PER_SECOND, TooLargeError, TooMuchWorkError
from relrl.logic.engine import layout as at
from relrl.policy.search import expanding
from relrl.policy.search.grounding import Grounder
from relrl.policy.search.heuristic import SLOT_BITS, Focus
from relrl.policy.search.walking import OutOfRoomError, Walker
from relrl.worlds.dynamics import Dynamics
from relrl.worlds.model import Problem

_R = TypeVar("_R")

NOTHING = np.empty(0, np.int32)

_GROUNDING_SHARE = 1 / 4
_WORK_PER_CALL = 1000
"""What Python's part of calling a kernel takes."""


class Place(NamedTuple):
    """A state, by the atoms that differ from the start, and the actions that lead there."""

    changed: Indices
    plan: Indices


START = Place(NOTHING, NOTHING)


class Task:
    """Raises `TooMuchWorkError` when its time is up, and `TooLargeError` when its memory is."""

    def __init__(
        self, dynamics: Dynamics, grounder: Grounder, problem: Problem, deadline: float, most_bytes: int
    ) -> None:
        self.problem, self.deadline, self._spare = problem, deadline, most_bytes
        self.state = dynamics.start(problem)
        self.state.most_bytes = most_bytes // 2
        work = _GROUNDING_SHARE * STEPS_PER_SECOND * (deadline - wall_seconds())
        self.graph, self.goals = graph, goals = grounder.ground(problem, self.state, work, most_bytes)
        self.walker = Walker(dynamics.schemas, dynamics.goal(problem).address, np.zeros(1, np.int32), NOTHING, graph)
        kept, barred = np.zeros_like(graph.truths), np.zeros_like(graph.is_ready)
        self.focus = Focus(goals, kept, np.zeros(0, np.bool_), barred, graph.users)
        """On the whole goal, by any means."""
        self.expanded = 0
        self.reserve(sum(array.nbytes for array in _arrays(graph)))
        self._fit_walker()

    def run(
        self,
        kernel: Callable[..., _R],
        arguments: Callable[[], tuple[Any, ...]],
        grow: Callable[[], None] | None = None,
    ) -> _R:
        """Call a kernel on the walker and more, within the limits. `grow` makes room in those other arguments."""
        while (seconds := self.deadline - wall_seconds()) > 0:
            self.state.heap[at.WORK] += _WORK_PER_CALL
            self.state.allow(2 * STEPS_PER_SECOND * seconds)
            # A heap that grows is there twice for a moment, once at half the size.
            self.state.most_bytes = self._spare * 2 // 3
            try:
                return self.state.run(kernel, self.walker, *arguments())
            except OutOfRoomError:
                self.state.abandon_queries()
                if not self._fit_walker() and grow:
                    grow()
        raise TooMuchWorkError

    def assess(self, changed: Indices, focus: Focus) -> int:
        """Estimate a state. The graph then has the relaxed plan, and the cost of each goal."""
        return self.run(expanding.assess, lambda: (changed, focus))

    def reserve(self, size: int) -> None:
        """Account for so many more bytes, or fewer."""
        if size > max(0, self._spare - self.state.heap.nbytes):
            raise TooLargeError("the search is out of memory.")
        self._spare -= size

    def finish(self) -> None:
        """Lift the limits, which must not cost a plan that is already found, and stop keeping the graph up to date."""
        self.deadline, self._spare = math.inf, self._spare + limits.DATABASE_BYTES
        self.walker = self.walker._replace(graph=self.graph._replace(literal_of=NOTHING))

    def _fit_walker(self) -> bool:
        slots = (int(self.state.heap[at.TABLE]) >> SLOT_BITS) + 1
        if slots <= len(self.walker.place):
            return False
        changed, place = (self.widened(array, slots) for array in (self.walker.changed, self.walker.place))
        self.walker = self.walker._replace(changed=changed, place=place)
        return True

    def widened(self, array: Any, width: int) -> Any:
        """An array with more room along its last axis, which is accounted for."""
        self.reserve(math.prod(array.shape[:-1]) * width * array.itemsize)
        wider = np.zeros((*array.shape[:-1], width), array.dtype)
        wider[..., : array.shape[-1]] = array
        self.reserve(-array.nbytes)
        return wider


def _arrays(parts: tuple[Any, ...]) -> Iterator[Any]:
    for part in parts:
        if isinstance(part, tuple):
            yield from _arrays(part)
        elif isinstance(part, np.ndarray):
            yield part
