"""Reaching a goal one literal at a time, each by a short search of its own. It is quick, but not complete.

A stage takes the nearest literal, and keeps those before it. It is put off if its result stands in the way of another
literal, as in serialised iterated width (Lipovetzky and Geffner 2012). When stages fail, the agenda starts again with
more patience, and with their literals first.
"""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

import numpy as np

from relrl.kernels import Flags, Indices
from relrl.logic.terms import Term
from relrl.policy.search import heuristic
from relrl.policy.search.best_first import BestFirst
from relrl.policy.search.expanding import PAUSED, REACHED, SOLVED
from relrl.policy.search.heuristic import Focus, Lists
from relrl.policy.search.task import NOTHING, START, Place, Task

_FIRST_PATIENCE, _GROWTH = 5000, 1.5
"""The states that a stage may expand."""
_WIDE_SHARE = 0.1
_FAILURES = 2
"""So many stages may fail from one milestone."""


class _Milestone(NamedTuple):
    place: Place
    kept: Indices
    open: Indices
    """The other literals, in the order to try them in."""
    blocked: Indices
    """Those of them that cannot be had without undoing a kept one."""


class Agenda:
    """`advance` runs one slice of a search."""

    def __init__(self, task: Task, advance: Callable[[BestFirst], int]) -> None:
        self._task, self._advance, graph = task, advance, task.graph
        self._search = BestFirst(task, whole=False)
        self._urgency, self._patience = np.zeros(len(graph.truths), np.int64), float(_FIRST_PATIENCE)
        self._subjects = _subjects(task)
        users = Lists(np.zeros_like(graph.users.start), np.empty(len(graph.users.items) + 1, np.uint32))
        self._narrow = task.focus._replace(barred=np.zeros_like(graph.is_ready), users=users)
        task.reserve(users.start.nbytes + users.items.nbytes + self._urgency.nbytes)
        self.plan: Indices | None = None

    def slices(self) -> Iterator[bool]:
        """Works a slice at a time, until it has a `plan`, or another attempt would only repeat the last."""
        failures = -1
        while self.plan is None and failures < (failures := int(self._urgency.sum())):
            milestone = self._survey(START, NOTHING)
            while milestone:
                milestone = yield from self._after(milestone)
            self._patience *= _GROWTH

    def _after(self, milestone: _Milestone) -> Generator[bool, None, _Milestone | None]:
        """The next milestone: one that blocks no more literals, if there is any."""
        blocking, failures = None, 0
        for goal in milestone.open:
            wide = self._keeping(milestone.kept)._replace(goals=np.append(milestone.kept, goal))
            narrow = self._narrowed(milestone.place, wide)
            reached = yield from self._stage(milestone.place, narrow, self._patience)
            if not reached and self.plan is None and narrow is not wide:
                reached = yield from self._stage(milestone.place, wide, self._patience * _WIDE_SHARE)
            if reached and np.isin(reached.blocked, milestone.blocked).all():
                return reached
            blocking, failures = blocking or reached, failures + (not reached)
            self._urgency[goal] += not reached
            if self.plan is not None or failures == _FAILURES:
                return None
        return blocking

    def _stage(self, place: Place, focus: Focus, patience: float) -> Generator[bool, None, _Milestone | None]:
        search, status = self._search, PAUSED
        search.begin(place, focus)
        while status in (PAUSED, REACHED) and search.expanded < patience:
            yield True
            status = self._advance(search)
            if status == REACHED and (reached := self._survey(search.place_of(search.latest), focus.goals)):
                return reached
        if status == SOLVED:
            self.plan = search.place_of(search.latest).plan
        return None

    def _narrowed(self, place: Place, wide: Focus) -> Focus:
        """A focus that leaves alone the subjects of other literals, but for those that its relaxed plan names."""
        task, graph, bystanders = self._task, self._task.graph, self._subjects.copy()
        task.assess(place.changed, wide)
        words = task.state.keys(graph.plan[: graph.counters[heuristic.PLANNED]])
        bystanders[words[(words > 0) & (words < len(bystanders))]] = False
        if not graph.complete or not bystanders.any():
            return wide
        narrow = self._narrow._replace(goals=wide.goals, kept=wide.kept, bystanders=bystanders)
        task.state.run(heuristic.narrow, graph, narrow)
        return narrow

    def _keeping(self, goals: Indices) -> Focus:
        kept = np.zeros_like(self._task.graph.truths)
        kept[goals] = True
        return self._task.focus._replace(kept=kept)

    def _survey(self, place: Place, kept: Indices) -> _Milestone | None:
        """None for a dead end."""
        task, graph, focus = self._task, self._task.graph, self._keeping(kept)
        if task.assess(place.changed, focus) == heuristic.DEAD_END:
            return None
        others = task.goals[~focus.kept[task.goals]]
        costs = np.where(graph.truths[others], 0, graph.literals[others, heuristic.COST])
        order = np.lexsort((costs, -self._urgency[others]))
        return _Milestone(place, kept, others[order], others[costs >= heuristic.UNDOING])


def _subjects(task: Task) -> Flags:
    """By symbol, the objects that a goal atom names in a place where a fact of the start names them too."""
    symbols, problem = task.state.symbols, task.problem
    held = {(fact[0], place, name) for fact in problem.facts for place, name in enumerate(fact.args)}
    atoms = [literal for literal in problem.goal if isinstance(literal, Term)]
    names = [name for atom in atoms for place, name in enumerate(atom.args) if (atom[0], place, name) in held]
    subjects = np.zeros(len(symbols) + 1, np.bool_)
    subjects[[symbols[name] for name in names if isinstance(name, str)]] = True
    return subjects
