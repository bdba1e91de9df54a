"""Moving one database from state to state. A state is known by the atoms in which it differs from the start."""

from typing import NamedTuple

from relrl.kernels import Indices, Words, inline, inner
from relrl.logic.engine import layout as at
from relrl.logic.engine.derive import refresh
from relrl.logic.engine.store import begin_changes, commit_changes, stage
from relrl.policy.search.heuristic import SLOT_BITS, Graph, flip
from relrl.worlds.transitions import PRECONDITION, holds, schema_of, stage_effects

_WORK_PER_FLIP = 2


class OutOfRoomError(Exception):
    """The walker's arrays, or a search's, must grow."""


class Walker(NamedTuple):
    """The state that the database and the graph are in: `changed[1 : 1 + changed[0]]` differ from the start."""

    schemas: int
    goal: int
    changed: Indices
    place: Indices
    """By an atom's slot, where it is in `changed`, or 0. Both have room for all atoms that fit in the heap."""
    graph: Graph


@inline
def require_room(heap: Words, walker: Walker) -> None:
    """Each kernel starts with this, as the heap may have grown."""
    if len(walker.place) <= heap[at.TABLE] >> SLOT_BITS:
        raise OutOfRoomError


@inner
def enter(code: Words, heap: Words, walker: Walker, changed: Indices) -> None:
    """Go to the state in which just these atoms differ from the start."""
    refresh(code, heap)
    begin_changes(heap)
    for atom in changed:
        stage(heap, atom, heap[atom + at.TRUE] ^ (not walker.place[atom >> SLOT_BITS]))
    for atom in walker.changed[1 : 1 + walker.changed[0]]:
        if heap[atom + at.MARK] != heap[at.STAGE_STAMP]:
            stage(heap, atom, heap[atom + at.TRUE] ^ 1)
    heap[at.WORK] += len(changed) // 2
    _commit(code, heap, walker)


@inline
def take(code: Words, heap: Words, walker: Walker, action: int) -> float:
    """Take a legal action, and return its cost."""
    cost = stage_effects(code, heap, schema_of(code, heap, walker.schemas, action), action)
    _commit(code, heap, walker)
    return cost


@inline
def is_legal(code: Words, heap: Words, schemas: int, action: int) -> bool:
    return holds(code, heap, code[schema_of(code, heap, schemas, action) + PRECONDITION], action)


@inner
def _commit(code: Words, heap: Words, walker: Walker) -> None:
    changed, place, atom = walker.changed, walker.place, heap[at.STAGED]
    while atom:
        if heap[atom + at.TRUE] != heap[atom + at.WANTED]:
            flip(walker.graph, atom)
            heap[at.WORK] += _WORK_PER_FLIP
            index = place[atom >> SLOT_BITS]
            if index:
                last = changed[changed[0]]
                changed[index], place[last >> SLOT_BITS], place[atom >> SLOT_BITS] = last, index, 0
                changed[0] -= 1
            else:
                changed[0] += 1
                changed[changed[0]], place[atom >> SLOT_BITS] = atom, changed[0]
        atom = heap[atom + at.NEXT]
    commit_changes(heap)
    refresh(code, heap)
