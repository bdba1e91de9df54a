"""The relaxed plan heuristic (Hoffmann and Nebel 2001), with the best supporters of h-add (Keyder and Geffner 2008).

Each operator's count of false needs follows the state, and all else is stamped and never reset. So an estimate costs
only what it explores before it has reached its goals, however large the graph is.
"""

from typing import Any, NamedTuple

import numpy as np

from relrl.kernels import Flags, IndexMatrix, Indices, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.store import arity, intern, tick
from relrl.policy.search.queues import pop, push

Ids = np.ndarray[tuple[Any, ...], np.dtype[np.uint32]]
"""Unsigned, so that Numba does not test them for counting from the end."""

SLOT_BITS = 3
"""An atom takes over 8 words, so its address without these bits still tells it apart."""

DEAD_END = -1
UNDOING = 1 << 22
"""What an operator costs that makes a kept literal false."""
_MOST_COST = 1 << 29
_UNDOING_STEPS = 4
"""What such an operator counts in an estimate."""
_LINKS_PER_STEP = 4
"""Following so many links takes the time of one step of the engine."""

# An operator: its needs that are false in the state; and, as of the estimate STAMP, those not reached and the others'
# cost. A literal: its cost and its best supporter as of STAMP, and the estimate in which it was last WANTED.
STAMP, MISSING, LEFT, SUM = range(4)
COST, SUPPORTER, WANTED = range(1, 4)
# The counters.
ESTIMATES, READY, PLANNED, PREFERRED = range(4)


class Lists(NamedTuple):
    """List i is `items[start[i]:start[i + 1]]`."""

    start: Ids
    items: Ids


class Graph(NamedTuple):
    """Operators and literals. Literal 2i is an atom and 2i + 1 is its negation; 0 stands for the atoms left out."""

    needs: Lists
    adds: Lists
    users: Lists
    keys: Words
    key_of: Indices
    """Where the key of an operator's action starts, or -1 if it has none, and so costs nothing."""
    literal_of: Indices
    """By an atom's slot."""
    truths: Flags
    operators: IndexMatrix
    literals: IndexMatrix
    ready: Ids
    """The operators that have all their needs in the state, and some that had."""
    is_ready: Flags
    queue: Words
    plan: Indices
    """The latest relaxed plan's actions, each after those that it needs. They bear the MARK `counters[PREFERRED]`."""
    counters: Words
    complete: bool
    """Whether a goal out of reach is a dead end. If not, it counts one."""


class Focus(NamedTuple):
    """What an estimate aims for, and what it leaves alone."""

    goals: Indices
    kept: Flags
    """The literals that it would rather not undo."""
    bystanders: Flags
    """By symbol, the objects that no action may name."""
    barred: Flags
    """The operators of such actions."""
    users: Lists
    """The graph's, without those."""


def new_graph(
    needs: Lists,
    adds: Lists,
    users: Lists,
    keys: Words,
    key_of: Indices,
    literal_of: Indices,
    truths: Flags,
    missing: Words,
    complete: bool,
) -> Graph:
    operators, literals = np.zeros((len(missing), 4), np.int32), np.zeros((len(truths), 4), np.int32)
    operators[:, MISSING], is_ready = missing, missing == 0
    ready, counters = np.zeros(len(missing), np.uint32), np.zeros(4, np.int64)
    counters[READY] = is_ready.sum()
    ready[: counters[READY]] = np.flatnonzero(is_ready)
    queue = np.zeros(len(adds.items) + len(needs.items) + 2 * len(truths) + 2, np.int64)
    state = truths, operators, literals, ready, is_ready
    return Graph(
        needs, adds, users, keys, key_of, literal_of, *state, queue, np.zeros(len(truths), np.int32), counters, complete
    )


@kernel
def group(owners: Indices, items: Indices, lists: Lists) -> None:
    """Sort items into their owners' lists, which start out empty."""
    for owner in owners:
        lists.start[owner] += 1
    for owner in range(1, len(lists.start)):
        lists.start[owner] += lists.start[owner - 1]
    for index in range(len(owners) - 1, -1, -1):
        lists.start[owners[index]] -= 1
        lists.items[lists.start[owners[index]]] = items[index]


@inline
def _span(lists: Lists, owner: int) -> slice:
    return slice(lists.start[np.uint64(owner)], lists.start[np.uint64(owner + 1)])


@inline
def names_bystander(words: Words, key: int, bystanders: Flags) -> bool:
    for place in range(key + 1, key + 1 + arity(words, key)):
        if 0 < words[place] < len(bystanders) and bystanders[words[place]]:
            return True
    return False


@kernel
def narrow(code: Words, heap: Words, graph: Graph, focus: Focus) -> None:
    """Fill in what follows from a focus's bystanders."""
    for operator, key in enumerate(graph.key_of):
        focus.barred[operator] = key >= 0 and names_bystander(graph.keys, key, focus.bystanders)
    size = 0
    for literal in range(len(graph.truths)):
        for operator in graph.users.items[_span(graph.users, literal)]:
            focus.users.items[size] = operator
            size += not focus.barred[operator]
        focus.users.start[literal + 1] = size
    heap[at.WORK] += len(graph.users.items) // _LINKS_PER_STEP


