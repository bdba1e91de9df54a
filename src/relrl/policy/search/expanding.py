"""The kernels of a greedy best-first search with deferred evaluation (Richter and Helmert 2009).

An edge waits under its source's estimate, in up to three queues that take turns: that of all edges, which makes the
search complete; that of the relaxed plan's actions; and that of the edges which make a fact true for the first time at
that estimate (Lipovetzky and Geffner 2017). The relaxed plan is also tried as it stands (Vidal 2004).

The kernels can be run again at any point: at worst, some edges are then queued twice.
"""

from typing import NamedTuple

import numpy as np

from relrl.kernels import Indices, Words, inline, inner, kernel
from relrl.logic.engine import layout as at
from relrl.logic.engine.machine import begin, sweep
from relrl.logic.engine.store import find, intern, short_key, staged_fingerprint
from relrl.policy.search import heuristic
from relrl.policy.search.heuristic import DEAD_END, Focus, estimate, names_bystander
from relrl.policy.search.queues import pop, push
from relrl.policy.search.walking import OutOfRoomError, Walker, enter, is_legal, require_room, take
from relrl.worlds.transitions import PRECONDITION, holds, stage_effects

WordMatrix = np.ndarray[tuple[int, int], np.dtype[np.int64]]

PAUSED, SOLVED, REACHED, EXHAUSTED = range(4)

# A node is these fields, the actions that lead to it from its parent, and its state. An edge is a node and an action.
PARENT, ESTIMATE, STEPS, CHANGED, NODE_SIZE = range(5)
ALL, PREFERRED, NOVEL, QUEUES = range(4)
# The counters. EDGE is being followed, and CURRENT is to be expanded. Last come the turns that each queue has had.
FREE, EDGE, CURRENT, LATEST, BEST, EXPANDED, TURNS = range(7)

_WORK_PER_EDGE = 6


class Tree(NamedTuple):
    """A search for some of the goal's literals. Unless it is for the `whole` goal, it stops where those hold."""

    records: Indices
    queues: WordMatrix
    counters: Words
    focus: Focus
    whole: bool
    stamp: int
    """Marks what it has seen, in the heap."""


@kernel
def advance(code: Words, heap: Words, walker: Walker, tree: Tree, until: int) -> int:
    """Search until the database has done so much work. `counters[LATEST]` is then the node that the result is about."""
    require_room(heap, walker)
    counters = tree.counters
    while counters[CURRENT] or heap[at.WORK] < until:
        if counters[CURRENT]:
            status = _expand(code, heap, walker, tree, counters[CURRENT])
            if status != PAUSED:
                counters[CURRENT] = 0
                return status
        elif counters[EDGE]:
            node, action = tree.records[counters[EDGE]], tree.records[counters[EDGE] + 1 : counters[EDGE] + 2]
            if action[0]:
                follow(code, heap, walker, tree, node, action)
            action[0] = counters[EDGE] = 0
        elif tree.queues[ALL, 0]:
            counters[EDGE] = _next_edge(tree)
        else:
            return EXHAUSTED
    return PAUSED


@kernel
def follow(code: Words, heap: Words, walker: Walker, tree: Tree, node: int, actions: Indices) -> int:
    """Take legal actions from a node. If they lead to a new state, return its node, which is the next to expand."""
    require_room(heap, walker)
    _enter_node(code, heap, walker, tree.records, node)
    for action in actions:
        take(code, heap, walker, action)
    return _add_node(heap, walker, tree, node, actions)


@kernel
def assess(code: Words, heap: Words, walker: Walker, changed: Indices, focus: Focus) -> int:
    """Go to a state and estimate it."""
    require_room(heap, walker)
    enter(code, heap, walker, changed)
    return estimate(heap, walker.graph, focus)


@inline
def _enter_node(code: Words, heap: Words, walker: Walker, records: Indices, node: int) -> None:
    start = node + NODE_SIZE + records[node + STEPS]
    enter(code, heap, walker, records[start : start + records[node + CHANGED]])


@inline
def _next_edge(tree: Tree) -> int:
    best = ALL
    for queue in range(1, QUEUES):
        if tree.queues[queue, 0] and tree.counters[TURNS + queue] <= tree.counters[TURNS + best]:
            best = queue
    tree.counters[TURNS + best] += 1
    return pop(tree.queues[best])[1]


@inline
def _key(heap: Words, tree: Tree, kind: int, value: int) -> int:
    """The key of a state's fingerprint, of kind 0, or of a fact at an estimate. Only one tree of each sort is alive."""
    return short_key(heap, at.LABEL_TAG, value, ~(2 * kind + tree.whole))


