"""Action elimination (Nakhost and Müller 2010): try without each action, and those that then become illegal."""

from typing import NamedTuple

import numpy as np

from relrl.kernels import Indices, Words, inline, kernel
from relrl.logic.engine import layout as at
from relrl.policy.search.task import Task
from relrl.policy.search.walking import Walker, enter, is_legal, require_room, take
from relrl.worlds.transitions import holds

# The counters: the plan's length, and the action to try dropping next.
_LENGTH, _STEP = range(2)


class _Plan(NamedTuple):
    actions: Indices
    fingerprints: Words
    """Of the state after each action."""
    rest: Indices
    rest_fingerprints: Words
    counters: Words


def priced(task: Task, actions: Indices) -> float:
    """The cost of a plan."""
    return task.run(_replay, lambda: (actions, np.empty(len(actions), np.int64)))


def shortened(task: Task, actions: Indices, work: float) -> Indices:
    """The plan without what so much work shows to be needless."""
    fingerprints, others = np.empty((2, len(actions)), np.int64)
    plan = _Plan(actions.copy(), fingerprints, np.empty_like(actions), others, np.array([len(actions), 0], np.int64))
    task.run(_replay, lambda: (plan.actions, plan.fingerprints))
    until = task.state.work + int(work)
    task.run(_eliminate, lambda: (plan, np.empty_like(task.walker.changed), until))
    return plan.actions[: plan.counters[_LENGTH]]


@kernel
def _replay(code: Words, heap: Words, walker: Walker, actions: Indices, fingerprints: Words) -> float:
    require_room(heap, walker)
    enter(code, heap, walker, actions[:0])
    cost = 0.0
    for step, action in enumerate(actions):
        cost += take(code, heap, walker, action)
        fingerprints[step] = heap[at.FINGERPRINT]
    return cost


@kernel
def _eliminate(code: Words, heap: Words, walker: Walker, plan: _Plan, before: Indices, until: int) -> None:
    counters = plan.counters
    _replay(code, heap, walker, plan.actions[: counters[_STEP]], plan.fingerprints)
    while counters[_STEP] < counters[_LENGTH] and heap[at.WORK] < until:
        size = walker.changed[0]
        for index in range(size):
            before[index] = walker.changed[1 + index]
        dropped = _drop(code, heap, walker, plan, counters[_STEP])
        enter(code, heap, walker, before[:size])
        if not dropped:
            take(code, heap, walker, plan.actions[counters[_STEP]])
            counters[_STEP] += 1


@inline
def _drop(code: Words, heap: Words, walker: Walker, plan: _Plan, step: int) -> bool:
    """Do without an action, from the state before it, if that can be done."""
    length, kept, later = plan.counters[_LENGTH], 0, step + 1
    # Once the walk is back on the plan's own track, the rest is sure to work.
    while later < length and heap[at.FINGERPRINT] != plan.fingerprints[later - 1]:
        if is_legal(code, heap, walker.schemas, plan.actions[later]):
            take(code, heap, walker, plan.actions[later])
            plan.rest[kept], plan.rest_fingerprints[kept] = plan.actions[later], heap[at.FINGERPRINT]
            kept += 1
        later += 1
    if later == length and not holds(code, heap, walker.goal, 0):
        return False
    for index in range(kept):
        plan.actions[step + index], plan.fingerprints[step + index] = plan.rest[index], plan.rest_fingerprints[index]
    for index in range(length - later):
        place = step + kept + index
        plan.actions[place], plan.fingerprints[place] = plan.actions[later + index], plan.fingerprints[later + index]
    plan.counters[_LENGTH] = step + kept + length - later
    return True
