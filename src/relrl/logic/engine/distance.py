"""Distance to the nearest target, by a breadth-first search from the targets that goes only as far as it is asked.

A search is kept, and resumed, until its edges or its targets change.
"""

from relrl.kernels import Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.store import argument, bucket_key, find, intern, next_atom, short_key, tick


@inner
def distance(code: Words, heap: Words, plan: int, node: int) -> int:
    """The steps from a node to the nearest target of a search whose pattern is filled, or -1 if none is in reach."""
    edges, targets = code[plan + at.EDGES], code[plan + at.TARGETS]
    edge_tag, target_tag = code[edges + at.RELATION_TAG], code[targets + at.RELATION_TAG]
    edge_context = plan + at.SEARCH_PATTERN + 1
    origin = (edge_tag & at.ARITY_MASK) - 2
    target_context = edge_context + origin
    place = (target_tag & at.ARITY_MASK) - 1

    position = 0 if place else -1
    bucket = find(heap, heap, bucket_key(heap, target_tag, position, code[target_context]))
    if not heap[bucket + at.COUNT]:
        return -1
    search = intern(heap, code, plan + at.SEARCH_PATTERN)
    begun = heap[search + at.MARK]
    if begun < heap[bucket + at.CHANGED] or begun < heap[code[edges + at.ADDRESS] + at.CHANGED]:
        begun = tick(heap)
        heap[search + at.FRONT] = 0
        target = heap[bucket + at.FIRST]
        while target:
            if _starts_with(heap, target, code, target_context, place):
                _reach(heap, search, begun, argument(heap, target, place), 0)
            target = next_atom(heap, target, position)
        heap[search + at.MARK] = begun

    label = intern(heap, heap, short_key(heap, at.LABEL_TAG, search, node))
    while heap[label + at.MARK] != begun:
        front = heap[search + at.FRONT]
        if not front:
            return -1
        edge = heap[find(heap, heap, bucket_key(heap, edge_tag, origin + 1, argument(heap, front, 1))) + at.FIRST]
        while edge:
            if _starts_with(heap, edge, code, edge_context, origin):
                _reach(heap, search, begun, argument(heap, edge, origin), heap[front + at.STEPS] + 1)
            edge = next_atom(heap, edge, origin + 1)
        heap[search + at.FRONT] = heap[front + at.NEXT]
    return heap[label + at.STEPS]


@inline
def _starts_with(heap: Words, atom: int, code: Words, context: int, length: int) -> bool:
    position = 0
    while position < length and argument(heap, atom, position) == code[context + position]:
        position += 1
    return position == length


@inline
def _reach(heap: Words, search: int, begun: int, node: int, steps: int) -> None:
    label = intern(heap, heap, short_key(heap, at.LABEL_TAG, search, node))
    if heap[label + at.MARK] != begun:
        heap[label + at.MARK], heap[label + at.STEPS], heap[label + at.NEXT] = begun, steps, 0
        heap[heap[search + at.BACK] + at.NEXT if heap[search + at.FRONT] else search + at.FRONT] = label
        heap[search + at.BACK] = label