@inner
def _add_node(heap: Words, walker: Walker, tree: Tree, parent: int, actions: Indices) -> int:
    visit = intern(heap, heap, _key(heap, tree, 0, heap[at.FINGERPRINT]))
    records, node, changed = tree.records, tree.counters[FREE], walker.changed[0]
    if heap[visit + at.MARK] == tree.stamp:
        tree.counters[CURRENT] = 0
        return 0
    end = node + NODE_SIZE + len(actions) + changed
    if end > len(records):
        raise OutOfRoomError
    records[node + PARENT], records[node + STEPS], records[node + CHANGED] = parent, len(actions), changed
    for step in range(len(actions)):
        records[node + NODE_SIZE + step] = actions[step]
    for index in range(changed):
        records[end - changed + index] = walker.changed[1 + index]
    heap[visit + at.MARK], tree.counters[FREE], tree.counters[CURRENT] = tree.stamp, end, node
    return int(node)


@inline
def _expand(code: Words, heap: Words, walker: Walker, tree: Tree, node: int) -> int:
    records, counters = tree.records, tree.counters
    _enter_node(code, heap, walker, records, node)
    if holds(code, heap, walker.goal, 0):
        counters[LATEST] = node
        return SOLVED
    steps = records[node + ESTIMATE] = estimate(heap, walker.graph, tree.focus)
    counters[EXPANDED] += 1
    if steps == DEAD_END:
        counters[CURRENT] = 0
        return PAUSED
    counters[LATEST] = node
    if not steps and not tree.whole:
        return REACHED
    _queue_edges(code, heap, walker, tree, node)
    if not counters[BEST] or steps < records[counters[BEST] + ESTIMATE]:
        counters[BEST] = node
    # One jump follows another only while they lower the estimate.
    jumps = records[node + STEPS] < 2 or steps < records[records[node + PARENT] + ESTIMATE]
    taken = _look_ahead(code, heap, walker) if jumps else 0
    if taken > 1:
        _add_node(heap, walker, tree, node, walker.graph.plan[:taken])
    else:
        counters[CURRENT] = 0
    return PAUSED


@inline
def _queue_edges(code: Words, heap: Words, walker: Walker, tree: Tree, node: int) -> None:
    schema, steps, queues = walker.schemas, tree.records[node + ESTIMATE], tree.queues
    while schema:
        query = code[schema + PRECONDITION]
        begin(code, heap, query, 0)
        while sweep(code, heap, query):
            if names_bystander(code, query + at.PATTERN, tree.focus.bystanders):
                continue
            action = intern(heap, code, query + at.PATTERN)
            stage_effects(code, heap, schema, action)
            heap[at.WORK] += _WORK_PER_EDGE
            if heap[find(heap, heap, _key(heap, tree, 0, staged_fingerprint(heap))) + at.MARK] != tree.stamp:
                edge = tree.counters[FREE]
                longest = max(queues[ALL, 0], queues[PREFERRED, 0], queues[NOVEL, 0])
                if edge + 2 > len(tree.records) or longest + 2 >= queues.shape[1]:
                    raise OutOfRoomError
                if _is_novel(heap, tree, steps):
                    push(queues[NOVEL], steps, edge)
                if heap[action + at.MARK] == walker.graph.counters[heuristic.PREFERRED]:
                    push(queues[PREFERRED], steps, edge)
                push(queues[ALL], steps, edge)
                tree.records[edge], tree.records[edge + 1], tree.counters[FREE] = node, action, edge + 2
        schema = code[schema + at.SIBLING]


@inline
def _is_novel(heap: Words, tree: Tree, steps: int) -> bool:
    """Whether the staged changes add a fact that no edge has added at this estimate."""
    novel, atom = False, heap[at.STAGED]
    while atom:
        if heap[atom + at.WANTED] > heap[atom + at.TRUE]:
            seen = intern(heap, heap, _key(heap, tree, 1 + steps, atom))
            novel |= heap[seen + at.MARK] != tree.stamp
        atom = heap[atom + at.NEXT]
    # Only now, when the heap can no longer turn out to be full.
    atom = heap[at.STAGED] if novel else 0
    while atom:
        if heap[atom + at.WANTED] > heap[atom + at.TRUE]:
            heap[intern(heap, heap, _key(heap, tree, 1 + steps, atom)) + at.MARK] = tree.stamp
        atom = heap[atom + at.NEXT]
    return novel


@inline
def _look_ahead(code: Words, heap: Words, walker: Walker) -> int:
    """Take the relaxed plan's actions for as long as one is legal. They are moved to its front, and counted."""
    plan, size = walker.graph.plan, walker.graph.counters[heuristic.PLANNED]
    taken, before = 0, -1
    while taken > before:
        before = taken
        for index in range(before, size):
            action = plan[index]
            if is_legal(code, heap, walker.schemas, action):
                take(code, heap, walker, action)
                for place in range(index, taken, -1):
                    plan[place] = plan[place - 1]
                plan[taken] = action
                taken += 1
    return taken