@inline
def flip(graph: Graph, atom: int) -> None:
    """Follow a change of the state."""
    first = graph.literal_of[atom >> SLOT_BITS] if atom >> SLOT_BITS < len(graph.literal_of) else 0
    for literal in range(first, first + 2):
        graph.truths[literal] = not graph.truths[literal]
        change = -1 if graph.truths[literal] else 1
        for operator in graph.users.items[_span(graph.users, literal)]:
            graph.operators[operator, MISSING] += change
            if not graph.operators[operator, MISSING] and not graph.is_ready[operator]:
                graph.is_ready[operator], graph.ready[graph.counters[READY]] = True, operator
                graph.counters[READY] += 1


@inner
def estimate(heap: Words, graph: Graph, focus: Focus) -> int:
    """The length of a relaxed plan for some literals, or `DEAD_END`."""
    graph.counters[ESTIMATES] += 1
    stamp, wanted = graph.counters[ESTIMATES], 0
    for goal in focus.goals:
        if not graph.truths[goal] and graph.literals[goal, WANTED] != stamp:
            graph.literals[goal, WANTED] = stamp
            wanted += 1
    graph.counters[PLANNED], graph.counters[PREFERRED] = 0, tick(heap)
    if not graph.complete:
        return wanted
    return DEAD_END if _explore(heap, graph, focus, stamp, wanted) else _trace(heap, graph, focus, stamp)


@inline
def _explore(heap: Words, graph: Graph, focus: Focus, stamp: int, wanted: int) -> int:
    """Dijkstra's algorithm, until the wanted literals have their costs. Returns how many are out of reach."""
    operators, literals, ready, links = graph.operators, graph.literals, 0, graph.counters[READY]
    graph.queue[0] = 0
    for operator in graph.ready[: graph.counters[READY]]:
        graph.is_ready[operator] = not operators[operator, MISSING]
        if graph.is_ready[operator]:
            graph.ready[ready] = operator
            ready += 1
            if not focus.barred[operator]:
                _fire(graph, focus.kept, operator, 0, stamp)
    graph.counters[READY] = ready
    while wanted and graph.queue[0]:
        cost, literal = pop(graph.queue)
        if cost == literals[literal, COST]:
            wanted -= literals[literal, WANTED] == stamp
            users = focus.users.items[_span(focus.users, literal)]
            links += len(users) + _LINKS_PER_STEP
            for operator in users:
                left, total = operators[operator, MISSING] - 1, cost
                if operators[operator, STAMP] == stamp:
                    left, total = operators[operator, LEFT] - 1, min(operators[operator, SUM] + cost, _MOST_COST)
                operators[operator, STAMP], operators[operator, LEFT], operators[operator, SUM] = stamp, left, total
                if not left:
                    _fire(graph, focus.kept, operator, total, stamp)
    heap[at.WORK] += links // _LINKS_PER_STEP
    return wanted


@inline
def _fire(graph: Graph, kept: Flags, operator: int, cost: int, stamp: int) -> None:
    cost = min(cost + _own_cost(graph, kept, operator), _MOST_COST)
    for literal in graph.adds.items[_span(graph.adds, operator)]:
        known = graph.literals[literal, STAMP] == stamp and graph.literals[literal, COST] <= cost
        if not known and not graph.truths[literal]:
            graph.literals[literal, STAMP], graph.literals[literal, COST] = stamp, cost
            graph.literals[literal, SUPPORTER] = operator
            push(graph.queue, cost, literal)


@inline
def _own_cost(graph: Graph, kept: Flags, operator: int) -> int:
    for literal in graph.adds.items[_span(graph.adds, operator)]:
        if kept[literal ^ np.uint32(1)]:
            return UNDOING
    return int(graph.key_of[np.uint64(operator)] >= 0)


@inline
def _trace(heap: Words, graph: Graph, focus: Focus, stamp: int) -> int:
    """Gather the goals' supporters, and theirs, depth first. A negative entry of the stack is an operator to emit."""
    words, top, steps = graph.queue, 0, 0
    for goal in focus.goals[::-1]:
        words[top] = goal
        top += 1
    while top:
        top -= 1
        entry = words[top]
        if entry < 0:
            action = intern(heap, graph.keys, graph.key_of[~entry]) if graph.key_of[~entry] >= 0 else 0
            if action and heap[action + at.MARK] != graph.counters[PREFERRED]:
                heap[action + at.MARK], graph.plan[graph.counters[PLANNED]] = graph.counters[PREFERRED], action
                graph.counters[PLANNED] += 1
                steps += _UNDOING_STEPS if _own_cost(graph, focus.kept, ~entry) == UNDOING else 1
        elif not graph.truths[entry]:
            operator = graph.literals[entry, SUPPORTER]
            if graph.operators[operator, STAMP] != -stamp:
                graph.operators[operator, STAMP], words[top] = -stamp, ~operator
                top += 1
                for literal in graph.needs.items[_span(graph.needs, operator)]:
                    words[top] = literal
                    top += 1
    return steps
