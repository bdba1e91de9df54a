"""Distance to the nearest target, by a breadth-first search from the targets that goes only as far as it is asked.

A search is kept, and resumed, until its edges or its targets change. If they change often, a large graph would be
searched whole again and again. So there a probe first sets out from the node to meet the search, as in bidirectional
search. Probes are not kept. They share a credit that grows with the search's queue, so that they cost about as much
as the next level, which they put off.
"""

from relrl.kernels import Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.store import argument, arity, bucket_key, find, intern, next_atom, short_key, tick

MANY_EDGES = 1000
"""With fewer, probes save nothing."""

_CREDIT_PER_NODE = 8
"""How many edges probes may follow for each node in a search's queue."""

_UNKNOWN = -2


@inner
def distance(code: Words, heap: Words, plan: int, node: int) -> int:
    """The steps from a node to the nearest target of a search whose pattern is filled, or -1 if none is in reach."""
    edges, key = code[code[plan + at.EDGES] + at.ADDRESS], code[plan + at.TARGET_KEY]
    position = 0 if arity(code, key) > 1 else -1
    targets = find(heap, heap, bucket_key(heap, code[key], position, code[_target_context(code, plan)]))
    if not heap[targets + at.COUNT]:
        return -1
    search = intern(heap, code, plan + at.SEARCH_PATTERN)
    changed = max(heap[targets + at.CHANGED], heap[edges + at.CHANGED])
    account = _label(heap, search, at.UNBOUND) if heap[edges + at.COUNT] >= MANY_EDGES else 0
    if account and heap[account + at.MARK] < changed:
        heap[account + at.MARK], heap[account + at.CREDIT] = tick(heap), _CREDIT_PER_NODE * heap[targets + at.COUNT]

    if heap[search + at.MARK] < changed:
        steps = _probe(code, heap, plan, 0, account, node) if heap[account + at.CREDIT] > 0 else _UNKNOWN
        if steps != _UNKNOWN:
            return steps
        _begin(code, heap, plan, search, heap[targets + at.FIRST], position)

    label, probed = _label(heap, search, node), -1
    while heap[label + at.MARK] != heap[search + at.MARK]:
        front = heap[search + at.FRONT]
        if not front:
            return -1
        if heap[account + at.CREDIT] > 0 and heap[front + at.STEPS] > probed:
            probed, steps = heap[front + at.STEPS], _probe(code, heap, plan, search, account, node)
            if steps != _UNKNOWN:
                return steps
        reached, _ = _expand(code, heap, plan, search, True)
        if account:
            heap[account + at.CREDIT] += _CREDIT_PER_NODE * (reached - 1)
    return heap[label + at.STEPS]


@inline
def _begin(code: Words, heap: Words, plan: int, search: int, target: int, position: int) -> None:
    """Start a search afresh, from those of a list of targets that have its context."""
    begun, place = tick(heap), arity(code, code[plan + at.TARGET_KEY]) - 1
    heap[search + at.FRONT] = 0
    while target:
        if _starts_with(heap, target, code, _target_context(code, plan), place):
            _reach(heap, search, begun, argument(heap, target, place), 0)
        target = next_atom(heap, target, position)
    heap[search + at.MARK] = begun


@inner
def _probe(code: Words, heap: Words, plan: int, search: int, account: int, node: int) -> int:
    """The distance of a node that a search has not reached, or _UNKNOWN if the credit runs out.

    A search has reached all nodes that are no farther than its front, so the nearest of them is on a shortest path.
    Without a search, those are the targets.
    """
    radius = heap[heap[search + at.FRONT] + at.STEPS]
    probe = _label(heap, code[code[plan + at.EDGES] + at.ADDRESS], at.UNBOUND)
    heap[probe + at.MARK], heap[probe + at.FRONT] = tick(heap), 0
    _reach(heap, probe, heap[probe + at.MARK], node, 0)
    label = heap[probe + at.FRONT]
    while not _is_within(code, heap, plan, search, radius, argument(heap, label, 1)):
        while not heap[label + at.NEXT]:
            if not heap[probe + at.FRONT]:
                return -1
            if heap[account + at.CREDIT] <= 0:
                return _UNKNOWN
            _, followed = _expand(code, heap, plan, probe, False)
            heap[account + at.CREDIT] -= followed
        label = heap[label + at.NEXT]
    return heap[label + at.STEPS] + radius


@inline
def _is_within(code: Words, heap: Words, plan: int, search: int, radius: int, node: int) -> bool:
    if search:
        label = find(heap, heap, short_key(heap, at.LABEL_TAG, search, node))
        return heap[label + at.MARK] == heap[search + at.MARK] and heap[label + at.STEPS] <= radius
    key = code[plan + at.TARGET_KEY]
    for position in range(arity(code, key) - 1):
        code[key + 1 + position] = code[_target_context(code, plan) + position]
    code[key + arity(code, key)] = node
    return heap[find(heap, code, key) + at.TRUE] != 0


@inner
def _expand(code: Words, heap: Words, plan: int, search: int, backward: bool) -> tuple[int, int]:
    """Replace the front of a queue with its new neighbours. Returns how many they are, and how many edges it has."""
    tag, front = code[code[plan + at.EDGES] + at.RELATION_TAG], heap[search + at.FRONT]
    origin = (tag & at.ARITY_MASK) - 2
    near, far = (origin + 1, origin) if backward else (origin, origin + 1)
    bucket = find(heap, heap, bucket_key(heap, tag, near, argument(heap, front, 1)))
    edge, steps, reached = heap[bucket + at.FIRST], heap[front + at.STEPS] + 1, 0
    while edge:
        if _starts_with(heap, edge, code, plan + at.SEARCH_PATTERN + 1, origin):
            reached += _reach(heap, search, heap[search + at.MARK], argument(heap, edge, far), steps)
        edge = next_atom(heap, edge, near)
    heap[search + at.FRONT] = heap[front + at.NEXT]
    return reached, heap[bucket + at.COUNT]


@inline
def _target_context(code: Words, plan: int) -> int:
    return plan + at.SEARCH_PATTERN + 1 + arity(code, code[plan + at.EDGES] + at.RELATION_TAG) - 2


@inline
def _starts_with(heap: Words, atom: int, code: Words, context: int, length: int) -> bool:
    position = 0
    while position < length and argument(heap, atom, position) == code[context + position]:
        position += 1
    return position == length


@inline
def _label(heap: Words, search: int, node: int) -> int:
    return intern(heap, heap, short_key(heap, at.LABEL_TAG, search, node))


@inline
def _reach(heap: Words, search: int, begun: int, node: int, steps: int) -> bool:
    """Add a node to a search's queue if it is new, and say whether it was."""
    label = _label(heap, search, node)
    if heap[label + at.MARK] == begun:
        return False
    heap[label + at.MARK], heap[label + at.STEPS], heap[label + at.NEXT] = begun, steps, 0
    heap[heap[search + at.BACK] + at.NEXT if heap[search + at.FRONT] else search + at.FRONT] = label
    heap[search + at.BACK] = label
    return True
